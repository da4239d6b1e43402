// `tuned` against the other runtimes and pigz on the published experiments' work, and against cp.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { BUILD, assertAllDone, scratch } from '../support/daemon.js';
import { describeRatio, interleave, median, timed } from './ratios.js';
import { benchContext, benchDaemon, fastestOf, ratioBetween } from './setting.js';

const TUNED = { label: 'tuned', strategy: 'tuned' };
const MANUAL = path.join(BUILD, 'manual/usr/share/doc/sqlite3');

/** Prints each label's fastest case against `tuned`, and gives those cases. */
async function race(daemon, name, spec) {
  const job = await daemon.run({ ...spec, cases: [TUNED, ...spec.cases] }, 3600);
  assertAllDone(job);
  const [tuned, ...others] = job.runs;
  const best = { tuned };
  console.log(`${name}: tuned takes ${(tuned.time_ns.median / 1e6).toFixed(1)} ms`);
  for (const label of new Set(others.map((one) => one.label))) {
    best[label] = fastestOf(others.filter((one) => one.label === label));
    console.log(
      `  ${best[label].title}: ${await ratioBetween(daemon, tuned, best[label])} times as long`,
    );
    for (const { title, time_ns: time } of others.filter((one) => one.label === label))
      console.log(`      ${title}: ${Number((time.median / 1e6).toPrecision(3))} ms`);
  }
  return best;
}

async function largeFiles(daemon) {
  const work = { file_sizes: ['512MiB', '1GiB', '256MiB', '512MiB'] };
  const node = { label: 'node', runtime: 'node' };
  await race(daemon, 'large-files, all kept', {
    ...{ ...work, samples: 8 },
    cases: [
      { ...node, strategy: 'sync' },
      { ...node, strategy: 'async', concurrency: 4, chunk_size: ['auto', 'whole'] },
      { ...node, strategy: 'stream', concurrency: 4 },
    ],
  });
  // Buffers far larger than the processor's caches, faulted in off the clock.
  const floor = { strategy: 'threads', concurrency: 2, buffer: 'reuse', chunk_size: '128MiB' };
  await race(daemon, 'large-files, against the floor', {
    ...{ ...work, samples: 30 },
    cases: [{ label: 'floor', ...floor, huge_pages: [false, true] }],
  });
}

const repeatRead = (daemon) =>
  race(daemon, 'repeat-read', {
    ...{ file_size: 12, passes: 10000, encoding: 'utf8', buffer: 'free', samples: 20 },
    cases: [{ label: 'go', runtime: 'go' }],
  });

async function asyncPatterns(daemon) {
  const spec = { workload: 'flow', samples: 20, cases: [{ label: 'node', runtime: 'node' }] };
  const { tuned, node } = await race(daemon, 'async-patterns', spec);
  const { median: time, ci_low: low, ci_high: high, min } = tuned.time_ns;
  const overFloor = [time, low, high, min].map((one) =>
    (one / (tuned.case.steps * 1e6)).toFixed(2),
  );
  console.log('  tuned over the floor: %s (%s to %s), least %s', ...overFloor);
  console.log(
    `  Node's peak memory over tuned's: ${await ratioBetween(daemon, tuned, node, 'peak_rss')}`,
  );
}

function filesUnder(directory) {
  return fs
    .readdirSync(directory, { recursive: true })
    .map((name) => path.join(directory, name))
    .filter((file) => fs.lstatSync(file).isFile());
}

/** The daemon checks outputs with zlib; this gives the worker's to the gzip program. */
function checkWithGzip(files, settings) {
  const directory = scratch(benchContext());
  const listed = files.map((file) => ({ path: file, size: fs.statSync(file).size }));
  const request = {
    protocol: 1,
    mode: 'check',
    case: settings,
    files: listed,
    output_directory: directory,
  };
  execFileSync(path.join(BUILD, 'benchd-worker'), { input: `${JSON.stringify(request)}\n` });
  execFileSync('gzip', ['-d', '-r', directory]);
  for (const [i, file] of files.entries()) {
    assert.ok(fs.readFileSync(file).equals(fs.readFileSync(`${directory}/${i}`)), file);
  }
  console.log(`  gzip -d gives all ${files.length} files back`);
}

/** pigz splits only within a file, so it also gets to run once per processor. */
async function racePigz(daemon, corpus, source) {
  const tree = scratch(benchContext());
  const files = filesUnder(source).map(
    (file, i) => (fs.copyFileSync(file, `${tree}/${i}`), `${tree}/${i}`),
  );
  const pigz = (command) => async () => {
    const time = await timed(() =>
      execFileSync('sh', ['-c', command], { input: files.join('\n') }),
    );
    for (const file of files) fs.rmSync(`${file}.gz`);
    return time;
  };
  const spec = {
    workload: 'gzip',
    corpus,
    strategy: 'tuned',
    samples: 1,
    warmup: 0,
    exclusive: false,
  };
  const [tuned, ...theirs] = await interleave(
    [
      async () => (await daemon.run(spec)).runs[0].time_ns.median / 1e6,
      pigz('xargs pigz -6 -k'),
      pigz('xargs -n 32 -P "$(nproc)" pigz -6 -k'),
    ],
    15,
  );
  const [best] = theirs.sort((a, b) => median(a) - median(b));
  console.log(`  pigz at its best: ${describeRatio(best, tuned)} times as long`);
  return files;
}

