// The present build against the last release, so that a change for the worse shows.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD, ROOT, assertAllDone, readAll } from '../support/daemon.js';
import { multiplyHistory } from '../support/history.js';
import { RELEASES, releaseBuild } from '../support/releases.js';
import { startLab, timeQueue } from './lab.js';
import { describeRatio, interleave, median, timed } from './ratios.js';
import { benchDaemon, cleanUp, residentMiB } from './setting.js';

const BENCHMARKS = 10000;
const SAMPLES = 20;
const IDLE_MS = 10000;
const agent = new http.Agent({ keepAlive: true });

const RELEASE = execFileSync('git', ['log', '--no-walk', '--format=%H', ...RELEASES], {
  cwd: ROOT,
  encoding: 'utf8',
})
  .split('\n')
  .map((commit) => RELEASES.find((name) => commit.startsWith(name)))[0];
const PROGRAMS = [BUILD, releaseBuild(RELEASE)].map((build) => path.join(build, 'benchd'));

function print(name, unit, [present, released]) {
  const figures = [released, present].map((own) => median(own).toPrecision(4).padStart(9));
  const ratio = describeRatio(present, released);
  console.log(`${name.padEnd(44)}${figures.join('')} ${unit.padEnd(4)} ${ratio}`);
}

/** Calls `measure` with the present subject and the released one, once more first to warm up. */
async function measureBoth(subjects, rounds, measure) {
  const contestants = subjects.map((subject) => () => measure(subject));
  await interleave(contestants, 1);
  return interleave(contestants, rounds);
}

async function startBoth(start = (program) => benchDaemon([], [], program)) {
  return [await start(PROGRAMS[0]), await start(PROGRAMS[1])];
}

/** The body is read but not parsed, or the client's time would hide the daemon's. */
function timeRequest(daemon, method, target, body) {
  return timed(async () => {
    const reply = await daemon.open(method, target, { body, agent });
    if (reply.statusCode >= 300) assert.fail(await readAll(reply));
    await new Promise((resolve) => reply.resume().on('end', resolve));
  });
}

/** Go's output, with as many samples as an import may have. */
function manyBenchmarks(shift) {
  const line = (i, j) =>
    `BenchmarkCase${i}-8 \t1000\t${1000 + i + ((i + j * 37) % 101) / 4 + shift} ns/op\t12.5 MB/s\t16 B/op\t1 allocs/op\n`;
  return Array.from({ length: BENCHMARKS * SAMPLES }, (_, n) =>
    line(Math.floor(n / SAMPLES), n % SAMPLES),
  ).join('');
}

/** Each round has a new daemon, because peak memory is that of a process's whole life. */
async function imports() {
  const files = [0, 3].map(manyBenchmarks);
  const round = async (program) => {
    const daemon = await benchDaemon([], [], program);
    const importMs = await timeRequest(daemon, 'POST', 'imports', files[0]);
    const peak = Number(residentMiB(daemon, 'VmHWM'));
    await timeRequest(daemon, 'POST', 'imports', files[1]);
    const [other, base] = (await daemon.get('jobs')).items;
    assert.equal(base.case_count, BENCHMARKS);
    const target = `compare?base=job:${base.id}&other=job:${other.id}`;
    const compareMs = await timeRequest(daemon, 'GET', target);
    await cleanUp();
    return { importMs, peak, compareMs };
  };
  const results = await interleave(
    PROGRAMS.map((program) => () => round(program)),
    4,
  );
  const column = (name) => results.map((own) => own.map((result) => result[name]));
  print('importing 10,000 benchmarks: peak memory', 'MiB', column('peak'));
  print('importing 10,000 benchmarks: time', 'ms', column('importMs'));
  print('comparing two such imports', 'ms', column('compareMs'));
}

