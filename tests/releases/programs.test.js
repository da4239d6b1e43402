// The programs of each release, side by side with the present ones.

import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { BUILD, assertAllDone, startDaemon, until } from '../support/daemon.js';
import { around } from '../support/fake.js';
import { TINY, WITH_LIMITS, spooled, startAgent, startHub } from '../support/lab.js';
import { RELEASES, releaseBuild } from '../support/releases.js';
import { Comparison } from './comparison.js';

const PRESENT_HUB = path.join(BUILD, 'benchd');
const PRESENT_AGENTS = ['benchd', 'benchd-agent'];

const RUNTIMES = ['native', 'node', 'go'];
const EVERY_WORKLOAD = {
  samples: 1,
  warmup: 0,
  seed: 1,
  file_size: '64KiB',
  cases: [
    { runtime: RUNTIMES },
    { strategy: 'async', concurrency: 'unbounded', pool_size: 2, copies: 3, latency: true },
    { workload: 'write', strategy: ['sync', 'tuned'], fsync: 'none' },
    { workload: 'gzip', level: 1, codec: 'libdeflate' },
    { workload: 'flow', executions: 5, steps: 2, runtime: ['native', 'node'] },
    { workload: 'flow', executions: 5, steps: 2, runtime: 'go', strategy: 'threads' },
    { strategy: 'mmap', cache: 'direct' },
  ],
};

const SCRIPT = {
  sync: { ...around(1e6), rss: 4096 },
  async: around(3e6),
  threads: { does: 'exit', after: 2 },
  stream: { does: 'hang', after: 1 },
};
const WITH_CLAIMS = {
  file_size: 1,
  samples: 6,
  seed: 1,
  cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }, { label: 'c', strategy: 'threads' }],
  expect: [
    { case: 'b', base: 'a', min_ratio: 2 },
    { case: 'b', base: 'a', max_ratio: 2 },
    { case: 'c', base: 'a', max_ratio: 2 },
  ],
};

/** A value with each of its leaves replaced by its type. */
function shapeOf(value) {
  if (typeof value !== 'object' || value === null) return value === null ? null : typeof value;
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, shapeOf(one)]));
}

const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));

/** What a real run has whatever the machine was doing. */
function lastingPart(run) {
  const shapes = ['time_ns', 'counters', 'sample_figures', 'latency_ns', 'chosen', 'conditions'];
  return {
    members: shapeOf(Object.fromEntries(Object.keys(run).map((name) => [name, true]))),
    ...pick(run, ['name', 'title', 'work', 'case', 'state', 'error', 'verified', 'shared']),
    ...pick(run, ['bytes', 'operations', 'output_bytes']),
    ...shapeOf(pick(run, shapes)),
  };
}

/** The scripted worker's times are exact, so what is derived from them must be too. */
const derivedPart = (run) =>
  pick(run, [
    ...['state', 'error', 'samples_ns', 'iterations', 'time_ns', 'margin_of_error_percent'],
    ...['iterations_per_second', 'bytes_per_second', 'operations_per_second', 'peak_rss_bytes'],
  ]);

function assertSame(expected, actual) {
  assert.deepEqual([...new Comparison().differences(expected, actual, 'runs')], []);
}

async function runRealJob(t, hubProgram, agentProgram) {
  const hub = await startHub(t, { program: hubProgram });
  await startAgent(t, hub, 'ant', { program: agentProgram });
  const { runs } = await hub.run(EVERY_WORKLOAD);
  assertAllDone({ runs: runs.slice(0, -1) });
  assert.equal(runs.at(-1).state, 'unsupported');
  const machine = await hub.get('machines/ant');
  // Runtimes that came after the first release follow its three.
  const runtimes = machine.runtimes.slice(0, 3).map((one) => pick(one, ['name', 'available']));
  const description = shapeOf(machine.description);
  return { runs: runs.map(lastingPart), runtimes, description };
}