async function gzip(daemon) {
  for (const corpus of ['site', 'manual']) {
    const { tuned, zlib } = await race(daemon, `gzip of ${corpus}`, {
      ...{ workload: 'gzip', corpus },
      cases: [
        {
          label: 'node',
          runtime: 'node',
          strategy: ['async', 'stream'],
          concurrency: [4, 'unbounded'],
        },
        { label: 'zlib' },
      ],
    });
    console.log(
      `  ${tuned.bytes} bytes; output over zlib's: ${(tuned.output_bytes / zlib.output_bytes).toFixed(4)}`,
    );
    const shelf = fs.readdirSync(daemon.files).find((name) => name.includes('site'));
    const source = corpus === 'site' ? path.join(daemon.files, shelf) : MANUAL;
    checkWithGzip(await racePigz(daemon, corpus, source), tuned.case);
  }
}

/** Each runtime's strategies for that work, with the runtime as their label. */
const everyRuntime = (strategies, more) =>
  Object.entries(strategies).map(([runtime, strategy]) => ({
    label: runtime,
    runtime,
    strategy,
    ...more,
  }));

const READERS = {
  node: ['sync', 'callback', 'async'],
  bun: ['sync', 'callback', 'async', 'bun-file'],
  deno: ['sync', 'callback', 'async', 'deno-file'],
  python: ['sync', 'threads', 'async', 'mmap'],
  go: ['sync', 'threads'],
};
const inScripts = (strategy) => ({ node: strategy, bun: strategy, deno: strategy });

const EXPERIMENTS = {
  'large-files': {
    ...{ file_sizes: ['512MiB', '1GiB', '256MiB', '512MiB'], samples: 6 },
    cases: everyRuntime(
      {
        node: ['sync', 'async'],
        bun: ['sync', 'async', 'bun-file'],
        deno: ['sync', 'async', 'deno-file'],
        python: ['sync', 'threads'],
        go: 'threads',
      },
      { concurrency: 4 },
    ),
  },
  'small-files': {
    ...{ file_size: 2732, copies: 100, warmup: 0, samples: 20 },
    cases: everyRuntime(READERS, { concurrency: 'unbounded' }),
  },
  'gzip-site': {
    ...{ workload: 'gzip', samples: 6, warmup: 0 },
    cases: everyRuntime(
      { ...inScripts(['sync', 'async', 'stream']), python: ['sync', 'threads'], go: 'threads' },
      { concurrency: 4 },
    ),
  },
  'repeat-read': {
    ...{ file_size: 12, passes: 10000, encoding: 'utf8', buffer: 'free', samples: 6 },
    cases: everyRuntime(READERS, { concurrency: 16 }),
  },
  'async-patterns': {
    ...{ workload: 'flow', samples: 8 },
    cases: everyRuntime({
      ...inScripts(['callback', 'async']),
      python: ['callback', 'async'],
      go: 'threads',
    }),
  },
};

/** Both make their files in a folder that was emptied and synced off the clock. */
async function copy(daemon) {
  const output = path.join(scratch(benchContext()), 'copies');
  for (const [size, copies] of [
    [2 ** 29, 1],
    [4096, 10000],
  ]) {
    const spec = {
      workload: 'copy',
      strategy: 'tuned',
      file_size: size,
      copies,
      samples: 1,
      warmup: 0,
    };
    const tuned = async () => (await daemon.run(spec)).runs[0].time_ns.median / 1e6;
    const once = async () => {
      const source = path.join(daemon.files, `data-${size}`);
      const time = await timed(() => execFileSync('cp', ['--reflink=never', '-r', source, output]));
      execFileSync('sh', ['-c', 'rm -r "$0" && sync -f "${0%/*}"', output]);
      return time;
    };
    // benchd's sample comes after a checked iteration, which leaves the memory that it used at hand.
    const cp = async () => (await once(), once());
    await tuned(); // writes the files
    const [ours, theirs] = await interleave([tuned, cp], 11);
    console.log(
      `copy of ${copies} times ${size} bytes: tuned takes ${median(ours).toFixed(0)} ms, and cp ${describeRatio(theirs, ours)} times as long`,
    );
  }
}

const PARTS = {
  'large-files': largeFiles,
  'repeat-read': repeatRead,
  gzip,
  'async-patterns': asyncPatterns,
  ...Object.fromEntries(
    Object.entries(EXPERIMENTS).map(([name, spec]) => [
      `all-${name}`,
      (daemon) => race(daemon, name, spec),
    ]),
  ),
  copy,
};

export async function run(part) {
  const daemon = await benchDaemon(['--corpus', `manual=${MANUAL}`]);
  for (const one of part ? [PARTS[part]] : Object.values(PARTS)) await one(daemon);
}
