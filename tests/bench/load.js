// Timed work beside fio, with latencies recorded on both sides. Both get the same job: fio as its
// arguments, and benchd as a pasted command.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { BUILD, assertAllDone, scratch } from '../support/daemon.js';
import { describeRatio, interleave, median, ratioOf, showRatio } from './ratios.js';
import { FIO, benchContext, benchDaemon, residentMiB } from './setting.js';

const PATTERNS = {
  reads: '--rw=randread',
  writes: '--rw=randwrite --overwrite=1',
  '70/30': '--rw=randrw --rwmixread=70',
};
const BATCHED = '--iodepth=16 --iodepth_batch_submit=16 --iodepth_batch_complete_max=16';
const ENGINES = {
  sync: '--ioengine=psync',
  io_uring: `--ioengine=io_uring ${BATCHED}`,
  aio: `--ioengine=libaio ${BATCHED}`,
};

function runFio(options, cwd, wrapper = []) {
  const words = [
    ...options.split(' '),
    '--output-format=json',
    '--group_reporting',
    '--lat_percentiles=1',
  ];
  const output = execFileSync('env', [...wrapper, FIO, ...words], { cwd, encoding: 'utf8' });
  const [{ read, write }] = JSON.parse(output.slice(output.indexOf('{'))).jobs;
  const main = read.iops ? read : write;
  return { iops: read.iops + write.iops, latency: main.lat_ns.percentile['50.000000'] };
}

async function runBenchd(daemon, options) {
  const job = await daemon.expect(201, 'POST', 'jobs?from=fio&wait=600', {
    body: `fio ${options}`,
  });
  assertAllDone(job);
  const [{ metrics, cache }] = job.runs;
  assert.notEqual(cache.achieved, false);
  return {
    iops: metrics.iops.median,
    latency: (metrics.read_latency_p50 ?? metrics.latency_p50).median,
  };
}

const pick = (results, name) => results.map((result) => result[name]);

// How a file's pages came into the cache decides their size, and with it the speed of all later
// calls. Reads are fastest from large pages, which reading in order makes, and small writes into small
// pages, which small writes make. fio gets whichever suits it, as benchd does.
function cacheFile(file, forWrites) {
  const fill = forWrites
    ? 'if=/dev/urandom of="$0" bs=4k count=32768 conv=notrunc,fsync'
    : 'if="$0" of=/dev/null bs=1M';
  execFileSync('sh', [
    '-c',
    `sync "$0" && dd status=none if="$0" iflag=nocache count=0 && dd status=none ${fill}`,
    file,
  ]);
}

async function cached(only = '') {
  const daemon = await benchDaemon();
  const directory = scratch(benchContext());
  const common =
    '--name=job --filename=data --size=128m --bs=4k --invalidate=0 --time_based --runtime=1';
  runFio(`${common} --rw=read`, directory);
  console.log("Cached random 4 KiB: benchd's IOPS over fio's.");
  const ratios = [];
  for (const [pattern, work] of Object.entries(PATTERNS)) {
    for (const [engine, flags] of Object.entries(ENGINES)) {
      if (!`${pattern},${engine}`.includes(only)) continue;
      const options = `${common} ${work} ${flags}`;
      const theirs = () => {
        cacheFile(path.join(directory, 'data'), pattern !== 'reads');
        const result = runFio(options, directory);
        execFileSync('sync', ['data'], { cwd: directory });
        return result;
      };
      const [ours, fio] = (await interleave([() => runBenchd(daemon, options), theirs], 9)).map(
        (results) => pick(results, 'iops'),
      );
      ratios.push(ratioOf(ours, fio));
      console.log(
        `${pattern}, ${engine}: ${showRatio(ratios.at(-1))}, fio ${median(fio).toFixed(0)} IOPS`,
      );
    }
  }
  const logs = ratios.map(({ ratio }) => Math.log(ratio));
  console.log(
    `geometric mean ${Math.exp(logs.reduce((sum, log) => sum + log) / logs.length).toFixed(2)}`,
  );
}

