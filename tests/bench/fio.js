// benchd beside fio, on the same files with the same engine, block size and threads. Each round
// takes one timing of every contestant, from a new process and without a warm-up for either.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { BUILD, assertAllDone, scratch } from '../support/daemon.js';
import { describeRatio, interleave, median, ratioOf, showRatio } from './ratios.js';
import { FIO, benchContext, benchDaemon } from './setting.js';

const MiB = 2 ** 20;
const DEPTH = 16;

/** fio's fastest form of each: it batches its ring, and its buffers are aligned as ours are. */
const ENGINES = {
  psync: { spec: { strategy: 'sync' }, flags: { ioengine: 'psync' } },
  'psync, 2 threads': {
    spec: { strategy: 'threads', concurrency: 2 },
    flags: { ioengine: 'psync' },
    threads: 2,
  },
  [`io_uring, depth ${DEPTH}`]: {
    spec: { strategy: 'io_uring', concurrency: DEPTH },
    flags: {
      ioengine: 'io_uring',
      iodepth: DEPTH,
      iodepth_batch_submit: DEPTH,
      iodepth_batch_complete_max: DEPTH,
    },
  },
  'mmap, 2 threads': {
    spec: { strategy: 'mmap', concurrency: 2 },
    flags: { ioengine: 'mmap' },
    threads: 2,
  },
};

