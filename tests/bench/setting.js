// A daemon for benchmarks. Unlike the tests' it takes the real host lock, and its files are
// deleted after each benchmark.

import { startDaemon } from '../support/daemon.js';

let endings = [];
let context = newContext();

function newContext() {
  return { after: (ending) => endings.push(ending) };
}

/** Stands in for a test's context. */
export function benchContext() {
  return context;
}

export function benchDaemon(flags = []) {
  return startDaemon(context, { flags: ['--host-lock', '/dev/shm/benchd-host', ...flags] });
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