// Unlike fixed work, timed work maps a file only once, as fio does.
async function large() {
  const daemon = await benchDaemon();
  const directory = scratch(benchContext());
  const common =
    '--name=job --filename=data --size=128m --bs=256k --invalidate=0 --time_based --runtime=1';
  runFio(`${common} --rw=read`, directory);
  console.log("Cached 256 KiB reads: benchd's IOPS over fio's.");
  for (const work of ['read', 'randread'].flatMap((rw) =>
    ['psync', 'mmap'].map((engine) => `--rw=${rw} --ioengine=${engine}`),
  )) {
    const theirs = () => {
      cacheFile(path.join(directory, 'data'), false);
      return runFio(`${common} ${work}`, directory);
    };
    const both = await interleave([() => runBenchd(daemon, `${common} ${work}`), theirs], 9);
    console.log(`${work}: ${describeRatio(...both.map((results) => pick(results, 'iops')))}`);
  }
}

// A virtual disk takes writes to one file much faster than to the next, and a job makes its own. So
// the worker gets the job's case directly, with the file that fio uses.
async function onFileOfFio(daemon, options, cwd, wrapper) {
  const dry = await daemon.expect(200, 'POST', 'jobs?from=fio&dry_run=1', {
    body: `fio ${options}`,
  });
  const settings = dry.cases[0].case;
  const writes = settings.workload !== 'read';
  const request = {
    ...{ protocol: 1, mode: 'sample', load: true, writes, in_place: writes, alignment: 4096 },
    ...{ case: settings, files: [{ path: 'data', size: settings.file_sizes[0] }], warmup_ns: 3e8 },
  };
  return () => {
    const input = `${JSON.stringify(request)}\n`;
    const result = JSON.parse(
      execFileSync('env', [...wrapper, `${BUILD}/benchd-worker`], { cwd, input }),
    );
    const bins = result.read_latency_histogram ?? result.latency_histogram;
    let left = bins.reduce((sum, [, count]) => sum + count, 0) / 2;
    const [latency] = bins.find(([, count]) => (left -= count) <= 0);
    return { iops: (result.counters.io_operations / result.elapsed_ns) * 1e9, latency };
  };
}

// Both are held to one processor, since waiting takes longer on one that gets no interrupts.
async function disk() {
  const wrapper = ['taskset', '-c', String(os.availableParallelism() - 1)];
  const daemon = await benchDaemon([], wrapper);
  const directory = scratch(benchContext());
  const common =
    '--name=job --filename=data --size=128m --direct=1 --time_based --runtime=1 --ramp_time=300ms';
  runFio(`${common} --rw=read --bs=1m`, directory);
  console.log("On the disk: benchd's IOPS and median latency over fio's.");
  for (const [engine, flags] of Object.entries(ENGINES)) {
    for (const [pattern, work] of Object.entries(PATTERNS)) {
      // With fio's defaults, as a job file has them.
      const options = `${common} --bs=4k ${work} ${flags.replace(/ --iodepth_batch\S+/g, '')}`;
      const ours = await onFileOfFio(daemon, options, directory, wrapper);
      const both = await interleave([ours, () => runFio(options, directory, wrapper)], 9);
      const [iops, latency] = ['iops', 'latency'].map((name) =>
        describeRatio(...both.map((results) => pick(results, name))),
      );
      console.log(
        `${pattern}, ${engine}: IOPS ${iops}, latency ${latency}, fio ${median(pick(both[1], 'iops')).toFixed(0)} IOPS`,
      );
    }
  }
}

