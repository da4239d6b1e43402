// Every strategy of every runtime in the catalog, on awkward input and with every setting that
// applies to it. The workers check each chunk and the daemon each count and output, so `done` and
// `verified` carry the proof; the last test shows that the checks can fail.

import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAllDone, scratch, startDaemon } from '../support/daemon.js';
import { NODES, NODE_FLAGS } from '../support/nodes.js';

const SIZES = [0, 1, 4095, 4096, 10000, 131072, 300001, 300001, 2 ** 21 + 5];
const ONCE = { samples: 1, warmup: 0 };

const READS = [
  {
    file_sizes: SIZES,
    passes: 2,
    concurrency: 3,
    buffer: ['keep', 'concat_free', 'reuse'],
    chunk_size: 5000,
  },
  { file_sizes: SIZES, buffer: ['free', 'concat'], chunk_size: 'auto', warmup: 1 },
  {
    file_sizes: SIZES,
    encoding: 'utf8',
    buffer: ['keep', 'concat', 'reuse'],
    chunk_size: 'whole',
    concurrency: 'unbounded',
    pool_size: 'match',
  },
  { file_sizes: SIZES, cache: 'cold', encoding: 'utf8' },
  { file_sizes: [0, 12, 2732], copies: 50, passes: 3, concurrency: 100 },
  { file_size: 0, warmup: 1 },
];

const NATIVE_READS = [
  { file_sizes: SIZES, buffer_offset: 16 },
  {
    file_sizes: SIZES,
    cache: ['cold', 'direct'],
    buffer: ['keep', 'concat', 'reuse'],
    chunk_size: 65536,
    concurrency: 2,
  },
  { file_sizes: [0, 12, 2732], copies: 9, cache: ['warm', 'direct'], buffer: ['concat', 'reuse'] },
  {
    file_sizes: SIZES,
    access: 'random',
    cache: ['warm', 'direct'],
    buffer: ['reuse', 'keep', 'concat'],
    chunk_size: 16384,
    concurrency: 3,
  },
];

const WRITES = [
  {
    file_sizes: SIZES,
    passes: 2,
    concurrency: 3,
    buffer: ['reuse', 'keep'],
    chunk_size: 5000,
    fsync: 'none',
    warmup: 1,
  },
  { file_sizes: SIZES, cache: ['warm', 'direct'], fsync: ['file', 'chunk'], concurrency: 2 },
  {
    file_sizes: SIZES,
    cache: ['warm', 'direct'],
    access: 'random',
    chunk_size: 65536,
    concurrency: 4,
  },
  { file_size: '9MiB', buffer: 'free' },
];

const WORKLOADS = {
  read: {
    essential: 2,
    cases: ({ runtime, name }) =>
      runtime !== 'native'
        ? READS
        : [
            ...READS,
            ...NATIVE_READS.map((one) => (name === 'mmap' ? { ...one, cache: 'cold' } : one)),
          ],
    check({ case: settings, bytes, cache, name }) {
      const total = settings.file_sizes.reduce((sum, size) => sum + size);
      assert.equal(bytes, total * settings.copies * settings.passes);
      assert.equal(cache.achieved, total ? true : null, name);
    },
  },
  write: {
    cases: ({ name }) => WRITES.map((one) => (name === 'mmap' ? { ...one, cache: 'warm' } : one)),
    check({ case: settings, bytes, output_bytes: output, cache, name }) {
      const total = settings.file_sizes.reduce((sum, size) => sum + size) * settings.passes;
      assert.deepEqual([bytes, output], [total, total]);
      assert.equal(cache.achieved, settings.cache === 'direct' || null, name);
    },
  },
  mixed: {
    cases: ({ name }) => [
      { file_sizes: SIZES, passes: 2, concurrency: 3, chunk_size: 5000, submitters: 2, warmup: 1 },
      {
        file_sizes: SIZES,
        access: 'random',
        chunk_mix: { 1000: 1, '64KiB': 2 },
        fsync: 'chunk',
        cache: 'cold',
      },
      {
        file_sizes: [4096, 131072],
        copies: 3,
        chunk_size: 4096,
        concurrency: 8,
        cache: name === 'mmap' ? 'warm' : 'direct',
      },
    ],
    check({ case: settings, bytes, counters }) {
      const total = settings.file_sizes.reduce((sum, size) => sum + size);
      assert.equal(bytes, total * settings.copies * settings.passes);
      assert.equal(counters.read_io_bytes + counters.write_io_bytes, bytes);
    },
  },
  gzip: {
    essential: 1,
    cases: ({ runtime, name }) => [
      { corpus: 'odd', level: 1, concurrency: 2, chunk_size: 5000, passes: 2, warmup: 1 },
      {
        corpus: 'odd',
        level: 9,
        concurrency: 'unbounded',
        cache: 'cold',
        codec: runtime === 'native' && name !== 'stream' ? 'libdeflate' : 'zlib',
      },
    ],
    check({ case: { passes }, bytes, operations, output_bytes: output }) {
      assert.deepEqual([bytes, operations], [3300001 * passes, 4 * passes]);
      assert.ok(output > 300000 * passes && output < 400000 * passes);
    },
  },
  metadata: {
    cases: () => {
      const operation = ['create', 'stat', 'list', 'rename', 'delete'];
      return [
        { operation, file_sizes: SIZES, passes: 2, directories: 4, concurrency: 3, warmup: 1 },
        { operation, file_size: 0, copies: 301, directories: 2, concurrency: 'unbounded' },
        { operation, file_size: 12, directories: 3, warmup: 2 },
      ];
    },
    check({ case: settings, bytes, operations }) {
      const each = settings.copies * settings.passes;
      const total = settings.file_sizes.reduce((sum, size) => sum + size) * each;
      assert.equal(operations, settings.file_sizes.length * each);
      assert.equal(bytes, settings.operation === 'create' ? total : 0);
    },
  },
  flow: {
    essential: 1,
    cases: () => [
      { executions: 20, steps: 3, io_delay: '2ms', warmup: 1 },
      { executions: 3, steps: 0 },
    ],
    check({ case: { executions, steps }, operations, counters, time_ns: time }) {
      assert.deepEqual([operations, counters.completed_steps], [executions, executions * steps]);
      assert.ok(time.median >= steps * 1e6, 'coarse timers cut a wait short by less than 1 ms');
    },
  },
};

