// Gives a release's hub a varied history, for record.js.

import fs from 'node:fs';
import { startDaemon, until } from '../support/daemon.js';
import { FIXTURES, importFile, recorded, timings } from '../support/fixtures.js';
import { startAgent } from '../support/lab.js';
import { freePort } from '../support/network.js';
import { SimulatedAgent } from '../support/simulated-agent.js';
import { VARIANTS } from '../support/variants.js';
import { RUN_SPECS } from './inputs.js';

const FILES = fs.readdirSync(`${FIXTURES}/imports`).filter((name) => /\.(jsonl?|txt)$/.test(name));
const described = (name) =>
  `machine=desk&platform=ssd&time=2025-03-01T08:00:00Z&name=${name}&meta.file=${name}`;

/** Bodies with their queries. Parameters are part of what tells a repeat, so files come twice. */
export const IMPORTS = [
  ...FILES.flatMap((name) => ['', described(name)].map((query) => [recorded(name), query])),
  ...Object.values(VARIANTS).map((body) => [body, '']),
];

export const onSimulated = (spec) => ({ platform: 'simulated', seed: 1, ...spec });

/** An agent that offers everything, and answers at once with times that follow from `level`. */
export function simulatedAgent(hub, identity) {
  const agent = new SimulatedAgent(hub, 'sim');
  const runtimes = ['native', 'node', 'node13', 'go'];
  Object.assign(agent.hello, identity, {
    platforms: ['simulated'],
    offers: {
      target: ['default', 'nvme'],
      corpus: ['site', 'docs'],
      runtime: runtimes,
      working_runtime: runtimes,
    },
  });
  agent.work = async (level = 1, kernel = '6.1') => {
    const { id, attempt, cases } = await agent.claim();
    const runs = cases.map(({ unsupported }, i) =>
      unsupported
        ? {
            state: 'unsupported',
            error: unsupported,
            samples_ns: [],
            time_ns: {},
            warnings: [],
            conditions: {},
          }
        : simulatedRun(level * (1 + ((i * 7) % 5) / 2), kernel),
    );
    const { status, text } = await agent.post('result', { id, attempt, runs });
    if (status !== 200) throw new Error(text);
  };
  return agent;
}

function simulatedRun(level, kernel) {
  const around = (median) =>
    [-2, 0, 2, -1, 1, 0].map((step) => Math.round(median * level * (1 + step / 100)));
  const samples = around(1e6);
  const [min, median, max] = samples;
  return {
    state: 'done',
    verified: true,
    samples_ns: samples,
    time_ns: { median, ci_low: min, ci_high: max, min, max },
    sample_figures: {
      user_cpu_ns: around(3e5),
      system_cpu_ns: around(5e5),
      peak_rss_bytes: around(4e6),
      rss_growth_bytes: around(1e5),
      longest_stall_ns: around(2e4),
    },
    warnings: [],
    conditions: { kernel },
  };
}

const SMALL = { file_size: '256KiB', samples: 6 };
const ENDLESS = { file_size: '1MiB', passes: 1000000, buffer: 'reuse' };

// prettier-ignore
async function measure(hub) {
  const claimed = {
    ...SMALL, name: '=Übung, "試験" | <b>', platform: 'ssd', meta: { commit: '4f2a', branch: 'main' },
    cases: [
      { label: 'a' }, { label: 'b', strategy: 'async', chunk_size: 512 }, { strategy: 'tuned' },
      { strategy: 'mmap', cache: 'direct' }, { strategy: 'threads', concurrency: 2, cache: 'cold', latency: true },
    ],
    expect: [{ case: 'b', base: 'a', min_ratio: 1.5 }, { case: 'b', base: 'a', max_ratio: 0.5, metric: 'cpu' }],
  };
  const first = await hub.run(claimed);
  const second = await hub.run({ ...claimed, meta: { commit: '77b0' } });
  await hub.expect(200, 'PUT', 'baselines/main', { body: { job: first.id } });
  for (const other of [first.runs[1], second.runs[0]]) {
    const body = { base: first.runs[0].id, other: other.id, samples: 6 };
    await hub.finish(await hub.expect(201, 'POST', 'explain', { body }));
  }
  const runtime = ['native', 'node', 'go'];
  for (const spec of [
    { ...SMALL, runtime, samples: 4 },
    { ...SMALL, workload: 'write', fsync: ['none', 'file'], strategy: ['sync', 'tuned'], samples: 4 },
    { workload: 'gzip', runtime, level: 1, samples: 1, warmup: 0 },
    { workload: 'flow', executions: 20, steps: 2, samples: 4, cases: [{}, { runtime: 'node', strategy: 'promise' }, { runtime: 'go', strategy: 'threads' }] },
    { preset: 'quick', scale: 0.01, samples: 6 },
    { file_size: 1, samples: 1, exclusive: false },
    { file_size: 1, samples: 'auto', time_budget: '1ms' },
    { ...ENDLESS, timeout: '100ms' },
    { file_size: '1MiB', runtime: ['native', 'node'], memory_limit: '16MiB', samples: 1 },
  ]) await hub.run(spec);
  const endless = await hub.submit(ENDLESS);
  await hub.reach(endless, ({ phase }) => phase === 'checking');
  await hub.cancel(await hub.submit(SMALL));
  await hub.cancel(endless);
  await hub.finish(endless);
  return { first, second };
}