const MANY_SMALL = { file_size: '4KiB', copies: 200 };
const WRITE = { workload: 'write', fsync: 'none' };
const CASES = {
  'read, sync, small files': MANY_SMALL,
  'read, async, small files': { ...MANY_SMALL, strategy: 'async', concurrency: 4 },
  'read, io_uring, random': { file_size: '8MiB', strategy: 'io_uring', access: 'random' },
  'read, tuned, large file': { file_size: '32MiB', strategy: 'tuned' },
  'write, sync, small files': { ...WRITE, ...MANY_SMALL },
  'write, tuned, large file': { ...WRITE, file_size: '16MiB', strategy: 'tuned' },
  'gzip, sync': { workload: 'gzip', level: 1, warmup: 0 },
  'gzip, tuned': { workload: 'gzip', level: 1, warmup: 0, strategy: 'tuned' },
  'flow, callback': { workload: 'flow' },
  'flow, tuned': { workload: 'flow', strategy: 'tuned' },
};

async function worker() {
  const daemons = await startBoth();
  for (const [name, spec] of Object.entries(CASES)) {
    const times = await measureBoth(daemons, 11, async (daemon) => {
      const job = await daemon.run({ ...spec, samples: 1 });
      assertAllDone(job);
      return job.runs[0].time_ns.median / 1e6;
    });
    print(name, 'ms', times);
  }
}

async function turnaround() {
  const spec = { file_size: '1MiB', samples: 1 };
  const submit = (daemon) => timeRequest(daemon, 'POST', 'jobs?wait=60', spec);
  print('from submission to result', 'ms', await measureBoth(await startBoth(), 41, submit));
}

async function startWithHistory(program) {
  const daemon = await benchDaemon([], [], program);
  const spec = { name: 'nightly', file_size: [1, 2, 3, 4, 5], samples: 6 };
  await daemon.run(spec);
  await multiplyHistory(daemon, 10000);
  const [first, second] = [await daemon.run(spec), await daemon.run(spec)];
  const series = `series/${first.runs[0].series_id}`;
  daemon.targets = {
    'a page of jobs': 'jobs',
    'a page of runs': 'runs',
    'a search of jobs': 'jobs?q=night',
    'the list of series': 'series',
    'one job': `jobs/${first.id}`,
    'a series': series,
    'a series of another metric': `${series}?metric=cpu`,
    'a comparison of two jobs': `compare?base=job:${first.id}&other=job:${second.id}`,
    '1,000 runs as CSV': 'runs?format=csv&limit=1000',
  };
  return daemon;
}

async function history() {
  const daemons = await startBoth(startWithHistory);
  for (const name of Object.keys(daemons[0].targets)) {
    const ask = (daemon) => timeRequest(daemon, 'GET', daemon.targets[name]);
    print(`50,000 runs: ${name}`, 'ms', await measureBoth(daemons, 21, ask));
  }
  await sleep(IDLE_MS);
  const resident = (daemon) => Number(residentMiB(daemon));
  const [present, released] = daemons.map(resident);
  console.log(`resident when idle after these, read once: ${released} and ${present} MiB`);
  const restart = async (daemon) => {
    await daemon.stop();
    return { ms: await timed(() => daemon.start()), memory: resident(daemon) };
  };
  const starts = await measureBoth(daemons, 7, restart);
  const column = (name) => starts.map((own) => own.map((start) => start[name]));
  print('50,000 runs: start-up', 'ms', column('ms'));
  print('50,000 runs: idle memory after start-up', 'MiB', column('memory'));
}

async function dispatch() {
  const labs = await startBoth((program) => startLab(50, program));
  print(
    '400 jobs for 50 simulated agents',
    'ms',
    await measureBoth(labs, 5, (lab) => timeQueue(lab, 400)),
  );
}

const PARTS = { imports, worker, turnaround, history, dispatch };

export async function run(part) {
  console.log(`${''.padEnd(44)}${RELEASE.padStart(9)}  present      present over ${RELEASE}`);
  for (const name of part ? [part] : Object.keys(PARTS)) {
    await PARTS[name]();
    await cleanUp();
  }
}
