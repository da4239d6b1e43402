// Imports from benchmark frameworks and from people's own scripts. All tests share one daemon.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { SAVED_FORMS, importFile, recorded } from '../support/fixtures.js';

const file = (name) => recorded(`frameworks/${name}`);
const parsed = (name) => JSON.parse(file(name));
const states = (job) => job.runs.map(({ name, state }) => `${name}: ${state}`);
const figure = ({ metrics }, name) => ['median', 'unit', 'better'].map((key) => metrics[name][key]);
const NANOSECONDS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9 };

function assertClose(actual, expected) {
  assert.ok(Math.abs(actual / expected - 1) < 1e-5, `${actual} is not ${expected}`);
}

/** The times in the line of a text that `pattern` finds. */
const timesIn = (text, pattern) =>
  [...pattern.exec(text)[1].matchAll(/([\d.]+) (\S?s)/g)].map(
    ([, n, unit]) => n * NANOSECONDS[unit],
  );

test('imports of frameworks', async (t) => {
  const daemon = await startDaemon(t);
  let machines = 0;
  const read = (body, query = '') => importFile(daemon, body, `machine=m${machines++}&${query}`);
  const refusal = async (body, query = '') =>
    (await daemon.expect(422, 'POST', `imports?${query}`, { body })).detail;
  const text = (path) => daemon.expect(200, 'GET', path);

  await t.test('an unknown file is called unknown, with the list of formats', async () => {
    for (const body of [
      '{"benchmarks": [{"name": "a", "value": 1}]}',
      '{"results": [{"id": 1}], "files": []}',
      '[{"id": 1, "value": 2}, {"name": "b"}]',
      'a,b,c\n1,2,3\n',
    ])
      assert.match(await refusal(body), /no result file that benchd knows.*JMH.*CSV.*\/export/);
  });

  await t.test("vitest 5 gives a test's benchmarks, its failures and its date", async () => {
    const job = await read(file('vitest-5.json'));
    const { startTime, testResults } = parsed('vitest-5.json');
    assert.deepEqual(states(job), [
      'totals > sum > reduce: done',
      'totals > sum > join: done',
      'totals > throws: failed',
      'totals > later: unsupported',
    ]);
    const [task] = testResults[0].assertionResults[0].benchmarks[0].tasks;
    assertClose(job.runs[0].time_ns.median, task.latency.p50 * 1e6);
    assert.equal(Date.parse(job.runs[0].started_at), startTime);
    assert.equal(job.ranking[0].work, 'totals > sum');
    assert.match(job.runs[2].error, /^SyntaxError[^\n]*$/);

    task.fromStore = true;
    testResults.push({ name: '/a/b.bench.js', status: 'failed', message: 'No such module' });
    const { runs } = await read({ testResults });
    assert.deepEqual([runs[0].state, runs[4].error], ['unsupported', 'No such module']);
  });

  await t.test("pytest-benchmark's rounds are samples, unless some are missing", async () => {
    const report = parsed('pytest.json');
    const { stats } = report.benchmarks[0];
    const [run] = (await importFile(daemon, report)).runs;
    assert.deepEqual([run.name, run.machine], ['test_totals.py::test_sum[10]', 'desk']);
    stats.data.forEach((time, i) => assertClose(run.samples_ns[i], time * 1e9));
    assert.deepEqual([run.iterations, run.counters.rows], [100, 10]);
    stats.data.length = 2;
    const [cut] = (await read(report)).runs;
    assertClose(cut.time_ns.median, stats.median * 1e9);
    assert.match(cut.warnings[0], /only some of the samples/);
  });

  await t.test('tinybench, mitata and Deno give their times and what threw', async () => {
    for (const name of ['tinybench-2.json', 'tinybench-6.json']) {
      const job = await read(file(name));
      const [task] = parsed(name);
      assert.deepEqual(states(job), ['fill: done', 'throws: failed']);
      assertClose(job.runs[0].time_ns.mean, (task.latency ?? task).mean * 1e6);
    }
    const samples = Array.from({ length: 40 }, (_, i) => 1 + i / 20);
    const [sorted] = (await read([{ name: 'a', hz: 1, mean: 2, samples }])).runs;
    assert.deepEqual(sorted.warnings, [], 'sorted samples show no drift');

    const mitata = await read(file('mitata.json'));
    const { stats } = parsed('mitata.json').benchmarks[0].runs[0];
    assert.deepEqual(states(mitata), [
      'text > join: done',
      'text > throws: failed',
      'fill 8: done',
      'fill 64: done',
    ]);
    assertClose(mitata.runs[0].time_ns.median, stats.p50);
    assertClose(figure(mitata.runs[0], 'counter:allocated_bytes')[0], stats.heap.avg);
    const early = await read({ benchmarks: [{ name: 'a', group: 'g', stats: { avg: 7 } }] });
    assert.deepEqual([early.runs[0].name, early.runs[0].time_ns.mean], ['g > a', 7]);

    const { runs } = await read(file('deno.json'));
    assert.match(runs[0].error, /JSON/);
    assert.equal(runs[1].name, 'text > join (totals_bench.js)');
    assertClose(runs[1].time_ns.mean, parsed('deno.json').benches[1].results[0].ok.avg);
  });

  await t.test("JMH's modes are series of their own, and a throughput has no time", async () => {
    const { runs } = await read(file('jmh.json'));
    assert.deepEqual(
      runs.map((run) => [run.name.replace('shop.Totals.fill count=1000 ', ''), run.time_ns.median]),
      [
        ['mode=thrpt threads=4', null],
        ['mode=avgt', 2350],
        ['mode=sample', 2500],
        ['mode=ss batch=100', 400000],
      ],
    );
    assert.deepEqual(
      Object.keys(runs[0].metrics).map((name) => [name, ...figure(runs[0], name)]),
      [
        ['counter:throughput', 1750, '1/s', 'higher'],
        ['counter:gc.alloc.rate', 7 * 2 ** 20, 'bytes/s', 'lower'],
        ['counter:gc.alloc.rate.norm', 4016, 'bytes', 'lower'],
        ['counter:gc.count', 9, 'counts', 'lower'],
        ['counter:gc.time', 12e6, 'ns', 'lower'],
      ],
    );
    assert.deepEqual([runs[2].source_sample_count, runs[2].time_ns.p99], [100, 4000]);
  });

  await t.test("BenchmarkDotNet's names have the job's settings, but not its id", async () => {
    const job = await read(file('benchmarkdotnet.json'));
    assert.deepEqual(states(job), [
      'Shop.Totals.Fill(Count: 10): done',
      'Shop.Totals.Fill(Count: 10) (Runtime=.NET 8.0): done',
      'Shop.Totals.Throws(Count: 10): failed',
    ]);
    assert.deepEqual(job.runs[0].samples_ns, [24.5, 25, 25.5]);
    assert.deepEqual(job.runs[0].counters, { allocated_bytes: 64, Gen0Collects: 0.0076 });
  });

  await t.test('Criterion and cargo bench give times, rates and panics', async () => {
    const log = file('criterion.txt');
    const job = await read(log);
    assert.deepEqual(states(job), [
      'sum: done',
      'totals/a name too long for its column: done',
      'totals/items: done',
      'panics: failed',
    ]);
    const { ci_low: low, median, ci_high: high } = job.runs[0].time_ns;
    timesIn(log, /^sum +time:(.*)/m).forEach((time, i) =>
      assertClose([low, median, high][i], time),
    );
    const [, bytes, items, panics] = job.runs;
    assert.equal(Math.round((bytes.bytes_per_second * bytes.time_ns.median) / 1e11), 80);
    assert.equal(Math.round((items.counters.throughput * items.time_ns.median) / 1e10), 100);
    assert.equal(panics.error, 'it panicked: out of rows');

    const lines = log.split('\n');
    const isProgress = (line) => line.startsWith('Benchmarking');
    const apart = [...lines.filter((line) => !isProgress(line)), ...lines.filter(isProgress)];
    assert.deepEqual(states(await read(apart.join('\n'))), states(job));

    const harness = await read(file('cargo-bench.txt'));
    const [, time, rate] = /([\d,.]+) ns\/iter.* = (\d+) MB/.exec(file('cargo-bench.txt'));
    assert.deepEqual(states(harness), ['copy: done', 'panics: failed', 'sum: done']);
    assertClose(harness.runs[0].time_ns.median, Number(time.replaceAll(',', '')));
    assert.equal(harness.runs[0].bytes_per_second, rate * 1e6);
    const noisy = await read('test a ... hello\nbench: 1,200 ns/iter (+/- 3)\ntest b ... ');
    assert.deepEqual(
      [states(noisy), noisy.runs[0].time_ns.median],
      [['a: done', 'b: failed'], 1200],
    );
    assert.match(await refusal('\na time:   [1,5 ns 2,5 ns 3,5 ns]'), /^Line 2.*three numbers/);
  });

  await t.test('Catch2 gives the mean of each benchmark, also from a trimmed log', async () => {
    for (const name of ['catch2-2.txt', 'catch2-3.txt', 'catch2-no-analysis.txt'])
      for (const log of [file(name), file(name).replace(/ +$/gm, '')]) {
        const job = await read(log);
        assert.deepEqual(states(job), [
          'vectors > fill 100: done',
          'vectors > fill a vector with a name that is much too long for its column 2: done',
          'vectors > large > fill 100: done',
          'throws > rows: failed',
          'asserts: failed',
        ]);
        const row = /analysis/.test(name) ? /^fill 100(.*)/m : /^fill 100.*\n(.*)/m;
        assertClose(job.runs[0].time_ns.mean, timesIn(log, row)[0]);
      }
  });

  await t.test("Google Benchmark's CSV is read as its JSON is", async () => {
    const [date, ...lines] = file('gbench.csv').split('\n');
    const rows = lines
      .filter((line) => line.startsWith('"copy/4096"'))
      .map((line) => line.split(','));
    const benchmarks = rows.map(([name, , real, cpu, unit, rate]) => ({
      name: JSON.parse(name),
      real_time: +real,
      cpu_time: +cpu,
      time_unit: unit,
      bytes_per_second: +rate,
    }));
    const [job, same] = [await read(file('gbench.csv')), await read({ benchmarks })];
    assert.deepEqual(states(job), ['copy/4096: done', 'copy/65536: done', 'broken: failed']);
    assert.deepEqual(job.runs[0].samples_ns, same.runs[0].samples_ns);
    for (const rows of [
      'name,real_time,cpu_time,lines\na,1.5,1,"1,024"',
      'name;real_time;cpu_time;lines\na;1,5;1;1.024',
    ]) {
      const [{ samples_ns: samples, counters }] = (await read(rows)).runs;
      assert.deepEqual([samples, counters.lines], [[1.5], 1024]);
    }
    assert.equal(job.runs[0].bytes_per_second, same.runs[0].bytes_per_second);
    assert.deepEqual(
      [job.runs[0].counters.lines, Date.parse(job.runs[0].started_at)],
      [64, Date.parse(date)],
    );
  });

  await t.test('a unit chooses the metric and its direction, unless better= does', async () => {
    for (const [unit, query, ...expected] of [
      ['Milliseconds', '', 'time', 2e6, 'ns', 'lower'],
      ['us/op', '', 'time', 2000, 'ns', 'lower'],
      ['KiB', '', 'counter:size', 2048, 'bytes', 'lower'],
      ['MB/s', '', 'bandwidth', 2e6, 'bytes/s', 'higher'],
      ['Mb/s', '', 'counter:bit_rate', 2e6, 'bit/s', 'higher'],
      ['ops per minute', '', 'counter:throughput', 2 / 60, '1/s', 'higher'],
      ['req/s', '', 'counter:req/s', 2, 'req/s', 'higher'],
      ['allocs/op', '', 'counter:allocations', 2, 'allocs/op', 'lower'],
      ['%', '', 'counter:%', 2, '%', 'lower'],
      ['%', 'better=higher', 'counter:%', 2, '%', 'higher'],
      ['h', 'better=higher', 'counter:duration', 7200e9, 'ns', 'higher'],
      ['', '', 'counter:value', 2, '', 'lower'],
    ]) {
      const [run] = (await read([{ name: 'a', value: 2, unit }], query)).runs;
      const [[name, { median, unit: kept, better }], ...more] = Object.entries(run.metrics);
      assertClose(median, expected[1]);
      assert.deepEqual([name, expected[1], kept, better, more], [...expected, []]);
    }
    await daemon.expect(400, 'POST', 'imports?better=up', { body: 'a,1,s' });
    const first = await importFile(daemon, 'a,1,%');
    assert.notEqual((await importFile(daemon, 'a,1,%', 'better=higher')).id, first.id);
  });

  await t.test('Bencher Metric Format is read in both versions', async () => {
    const { runs } = await read({
      a: { latency: { value: 88, lower_value: 1 }, Throughput: { value: 5 }, misses: { value: 3 } },
      b: { 'build-time': { value: 1.5 } },
      c: [{ parameters: { lto: true }, measures: { 'file-size': { median: 42, max: 50 } } }],
    });
    assert.deepEqual(
      runs.map((run) => [run.name, run.time_ns.median, run.counters]),
      [
        ['a', 88, { throughput: 5, misses: 3 }],
        ['b', 1.5e9, {}],
        ['c lto=true', null, { 'file-size': 42, 'file-size.max': 50 }],
      ],
    );
  });

  await t.test('a CSV gives the same runs however a spreadsheet saves it', async () => {
    const plain = 'name,value,unit\n"a, ""b""",1234.5,ms\n"a, ""b""",2000,ms\nc,1048576,B\n';
    for (const body of [
      ...Object.values(SAVED_FORMS).map((form) => form(plain)),
      'sep=;\nNAME;Value;Unit\n"a, ""b""";1.234,5;ms\n"a, ""b""";2.000;ms\nc;1.048.576;B\n;;\n;;\n',
      'Monday\n\nUnit\tRun\t Value \tName\nms\t1\t1\u202f234,5\ta, "b"\ns\t2\t2\ta, "b"\nMiB\t1\t1\tc',
      'name,value (ms),unit,,\n"a, ""b""","1,234.5",,,\n"a, ""b""","2,000"\nc,1.048576E+06,B\n',
      plain.replace(/.*\n/, ''),
      `${plain}Measured on Monday`,
    ]) {
      const [a, c] = (await read(body)).runs;
      assert.deepEqual(
        [a.name, a.samples_ns, c.counters.size],
        ['a, "b"', [1234.5e6, 2e9], 2 ** 20],
      );
    }
    const gaps = await read('name,value,unit,better\na,,s\nb,12%,,Higher is better\n');
    assert.deepEqual(
      [gaps.runs[0].state, figure(gaps.runs[1], 'counter:%')],
      ['failed', [12, '%', 'higher']],
    );
  });

  await t.test('an ambiguous CSV is refused with its line and its cause', async () => {
    for (const [rows, cause] of [
      ['a,"1,234",ms', /decimal=point or decimal=comma/],
      ['a,1.5,ms\na,"1,5",ms', /another decimal mark than line 2/],
      ['a,1,5', /a number for its unit/],
      ['a,1,5,ms,1', /more cells than the heading/],
      ['a,1,ms,1\na,2,ms,8', /differ in the column "threads"/],
      ['a,1,ms\na,2,', /a unit in some rows/],
      ['a,1-2,ms', /"1-2" is no number/],
      ['a,-1,ms', /negative/],
      [',1,ms', /no name/],
      ['"a,1,ms', /quotation mark/],
      ['a,1,\xb5s', /save the file as CSV UTF-8/],
    ]) {
      const detail = await refusal(Buffer.from(`name,value,unit,threads\n${rows}\n`, 'latin1'));
      assert.match(detail, cause);
      assert.ok(detail.startsWith(`Line ${rows.split('\n').length + 1},`), detail);
    }
    for (const [mark, time] of [
      ['point', 1234],
      ['comma', 1.234],
    ])
      assert.deepEqual(
        (await read('name,value,unit\na,"1,234",ns', `decimal=${mark}`)).runs[0].samples_ns,
        [time],
      );
  });

  await t.test(
    'a result without a time is listed, charted, gated and searched for steps',
    async () => {
      const table = (score, day) =>
        ['name,value,unit', 'start,5,ms', `copy,${score + (day % 3)},MiB/s`]
          .concat([0, 1, 2, 3, 4, 5].map((i) => `game,${score + i + (day % 3)},fps`))
          .join('\n');
      const query = (day) => `machine=arcade&time=2025-03-${10 + day}`;
      const jobs = [];
      for (let day = 0; day < 16; day++)
        jobs.push(await importFile(daemon, table(day < 8 ? 900 : 600, day), query(day)));
      const game = jobs[15].runs[2];
      assert.deepEqual(
        [game.time_ns.median, game.samples_ns, game.iterations_per_second],
        [null, [], null],
      );
      for (const path of [
        `jobs/${jobs[15].id}?`,
        `runs/${game.id}?`,
        'runs?q=game&',
        'series?q=game&',
        `series/${game.series_id}?`,
      ])
        assert.match(await text(`${path}format=text`), /60[23](\.5)? fps/, path);
      assert.match(await text(`jobs/${jobs[15].id}?format=go`), /^Benchmark_game\t1\t600 fps$/m);
      assert.match(await text(`jobs/${jobs[15].id}?format=csv`), /,counter:fps,.*,602\.5,/s);
      const samples = await text(`samples?job=${jobs[15].id}&q=game&format=jsonl`);
      assert.deepEqual(
        samples
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).fps),
        [600, 601, 602, 603, 604, 605],
      );

      const series = await daemon.get(`series/${game.series_id}`);
      assert.deepEqual(
        [series.metric, series.better, series.points[0].value],
        ['counter:fps', 'higher', 902.5],
      );
      const { items: changes } = await daemon.get('changes?machine=arcade');
      assert.deepEqual(
        changes
          .map(({ metric, verdict, time }) => `${metric} ${verdict} ${time.slice(0, 10)}`)
          .sort(),
        ['bandwidth slower 2025-03-18', 'counter:fps slower 2025-03-18'],
      );

      const sides = (a, b) =>
        `compare?base=job:${jobs[a].id}&other=job:${jobs[b].id}&gate_percent=10`;
      assert.equal((await daemon.get(sides(8, 7))).gate.outcome, 'pass');
      assert.deepEqual((await daemon.expect(409, 'GET', sides(7, 8))).gate.failures, [
        'bandwidth of copy is worse by more than 10%',
        'counter:fps of game is worse by more than 10%',
      ]);
      const matrix = await daemon.get(
        `compare/matrix?columns=run:${jobs[0].runs[2].id},run:${game.id}`,
      );
      assert.deepEqual([matrix.unit, matrix.rows[0].cells[1].verdict], ['fps', 'slower']);

      const other = await startDaemon(t);
      await importFile(other, await text('export'));
      assert.deepEqual((await other.get(`runs/${game.id}`)).metrics, game.metrics);
    },
  );
});
