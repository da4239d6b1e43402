// Every strategy of every runtime in the catalog, on awkward input and with every setting that
// applies to it. The workers check each chunk and the daemon each count and output, so `done` and
// `verified` carry the proof; the last test shows that the checks can fail.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { ONCE, conform, isOwnCall, oddCorpus, withOneBuffer } from '../support/conformance.js';
import { BUILD, startDaemon } from '../support/daemon.js';
import { NODES, NODE_FLAGS, PYTHONS, WITH_BUN_AND_DENO } from '../support/runtimes.js';

/** The only gaps that the catalog may have here. */
function isExcused({ runtime, workload, name, reason }) {
  if (workload === 'command') return true; // own-code.test.js has a project for it
  if (name === 'iocp') return true; // lab/windows.test.js runs it
  if (runtime === 'node6') return workload !== 'flow' || name === 'async';
  return runtime === 'node8' ? workload !== 'flow' : name === 'io_uring' && /refuses/.test(reason);
}

/** The sanitizers watch only C, so there a script's runner gets one strategy of each workload. */
const isSampled = (runtime) => BUILD.endsWith('sanitized') && !['native', 'go'].includes(runtime);
const oneOfEach = (strategies) => [
  ...new Map(strategies.map((one) => [one.workload, one])).values(),
];

/** These get fewer cases, as do further versions of a runtime. */
const isExtra = (runtime) =>
  isSampled(runtime) || [...NODES, ...Object.keys(PYTHONS)].includes(runtime);

test(
  'every strategy of every runtime does all the work under every setting',
  { concurrency: 2 },
  async (t) => {
    const corpus = ['--corpus', `odd=${oddCorpus(t)}`];
    const pythons = Object.entries(PYTHONS).flatMap((pair) => ['--runtime', pair.join('=')]);
    const flags = [...NODE_FLAGS, ...pythons, ...corpus];
    const catalog = await (await startDaemon(t, { flags, env: WITH_BUN_AND_DENO })).get('catalog');
    for (const strategy of catalog.strategies)
      assert.equal(strategy.available, !isExcused(strategy), JSON.stringify(strategy));
    await Promise.all(
      catalog.runtimes.map((runtime) => {
        const own = catalog.strategies.filter(
          (one) => one.available && one.runtime === runtime.name,
        );
        const offered = isSampled(runtime.name) ? oneOfEach(own) : own;
        return t.test(
          `${runtime.name} ${runtime.version}: ${offered.length} strategies`,
          async (t) =>
            conform(await startDaemon(t, { flags, env: WITH_BUN_AND_DENO }), runtime, offered, {
              brief: isExtra(runtime.name),
              adapt: NODES.includes(runtime.name) ? withOneBuffer : undefined,
            }),
        );
      }),
    );
  },
);

test('every read strategy notices one wrong byte', async (t) => {
  const daemon = await startDaemon(t, { env: WITH_BUN_AND_DENO });
  await daemon.run({ file_size: 300001, ...ONCE });
  const file = path.join(daemon.files, 'data-300001/0');
  const { atime, mtime } = fs.statSync(file);
  const content = fs.readFileSync(file);
  content[300000] ^= 1;
  fs.writeFileSync(file, content);
  fs.utimesSync(file, atime, mtime);

  const offered = (await daemon.get('catalog')).strategies.filter(
    (one) => one.available && one.workload === 'read',
  );
  const cases = offered.map(({ runtime, name }) => ({
    runtime,
    strategy: name,
    buffer: ['keep', isOwnCall(name) ? 'concat' : 'reuse'],
  }));
  const { runs } = await daemon.run({
    file_size: 300001,
    cases,
    ...ONCE,
  });
  assert.equal(runs.length, offered.length * 2);
  for (const run of runs) assert.match(run.error, /^verification failed/, run.name);
});
