// ./dev soak [MINUTES]: 500 connections on loopback and a stream of jobs, against the build in
// BENCHD_BUILD. It fails on a 5xx, on memory or descriptors that grow, and on an unclean exit.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from './bench/ratios.js';
import { benchContext, cleanUp, residentMiB } from './bench/setting.js';
import { BUILD, readAll, startDaemon } from './support/daemon.js';
import { timings } from './support/fixtures.js';

const [READERS, STREAMS, JOBS_KEPT] = [450, 50, 100];
const SPECS = [
  { file_size: '256KiB', strategy: ['sync', 'async', 'tuned'], samples: 2 },
  { workload: 'write', file_size: '256KiB', samples: 2 },
  { file_size: 4096, runtime: ['node', 'go'], samples: 1 },
];
const READS = [
  ...[
    'jobs?limit=5',
    'runs?limit=5',
    'series',
    'machines',
    'queue',
    'changes',
    'health',
    '/',
    '/metrics',
  ],
  ...[
    'runs?format=csv&limit=20',
    'samples?limit=5',
    'jobs/JOB',
    'jobs/JOB?format=md',
    'jobs/absent',
    'runs?limit=x',
  ],
  ...['compare?base=job:JOB&other=machine:testbed', 'jobs/JOB/events'],
];

const deadline = Date.now() + Number(process.argv[2] ?? 20) * 60000;
// AddressSanitizer holds freed memory back, and would take long to reach its usual share.
const daemon = await startDaemon(benchContext(), {
  env: { ASAN_OPTIONS: `quarantine_size_mb=16:${process.env.ASAN_OPTIONS ?? ''}` },
});
const jobs = [];
const statuses = {};
const pick = (list) => list[Math.floor(Math.random() * list.length)];

async function ask(method, target, options) {
  const reply = await daemon.open(method, target, options);
  statuses[reply.statusCode] = (statuses[reply.statusCode] ?? 0) + 1;
  return readAll(reply);
}

async function repeat(step, pauseMs) {
  while (await sleep(Math.random() * 2 * pauseMs, Date.now() < deadline)) await step();
}

function reader() {
  const options = {
    agent: new http.Agent({ keepAlive: true }),
    headers: { 'Accept-Encoding': pick(['gzip', '']) },
  };
  const read = () => ask('GET', pick(READS).replace('JOB', jobs.at(-1)), options);
  return repeat(read, 7000).finally(() => options.agent.destroy());
}

/** It leaves without a word, and comes back. */
async function follow() {
  const stream = (await daemon.open('GET', 'events')).on('error', () => {}).resume();
  assert.equal(stream.statusCode, 200);
  await sleep(Math.min(Math.random() * 60000, deadline - Date.now()));
  stream.destroy();
}

async function work() {
  jobs.push(JSON.parse(await ask('POST', 'jobs?wait=600', { body: pick(SPECS) })).id);
  jobs.push(JSON.parse(await ask('POST', 'imports', { body: timings('a', [Math.random()]) })).id);
  while (jobs.length > JOBS_KEPT) await ask('DELETE', `jobs/${jobs.shift()}`);
}

const readings = [];
function takeReading() {
  const descriptors = fs.readdirSync(`/proc/${daemon.process.pid}/fd`).length;
  readings.push({ memory: Number(residentMiB(daemon)), descriptors });
}

try {
  await work();
  await Promise.all([
    ...Array.from({ length: READERS }, reader),
    ...Array.from({ length: STREAMS }, () => repeat(follow, 10)),
    repeat(work, 100),
    repeat(() => ask('GET', 'export'), 10000),
    repeat(takeReading, 1000),
  ]);
  console.log(`${BUILD}: replies by status`, statuses);
  // The first quarter fills the history and the caches.
  for (const figure of ['memory', 'descriptors']) {
    const quarters = [0, 1, 2, 3].map((n) =>
      median(
        readings
          .slice((n * readings.length) / 4, ((n + 1) * readings.length) / 4)
          .map((one) => one[figure]),
      ),
    );
    console.log(`${BUILD}: ${figure} by quarter: ${quarters.join(', ')}`);
    assert.ok(quarters[3] <= quarters[1] * 1.1, `${figure} grew`);
  }
  assert.deepEqual(
    Object.keys(statuses).filter((status) => status >= 500),
    [],
  );
} finally {
  await cleanUp();
}
