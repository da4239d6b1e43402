// Reads beside a restore of 100,000 runs and beside a hung mount, against the same reads when idle.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { readAll, scratch } from '../support/daemon.js';
import { multiplyHistory, sql } from '../support/history.js';
import { startMount } from '../support/mounts.js';
import { describeRatio, interleave, median, timed } from './ratios.js';
import { benchContext, benchDaemon } from './setting.js';

const SPEC = { file_size: [1, 2, 3, 4, 5], samples: 10 };
const RUNS = 100000;
const WRITERS = 32;
const PAUSE_MS = 100;
const BEFORE_ROUNDS = 30;
const HUNG_ROUNDS = 100;

/** The daemon, with the reads that are timed on it. */
async function startReadable(flags) {
  const daemon = await benchDaemon(flags);
  const job = await daemon.run(SPEC);
  daemon.reads = [`jobs/${job.id}`, `runs?job=${job.id}`, 'machines', '/metrics', '/'];
  daemon.agent = new http.Agent({ keepAlive: true });
  return daemon;
}

async function read(daemon, target) {
  const response = await daemon.open('GET', target, { agent: daemon.agent });
  await readAll(response);
  assert.equal(response.statusCode, 200);
}

/** Times each read on the troubled daemon and on an idle twin, until `goesOn` says no. */
async function timeReads(troubled, idle, goesOn) {
  const times = troubled.reads.map(() => [[], []]);
  for (let round = 0; goesOn(round); round++) {
    for (const [i, lists] of times.entries()) {
      const contestants = [troubled, idle].map(
        (daemon) => () => timed(() => read(daemon, daemon.reads[i])),
      );
      (await interleave(contestants, 1)).forEach(([time], side) => lists[side].push(time));
    }
    await sleep(PAUSE_MS);
  }
  return times;
}

const timeBefore = (daemon, idle) => timeReads(daemon, idle, (round) => round < BEFORE_ROUNDS);

/** The twin shares the machine's load, so the same daemon's time before the trouble is shown too. */
function printReads(daemon, times, before) {
  for (const [i, [busy, quiet]] of times.entries()) {
    const figures = [median(busy), median(quiet), median(before[i][0]), Math.max(...busy)].map(
      (ms) => ms.toFixed(2),
    );
    console.log(
      `${describeRatio(busy, quiet)}  ${daemon.reads[i].replace(/\w{12}$/, 'ID').padEnd(12)}` +
        `${figures[0]} ms against ${figures[1]} ms, and ${figures[2]} ms before; ` +
        `the slowest of ${busy.length} took ${figures[3]} ms`,
    );
  }
}

/** Keeps requests in flight. The function that it returns stops them, and counts their statuses. */
function keepSending(daemon, target, body) {
  const statuses = {};
  let stopped = false;
  const senders = Array.from({ length: WRITERS }, async () => {
    while (!stopped) {
      const response = await daemon.open('POST', target, { body });
      await readAll(response);
      statuses[response.statusCode] = (statuses[response.statusCode] ?? 0) + 1;
      await sleep(1000);
    }
  });
  return async () => {
    stopped = true;
    await Promise.all(senders);
    return JSON.stringify(statuses);
  };
}

async function makeExport() {
  const source = await benchDaemon();
  await source.run(SPEC);
  await multiplyHistory(source, RUNS / SPEC.file_size.length - 1);
  const file = path.join(scratch(benchContext()), 'export.jsonl');
  await pipeline(await source.open('GET', 'export'), fs.createWriteStream(file));
  await source.stop();
  return file;
}

async function besideRestore(idle) {
  const file = await makeExport();
  const daemon = await startReadable();
  const before = await timeBefore(daemon, idle);
  const upload = ['-sSf', '--noproxy', '*', '-o', '/dev/null', '-X', 'POST', '-T', file];
  const curl = spawn('curl', [...upload, `${daemon.url}/api/v1/imports`], { stdio: 'inherit' });
  const closed = once(curl, 'close');
  const stop = keepSending(daemon, 'jobs/absent/cancel');
  console.log(`Time during a restore of ${RUNS.toLocaleString('en')} runs over time when idle:`);
  const goesOn = () => curl.exitCode === null;
  const took = await timed(async () =>
    printReads(daemon, await timeReads(daemon, idle, goesOn), before),
  );
  assert.deepEqual(await closed, [0, null]);
  console.log(`The restore took ${(took / 1000).toFixed(0)} s. Writes got ${await stop()}.`);
  assert.ok(Number(sql(daemon, 'SELECT count(*) FROM runs')) >= RUNS);
  await daemon.stop();
}

async function besideHungMount(idle) {
  const mount = await startMount(benchContext());
  const daemon = await startReadable(['--target', `nfs=${mount.point}`]);
  const spec = { file_size: 1, target: 'nfs' };
  const before = await timeBefore(daemon, idle);
  await mount.hang();
  const stop = keepSending(daemon, 'jobs?dry_run=1', spec);
  const job = await daemon.submit(spec);
  console.log('Time beside a job and dry runs on a hung mount over time when idle:');
  printReads(daemon, await timeReads(daemon, idle, (round) => round < HUNG_ROUNDS), before);
  console.log(`Dry runs got ${await stop()}.`);
  await daemon.cancel(job);
  assert.match((await daemon.finish(job)).error, /no answer from target nfs/);
}

export async function run(part) {
  const idle = await startReadable();
  if (part !== 'mount') await besideRestore(idle);
  if (part !== 'restore') await besideHungMount(idle);
}