async function runScriptedJobs(t, hubProgram, agentProgram) {
  const hub = await startHub(t, { program: hubProgram });
  const agent = await startAgent(t, hub, 'ant', { program: agentProgram, script: SCRIPT });
  const { claims, runs } = await hub.run(WITH_CLAIMS);
  assert.deepEqual(
    claims.map(({ verdict }) => verdict),
    ['holds', 'does_not_hold', 'not_run'],
  );
  const taken = agent.samples().length;
  const endless = await hub.submit({ ...TINY, strategy: 'stream', samples: 3 });
  await agent.sampling(taken + 2);
  await hub.reach(endless, ({ samples_done: done }) => done === 1);
  await hub.cancel(endless);
  const [cancelled] = (await hub.finish(endless)).runs;
  assert.deepEqual([cancelled.state, cancelled.samples_ns], ['cancelled', [1e6]]);
  const order = agent.samples().map(({ strategy }) => strategy);
  return { runs: [...runs, cancelled].map(derivedPart), order };
}

for (const release of RELEASES) {
  const old = path.join(releaseBuild(release), 'benchd');
  const pairs = [
    ['its agent with the present hub', PRESENT_HUB, old],
    ...PRESENT_AGENTS.map((name) => [`the present ${name} with its hub`, old, `${BUILD}/${name}`]),
  ];

  for (const [what, scenario] of [
    ['every workload', runRealJob],
    ['claims, a failure and a cancellation', runScriptedJobs],
  ]) {
    let expected;
    for (const [title, hub, agent] of pairs) {
      test(`${release}, ${title}: ${what}`, async (t) => {
        expected ??= await scenario(t, old, old);
        assertSame(expected, await scenario(t, hub, agent));
      });
    }
  }

  test(`${release}: its agent runs a job of a project, with the metrics that it records`, async (t) => {
    const hub = await startHub(t);
    await startAgent(t, hub, 'ant', { program: old });
    const job = await hub.run(WITH_LIMITS);
    assertAllDone(job);
    const [{ project, branch, commit, metrics, latency_ns: latency }] = job.runs;
    assert.deepEqual([project, branch, commit], ['app', 'pr-1', '4f2a']);
    assert.ok(metrics.iops.ci_low > 0 && metrics.iops.ci_low <= metrics.iops.ci_high);
    // It pools the latencies of all samples, and does not time syncs.
    assert.deepEqual(
      [metrics.latency_p50.median, metrics.latency_p50.ci_low, metrics.sync_latency_p50],
      [latency.p50, null, undefined],
    );
    // Without an interval, a limit gets its value but no verdict either way.
    for (const { value, verdict } of job.claims)
      assert.deepEqual([value, verdict], [latency.p50, 'unclear']);
  });

  for (const name of PRESENT_AGENTS) {
    test(`${release}: after an upgrade, ${name} delivers the result that its agent kept`, async (t) => {
      const hub = await startHub(t, { program: old });
      const script = { sync: { does: 'wait', times: [1234] } };
      const agent = await startAgent(t, hub, 'ant', { program: old, script });
      const job = await hub.submit(TINY);
      await agent.sampling();
      await hub.stop('SIGKILL');
      agent.release();
      await until('the result is on disk', () => spooled(agent).length);
      await agent.stop('SIGKILL');

      hub.command[0] = PRESENT_HUB;
      agent.command[0] = path.join(BUILD, name);
      await hub.start();
      await agent.start();
      const { attempt, runs } = await hub.finish(job);
      assert.deepEqual([attempt, runs[0].samples_ns, agent.samples().length], [1, [1234], 1]);
      await until('the file is gone', () => !spooled(agent).length);
      assert.equal((await hub.run(TINY)).runs[0].series_id, runs[0].series_id);
    });
  }

  test(`${release}: its worker serves the present daemon, and the present worker its daemon`, async (t) => {
    const [oldWorker, worker] = [releaseBuild(release), BUILD].map((at) => `${at}/benchd-worker`);
    for (const [program, other] of [
      [PRESENT_HUB, oldWorker],
      [old, worker],
    ]) {
      const daemon = await startDaemon(t, { program, flags: ['--worker', other] });
      assertAllDone({ runs: (await daemon.run(EVERY_WORKLOAD)).runs.slice(0, -1) });
    }
  });
}
