// benchd finds what was planted in a disk. A busy machine can only add to a latency or take from a
// speed, so one side of each bound is tight and the other is not.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAllDone, startDaemon } from '../support/daemon.js';
import { NO_MOUNTS, startKnownDisk } from '../support/mounts.js';

const MiB = 2 ** 20;
const DIRECT = {
  target: 'known',
  cache: 'direct',
  file_size: '256KiB',
  chunk_size: '4KiB',
  samples: 1,
};
const options = { skip: NO_MOUNTS };

async function startOn(t, behaviour) {
  const { point } = await startKnownDisk(t, behaviour);
  return startDaemon(t, { flags: ['--target', `known=${point}`] });
}

async function runOne(daemon, spec) {
  const job = await daemon.run({ ...DIRECT, ...spec });
  assertAllDone(job);
  return job.runs[0];
}

function assertWithin(value, low, high) {
  assert.ok(value >= low && value <= high, `${value} is not from ${low} to ${high}`);
}

test('the latency, and what a deeper queue makes of it', options, async (t) => {
  const daemon = await startOn(t, { latency_us: 20000 });
  for (const [spec, depth] of [
    [{ strategy: 'sync' }, 1],
    [{ strategy: 'sync', submitters: 3 }, 3],
    [{ strategy: 'aio', concurrency: 4 }, 4],
    [{ strategy: 'io_uring', concurrency: 2, submitters: 2 }, 4],
  ]) {
    const run = await runOne(daemon, { ...spec, duration: '500ms', access: 'random' });
    assertWithin(run.latency_ns.p50, 19.8e6, 30e6);
    assertWithin(run.metrics.iops.median, 30 * depth, 50 * depth);
    assert.doesNotMatch(run.warnings.join(), /processor was the limit/);
    assert.equal(run.cliff, undefined);
  }
});

test('a stall shows in every chunk that it delayed', options, async (t) => {
  const daemon = await startOn(t, { stall_bytes: 400 * 1024, stall_us: 500000 });
  const run = await runOne(daemon, {
    file_size: '200KiB',
    max_passes: 8,
    duration: '4s',
    rate: 200,
  });
  assert.equal(run.counters.io_operations, 400);
  assertWithin(run.samples_ns[0], 2e9, 2.5e9);
  assertWithin(run.latency_ns.max, 500e6, 800e6);
  // A quarter of the chunks were due during the stall, and waited for what was left of it.
  assertWithin(run.latency_ns.p90, 290e6, 600e6);
  assertWithin(run.timeline.points.filter(({ iops }) => !iops).length, 9, 16);
  assert.equal(run.cliff, undefined);
});

test('the cliff, and the steady state', options, async (t) => {
  const daemon = await startOn(t, {
    bytes_per_second: 16 * MiB,
    cliff_bytes: 16 * MiB,
    cliff_bytes_per_second: 4 * MiB,
  });
  const write = { workload: 'write', overwrite: true, chunk_size: '128KiB', file_size: '1MiB' };
  const run = await runOne(daemon, { ...write, duration: '2500ms' });
  assertWithin(run.cliff.after_bytes, 14 * MiB, 18 * MiB);
  assertWithin(run.cliff.ratio, 0.2, 0.4);
  assert.match(await daemon.get(`runs/${run.id}?format=text`), /Cliff of .*: after 1\d\.\d MiB/);
  const [names, cells] = (await daemon.get(`jobs/${run.job_id}?format=csv`)).split('\r\n');
  assert.ok(names.includes('cliff_after_bytes') && cells.includes(`,${run.cliff.after_bytes},`));

  const steady = await runOne(daemon, { ...write, duration: '400ms', steady_state: true });
  assert.equal(steady.steady_state.reached, true);
  assert.equal(steady.samples_ns.length, 5);
  assert.equal(steady.timeline.sample_starts.length, steady.steady_state.rounds);
  assertWithin(steady.metrics.bandwidth.median, 11 * MiB, 17.5 * MiB);
  const report = await daemon.get(`jobs/${steady.job_id}?format=html`);
  assert.match(report, /For 1 of 1 results, one case was repeated without another in between/);
  assert.doesNotMatch(report, /took turns/);
});

test('the highest rate that is kept up, and within a limit', options, async (t) => {
  const daemon = await startOn(t, { latency_us: 10000 });
  const spec = { ...DIRECT, duration: '1s', rate: [400, 5, 10] };
  const job = await daemon.run(spec);
  assert.equal(job.sustainable_rate, 10);
  assert.deepEqual(
    job.rate_curves[0].points.map(({ rate, kept_up: kept }) => [rate, kept]),
    [
      [5, true],
      [10, true],
      [400, false],
    ],
  );
  assert.ok(job.rate_curves[0].points[2].latency_p50 > 200e6);
  assert.match(
    await daemon.get(`jobs/${job.id}?format=text`),
    /Highest sustainable rate: 10 a second/,
  );
  const limited = {
    ...spec,
    duration: '400ms',
    rate: [5, 10],
    expect: [{ metric: 'latency_p50', max: '9ms' }],
  };
  assert.equal((await daemon.run(limited)).sustainable_rate, null);
});

test('an explanation of timed work goes by the time for the same bytes', options, async (t) => {
  const daemon = await startOn(t, { latency_us: 10000 });
  const spec = { ...DIRECT, duration: '200ms', strategy: 'aio', concurrency: [1, 4] };
  const [base, other] = (await daemon.run(spec)).runs.map(({ id }) => id);
  const job = await daemon.expect(201, 'POST', 'explain?wait=120', {
    body: { base, other, samples: 6 },
  });
  assertWithin(job.gap.ratio, 0.15, 0.4);
  assert.deepEqual(job.explanation[0].settings, ['concurrency']);
  assert.equal(
    (await daemon.refuse({ ...spec, expect: [{ max: '1s' }] })).field,
    'expect[0].metric',
  );
});

test('etcd is told that a disk with slow syncs will not do', options, async (t) => {
  const daemon = await startOn(t, { sync_us: 15000 });
  const job = await daemon.run({
    preset: 'etcd',
    target: 'known',
    file_size: 120 * 2300,
    samples: 4,
  });
  assert.equal(job.claims[0].verdict, 'does_not_hold');
  assertWithin(job.runs[0].sync_latency_ns.p50, 14.9e6, 25e6);
});
