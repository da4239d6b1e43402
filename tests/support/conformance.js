// The awkward input and the settings that every strategy must get right.

import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { assertAllDone, scratch } from './daemon.js';

const SIZES = [0, 1, 4095, 4096, 10000, 131072, 300001, 300001, 2 ** 21 + 5];
export const ONCE = { samples: 1, warmup: 0 };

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

const OTHER_WRITES = [
  { file_sizes: SIZES, passes: 2, concurrency: 3, chunk_size: 5000, fsync: 'none', warmup: 1 },
  { file_sizes: SIZES, chunk_size: ['auto', 'whole'], concurrency: 'unbounded', loop_delay: true },
];

/** Bun's and Deno's own calls bring their own buffers. */
export const isOwnCall = (name) => /^(bun|deno)-/.test(name);
const withoutReuse = (one) => ({ ...one, buffer: one.buffer?.filter((mode) => mode !== 'reuse') });

const WORKLOADS = {
  read: {
    essential: 2,
    cases: ({ runtime, name }) =>
      runtime !== 'native'
        ? READS.map((one) => (isOwnCall(name) ? withoutReuse(one) : one))
        : [
            ...READS,
            ...NATIVE_READS.map((one) => (name === 'mmap' ? { ...one, cache: 'cold' } : one)),
          ],
    check({ case: settings, bytes, cache, name }, blind) {
      const total = settings.file_sizes.reduce((sum, size) => sum + size);
      assert.equal(bytes, total * settings.copies * settings.passes);
      assert.equal(cache.achieved, total && !blind ? true : null, name);
    },
  },
  write: {
    essential: 1,
    cases: ({ runtime, name }) =>
      runtime === 'native'
        ? WRITES.map((one) => (name === 'mmap' ? { ...one, cache: 'warm' } : one))
        : [
            ...OTHER_WRITES,
            ...(/stream|-file/.test(name)
              ? []
              : [{ file_size: 9000, chunk_size: 4096, fsync: 'chunk' }]),
          ],
    check({ case: settings, bytes, output_bytes: output, cache, name }, blind) {
      const total = settings.file_sizes.reduce((sum, size) => sum + size) * settings.passes;
      assert.deepEqual([bytes, output], [total, total]);
      assert.equal(cache.achieved, (settings.cache === 'direct' && !blind) || null, name);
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
  copy: {
    essential: 1,
    cases: () => [
      { file_sizes: SIZES, passes: 2, concurrency: 3, chunk_size: 5000, warmup: 1 },
      { file_sizes: SIZES, cache: 'cold', fsync: 'file', chunk_size: 'auto', loop_delay: true },
    ],
    check({ case: settings, bytes, output_bytes: output }) {
      const total = settings.file_sizes.reduce((sum, size) => sum + size) * settings.passes;
      assert.deepEqual([bytes, output], [total, total]);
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
    essential: 1,
    cases: ({ runtime }) => {
      const operation = ['create', 'stat', 'list', 'rename', 'delete'];
      return [
        { operation, file_sizes: SIZES, passes: 2, directories: 4, concurrency: 3, warmup: 1 },
        { operation, file_size: 0, copies: 301, directories: 2, concurrency: 'unbounded' },
        { operation, file_size: 12, directories: 3, warmup: 2 },
      ].slice(0, runtime === 'native' ? 3 : 2);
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

/** Where a process takes long to start, the strategies take turns with the kinds of buffer. */
export function withOneBuffer(one, turn) {
  return Array.isArray(one.buffer) ? { ...one, buffer: one.buffer[turn % one.buffer.length] } : one;
}

export function oddCorpus(t) {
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

/**
 * Runs those strategies of one runtime. With `brief`, each gets fewer cases, and `adapt` may change
 * them. A `blind` system sees neither its cache nor its page faults, and must not claim to.
 */
export async function conform(
  daemon,
  runtime,
  offered,
  { brief, blind, adapt = (one) => one } = {},
) {
  for (const [workload, { cases, check, essential }] of Object.entries(WORKLOADS)) {
    const count = brief ? essential : undefined;
    const entries = offered
      .filter((strategy) => strategy.workload === workload)
      .flatMap((strategy, i) =>
        cases(strategy)
          .slice(0, count)
          .map((one, j) => ({ ...adapt(one, i + j), strategy: strategy.name })),
      );
    if (!entries.length) continue;
    const job = await daemon.run({ workload, runtime: runtime.name, ...ONCE, cases: entries });
    assertAllDone(job);
    for (const run of job.runs) {
      check(run, blind);
      assert.equal(run.conditions.runtime_version, runtime.version);
      assert.ok(run.peak_rss_bytes > 0);
      const { user_cpu_ns: cpu, minor_page_faults: faults } = run.counters;
      assert.ok(blind ? faults === undefined : cpu >= 0 && faults >= 0);
    }
  }
}