/** Milliseconds. `work` is a spec; `files` are its files. */
function timeFio(work, files, { flags, threads = 1, wrapper = [], cwd }) {
  const writes = work.workload === 'write';
  const random = work.access === 'random';
  const options = {
    ...flags,
    rw: (random ? 'rand' : '') + (writes ? 'write' : 'read'),
    bs: work.chunk_size,
    filesize: work.file_size,
    loops: work.passes ?? 1,
    direct: Number(work.cache === 'direct'),
    invalidate: 0,
    fadvise_hint: Number(random),
    fsync: Number(work.fsync === 'chunk'),
    end_fsync: Number(work.fsync === 'file'),
    ...(writes && { fallocate: 'none', create_on_open: 1 }),
    ...{ thread: 1, group_reporting: 1, gtod_reduce: 1, iomem: 'mmap', 'output-format': 'json' },
    ...{ file_service_type: 'sequential', random_generator: 'lfsr', norandommap: 1 },
  };
  const shares = threads > 1 ? files : [files.join(':')];
  const output = execFileSync(
    'env',
    [
      ...wrapper,
      FIO,
      ...Object.entries(options).map(([name, value]) => `--${name}=${value}`),
      ...shares.flatMap((filename, i) => [`--name=job${i}`, `--filename=${filename}`]),
    ],
    { cwd, encoding: 'utf8' },
  ).replace(/^[^{]*/, '');
  const { runtime, io_bytes: bytes } = JSON.parse(output).jobs[0][writes ? 'write' : 'read'];
  assert.equal(bytes, work.file_size * files.length * options.loops);
  return runtime;
}

async function timeBenchd(daemon, spec) {
  // An exclusive job would lay the files out in the cache anew, between fio's turns.
  const job = await daemon.run({
    ...spec,
    buffer: 'reuse',
    samples: 1,
    warmup: 0,
    exclusive: false,
  });
  assertAllDone(job);
  assert.notEqual(job.runs[0].cache.achieved, false);
  return job.runs[0].time_ns.median / 1e6;
}

async function filesOf(daemon, { file_size: size, copies = 1 }) {
  await timeBenchd(daemon, { file_size: size, copies });
  const shelves = fs.readdirSync(daemon.files).map((name) => path.join(daemon.files, name));
  const shelf = shelves.find(
    (one) => fs.existsSync(`${one}/0`) && fs.statSync(`${one}/0`).size === size,
  );
  return Array.from({ length: copies }, (_, i) => `${shelf}/${i}`);
}

async function cached(daemon, only) {
  const base = { file_size: 64 * MiB, copies: 2 };
  const files = await filesOf(daemon, base);
  const engines = Object.entries(ENGINES).filter(([name]) => name.startsWith(only));
  const ratios = [];
  console.log("Cached reads: fio's time over benchd's.");
  for (const [chunk, passes] of [
    [4096, 3],
    [262144, 10],
  ]) {
    for (const access of ['sequential', 'random']) {
      const work = { ...base, chunk_size: chunk, passes, access };
      const [tuned, ...times] = await interleave(
        [
          () => timeBenchd(daemon, { ...work, strategy: 'tuned' }),
          ...engines.flatMap(([, engine]) => [
            () => timeFio(work, files, engine),
            () => timeBenchd(daemon, { ...work, ...engine.spec }),
          ]),
        ],
        41,
      );
      const theirs = engines.map((_, i) => times[2 * i]);
      for (const [i, [name]] of engines.entries()) {
        ratios.push(ratioOf(theirs[i], times[2 * i + 1]));
        console.log(
          `${chunk / 1024} KiB ${access}, ${name}: ${showRatio(ratios.at(-1))}, fio ${median(theirs[i])} ms`,
        );
      }
      const [best] = theirs.sort((a, b) => median(a) - median(b));
      console.log(
        `${chunk / 1024} KiB ${access}, tuned against fio's best: ${describeRatio(best, tuned)}`,
      );
    }
  }
  const mean = Math.exp(
    ratios.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / ratios.length,
  );
  console.log(
    `geometric mean ${mean.toFixed(2)}; lowest end of an interval ${Math.min(...ratios.map(({ low }) => low)).toFixed(2)}`,
  );
}

const large = { file_size: 128 * MiB, chunk_size: MiB };
const small = { file_size: 8 * MiB, chunk_size: 4096, access: 'random' };
const ON_DISK = {
  'direct read, 1 MiB sequential': [{ ...large, cache: 'direct' }],
  'direct read, 4 KiB random': [{ ...small, cache: 'direct' }],
  [`direct read, 4 KiB random, depth ${DEPTH}`]: [
    { ...small, file_size: 32 * MiB, cache: 'direct' },
    `io_uring, depth ${DEPTH}`,
  ],
  'cold read, 1 MiB sequential': [{ ...large, cache: 'cold' }],
  'cold read, 4 KiB random': [{ ...small, cache: 'cold' }],
  'write, 1 MiB, fsync at the end': [{ ...large, workload: 'write', fsync: 'file' }],
  'direct write, 1 MiB, fsync at the end': [
    { ...large, workload: 'write', fsync: 'file', cache: 'direct' },
  ],
  'write, 4 KiB, fsync after each': [
    { file_size: MiB, chunk_size: 4096, workload: 'write', fsync: 'chunk' },
  ],
};

// Waiting for a disk takes longer on a processor that does not get its interrupts, and left alone
// each tool tends to land on another. So both are held to the same one.
const ONE_PROCESSOR = ['taskset', '-c', String(os.availableParallelism() - 1)];

// benchd's timing comes straight after its checked iteration. fio pauses before it starts, and a
// disk that has been idle is slower for a while. So it gets the same pass, from within.
function timeAfterPass(work, [file], peer) {
  const writes = work.workload === 'write';
  const request = {
    ...{ protocol: 1, mode: 'sample', alignment: 4096, output_directory: 'output' },
    files: [{ path: file, size: work.file_size }],
    case: {
      workload: 'read',
      access: 'sequential',
      passes: 1,
      buffer: 'reuse',
      ...work,
      ...peer.spec,
    },
  };
  fs.writeFileSync(path.join(peer.cwd, 'request'), `${JSON.stringify(request)}\n`);
  fs.mkdirSync(path.join(peer.cwd, 'output'), { recursive: true });
  // Left to itself, fio would evict on its clock.
  const tidy = writes ? 'sync output' : `dd status=none if='${file}' iflag=nocache count=0`;
  const pass = `'${BUILD}/benchd-worker' <request | grep -q elapsed_ns && ${tidy}`;
  const time = timeFio(work, [file], { ...peer, flags: { ...peer.flags, exec_prerun: pass } });
  if (writes) execFileSync('sh', ['-c', 'rm "$0" && sync .', file], { cwd: peer.cwd });
  return time;
}

async function onDisk() {
  const daemon = await benchDaemon([], ONE_PROCESSOR);
  const directory = scratch(benchContext());
  console.log("On the disk: fio's time over benchd's.");
  for (const [name, [work, engineName = 'psync']] of Object.entries(ON_DISK)) {
    const engine = ENGINES[engineName];
    const writes = work.workload === 'write';
    const files = writes ? [path.join(directory, 'written')] : await filesOf(daemon, work);
    const peer = { ...engine, wrapper: ONE_PROCESSOR, cwd: directory };
    const theirs = () => timeAfterPass(work, files, peer);
    const times = await interleave(
      [theirs, () => timeBenchd(daemon, { ...work, ...engine.spec })],
      121,
    );
    console.log(`${name}: ${describeRatio(...times)}, fio ${median(times[0])} ms`);
  }
}

export async function run(part) {
  console.log(String(execFileSync(FIO, ['--version'])).trim());
  // A part may also name one engine, for the cached reads.
  if (part !== 'disk') await cached(await benchDaemon(), part === 'cached' ? '' : (part ?? ''));
  if (!part || part === 'disk') await onDisk();
}
