// What the tests of an installed daemon share.

import assert from 'node:assert/strict';
import path from 'node:path';
import { shell } from '../support/commands.js';
import { ROOT, assertAllDone } from '../support/daemon.js';
import { startAgent, startHub } from '../support/lab.js';

/** Unoptimised, because these builds test the recipe and there are several. */
export const QUICK_BUILD = {
  ...process.env,
  CFLAGS: '-O0',
  MAKEFLAGS: '-s -j2',
  GOCACHE: path.join(ROOT, 'build/go-cache'),
};

const EVERY_RUNTIME = { file_size: 4096, runtime: ['native', 'node', 'go'], samples: 1 };

/** ldd also lists what the libraries need in turn. */
export async function assertAgentIsLean(program) {
  const libraries = await shell(`ldd '${program}'`);
  assert.match(libraries, /libcurl/);
  assert.doesNotMatch(libraries, /microhttpd|sqlite/);
}

export async function assertAgentWorks(t, program) {
  const hub = await startHub(t);
  await startAgent(t, hub, 'ant', { program });
  assertAllDone(await hub.run(EVERY_RUNTIME));
}

export async function assertWorks(daemon, runtime = EVERY_RUNTIME.runtime) {
  const job = await daemon.run({ ...EVERY_RUNTIME, runtime });
  assertAllDone(job);
  assert.match((await daemon.request('GET', '/')).text, /<title>benchd/);
  await daemon.expect(200, 'GET', '/vendor/uplot/uPlot.esm.js');
  return job;
}