async function rate() {
  const daemon = await benchDaemon();
  const job = await daemon.run({
    ...{ file_size: '64MiB', access: 'random', duration: '1s', samples: 5, concurrency: 8 },
    ...{ rate: [100, 1000, 10000, 100000], strategy: ['sync', 'io_uring', 'aio'] },
  });
  assertAllDone(job);
  for (const {
    case: settings,
    samples_ns: times,
    sample_figures: figures,
    latency_ns: latency,
  } of job.runs) {
    const errors = times.map((ns, i) =>
      Math.abs((figures.io_operations[i] / ns / settings.rate) * 1e9 - 1),
    );
    console.log(
      `${settings.strategy} at ${settings.rate}: off by at most ${(100 * Math.max(...errors)).toFixed(3)}%, p50 ${latency.p50} ns`,
    );
  }
}

async function create() {
  const daemon = await benchDaemon();
  const directory = scratch(benchContext());
  console.log("Files made a second: benchd's over fs_mark's.");
  for (const [threads, syncs, files] of [
    [1, false, 20000],
    [2, false, 20000],
    [1, true, 500],
    [2, true, 500],
  ]) {
    const spec = {
      ...{
        workload: 'metadata',
        operation: 'create',
        file_size: 4096,
        copies: files,
        directories: threads,
      },
      ...{
        strategy: 'threads',
        concurrency: threads,
        fsync: syncs ? 'file' : 'none',
        samples: 1,
        warmup: 0,
      },
    };
    const ours = async () => {
      const job = await daemon.run(spec);
      assertAllDone(job);
      return (files / job.runs[0].time_ns.median) * 1e9;
    };
    // benchd's sample follows its check, which has just made and deleted as many files.
    const mark = () => {
      const folders = Array.from({ length: threads }, (_, i) => ['-d', `files/${i}`]).flat();
      fs.mkdirSync(path.join(directory, 'files'));
      const output = execFileSync(
        'fs_mark',
        [
          ...folders,
          '-s',
          '4096',
          '-n',
          String(files / threads),
          '-S',
          syncs ? '1' : '0',
          '-L',
          '1',
          '-k',
        ],
        { cwd: directory, encoding: 'utf8' },
      );
      fs.rmSync(path.join(directory, 'files'), { recursive: true });
      execFileSync('sync', [directory]);
      return Number(/^\s*\d+\s+\d+\s+4096\s+([\d.]+)/m.exec(output)[1]);
    };
    const rates = await interleave([ours, () => mark() && mark()], 11);
    console.log(
      `${threads} threads, ${syncs ? 'each file synced' : 'no syncs'}: ${describeRatio(...rates)}, fs_mark ${median(rates[1]).toFixed(0)}`,
    );
  }
}

// Each has a daemon of its own, whose peak is then that sample's. The rate keeps the machine free.
async function hour() {
  const measure = async (duration) => {
    const daemon = await benchDaemon(['--host-lock', path.join(scratch(benchContext()), 'host')]);
    const { id } = await daemon.submit({
      file_size: '16MiB',
      access: 'random',
      rate: 500,
      duration,
      samples: 1,
    });
    await daemon.get(`jobs/${id}?wait=1800`); // one wait lasts at most an hour
    const [run] = (await daemon.finish({ id }, 3600)).runs;
    const peak = residentMiB(daemon, 'VmHWM');
    await daemon.stop();
    const sql = "SELECT sum(payload) FROM dbstat WHERE name IN ('runs', 'run_documents')";
    const stored = execFileSync('sqlite3', [path.join(daemon.state, 'benchd.db'), sql], {
      encoding: 'utf8',
    });
    const worker = (run.peak_rss_bytes / 2 ** 20).toFixed(1);
    console.log(
      `${duration}: worker ${worker} MiB, daemon ${peak} MiB, ${run.timeline.points.length} points, ${stored.trim()} bytes stored`,
    );
  };
  await Promise.all(['1m', '1h'].map(measure));
}

/** The part `hour` runs only when it is named. Any other word picks cells of `cached`. */
export async function run(part) {
  console.log(String(execFileSync(FIO, ['--version'])).trim());
  const parts = { cached, large, disk, rate, create };
  if (part) await ({ ...parts, hour }[part] ?? (() => cached(part)))();
  else for (const each of Object.values(parts)) await each();
}
