// Timed, mixed and paced work does what its settings say, and proves it.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { execFileSync } from 'node:child_process';
import { BUILD, assertAllDone, scratch, startDaemon, until } from '../support/daemon.js';

const MiB = 2 ** 20;
const SMALL = { file_size: '1MiB', chunk_size: '4KiB', samples: 1 };

/** Runs the worker alone on one file of 1 MiB under strace, and gives its calls on that file.
 * `tampering` replaces that choice of calls by other options of strace. */
async function trace(t, daemon, spec, request = {}, tampering = undefined) {
  const { cases } = await daemon.expect(200, 'POST', 'jobs?dry_run=1', {
    body: { file_size: MiB, ...spec },
  });
  const directory = scratch(t);
  const [file, log] = ['file', 'log'].map((name) => path.join(directory, name));
  fs.writeFileSync(file, Buffer.alloc(MiB));
  const writes = spec.workload !== 'read';
  const input = {
    ...{ protocol: 1, mode: 'sample', load: true, writes, in_place: writes, alignment: 1 },
    ...{ files: [{ path: file, size: MiB }], case: cases[0].case, ...request },
  };
  const options = ['-f', '-s0', '-o', log, ...(tampering ?? ['-P', file])];
  const output = execFileSync('strace', [...options, path.join(BUILD, 'benchd-worker')], {
    encoding: 'utf8',
    input: `${JSON.stringify(input)}\n`,
    env: { ...process.env, ASAN_OPTIONS: 'detect_leaks=0' },
  });
  const text = fs.readFileSync(log, 'utf8');
  const moves = [...text.matchAll(/p(read|write)64\(\d+, ""\.\.\., (\d+), (\d+)\)/g)].map(
    ([, call, size, offset]) => ({ call, size: Number(size), offset: Number(offset) }),
  );
  const result = JSON.parse(output.trim().split('\n').pop());
  return { text, moves, result, content: fs.readFileSync(file) };
}

test('every strategy runs timed reads, overwrites and mixes, with their proof', async (t) => {
  const daemon = await startDaemon(t);
  const job = await daemon.run({
    ...{ ...SMALL, duration: '100ms', access: 'random', submitters: 2, concurrency: 4 },
    strategy: ['sync', 'threads', 'mmap', 'io_uring', 'aio', 'tuned'],
    cases: [
      { workload: 'read' },
      { workload: 'write', overwrite: true },
      { workload: 'mixed', read_percent: 70 },
    ],
  });
  assertAllDone(job);
  assert.equal(job.runs.length, 18);
  for (const run of job.runs) {
    assert.equal(run.metrics.time, undefined, run.name);
    assert.equal(run.time_ns.median, null);
    assert.ok(run.samples_ns[0] >= 1e8);
    assert.equal(run.counters.io_bytes, run.counters.io_operations * 4096);
    assert.equal(
      run.latency_distribution.reduce((sum, bin) => sum + bin.count, 0),
      run.counters.io_operations,
    );
    assert.equal(run.timeline.points.length * run.timeline.interval_ns, 1e8);
    if (run.case.workload !== 'mixed' || run.counters.io_operations < 5000) continue;
    const share = run.metrics.read_iops.median / run.metrics.iops.median;
    assert.ok(Math.abs(share - 0.7) < 0.03, `${run.name}: ${share}`);
  }
  assert.deepEqual([...new Set(job.ranking.map(({ metric }) => metric))], ['bandwidth']);
  assert.deepEqual(
    fs.readdirSync(daemon.files).filter((name) => name.startsWith('scratch')),
    [],
  );

  const text = await daemon.get(`jobs/${job.id}?format=text`);
  assert.match(text, /bandwidth +95% interval +IOPS +p50 +p99/);
  assert.match(text, /The writes of .*IOPS, p99/);
  const copy = await startDaemon(t);
  await copy.request('POST', 'imports', { body: await daemon.get('export') });
  assert.deepEqual((await copy.get(`jobs/${job.id}`)).runs, job.runs);
  await copy.stop();
  copy.command.push('--keep-samples', '1s');
  await copy.start();
  const last = () => copy.get(`runs/${job.runs.at(-1).id}`);
  await until('the timeline is dropped', async () => !(await last()).timeline);
  assert.deepEqual((await last()).metrics, job.runs.at(-1).metrics);
});

test('the calls are those that the settings ask for', async (t) => {
  const daemon = await startDaemon(t);
  const write = { workload: 'write', overwrite: true, chunk_size: 4096 };

  const synced = await trace(t, daemon, {
    ...write,
    fsync: 'chunk',
    sync_call: 'fdatasync',
    sync_every: 16,
  });
  assert.equal(synced.text.match(/fdatasync\(/g).length, 256 / 16 + 1);
  assert.doesNotMatch(synced.text, /O_TRUNC|O_CREAT/);
  assert.equal(synced.content.length, MiB);
  assert.ok(
    zlib.brotliCompressSync(synced.content, {
      params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 5 },
    }).length >= MiB,
  );
  const sectors = Array.from({ length: MiB / 512 }, (_, i) =>
    synced.content.toString('hex', i * 512, i * 512 + 512),
  );
  assert.equal(new Set(sectors).size, sectors.length);
  assert.match(
    (await trace(t, daemon, { ...write, chunk_size: MiB, sync_call: 'o_dsync' })).text,
    /O_DSYNC/,
  );

  const mixed = await trace(t, daemon, {
    workload: 'mixed',
    read_percent: 75,
    chunk_size: 4096,
    access: 'random',
  });
  assert.equal(mixed.moves.filter(({ call }) => call === 'read').length, 192);
  assert.equal(new Set(mixed.moves.map(({ offset }) => offset)).size, 256);

  const sizes = await trace(t, daemon, { workload: 'read', chunk_mix: { '4KiB': 4, '16KiB': 1 } });
  assert.deepEqual(
    [4096, 16384].map((size) => sizes.moves.filter((move) => move.size === size).length),
    [128, 32],
  );

  const visits = async (distribution) => {
    const { moves } = await trace(t, daemon, {
      workload: 'read',
      access: 'random',
      passes: 16,
      distribution,
    });
    const counts = {};
    for (const { offset } of moves) counts[offset] = (counts[offset] ?? 0) + 1;
    return Object.values(counts).sort((a, b) => b - a);
  };
  const ranks = Array.from({ length: 256 }, (_, i) => (i + 1) ** -1.2);
  const hottest = (await visits('zipf:1.2'))[0] / 4096;
  assert.ok(
    Math.abs(hottest - 1 / ranks.reduce((sum, weight) => sum + weight)) < 0.04,
    `${hottest}`,
  );
  const [most] = await visits('uniform');
  assert.ok(most > 16 && most < 50, `${most}`);
});

