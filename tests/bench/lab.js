// One hub serving many simulated agents, each of which holds a job for a moment and hands it in.

import assert from 'node:assert/strict';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TINY } from '../support/lab.js';
import { releaseBuild } from '../support/releases.js';
import { SimulatedAgent } from '../support/simulated-agent.js';
import { describeRatio, interleave, median } from './ratios.js';
import { benchDaemon, residentMiB } from './setting.js';

const JOBS = 2000;
const ROUNDS = 5;
const RELEASE = 'b10ca47';

export async function startLab(size, program) {
  const hub = await benchDaemon(['--workers', '0'], [], program);
  const agents = Array.from({ length: size }, (_, i) => {
    const agent = new http.Agent({ keepAlive: true });
    return Object.assign(new SimulatedAgent(hub, `m${i}`, { agent }), { jobs: 0 });
  });
  const lab = { hub, agents, delivered: () => {} };
  const serve = async (agent) => {
    for (;;) {
      const claim = await agent.claim();
      await sleep(5);
      assert.equal((await agent.deliver(claim)).status, 200);
      agent.jobs++;
      lab.delivered();
    }
  };
  for (const agent of agents) {
    await agent.join();
    // It ends when the hub stops.
    serve(agent).catch((error) => hub.process && assert.fail(error));
  }
  return lab;
}

/** Milliseconds until `count` jobs are in, which `submit` causes. */
async function timeUntil(lab, count, submit) {
  const began = performance.now();
  const finished = new Promise((resolve) => (lab.delivered = () => --count || resolve()));
  await Promise.all([submit(), finished]);
  return performance.now() - began;
}

// Each job has a size of its own, so that the labs' histories do not grow at different rates.
let size = 0;

export function timeQueue(lab, jobs = JOBS) {
  const submitShare = async () => {
    for (let i = 0; i < jobs / 8; i++) await lab.hub.submit({ ...TINY, file_size: ++size });
  };
  return timeUntil(lab, jobs, () => Promise.all(Array.from({ length: 8 }, submitShare)));
}

export async function run() {
  const released = path.join(releaseBuild(RELEASE), 'benchd');
  const labs = [await startLab(200), await startLab(10), await startLab(200, released)];
  const times = await interleave(
    labs.map((lab) => () => timeQueue(lab)),
    ROUNDS,
  );
  for (const [i, { hub, agents }] of labs.entries()) {
    const counts = agents.map(({ jobs }) => jobs);
    console.log(
      `${agents.length} agents${i === 2 ? ` at ${RELEASE}` : ''}: ${Math.round((JOBS / median(times[i])) * 1000)} jobs/s;`,
      `jobs per agent ${Math.min(...counts)} to ${Math.max(...counts)}`,
      `(even share ${(JOBS * ROUNDS) / agents.length});`,
      `lost machines ${(await hub.get('alerts')).items.length};`,
      `hub's peak memory ${residentMiB(hub, 'VmHWM')} MiB`,
    );
    assert.ok(Math.min(...counts) > 0, 'an agent was starved');
  }
  console.log(`time with 200 agents over time with 10: ${describeRatio(times[0], times[1])}`);
  console.log(`200 agents, time at ${RELEASE} over now: ${describeRatio(times[2], times[0])}`);
  const everywhere = () => labs[0].hub.submit({ ...TINY, machines: 'all' });
  console.log(`one job on all 200: ${Math.round(await timeUntil(labs[0], 200, everywhere))} ms`);
}
