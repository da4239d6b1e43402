// The native read workload, and the proofs that a sample is what it says.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { BUILD, assertAllDone, scratch, startDaemon } from '../support/daemon.js';
import { startFake } from '../support/fake.js';

const MIB = 2 ** 20;
const ONCE = { samples: 1, warmup: 0 };

test('a strategy that skips, fakes, corrupts or repeats a chunk fails, and the others go on', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--worker', path.join(BUILD, 'faulty-worker')] });
  const strategy = ['sync', 'async', 'stream', 'threads', 'io_uring', 'mmap'];
  const job = await daemon.run({
    cases: [
      { file_size: '16KiB', strategy, buffer: ['reuse', 'concat'] },
      { file_size: '4KiB', strategy: 'stream', buffer: 'reuse' },
    ],
    passes: 2,
    chunk_size: '4KiB',
    ...ONCE,
  });
  assert.equal(job.runs.length, 13);
  for (const run of job.runs) {
    const honest = run.case.strategy === 'sync';
    assert.deepEqual(
      [run.state, run.verified],
      honest ? ['done', true] : ['failed', false],
      run.name,
    );
    if (!honest) assert.match(run.error, /^verification failed/);
    assert.equal(run.samples_ns.length, honest ? 1 : 0);
  }
  const crashed = await daemon.run({ file_size: 1, strategy: 'tuned' });
  assert.equal(crashed.state, 'failed');
  assert.match(crashed.runs[0].error, /signal 6/);
});

test('counters show what each strategy really did', async (t) => {
  const daemon = await startDaemon(t);
  const { runs } = await daemon.run({
    file_size: '1MiB',
    copies: 3,
    chunk_size: '256KiB',
    concurrency: 8,
    samples: 2,
    strategy: ['sync', 'async', 'stream', 'threads', 'mmap', 'io_uring'],
  });
  const [sync, pooled, stream, threads, mapped, ring] = runs;
  assert.deepEqual(
    [sync, threads, mapped, ring].map((run) => run.counters.read_calls),
    [12, 12, 0, 0],
  );
  assert.deepEqual(
    [sync, pooled, stream].map((run) => run.counters.pool_round_trips),
    [0, 18, 21],
  );
  assert.deepEqual(
    [sync, pooled, ring].map((run) => run.concurrency_reached),
    [1, 3, 8],
  );
  assert.match(pooled.warnings.join(), /concurrency 8 is capped at 3/);
  assert.ok(
    sync.counters.minor_page_faults >= (3 * MIB) / 65536,
    'fresh buffers fault on the clock',
  );
  assert.ok(sync.counters.user_cpu_ns + sync.counters.system_cpu_ns > 0);
  assert.ok(Math.abs(sync.counters.longest_stall_ns - sync.time_ns.median) < 1);
  assert.ok(
    pooled.counters.longest_stall_ns > 0 &&
      pooled.counters.longest_stall_ns < pooled.time_ns.median,
  );
});

test('a single thread never uses much more CPU time than it took', async (t) => {
  const daemon = await startDaemon(t);
  const {
    runs: [run],
  } = await daemon.run({ file_size: 100, samples: 9 });
  assert.ok(run.counters.user_cpu_ns + run.counters.system_cpu_ns < run.time_ns.max * 1.25);
});

test('a warm case finds the cache laid out alike, whoever read the files before', async (t) => {
  const daemon = await startDaemon(t);
  const mapped = { file_size: '32MiB', strategy: 'mmap' };
  const cold = { file_size: '32MiB', strategy: 'tuned', cache: 'cold' };
  const alone = await daemon.run({ ...mapped, samples: 1 });
  const mixed = await daemon.run({ cases: [mapped, cold], samples: 4 });
  const [usual] = alone.runs[0].sample_figures.minor_page_faults;
  for (const faults of mixed.runs[0].sample_figures.minor_page_faults)
    assert.ok(faults < usual * 3, `${faults} against ${usual}`);
});

test('tuned does not multiply the memory of kept files, and counts its batches', async (t) => {
  const daemon = await startDaemon(t);
  const {
    runs: [kept, small],
  } = await daemon.run({ strategy: 'tuned', copies: 200, file_size: ['512KiB', 100], ...ONCE });
  assert.ok(kept.rss_growth_bytes < kept.bytes * 1.4);
  assert.ok(small.concurrency_reached >= (small.chosen.batch_files ?? 1));
});

