// Every strategy in the catalog, on awkward sizes and with every setting that applies to it. The
// workers check each chunk and the daemon each count, so `done` and `verified` carry the proof.

import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAllDone, startDaemon } from '../support/daemon.js';

const SIZES = [0, 1, 4095, 4096, 10000, 131072, 300001, 300001, 2 ** 21 + 5];

const CASES = {
  read: [
    {
      file_sizes: SIZES,
      passes: 2,
      concurrency: 3,
      buffer: ['keep', 'free', 'concat', 'concat_free', 'reuse'],
      chunk_size: ['auto', 5000],
    },
    {
      file_sizes: SIZES,
      encoding: 'utf8',
      buffer: ['keep', 'concat', 'reuse'],
      chunk_size: 'whole',
      concurrency: 'unbounded',
      pool_size: 'match',
    },
    { file_sizes: SIZES, buffer_offset: 16, warmup: 1 },
    {
      file_sizes: SIZES,
      cache: ['cold', 'direct'],
      buffer: ['keep', 'concat', 'reuse'],
      chunk_size: 65536,
      concurrency: 2,
    },
    {
      file_sizes: [0, 12, 2732],
      copies: 50,
      passes: 3,
      concurrency: 100,
      buffer: ['keep', 'concat', 'reuse'],
    },
    { file_sizes: [0, 12, 2732], copies: 9, cache: 'direct' },
    { file_size: 0 },
  ],
};

test('every available strategy does all the work under every setting', async (t) => {
  const daemon = await startDaemon(t);
  const { strategies } = await daemon.get('catalog');
  assert.ok(strategies.length >= 7);
  for (const { name, workload, runtime, available, reason } of strategies) {
    await t.test(`${runtime} ${workload} ${name}`, { skip: !available && reason }, async () => {
      const job = await daemon.run({
        workload,
        runtime,
        strategy: name,
        samples: 1,
        warmup: 0,
        cases: CASES[workload],
      });
      const expectedToRun = ({ case: { cache } }) => !(name === 'mmap' && cache === 'direct');
      const runs = job.runs.filter(expectedToRun);
      assertAllDone({ runs });
      for (const { case: settings, bytes, cache, name: title } of runs) {
        const total = settings.file_sizes.reduce((sum, size) => sum + size);
        assert.equal(bytes, total * settings.copies * settings.passes);
        assert.equal(cache.achieved, total ? true : null, title);
      }
    });
  }
});
