import assert from 'node:assert/strict';
import test from 'node:test';
import zlib from 'node:zlib';
import { startDaemon } from '../support/daemon.js';
import { SAVED_FORMS, importFile, recorded, timings } from '../support/fixtures.js';
import { TINY, startAgent, startHub } from '../support/lab.js';
import { VARIANTS, goRepetitions } from '../support/variants.js';

function assertClose(actual, expected) {
  assert.ok(Math.abs(actual / expected - 1) < 1e-5, `${actual} is not ${expected}`);
}

const parsed = (name) =>
  JSON.parse(
    recorded(name)
      .replace(/^[^{]*/, '')
      .replaceAll('NaN', 'null'),
  );
const names = (job) => job.runs.map((run) => run.name);
const compare = async (daemon, base, other) =>
  (await daemon.get(`compare?base=job:${base.id}&other=job:${other.id}`)).rows[0];

const gbench = (time, unit, date) =>
  JSON.stringify({
    context: { date },
    benchmarks: [{ name: 'a', real_time: time, time_unit: unit }],
  });
const fio = (version, read) =>
  JSON.stringify({ 'fio version': version, jobs: [{ jobname: 'a', error: 0, read }] });

test("hyperfine's samples are kept, parameters make series, and a failing command is no point", async (t) => {
  const daemon = await startDaemon(t);
  const job = await importFile(daemon, recorded('hyperfine.json'), 'name=naps&meta.commit=4f2a');
  assert.deepEqual([job.state, job.source, job.title], ['done', 'hyperfine', 'naps']);
  assert.deepEqual(names(job), ['nap (ms=1)', 'nap (ms=20)']);
  for (const [i, { times, user, system }] of parsed('hyperfine.json').results.entries()) {
    assert.equal(job.runs[i].samples_ns.length, times.length);
    times.forEach((time, j) => assertClose(job.runs[i].samples_ns[j], time * 1e9));
    const { user_cpu_ns: inUser, system_cpu_ns: inSystem } = job.runs[i].counters;
    assertClose(inUser + inSystem, (user + system) * 1e9);
  }
  assert.equal(job.ranking[0].rows[1].verdict, 'slower');
  assert.equal((await daemon.get('runs?meta.commit=4f2a&q=ms%3D20')).items.length, 1);

  const failed = await importFile(daemon, recorded('hyperfine-failed.json'));
  assert.deepEqual(
    [failed.state, failed.runs[0].error],
    ['failed', 'the command exited with status 1'],
  );
  assert.deepEqual((await daemon.get(`series/${failed.runs[0].series_id}`)).points, []);

  const measurements = [1.5, 2.5].map((value) => ({
    time_wall_clock: { value, unit: 'second' },
    memory_peak_resident: { value: 4096, unit: 'byte' },
    exit_code: 0,
  }));
  const second = await importFile(daemon, {
    schema_version: 2,
    metadata: { start_time: '2026-03-01T08:00:00Z' },
    results: [
      { command: 'sleep 2', name: 'nap', parameters: { ms: { value: '1' } }, measurements },
    ],
  });
  const {
    series_id: series,
    samples_ns: samples,
    peak_rss_bytes: peak,
    started_at: time,
  } = second.runs[0];
  assert.deepEqual(
    [series, samples, peak, time],
    [job.runs[0].series_id, [1.5e9, 2.5e9], 4096, '2026-03-01T08:00:00.000Z'],
  );
  const question = { base: job.runs[0].id, other: job.runs[1].id };
  assert.match(
    (await daemon.expect(422, 'POST', 'explain', { body: question })).detail,
    /another tool's/,
  );
});

test("fio's jobs and directions become runs, without samples that it never took", async (t) => {
  const daemon = await startDaemon(t);
  for (const file of ['fio.json', 'fio-client.json']) {
    const { jobs, client_stats: [seq, first, second] = jobs, timestamp } = parsed(file);
    const job = await importFile(daemon, recorded(file));
    assert.deepEqual(names(job), [
      'seq rw=read bs=64k size=4m direct=1',
      'mixed (read) rw=randrw bs=4k size=4m numjobs=2 direct=1',
      'mixed (write) rw=randrw bs=4k size=4m numjobs=2 direct=1',
    ]);
    const [read, , write] = job.runs;
    assert.deepEqual(
      [read.bytes, read.bytes_per_second, read.samples_ns, read.time_ns.ci_low],
      [4 * 2 ** 20, seq.read.bw_bytes, [], null],
    );
    assertClose(read.time_ns.median, (2 ** 20 / seq.read.bw_bytes) * 1e9);
    assert.equal(read.latency_ns.p99, seq.read.clat_ns.percentile['99.000000']);
    const longest = Math.max(first.write.runtime, second.write.runtime) / 1000;
    assertClose(write.bytes_per_second, (first.write.io_bytes + second.write.io_bytes) / longest);
    assert.equal(Math.floor(Date.parse(read.started_at) / 1000), timestamp);
  }

  const broken = await importFile(daemon, recorded('fio-error.json'));
  assert.deepEqual([broken.runs[0].state, broken.runs[0].bytes_per_second], ['failed', null]);
  assert.match(broken.runs[0].warnings.join(), /you need to specify size/);
  const [cut] = (await importFile(daemon, recorded('fio-interrupted.json'))).runs;
  assert.equal(cut.interrupted, true);
  assert.equal((await daemon.get(`series/${cut.series_id}`)).runs_left_out, 1);

  const old = { io_bytes: 2048, bw: 102400, runtime: 20, clat: { min: 3, max: 9 } };
  const [run] = (await importFile(daemon, fio('fio-2.2.10', old))).runs;
  assert.deepEqual(
    [run.bytes, run.bytes_per_second, run.latency_ns.max],
    [2 ** 21, 104857600, 9000],
  );
});

test("fio's clones are summed as fio does, and options that a job cannot have had stay out of its name", async (t) => {
  const daemon = await startDaemon(t);
  const moved = (runtime) => {
    const rate = 1000 / runtime;
    return {
      io_bytes: 4096000,
      total_ios: 1000,
      runtime,
      bw_bytes: 4096000 * rate,
      iops: 1000 * rate,
    };
  };
  const runsOf = async (options, runtimes, before = '') => {
    const jobs = runtimes.map((time) => ({ jobname: 'a', read: moved(time), write: {} }));
    const file = { 'fio version': 'fio-3.33', 'global options': options, jobs };
    return (await importFile(daemon, before + JSON.stringify(file))).runs;
  };
  const rates = (runs) => runs.map((run) => [run.name, run.io_operations_per_second]);
  assert.deepEqual(rates(await runsOf({ numjobs: '3' }, [500, 2000, 250])), [
    ['a numjobs=3', 1500],
  ]);
  assert.deepEqual(rates(await runsOf({ bs: '4k' }, [500, 250])), [
    ['a bs=4k', 2000],
    ['a bs=4k #2', 4000],
  ]);
  for (const run of await runsOf({ numjobs: '1' }, [500, 500]))
    assert.match(run.warnings.join(), /only its share/);
  for (const options of [{ bs: '1m' }, { rw: 'randwrite' }]) {
    const [run] = await runsOf(options, [500]);
    assert.equal(run.name, 'a');
    assert.match(run.warnings.join(), /do not fit/);
  }
  const [chatty] = await runsOf({}, [100], 'Starting 1 process\nfio: file hash not empty\n');
  assert.deepEqual(chatty.warnings, ['fio: file hash not empty']);
});

test('the hosts of a fio client are machines, unless one is named', async (t) => {
  const daemon = await startDaemon(t);
  const [seq] = parsed('fio-client.json').client_stats;
  const stats = [
    { ...seq, hostname: 'ant' },
    { ...seq, hostname: 'bee' },
    { ...seq, hostname: 'bee', jobname: 'All clients', 'job options': {} },
  ];
  const body = { 'fio version': 'fio-3.33', client_stats: stats };
  const places = async (query) =>
    (await importFile(daemon, body, query)).runs.map(({ machine, name }) => `${machine}: ${name}`);
  assert.deepEqual(await places(''), [
    'ant: seq rw=read bs=64k',
    'bee: seq rw=read bs=64k',
    'testbed: All clients (read) rw=read bs=64k',
  ]);
  assert.equal((await places('machine=rack'))[1], 'rack: seq rw=read bs=64k on bee');
  stats.splice(1, 1);
  assert.deepEqual(await places(''), [
    'ant: seq rw=read bs=64k',
    'ant: All clients (read) rw=read bs=64k',
  ]);
});

test('repetitions of Google Benchmark are samples, and its aggregates never are', async (t) => {
  const daemon = await startDaemon(t);
  const job = await importFile(daemon, recorded('gbench.json'));
  assert.deepEqual(names(job), ['copy/4096', 'copy/65536', 'broken']);
  const [run, , broken] = job.runs;
  const entries = parsed('gbench.json').benchmarks;
  assert.equal(run.samples_ns.length, 3);
  run.samples_ns.forEach((time, i) => assertClose(time, entries[i].real_time * 1000));
  assert.deepEqual(
    [run.machine, run.counters.lines, run.counters.undefined],
    ['desk', 64, undefined],
  );
  assert.deepEqual([broken.state, broken.error], ['failed', 'no such device']);

  const summary = await importFile(daemon, recorded('gbench-aggregates.json'));
  const median = parsed('gbench-aggregates.json').benchmarks[1];
  assert.deepEqual([summary.runs[0].series_id, summary.runs[0].samples_ns], [run.series_id, []]);
  assertClose(summary.runs[0].time_ns.median, median.real_time * 1000);
  const { rows } = await daemon.get(
    `compare?base=job:${job.id}&other=job:${summary.id}&metric=cpu`,
  );
  assertClose(rows[0].other.median, median.cpu_time * 1000);
});

test("Go's packages keep their benchmarks apart, also when one prints or fails", async (t) => {
  const daemon = await startDaemon(t);
  const text = recorded('go.txt');
  const job = await importFile(daemon, text);
  assert.deepEqual(
    job.runs.map((run) => [run.name.replace(/-\d+ /, ' '), run.samples_ns.length]),
    [
      ['BenchmarkCopy (example.com/lab/first)', 6],
      ['BenchmarkCopy (example.com/lab/second)', 6],
      ['BenchmarkChatty (example.com/lab/second)', 6],
      ['BenchmarkBroken (example.com/lab/second)', 0],
    ],
  );
  assert.deepEqual(
    job.runs.flatMap((run) => run.samples_ns),
    [...text.matchAll(/([\d.]+) ns\/op/g)].map(([, time]) => Number(time)),
  );
  assert.deepEqual(job.runs[0].counters, { allocated_bytes: 4096, allocations: 1 });
  assert.match(job.runs[3].error, /no such device/);
  assert.deepEqual(
    names(await importFile(daemon, text.replace(/^pkg.*\n/gm, ''), 'platform=old')),
    names(job),
  );
  const [wrapped] = (await importFile(daemon, recorded('go.jsonl'))).runs;
  assert.deepEqual([wrapped.series_id, wrapped.samples_ns.length], [job.runs[0].series_id, 2]);

  const [own] = (await importFile(daemon, 'BenchmarkA 9 1000 ns/op 2 ms/op 3 time 4 iterations'))
    .runs;
  assert.deepEqual(
    [own.samples_ns, own.iterations, own.counters],
    [[1000], 9, { 'ms/op': 2, time: 3 }],
  );
});

test('outliers and times of zero are told, and a blank host is no machine', async (t) => {
  const daemon = await startDaemon(t);
  const [uneven] = (await importFile(daemon, timings('a', [10, 10, 10, 10, 1]))).runs;
  assert.deepEqual(uneven.noise.outliers, [4]);
  assert.match(uneven.warnings.join(), /far from the rest/);
  const results = ['a', 'b'].map((command) => ({ command, times: [0, 0, 0] }));
  const { id } = await importFile(daemon, { results });
  assert.match(await daemon.get(`jobs/${id}?format=text`), /no measurable time/);
  for (const [host, machine] of [
    ['  ', 'testbed'],
    ['..', 'testbed'],
    [' ant ', 'ant'],
  ]) {
    const file = { context: { host_name: host }, benchmarks: [{ name: 'a', real_time: 5 }] };
    assert.equal((await importFile(daemon, file)).machine, machine);
  }
});

test("vitest's milliseconds are converted, and its summary is not passed off as samples", async (t) => {
  const daemon = await startDaemon(t);
  const job = await importFile(daemon, recorded('vitest.json'));
  const [given] = parsed('vitest.json').files[0].groups[0].benchmarks;
  const [run] = job.runs;
  assert.deepEqual(
    [run.name, run.samples_ns, run.source_sample_count],
    ['sort.bench.js > sort > in place', [], given.sampleCount],
  );
  assertClose(run.time_ns.median, given.median * 1e6);
  assertClose(run.time_ns.p99, given.p99 * 1e6);
  assert.equal(job.ranking[0].rows[1].verdict, 'too_few_samples');
});

test('units, zones and throughput are judged the right way round', async (t) => {
  const daemon = await startDaemon(t, { env: { TZ: 'Asia/Tokyo' } });
  const later = await importFile(daemon, gbench(990, 'us', '2026-02-28T20:00:00-05:00'));
  const earlier = await importFile(daemon, gbench(1.01, 'ms', '2026-03-01T08:00:00+09:00'));
  const zoneless = await importFile(daemon, gbench(1, 'ms', '2026-03-02 10:00:00'));
  assert.match(zoneless.notes.join(), /taken as UTC/);
  const { points } = await daemon.get(`series/${later.runs[0].series_id}`);
  assert.deepEqual(
    points.map(({ time, median_ns: median }) => [time, median]),
    [
      ['2026-02-28T23:00:00.000Z', 1010000],
      ['2026-03-01T01:00:00.000Z', 990000],
      ['2026-03-02T10:00:00.000Z', 1000000],
    ],
  );
  assertClose((await compare(daemon, earlier, later)).ratio, 990 / 1010);

  const atRate = (rate, day) =>
    importFile(
      daemon,
      fio('fio-3.33', { io_bytes: rate * 10, bw_bytes: rate, runtime: 10000 }),
      `platform=disk&time=2026-04-${String(day).padStart(2, '0')}`,
    );
  const [usual, doubled] = [await atRate(1e8, 1), await atRate(2e8, 30)];
  const alone = await compare(daemon, usual, doubled);
  assert.deepEqual([alone.ratio, alone.verdict, alone.note], [0.5, 'too_few_samples', null]);
  const others = [];
  for (let day = 2; day < 10; day++) others.push(await atRate(1e8 + (day % 3) * 1e6, day));
  assert.equal((await compare(daemon, usual, doubled)).verdict, 'faster');
  assert.equal((await compare(daemon, usual, others[2])).verdict, 'no_clear_difference');
});

test('a history that is imported out of order has its step, also below a nanosecond', async (t) => {
  const daemon = await startDaemon(t);
  const jobs = [];
  for (let i = 0; i < 28; i++) {
    const day = ((i * 11) % 28) + 1;
    const time = (day > 14 ? 0.6 : 0.3) + (day % 3) / 500;
    jobs[day] = await importFile(
      daemon,
      `BenchmarkA 1 ${time} ns/op`,
      `time=2020-05-${String(day).padStart(2, '0')}`,
    );
  }
  const series = await daemon.get(`series/${jobs[1].runs[0].series_id}`);
  assert.deepEqual(
    series.change_points.map((step) => step.run_id),
    [jobs[15].runs[0].id],
  );
  assert.match(await daemon.get(`jobs/${jobs[3].id}?format=text`), /0\.30 ns/);
  assert.deepEqual((await daemon.get('alerts')).items, [], 'old steps are no news');
  for (let i = 0; i < 28; i++)
    await importFile(daemon, `BenchmarkB 1 ${(i > 14 ? 600 : 300) + i / 10} ns/op`);
  assert.match(await daemon.get('alerts?format=text'), /BenchmarkB on testbed takes \d+% more/);
});

test('the same results add nothing, however they were saved', async (t) => {
  const daemon = await startDaemon(t);
  const files = [
    'hyperfine.json',
    'fio-error.json',
    'gbench.json',
    'go.txt',
    'go.jsonl',
    'vitest.json',
  ];
  for (const file of files) {
    const { id } = await importFile(daemon, recorded(file));
    for (const [form, save] of Object.entries(SAVED_FORMS)) {
      assert.equal((await importFile(daemon, save(recorded(file)))).id, id, `${file} with ${form}`);
    }
  }
  const plain = await importFile(daemon, timings('a', [1, 2]));
  const again = await importFile(daemon, timings(' a ', ['1', '2.0']), 'name=other');
  assert.deepEqual([again.id, again.name], [plain.id, null]);
  assert.deepEqual(
    [plain.imported.added, again.imported.added],
    [
      { job: 1, run: 1 },
      { job: 0, run: 0 },
    ],
  );
  assert.match(again.notes.join(), /imported before/);
  assert.equal((await daemon.get('jobs')).items.length, files.length + 1);
  for (const query of ['machine=ant', 'platform=ssd', 'time=2026-01-01']) {
    assert.notEqual((await importFile(daemon, timings('a', [1, 2]), query)).id, plain.id);
  }
});

test('an unreadable file gets its line and the cause, and stores nothing', async (t) => {
  const daemon = await startDaemon(t);
  const second = (entry) => `{"benchmarks": [\n{"name": "a", "real_time": 1},\n${entry}]}`;
  const refusals = [
    [second('{"name": "b", "real_time": "1,5"}'), /Line 3.*real_time is missing, or no number/],
    [second('{"name": "b", "real_time": -1}'), /Line 3.*negative/],
    [second('{"name": "b", "real_time": NaN}'), /Line 3.*real_time/],
    [second('{"name": "b", "real_time": 1, "time_unit": "ticks"}'), /Line 3.*ticks/],
    [second('{"name": "b", "real_time": 1, "real_time": 2}'), /line 3.*duplicate/],
    [`note\n${second('{"name": "b", "real_time": 1},')}`, /line 4.*Remove the comma/],
    [recorded('fio.json').slice(0, 5000), /line \d+.*cut short/],
    [`${timings('a', [1])}\n${timings('b', [1])}`, /Line 2.*second JSON/],
    ['BenchmarkA 1 5 ns/op\nBenchmarkB 1 1,5 ns/op\n', /Line 2.*"1,5" is no number/],
    ['BenchmarkA 1 5 ns/op\nBenchmarkB 1 15', /Line 2.*cut short/],
    ['BenchmarkA 1 5 ns/op\nBenchmarkA 1 15 ns/o', /Line 2.*cut short/],
    ['BenchmarkA 1 5 ns/op\nBenchmarkB 1,000 15 ns/op', /Line 2.*iterations/],
    [recorded('go.txt').replaceAll('\n', ''), /--data-binary/],
    ['{"results": []}', /no result/],
    ['{"file_size": 1}', /no result file.*hyperfine/],
    ['', /empty/],
    [zlib.gzipSync(recorded('go.txt')), /compressed/],
  ];
  for (const [body, message] of refusals) {
    const reply = await daemon.request('POST', 'imports?machine=ghost', { body });
    assert.ok([400, 422].includes(reply.status), `${message}: ${reply.status}`);
    assert.match(reply.body.detail, message);
  }
  const body = timings('a', [1]);
  assert.equal(
    (await daemon.expect(400, 'POST', 'imports?time=03/01/2026', { body })).field,
    'time',
  );
  assert.equal(
    (await daemon.expect(422, 'POST', 'imports?machine=a/b', { body })).field,
    'machine',
  );
  assert.deepEqual((await daemon.get('jobs')).items, []);
  await daemon.expect(404, 'GET', 'machines/ghost');
});

test('an imported machine gets no jobs, until one of its name joins and takes its history', async (t) => {
  const hub = await startHub(t, { script: {} });
  const { runs } = await importFile(hub, timings('a', [1]), 'machine=ant');
  assert.equal((await hub.get('machines/ant')).state, 'imported');
  assert.equal((await hub.run({ ...TINY, machines: 'all' })).children.length, 1);
  await startAgent(t, hub, 'ant');
  assert.equal((await hub.run({ ...TINY, machines: ['ant'] })).state, 'done');
  assert.equal(
    (await importFile(hub, timings('a', [2]), 'machine=ant')).runs[0].series_id,
    runs[0].series_id,
  );
  assert.equal((await hub.get('machines')).items.length, 2);
});

test('result files of many versions are read', async (t) => {
  const daemon = await startDaemon(t);
  const expected = {
    'fio 2, in KiB and microseconds, with a repeated key': ([run]) =>
      run.bytes === 4096000 && run.latency_ns.p50 === 9500000,
    'fio 3 without bw_bytes': ([run]) => run.bytes_per_second === 80000 * 1024,
    'fio with warnings and an error': ([run]) => /error 22/.test(run.error),
    'fio after a signal': ([run]) => run.interrupted,
    'Google Benchmark with counters that are not finite': ([run]) =>
      run.time_ns.median === 0.312346 && run.counters.found === 3,
    'Google Benchmark with a date without a zone': ([run]) =>
      run.started_at === '2018-03-04T05:06:07.000Z',
    'Google Benchmark with mixed kinds of rows': (runs) => runs.length === 4,
    'Go with the same names in two packages': (runs) =>
      new Set(runs.map((run) => run.series_id)).size === 4,
    'Go with odd names and no header': (runs) => runs.length === 6,
    'Go with ten repetitions': (runs) => runs[1].samples_ns.length === 10,
    'hyperfine with one timing': ([run]) => run.time_ns.stddev === null,
    'hyperfine with one name for two parameters': ([a, b]) => a.series_id !== b.series_id,
    'hyperfine 2 with a failing command': ([run]) =>
      run.state === 'failed' && run.samples_ns[0] === 712500,
    'vitest without a median': ([run]) => /mean stands in/.test(run.warnings),
    'vitest with a median and no samples': ([run]) => Math.round(run.time_ns.median) === 60,
    'vitest with a benchmark that threw': ([, run]) => run.state === 'failed',
  };
  for (const [name, file] of Object.entries(VARIANTS))
    assert.ok(expected[name]((await importFile(daemon, file)).runs), name);
});

/** The two-sided Mann-Whitney test, by trying every way to split the samples. */
function exactPValue(base, other) {
  const all = [...base, ...other];
  const ranks = all.map((one) => all.reduce((sum, next) => sum + Math.sign(one - next), 0));
  const sums = (from, count) =>
    count
      ? ranks.slice(from).flatMap((rank, i) => sums(from + i + 1, count - 1).map((s) => s + rank))
      : [0];
  const [observed, ...rest] = sums(0, base.length).map(Math.abs);
  return (1 + rest.filter((sum) => sum >= observed).length) / (1 + rest.length);
}

test('ten repetitions a side, with ties, give the ratio of medians and the exact p-value', async (t) => {
  const daemon = await startDaemon(t);
  const base = [2010, 2004, 1991, 1991, 1998, 2013, 2021, 1991, 1989, 2060];
  const others = {
    Faster: [1502, 1498, 1511, 1502, 1495, 1540, 1507, 1500, 1502, 1493],
    Alike: [2004, 1995, 2013, 2030, 1991, 2008, 2013, 1987, 2017, 2025],
  };
  const lines = (name, times) => ({ [`${name}/old`]: base, [`${name}/new`]: times });
  for (const [name, median] of [
    ['Faster', 1502],
    ['Alike', 2010.5],
  ]) {
    const { runs } = await importFile(daemon, goRepetitions(lines(name, others[name])));
    const [row] = (await daemon.get(`compare?base=run:${runs[0].id}&other=run:${runs[1].id}`)).rows;
    assertClose(row.ratio, median / 2001);
    assertClose(row.p_value, exactPValue(base, others[name]));
  }
});

test('a history with a spike, a small step and a drift has just its two large steps', async (t) => {
  const daemon = await startDaemon(t);
  let state = 1;
  const noise = () => (state = (state * 48271) % 2147483647) / 2147483647 - 0.5;
  const level = (i) => {
    if (i === 10) return 60;
    if (i < 15) return 100;
    if (i < 71) return i < 61 ? 88 : 91;
    return (i < 95 ? 106 : 102) * (1 + Math.max(0, i - 110) / 2500);
  };
  const runs = [];
  for (let i = 0; i < 240; i++) {
    const seconds = level(i) * (1 + (noise() + noise()) * (i < 95 ? 0.012 : 0.025));
    const time = new Date(Date.UTC(2024, 0, 1 + i)).toISOString();
    runs.push((await importFile(daemon, timings('load', [seconds]), `time=${time}`)).runs[0]);
  }
  const { change_points: steps } = await daemon.get(`series/${runs[0].series_id}`);
  const place = (step) => runs.findIndex(({ id }) => id === step.run_id);
  assert.ok(steps.every((step) => place(step) >= 15));
  assert.deepEqual(steps.filter(({ ratio }) => Math.abs(ratio - 1) > 0.05).map(place), [15, 71]);
});