test('each buffer mode holds the memory that it says, and no peak is inherited', async (t) => {
  const daemon = await startDaemon(t);
  const { runs } = await daemon.run({
    file_size: '32MiB',
    copies: 4,
    chunk_size: '1MiB',
    buffer: ['keep', 'free', 'concat', 'concat_free', 'reuse'],
    ...ONCE,
  });
  assert.deepEqual(
    runs.map((run) => Math.round(run.rss_growth_bytes / (32 * MIB))),
    [4, 1, 5, 2, 0],
  );
  assert.ok(runs[4].peak_rss_bytes < 32 * MIB);
});

test('huge pages and tuned spare the page faults', async (t) => {
  const daemon = await startDaemon(t);
  const {
    runs: [plain, huge, tuned],
  } = await daemon.run({
    file_size: '32MiB',
    strategy: ['sync', 'tuned'],
    huge_pages: [false, true],
    ...ONCE,
  });
  assert.equal(tuned.chosen.huge_pages, huge.state === 'done');
  if (huge.state !== 'done') return assert.match(huge.error, /switched off/);
  for (const run of [huge, tuned])
    assert.ok(run.counters.minor_page_faults < plain.counters.minor_page_faults / 4);
});

test('where the kernel refuses io_uring it is unsupported, and tuned says what it used', async (t) => {
  const daemon = await startDaemon(t, {
    wrapper: [
      'strace',
      '-Dfqq',
      '-o',
      '/dev/null',
      '--trace=io_uring_setup',
      '--inject=io_uring_setup:error=EPERM',
    ],
    env: { ASAN_OPTIONS: 'detect_leaks=0' },
  });
  const {
    runs: [ring, tuned],
  } = await daemon.run({ file_size: 100, copies: 64, strategy: ['io_uring', 'tuned'], ...ONCE });
  assert.equal(ring.state, 'unsupported');
  assert.match(ring.error, /refuses io_uring/);
  assert.equal(tuned.state, 'done');
  assert.notEqual(tuned.chosen.mechanism, 'io_uring');
  assert.equal(
    (await daemon.get('catalog')).strategies.find(({ name }) => name === 'io_uring').available,
    false,
  );
});

test('short warm cases loop within a sample; cold ones and first calls never do', async (t) => {
  const daemon = await startDaemon(t);
  const { runs } = await daemon.run({
    file_size: 12,
    samples: 3,
    cases: [{}, { warmup: '5ms' }, { warmup: 0 }, { cache: 'cold' }],
  });
  assert.deepEqual(
    runs.map((run) => run.iterations > 1),
    [true, true, false, false],
  );
  assert.deepEqual(
    runs.map((run) => [run.bytes, run.counters.read_calls]),
    Array(4).fill([12, 1]),
  );
});

test('warm, cold and direct are each achieved when interleaved on the same files', async (t) => {
  const daemon = await startDaemon(t);
  const job = await daemon.run({
    file_sizes: ['8MiB', 10000],
    cache: ['warm', 'cold', 'direct'],
    samples: 4,
  });
  const [warm, cold, direct] = job.runs;
  assertAllDone(job);
  assert.deepEqual(
    [warm.cache.achieved, warm.cache.resident_fraction, warm.cache.storage_read_bytes],
    [true, 1, 0],
  );
  assert.deepEqual(
    [cold.cache.achieved, cold.cache.resident_fraction, direct.cache.achieved],
    [true, 0, true],
  );
  for (const run of [cold, direct])
    assert.ok(Math.min(...run.sample_figures.storage_read_bytes) >= run.bytes);
});

test('a cold job on tmpfs says that it was not cold, and is not charted', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--target', `ram=${scratch(t, '/dev/shm')}`] });
  const {
    runs: [run],
  } = await daemon.run({ file_size: '1MiB', cache: 'cold', target: 'ram', samples: 2 });
  assert.deepEqual([run.cache.achieved, run.conditions.disk.file_system], [false, 'tmpfs']);
  assert.match(run.warnings.join(), /not achieved.*held in memory/);
  assert.deepEqual((await daemon.get(`series/${run.series_id}`)).points, []);
});

test('a warm sample that read from the disk is taken again, but not for ever', async (t) => {
  const daemon = await startFake(t, {
    sync: { times: [1, 900, 2, 3], fromDisk: [0, 4096, 0, 0] },
    async: { fromDisk: Array(9).fill(4096) },
  });
  const { runs } = await daemon.run({ file_size: 4096, strategy: ['sync', 'async'], samples: 3 });
  assert.deepEqual(runs[0].samples_ns, [1, 2, 3]);
  assert.deepEqual(
    runs.map(({ cache }) => [cache.achieved, cache.retaken_samples]),
    [
      [true, 1],
      [false, 3],
    ],
  );
});

