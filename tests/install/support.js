// What the tests of an installed daemon share.

import assert from 'node:assert/strict';
import path from 'node:path';
import { ROOT, assertAllDone } from '../support/daemon.js';

/** Unoptimised, because these builds test the recipe and there are several. */
export const QUICK_BUILD = {
  ...process.env,
  CFLAGS: '-O0',
  MAKEFLAGS: '-s -j2',
  GOCACHE: path.join(ROOT, 'build/go-cache'),
};

export async function assertWorks(daemon) {
  const job = await daemon.run({ file_size: 4096, runtime: ['native', 'node', 'go'], samples: 1 });
  assertAllDone(job);
  assert.match((await daemon.request('GET', '/')).text, /<title>benchd/);
  await daemon.expect(200, 'GET', '/vendor/uplot/uPlot.esm.js');
  return job;
}
