// Jobs whose machines take each sample at once.

import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { fakeClock } from '../support/clock.js';
import { assertAllDone, scratch } from '../support/daemon.js';
import { startAgent, startHub } from '../support/lab.js';
import { NO_MOUNTS, startKnownDisk } from '../support/mounts.js';

const MiB = 2 ** 20;
const BRIEF = {
  together: true,
  machines: 'all',
  file_size: '64KiB',
  duration: '100ms',
  rate: 100,
  samples: 2,
};

async function startLab(t, names, { hubFlags = [], flags = [] } = {}) {
  const hub = await startHub(t, { flags: ['--lease', '3s', ...hubFlags] });
  const agents = await Promise.all(names.map((name) => startAgent(t, hub, name, { flags })));
  return { hub, agents };
}

test(
  'the total is what the server gives, whatever the clocks say',
  { skip: NO_MOUNTS },
  async (t) => {
    const { point } = await startKnownDisk(t, { bytes_per_second: 12 * MiB });
    const flags = ['--target', `nas=${point}`];
    const { hub } = await startLab(t, ['a'], { flags, hubFlags: [...flags, '--workers', '1'] });
    const clock = fakeClock(t);
    clock.set('+3h');
    await startAgent(t, hub, 'b', { flags, env: clock.env });
    const spec = {
      machines: 'all',
      target: 'nas',
      cache: 'direct',
      file_size: '256KiB',
      chunk_size: '64KiB',
      duration: '700ms',
      warmup: '50ms',
      samples: 3,
    };
    const job = await hub.run({ ...spec, together: true });
    assertAllDone(job);
    const [total] = job.totals;
    const { bandwidth, iops } = total.metrics;
    assert.ok(bandwidth.median > 9 * MiB && bandwidth.median < 12.8 * MiB, `${bandwidth.median}`);
    assert.ok(Math.abs(bandwidth.median / iops.median - 65536) < 1);
    assert.equal(total.samples, 3);
    assert.deepEqual(total.clients.map(({ machine }) => machine).sort(), ['a', 'b', 'hub']);
    assert.ok(Math.abs(total.clients.reduce((sum, { share }) => sum + share, 0) - 1) < 0.001);
    for (const { share } of total.clients) assert.ok(share > 0.2 && share < 0.5, `${share}`);
    assert.equal(total.latency_ns.max, Math.max(...job.runs.map((run) => run.latency_ns.max)));
    assert.equal(job.matrix.metric, 'bandwidth');
    assert.match(
      await hub.get(`jobs/${job.id}?format=text`),
      /Together: .*\n.*\n *all +100% +\d+\.\d+ MiB\/s/s,
    );

    const copy = await startHub(t);
    await copy.request('POST', 'imports', { body: await hub.get('export') });
    assert.deepEqual((await copy.get(`jobs/${job.id}`)).totals, job.totals);

    const apart = await hub.run({ ...spec, samples: 1 });
    assert.equal(apart.totals, undefined);
    assert.equal(`${apart.runs[0].name} together=3`, job.runs[0].name);
    assert.ok(!job.runs.some((run) => run.series_id === apart.runs[0].series_id));
    assert.match(apart.notes.join(), /do not add up/);
  },
);

test('groups over the same machines all end, also where those share a host', async (t) => {
  const flags = ['--host-lock', path.join(scratch(t), 'host')];
  const { hub } = await startLab(t, ['a', 'b', 'c'], { flags });
  const groups = [
    ['a', 'b'],
    ['b', 'c'],
    ['c', 'a'],
    ['c', 'b', 'a'],
  ];
  const jobs = await Promise.all(
    groups.map((machines, priority) => hub.submit({ ...BRIEF, machines, priority })),
  );
  for (const job of jobs) assert.equal((await hub.finish(job, 60)).totals[0].samples, 2);
});

test('any runtime and fixed work can go together, and a case that one machine cannot run is left by all', async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'a');
  await startAgent(t, hub, 'small', { flags: ['--quota', '1MiB'] });
  const job = await hub.run({
    ...{ together: true, machines: 'all', samples: 2 },
    cases: [
      { file_size: '2MiB' },
      { file_size: '64KiB', runtime: ['native', 'node', 'go'] },
      { workload: 'flow', executions: 2, steps: 1, runtime: 'node' },
      { workload: 'flow', executions: 2, steps: 1, runtime: 'go', strategy: 'sync' },
    ],
  });
  const large = job.runs.filter((run) => run.case.file_sizes?.[0] === 2 * MiB);
  assert.deepEqual(
    large.map(({ state }) => state),
    ['failed', 'unsupported'],
  );
  assert.match(large[0].error, /small could not go on with this case/);
  assertAllDone({ runs: job.runs.filter((run) => !large.includes(run)) });
  assert.equal(job.totals.length, 5);
  const bandwidthOf = ({ metrics }) => metrics.bandwidth?.median ?? 0;
  const [widest] = [...job.totals].sort((a, b) => bandwidthOf(b) - bandwidthOf(a));
  assert.match(job.answer, /^Together, 2 machines reached \S+ \S+\/s in /);
  assert.ok(job.answer.includes(` in ${widest.name}, the most of 5 cases`), job.answer);
  assert.match(job.totals[0].warnings.join(), /fixed work ends at its own time/);
});

test('a lost machine ends its group, and a restart of the hub does not', async (t) => {
  const { hub, agents } = await startLab(t, ['a', 'b']);
  const underWay = ({ samples_done: done }) => done > 0;
  const lasting = await hub.submit({ ...BRIEF, duration: '1500ms', samples: 3 });
  await hub.reach(lasting, underWay);
  await hub.stop();
  await hub.start();
  const restarted = await hub.finish(lasting, 60);
  // The hub may have gone between two machines' answers, and must then say so.
  if (restarted.state === 'done') assert.equal(restarted.totals[0].samples, 3);
  else assert.match(restarted.runs.map(({ error }) => error).join(), /the hub could not go on/);

  const job = await hub.submit({ ...BRIEF, samples: 100 });
  await hub.reach(job, underWay);
  await agents[1].stop('SIGKILL');
  const ended = await hub.finish(job, 60);
  assert.equal(ended.state, 'failed');
  assert.match(ended.parts.find(({ machine }) => machine === 'b').error, /cannot go on without it/);
  assert.deepEqual(ended.totals, []);
  assert.ok(ended.runs[0].samples_ns.length > 0);

  const waiting = await hub.submit({ ...BRIEF, machines: ['a', 'b'] });
  assertAllDone(await hub.run({ machines: ['a'], file_size: 1, samples: 1 }, 60));
  assert.equal((await hub.cancel(waiting)).state, 'cancelled');
});

test('together is refused where it has no meaning', async (t) => {
  const { hub } = await startLab(t, ['a']);
  assert.match((await hub.refuse({ file_size: 1, together: true })).detail, /needs "machines"/);
  assert.match((await hub.refuse({ ...BRIEF, one_at_a_time: true })).detail, /opposites/);
  assert.equal((await hub.refuse({ ...BRIEF, samples: 'auto' })).field, 'samples');
});
