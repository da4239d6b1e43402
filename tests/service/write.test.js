// Writes, random access and latencies. The conformance suite has every strategy on awkward sizes.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { BUILD, assertAllDone, scratch, startDaemon } from '../support/daemon.js';

const ONCE = { samples: 1, warmup: 0 };

/** A daemon whose `calls()` are those that its worker made on test files, in the last sample. */
async function startTraced(t) {
  const [script, log] = ['worker', 'log'].map((name) => path.join(scratch(t), name));
  const strace = `strace -f -y -s0 -o ${log} -e trace=pread64,pwrite64,fsync`;
  fs.writeFileSync(script, `#!/bin/sh\nexec ${strace} ${BUILD}/benchd-worker\n`, { mode: 0o755 });
  const env = { ASAN_OPTIONS: 'detect_leaks=0' };
  const daemon = await startDaemon(t, { flags: ['--worker', script], env });
  daemon.calls = () =>
    [
      ...fs
        .readFileSync(log, 'utf8')
        .matchAll(/(\w+)\(\d+<.*benchd-files\/.*\/\d+>(?:.*, (\d+)\))?/g),
    ].map(([, call, offset]) => ({ call, offset: Number(offset) }));
  return daemon;
}

test('each fsync mode syncs when it says, and nothing is left behind', async (t) => {
  const daemon = await startTraced(t);
  const spec = { ...ONCE, workload: 'write', file_size: '8KiB', copies: 2, chunk_size: '4KiB' };
  for (const [fsync, perFile] of Object.entries({ none: 'pp', file: 'ppf', chunk: 'pfpf' })) {
    const job = await daemon.run({ ...spec, fsync });
    assertAllDone(job);
    assert.equal(
      daemon
        .calls()
        .map(({ call }) => call[0])
        .join(''),
      perFile.repeat(2),
    );
    assert.equal(/times the page cache/.test(job.runs[0].warnings), fsync === 'none');
  }
  const left = fs.readdirSync(daemon.files, { recursive: true });
  assert.deepEqual(
    left.filter((name) => /\/\d+$/.test(name)),
    [],
  );
});

test('random access takes each block once, in no order, both ways', async (t) => {
  const daemon = await startTraced(t);
  for (const workload of ['read', 'write']) {
    const [run] = (await daemon.run({ ...ONCE, workload, access: 'random', file_size: 4096000 }))
      .runs;
    const blocks = daemon
      .calls()
      .flatMap(({ call, offset }) => (call === 'fsync' ? [] : offset / 4096));
    assert.deepEqual(
      [...blocks].sort((a, b) => a - b),
      [...Array(1000).keys()],
    );
    const steps = blocks.slice(1).map((block, i) => block - blocks[i]);
    const meanStep = steps.reduce((sum, step) => sum + Math.abs(step), 0) / steps.length;
    assert.ok(new Set(steps).size > 500 && Math.abs(meanStep - 333) < 40, `mean step ${meanStep}`);
    assert.deepEqual([run.case.buffer, run.counters.io_operations], ['reuse', 1000]);
    assert.ok(Math.abs(run.io_operations_per_second * run.time_ns.median - 1e12) < 1e6);
  }
});

test('latencies come on request, and add up to no more than the time', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { ...ONCE, file_size: 4096000, access: 'random', strategy: ['sync', 'tuned'] };
  const job = await daemon.run({ ...spec, latency: [true, false] });
  const [timed, plain, tuned] = job.runs;
  const { min, p50, p90, p99, p999, p9999, max } = timed.latency_ns;
  assert.ok(min > 0 && min <= p50 && p50 <= p90 && p90 <= p99 && p99 <= p999 && p999 <= max);
  assert.ok(p50 * 500 < timed.time_ns.median && max * 1000 > timed.time_ns.median / 10);
  assert.deepEqual([p9999, plain.latency_ns, tuned.case.chunk_size], [null, null, 4096]);
  assert.match(await daemon.get(`jobs/${job.id}?format=text`), /IOPS[^]*Latency of sync.*: min /);
});

test('a write that cheats fails, even when only the disk could tell', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--worker', path.join(BUILD, 'faulty-worker')] });
  const { runs } = await daemon.run({
    ...ONCE,
    workload: 'write',
    file_size: '64KiB',
    chunk_size: '4KiB',
    strategy: ['async', 'stream', 'threads', 'io_uring', 'mmap'],
  });
  for (const run of runs) assert.match(run.error, /^verification failed/, run.name);
  assert.match(runs[2].error, /byte 65535 of .* is not what was written/);
});

test('what a write cannot honour is refused, and memory is no disk', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--target', `ram=${scratch(t, '/dev/shm')}`] });
  const spec = { ...ONCE, workload: 'write', file_size: 8192 };
  for (const [changes, detail] of [
    [{ cache: 'cold' }, /nothing to evict/],
    [{ runtime: 'node', sync_call: 'o_dsync' }, /need the native runtime/],
    [{ runtime: 'node', strategy: 'stream', fsync: 'chunk' }, /cannot sync between its chunks/],
    [{ file_size: '900TiB' }, /free/],
    [{ cache: 'direct', chunk_size: 1000 }, /alignment/],
    [{ workload: 'read', runtime: 'node', access: 'random' }, /native only/],
  ]) {
    assert.match((await daemon.refuse({ ...spec, ...changes })).detail, detail);
  }
  const [synced, direct] = (await daemon.run({ ...spec, target: 'ram', cache: ['warm', 'direct'] }))
    .runs;
  assert.match(synced.warnings[0], /fsync does nothing/);
  assert.ok(direct.cache.achieved === false || direct.state === 'unsupported');
});