test('a worker that gets its processor late is not taken for a slow or a broken disk', async (t) => {
  const daemon = await startDaemon(t);
  const read = { workload: 'read', chunk_size: '4KiB', duration: '100ms' };
  const late = async (spec, calls) =>
    (await trace(t, daemon, { ...read, ...spec }, {}, [`--inject=${calls}:delay_exit=2s`])).result;

  const paced = await late({ rate: 1, duration: '1s' }, 'clock_nanosleep');
  assert.equal(paced.bytes, 4096);
  assert.ok(paced.elapsed_ns >= 1e9 && paced.elapsed_ns < 2e9, `${paced.elapsed_ns}`);
  const crowded = await late({ submitters: 2 }, 'clone,clone3');
  assert.ok(crowded.bytes >= 2 * 4096, `${crowded.bytes}`);
});

test('a timed read notices a wrong byte', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { ...SMALL, duration: '20ms', strategy: ['sync', 'aio'], access: 'random' };
  assertAllDone(await daemon.run(spec));
  const file = path.join(daemon.files, `data-${MiB}`, '0');
  const times = execFileSync('stat', ['--format=%y', file], { encoding: 'utf8' }).trim();
  const content = fs.readFileSync(file);
  content[70000] ^= 1;
  fs.writeFileSync(file, content, { flag: 'r+' });
  execFileSync('touch', ['--date', times, file]);
  const [run] = (await daemon.run({ ...spec, strategy: 'aio' })).runs;
  assert.equal(run.state, 'failed');
  assert.match(run.error, /70000/);
});

test('a case runs alongside another, which is no noise to it', async (t) => {
  const daemon = await startDaemon(t);
  const writer = { workload: 'write', duration: '200ms', rate: 200, fsync: 'none' };
  const job = await daemon.run({
    ...SMALL,
    cases: [
      { label: 'first', ...writer, alongside: 'second' },
      { label: 'second', ...writer, alongside: 'first' },
      { label: 'node', runtime: 'node', alongside: 'first' },
    ],
  });
  assertAllDone(job);
  for (const run of job.runs) assert.ok(run.counters.alongside_bytes_per_second > 0, run.label);
  assert.ok(job.runs[0].counters.alongside_bytes_per_second < 1.1 * 200 * 4096);
  const unknown = await daemon.refuse({
    ...SMALL,
    cases: [{ label: 'a', alongside: 'bb' }, { label: 'b' }],
  });
  assert.match(unknown.detail, /"bb" is not the label of another entry/);
});

test('a run says when its figure is not what it seems', async (t) => {
  const daemon = await startDaemon(t);
  const { runs } = await daemon.run({
    ...SMALL,
    cases: [
      { workload: 'write', access: 'random' },
      { workload: 'write', access: 'random', overwrite: true },
      { duration: '50ms', rate: 1e9 },
    ],
  });
  const warnings = runs.map((run) => run.warnings.join('\n'));
  assert.match(warnings[0], /fill holes/);
  assert.doesNotMatch(warnings[1], /fill holes/);
  assert.match(warnings[2], /kept up only/);
});

test("fio's words get benchd's as a hint, and a long sample gets the time that it needs", async (t) => {
  const daemon = await startDaemon(t);
  for (const [word, ours] of Object.entries({
    iodepth: 'concurrency',
    bs: 'chunk_size',
    numjobs: 'submitters',
  }))
    assert.match((await daemon.refuse({ [word]: 4 })).detail, new RegExp(`Did you mean "${ours}"`));
  assert.equal(
    (await daemon.refuse({ ...SMALL, runtime: 'node', duration: '1s' })).field,
    'runtime',
  );
  const long = await daemon.submit({ ...SMALL, duration: '3h', rate: 1 });
  assert.equal(long.settings.max_duration, '5h');
  await daemon.cancel(long);
});

test('the presets for storage say what they take, and run', async (t) => {
  const daemon = await startDaemon(t);
  const dry = (preset) => daemon.expect(200, 'POST', 'jobs?dry_run=1', { body: { preset } });
  assert.equal((await dry('etcd')).disk_write_bytes, 7 * 22 * MiB);
  const { duration_ms: ms } = await dry('ssd');
  assert.ok(ms >= 6 * 6 * 5000 && ms < 1.1 * 6 * 6 * 5000, `${ms}`);
  for (const preset of ['ssd', 'database', 'nas'])
    assertAllDone(await daemon.run({ preset, scale: 0.003, samples: 1 }));
  assert.match((await daemon.get('presets/disk')).summary, /Half .* page cache/);
});
