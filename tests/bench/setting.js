// A daemon for benchmarks. Unlike the tests' it takes the real host lock, and its files are
// deleted after each benchmark.

import fs from 'node:fs';
import path from 'node:path';
import { ROOT, startDaemon } from '../support/daemon.js';
import { WITH_BUN_AND_DENO } from '../support/runtimes.js';
import { showRatio } from './ratios.js';

const NEWEST_FIO = path.join(ROOT, 'build/conda/fio/bin/fio');
/** conda-forge's is newer than Debian's. */
export const FIO = fs.existsSync(NEWEST_FIO) ? NEWEST_FIO : 'fio';

let endings = [];
let context = newContext();

function newContext() {
  return { after: (ending) => endings.push(ending) };
}

/** Stands in for a test's context. */
export function benchContext() {
  return context;
}

export function benchDaemon(flags = [], wrapper = [], program = undefined) {
  return startDaemon(context, {
    flags: ['--host-lock', '/dev/shm/benchd-host', ...flags],
    env: WITH_BUN_AND_DENO,
    wrapper,
    program,
  });
}

export async function cleanUp() {
  for (const ending of endings) await ending();
  endings = [];
  context = newContext();
}

export async function printJob(daemon, spec) {
  const job = await daemon.run(spec, 7200);
  console.log(await daemon.get(`jobs/${job.id}?format=text`));
  return job;
}

export function fastestOf(runs) {
  return runs.reduce((best, run) => (run.time_ns.median < best.time_ns.median ? run : best));
}

/** The other's figure over the base's, as the daemon judges it. */
export async function ratioBetween(daemon, base, other, metric = 'time') {
  const { rows } = await daemon.get(
    `compare?base=run:${base.id}&other=run:${other.id}&metric=${metric}`,
  );
  const [
    {
      ratio,
      ratio_ci: [low, high],
    },
  ] = rows;
  return showRatio({ ratio, low, high });
}

/** `field` is one of /proc's. */
export function residentMiB(daemon, field = 'VmRSS') {
  const status = fs.readFileSync(`/proc/${daemon.process.pid}/status`, 'utf8');
  return (new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1] / 1024).toFixed(1);
}