function oddCorpus(t) {
  const directory = scratch(t);
  fs.mkdirSync(path.join(directory, 'a b/ü'), { recursive: true });
  const files = {
    empty: '',
    'a b/one': 'x',
    'a b/ü/noise': crypto.randomBytes(300000),
    large: 'benchmark '.repeat(300000),
  };
  for (const [name, content] of Object.entries(files))
    fs.writeFileSync(path.join(directory, name), content);
  return directory;
}

/** The only gaps that the catalog may have here. */
function isExcused({ runtime, workload, name, reason }) {
  if (runtime === 'node6') return workload !== 'flow' || name === 'async';
  return runtime === 'node8' ? workload !== 'flow' : name === 'io_uring' && /refuses/.test(reason);
}

async function conform(t, flags, runtime, offered) {
  const daemon = await startDaemon(t, { flags });
  for (const [workload, { cases, check, essential }] of Object.entries(WORKLOADS)) {
    // Old versions of Node.js take half a second to start, so the extra ones get fewer cases.
    const count = NODES.includes(runtime.name) ? essential : undefined;
    const entries = offered
      .filter((strategy) => strategy.workload === workload)
      .flatMap((strategy) =>
        cases(strategy)
          .slice(0, count)
          .map((one) => ({ ...one, strategy: strategy.name })),
      );
    if (!entries.length) continue;
    const job = await daemon.run({ workload, runtime: runtime.name, ...ONCE, cases: entries });
    assertAllDone(job);
    for (const run of job.runs) {
      check(run);
      assert.equal(run.conditions.runtime_version, runtime.version);
      assert.ok(
        run.peak_rss_bytes > 0 &&
          run.counters.user_cpu_ns >= 0 &&
          run.counters.minor_page_faults >= 0,
      );
    }
  }
}

test(
  'every strategy of every runtime does all the work under every setting',
  { concurrency: 2 },
  async (t) => {
    const flags = [...NODE_FLAGS, '--corpus', `odd=${oddCorpus(t)}`];
    const catalog = await (await startDaemon(t, { flags })).get('catalog');
    for (const strategy of catalog.strategies)
      assert.equal(strategy.available, !isExcused(strategy), JSON.stringify(strategy));
    await Promise.all(
      catalog.runtimes.map((runtime) => {
        const offered = catalog.strategies.filter(
          (one) => one.available && one.runtime === runtime.name,
        );
        return t.test(`${runtime.name} ${runtime.version}: ${offered.length} strategies`, (own) =>
          conform(own, flags, runtime, offered),
        );
      }),
    );
  },
);

test('every read strategy notices one wrong byte', async (t) => {
  const daemon = await startDaemon(t);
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
  const cases = offered.map(({ runtime, name }) => ({ runtime, strategy: name }));
  const { runs } = await daemon.run({
    file_size: 300001,
    buffer: ['keep', 'reuse'],
    cases,
    ...ONCE,
  });
  assert.equal(runs.length, offered.length * 2);
  for (const run of runs) assert.match(run.error, /^verification failed/, run.name);
});