async function measureOnAgents(t, hub, program) {
  const ant = await startAgent(t, hub, 'ant', { program, flags: ['--platform', 'ssd'] });
  const bee = await startAgent(t, hub, 'bee', { program, flags: ['--platform', 'hdd'] });
  const script = { async: { does: 'exit', after: 1 }, stream: { does: 'rubbish' } };
  const moth = await startAgent(t, hub, 'moth', { program, script });
  const parent = await hub.run({
    ...SMALL,
    machines: 'all',
    one_at_a_time: true,
    cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }],
    expect: [{ case: 'b', base: 'a', min_ratio: 1 }],
  });
  await hub.run({ ...SMALL, samples: 1, strategy: 'stream', machines: ['bee', 'moth'] });
  for (const agent of [ant, bee, moth]) await agent.stop();
  await hub.change('machines/bee', { drained: true });
  await hub.change('machines/moth', { retired: true });
  return parent;
}

async function schedule(hub, agent) {
  const create = (body) => hub.expect(201, 'POST', 'schedules', { body });
  const spec = onSimulated({ file_size: 7 });
  const often = await create({ name: 'often', interval: '2s', spec });
  await until('it has a job', async () => (await hub.get(`schedules/${often.id}`)).last_job_id);
  // One that was active would take its turns in the tests.
  await hub.change(`schedules/${often.id}`, { paused: true });
  await agent.work();
  await create({
    cron: '30 2 * * 1-5',
    timezone: 'local',
    paused: true,
    spec: { preset: 'quick' },
  });
  return often;
}

/** Two series with steps: one with every metric, and one that is long enough to be thinned. */
async function makeSteps(hub, agent) {
  const noise = (i) => 1 + ((i * 7919) % 23) / 1000;
  const stepped = [];
  for (let i = 0; i < 20; i++) {
    const job = await hub.submit(onSimulated({ file_size: 9, name: 'step' }));
    await agent.work(noise(i) * (i < 10 ? 1 : 1.5), i < 10 ? '6.1' : '6.2');
    stepped.push(await hub.finish(job));
  }
  const daily = [];
  for (let i = 0; i < 140; i++) {
    const time = new Date(Date.UTC(2024, 0, 1 + i)).toISOString();
    const seconds = noise(i) * (i < 50 ? 2 : i < 100 ? 1 : 3) * (i === 20 ? 5 : 1);
    daily.push(await importFile(hub, timings('make', [seconds]), `machine=desk&time=${time}`));
  }
  const { items } = await hub.get('changes');
  await hub.expect(200, 'POST', `changes/${items.at(-1).id}/acknowledge`);
  return { stepped, daily };
}

/** Gives the stopped hub, and the jobs that questions are asked about. */
export async function makeHistory(t, program) {
  const flags = ['--listen', `127.0.0.1:${await freePort()}`, '--name', 'hub', '--platform', 'ssd'];
  const hub = await startDaemon(t, { program, flags: [...flags, '--lease', '1h'] });
  const { first, second } = await measure(hub);
  const parent = await measureOnAgents(t, hub, program);
  const imports = [];
  for (const [body, query] of IMPORTS) imports.push(await importFile(hub, body, query));

  const agent = simulatedAgent(hub);
  await agent.join();
  const often = await schedule(hub, agent);
  const detailed = (await hub.get('jobs?limit=1000')).items;
  for (const spec of RUN_SPECS) {
    const job = await hub.submit(onSimulated(spec));
    await agent.work();
    if (job.claims.length) detailed.push(job);
  }
  const { stepped, daily } = await makeSteps(hub, agent);

  await hub.stop();
  hub.command.push('--lease', '1s');
  await hub.start();
  await until('an agent is lost', async () => (await hub.get('alerts?kind=machine_lost')).items[0]);
  await hub.stop();
  const identity = { id: agent.hello.id, key: agent.hello.key };
  return { hub, identity, first, second, parent, imports, often, detailed, stepped, daily };
}