test('a worker that does not wait for the eviction fails', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'hurry' } });
  assert.match((await daemon.run({ file_size: 1, cache: 'cold' })).runs[0].error, /did not wait/);
});

test('what cannot be honoured is unsupported, and refused when it is all there is', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--quota', '1000TiB'] });
  const impossible = [
    [{ file_size: 1, strategy: 'mmap', cache: 'direct' }, /mmap cannot honour/],
    [{ file_size: 10000, cache: 'direct', chunk_size: 1000 }, /alignment of \d+ bytes/],
    [{ file_size: 1, huge_pages: true }, /128 KiB or more/],
    [{ file_size: '128KiB', huge_pages: true, passes: 2 ** 23 }, /needs 16.0 TiB of memory/],
    [{ file_size: '900TiB' }, /need 900 TiB.*room for [\d.]+ .iB/],
    [{ file_size: '1MiB', passes: 1e8 }, /needs 95.4 TiB of memory.*but [\d.]+ .iB is available/],
  ];
  for (const [spec, reason] of impossible) assert.match((await daemon.refuse(spec)).detail, reason);
  assert.equal((await daemon.get('jobs')).items.length, 0);

  const possible = { file_size: 10000, cache: 'direct', chunk_size: 4096 };
  const job = await daemon.run({ cases: [...impossible.map(([spec]) => spec), possible], ...ONCE });
  assert.deepEqual([job.state, job.runs.at(-1).bytes], ['done', 10000]);
  impossible.forEach(([, reason], i) => {
    assert.equal(job.runs[i].state, 'unsupported');
    assert.match(job.runs[i].error, reason);
  });
  assert.deepEqual(fs.readdirSync(daemon.files).sort(), ['data-10000', 'lock']);
});

test('test files are distinct, incompressible, really written, reused and mended', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { file_sizes: ['1MiB', '1MiB'], ...ONCE };
  await daemon.run({ ...spec, seed: 1 });
  const files = ['0', '1'].map((name) => path.join(daemon.files, `data-${MIB}`, name));
  const original = Buffer.concat(files.map((file) => fs.readFileSync(file)));
  assert.ok(
    zlib.brotliCompressSync(original, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 6 } })
      .length >=
      2 * MIB,
  );
  const before = fs.statSync(files[0]);
  assert.ok(before.blocks * 512 >= MIB);

  fs.writeFileSync(files[1], Buffer.alloc(MIB));
  assertAllDone(await daemon.run({ ...spec, seed: 2 }));
  assert.equal(fs.statSync(files[0]).ctimeMs, before.ctimeMs);
  assert.ok(original.equals(Buffer.concat(files.map((file) => fs.readFileSync(file)))));
});

test('the quota evicts what was used least recently, and never what is in use', async (t) => {
  const daemon = await startFake(t, { async: { does: 'wait' } }, { flags: ['--quota', '10MiB'] });
  const shelves = () =>
    fs
      .readdirSync(daemon.files)
      .filter((name) => name !== 'lock')
      .map((name) => name.slice(5) / MIB)
      .sort();
  assert.match((await daemon.refuse({ file_size: '11MiB' })).detail, /11.0 MiB.*quota is 10.0 MiB/);
  await daemon.run({ file_size: ['3MiB', '4MiB'], ...ONCE });
  fs.utimesSync(path.join(daemon.files, `data-${3 * MIB}`), 1, 1);
  fs.utimesSync(path.join(daemon.files, `data-${4 * MIB}`), 2, 2);
  await daemon.run({ file_size: '3MiB', ...ONCE });
  await daemon.run({ file_size: '5MiB', ...ONCE });
  assert.deepEqual(shelves(), [3, 5]);

  await daemon.submit({ file_size: '5MiB', strategy: 'async', exclusive: false, ...ONCE });
  await daemon.sampling(5);
  const crowded = await daemon.submit({ file_size: '6MiB', exclusive: false, ...ONCE });
  assert.equal((await daemon.get(`jobs/${crowded.id}?wait=0.5`)).progress.phase, 'preparing');
  assert.deepEqual(shelves(), [5]);
  daemon.release();
  assertAllDone(await daemon.finish(crowded));
  assert.deepEqual(shelves(), [6]);
});
