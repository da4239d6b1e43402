// The queue, the limits, and what is left after things go wrong.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import {
  Daemon,
  defer,
  assertAllDone,
  isAlive,
  processesIn,
  readAll,
  scratch,
  startDaemon,
  until,
} from '../support/daemon.js';
import { startFake } from '../support/fake.js';

const QUICK = { file_size: 1, samples: 1, warmup: 0 };
const HELD = { ...QUICK, strategy: 'async' };
const HOLDS = { async: { does: 'wait' } };

async function startOrder(daemon, jobs) {
  const finished = await Promise.all(jobs.map((job) => daemon.finish(job)));
  return finished.sort((a, b) => a.started_at.localeCompare(b.started_at)).map(({ name }) => name);
}

test('samples are interleaved in rounds, in an order that the seed fixes, each in a new process', async (t) => {
  const daemon = await startFake(t, {});
  for (const seed of [1, 1, 2]) {
    await daemon.run({ file_size: 1, strategy: ['sync', 'async', 'mmap'], samples: 4, seed });
  }
  const samples = daemon.samples();
  assert.equal(new Set(samples.map(({ pid }) => pid)).size, 36);
  const rounds = samples
    .map(({ strategy }) => strategy[0])
    .join('')
    .match(/.../g);
  for (const round of rounds) assert.equal([...round].sort().join(''), 'ams');
  assert.ok(new Set(rounds.slice(0, 4)).size > 1);
  assert.deepEqual(rounds.slice(0, 4), rounds.slice(4, 8));
  assert.notDeepEqual(rounds.slice(0, 4), rounds.slice(8));
});

test("each child gets its case's pool size", async (t) => {
  const daemon = await startFake(t, {});
  await daemon.run({ ...HELD, copies: 9, concurrency: 7, pool_size: [2, 'match'] });
  assert.deepEqual(
    daemon
      .samples()
      .map(({ pool }) => pool)
      .sort(),
    ['2', '7'],
  );
});

test('higher priority goes first, but cannot starve the oldest job', async (t) => {
  const daemon = await startFake(t, HOLDS);
  await daemon.submit(HELD);
  await daemon.sampling();
  const jobs = [await daemon.submit({ ...QUICK, name: 'low', priority: -1 })];
  for (let i = 0; i < 17; i++) jobs.push(await daemon.submit({ ...QUICK, name: `n${i}` }));
  jobs.push(await daemon.submit({ ...QUICK, name: 'high', priority: 5 }));
  daemon.release();
  const order = await startOrder(daemon, jobs);
  assert.deepEqual(order.slice(0, 3), ['high', 'n0', 'n1']);
  assert.equal(order.indexOf('low'), 16);
});

test('shared jobs fill the slots, and an exclusive one runs alone without being overtaken', async (t) => {
  const daemon = await startFake(t, HOLDS, { flags: ['--workers', '3'] });
  const early = [
    await daemon.submit({ ...HELD, exclusive: false }),
    await daemon.submit({ ...HELD, exclusive: false }),
  ];
  await daemon.sampling(2);
  const alone = await daemon.submit(QUICK);
  const late = await daemon.submit({ ...QUICK, exclusive: false });
  assert.equal((await daemon.get(`jobs/${late.id}?wait=0.3`)).state, 'queued');
  daemon.release();
  const [first, second, exclusive, last] = await Promise.all(
    [...early, alone, late].map((job) => daemon.finish(job)),
  );
  assert.ok(
    exclusive.started_at >= first.finished_at && exclusive.started_at >= second.finished_at,
  );
  assert.ok(last.started_at >= exclusive.finished_at);
  assert.match(last.runs[0].warnings.join(), /not exclusive/);
});

test('no more jobs run than there are slots', async (t) => {
  const daemon = await startFake(t, HOLDS, { flags: ['--workers', '1'] });
  await daemon.submit({ ...HELD, exclusive: false });
  const second = await daemon.submit({ ...QUICK, exclusive: false });
  assert.equal((await daemon.get(`jobs/${second.id}?wait=0.5`)).state, 'queued');
  assert.equal((await daemon.cancel(second)).state, 'cancelled');
});

test('another daemon on the host waits, and writes no test file meanwhile', async (t) => {
  const flags = ['--host-lock', path.join(scratch(t), 'host')];
  const first = await startFake(t, HOLDS, { flags });
  const second = await startDaemon(t, { flags });
  await first.submit(HELD);
  await first.sampling();
  const job = await second.submit({ ...QUICK, exclusive: false });
  assert.equal((await second.get(`jobs/${job.id}?wait=0.5`)).progress.phase, 'waiting');
  assert.deepEqual(fs.readdirSync(second.files), ['lock']);
  first.release();
  assertAllDone(await second.finish(job));
});

test('a daemon that starts during a sample creates its database after it', async (t) => {
  const flags = ['--host-lock', path.join(scratch(t), 'host')];
  const first = await startFake(t, HOLDS, { flags });
  await first.submit(HELD);
  await first.sampling();
  const second = new Daemon(scratch(t), { flags });
  defer(t, () => second.stop());
  const started = second.start();
  await until('it says that it waits', () => /waiting for another benchd/.test(second.log));
  assert.deepEqual(fs.readdirSync(second.state), ['lock']);
  first.release();
  await started;
});

test('jobs submitted during a sample are synced and checkpointed only after it', async (t) => {
  const trace = path.join(scratch(t), 'trace');
  const daemon = await startFake(t, HOLDS, {
    wrapper: [
      'strace',
      '-Dfqq',
      '--seccomp-bpf',
      '-o',
      trace,
      '--trace=fsync,fdatasync',
      '--signal=none',
    ],
    env: { ASAN_OPTIONS: 'detect_leaks=0' },
  });
  const syncs = () => fs.readFileSync(trace, 'utf8').match(/sync\(/g).length;
  const database = path.join(daemon.state, 'benchd.db');
  const job = await daemon.submit({ ...HELD, samples: 2 });
  await daemon.sampling();
  const before = [syncs(), fs.statSync(database).size];
  const meta = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [i, 'x'.repeat(1000)]));
  for (let i = 0; i < 30; i++) await daemon.cancel(await daemon.submit({ ...QUICK, meta }));
  assert.ok(fs.statSync(`${database}-wal`).size > 1000 * 4096, 'enough for a checkpoint');
  assert.deepEqual([syncs(), fs.statSync(database).size], before);
  daemon.release();
  await daemon.finish(job);
  assert.ok(syncs() > before[0] && fs.statSync(database).size > before[1]);
});

test("a hang, an exit, rubbish or a flood becomes that run's state while the others go on", async (t) => {
  const daemon = await startFake(t, {
    async: { does: 'hang', after: 1, helper: true },
    stream: { does: 'exit' },
    threads: { does: 'rubbish' },
    mmap: { does: 'flood' },
  });
  const job = await daemon.run({
    file_size: 1,
    strategy: ['sync', 'async', 'stream', 'threads', 'mmap'],
    samples: 3,
    timeout: 2,
  });
  assert.equal(job.state, 'done');
  assert.deepEqual(
    job.runs.map((run) => [run.state, run.samples_ns.length]),
    [
      ['done', 3],
      ['timeout', 1],
      ['failed', 0],
      ['failed', 0],
      ['failed', 0],
    ],
  );
  assert.match(
    job.runs.map((run) => run.error).join('\n'),
    /timeout of 2s\n.*status 3.*gave up\n.*protocol: hello\n.*more than/,
  );
  await until(
    'no child is left',
    () => !daemon.samples().some(({ pid, helper }) => isAlive(pid) || isAlive(helper)),
  );
});

test('max_duration ends the job and keeps the samples so far', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'hang', after: 1 } });
  const {
    state,
    runs: [run],
  } = await daemon.run({ file_size: 1, max_duration: '2s' });
  assert.deepEqual([state, run.state, run.samples_ns.length], ['failed', 'timeout', 1]);
  assert.match(run.error, /max_duration/);
});

test('past memory_limit a run is oom', async (t) => {
  const daemon = await startDaemon(t);
  const job = await daemon.run({
    file_size: '8MiB',
    passes: [1, 10, 100],
    memory_limit: '64MiB',
    samples: 2,
  });
  assert.deepEqual(
    job.runs.map(({ state }) => state),
    ['done', 'oom', 'oom'],
  );
  assert.match(job.runs[2].error, /memory_limit of 64.0 MiB/);
});

test('cancel kills the sample in progress and keeps those before it', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'hang', after: 2 } });
  const job = await daemon.submit({ file_size: 1 });
  const { pid } = await daemon.sampling(3);
  const {
    state,
    runs: [run],
  } = await daemon.expect(200, 'POST', `jobs/${job.id}/cancel?wait=1`);
  assert.deepEqual([state, run.state, run.samples_ns.length], ['cancelled', 'cancelled', 2]);
  assert.equal(isAlive(pid), false);
  assert.equal((await daemon.cancel(job)).state, 'cancelled');
  await daemon.expect(409, 'POST', `jobs/${(await daemon.run(HELD)).id}/cancel`);
});

const LARGE = { file_size: '3GiB', buffer: 'reuse', chunk_size: '1MiB', cache: 'cold' };
const filesIn = (directory) =>
  fs
    .readdirSync(directory, { recursive: true })
    .filter((name) => fs.statSync(path.join(directory, name)).isFile());

test('the API answers while files are written, and cancel or kill -9 leaves none behind', async (t) => {
  const daemon = await startDaemon(t);
  const writing = (progress) =>
    progress.written_bytes > 0 && progress.to_write_bytes === 3 * 2 ** 30;
  const cancelled = await daemon.reach(await daemon.submit(LARGE), writing);
  assert.equal((await daemon.cancel(cancelled)).state, 'cancelled');
  assert.deepEqual(filesIn(daemon.files), ['lock']);

  const killed = await daemon.reach(await daemon.submit(LARGE), writing);
  await daemon.stop('SIGKILL');
  assert.equal(filesIn(daemon.files).length, 2);
  daemon.command.push('--workers', '0');
  await daemon.start();
  assert.deepEqual(filesIn(daemon.files), ['lock']);
  assert.equal((await daemon.get(`jobs/${killed.id}`)).state, 'queued');
});

test('a job gets three tries across kill -9, a clean stop costs none, and no child remains', async (t) => {
  const daemon = await startDaemon(t);
  const endless = await daemon.submit({ file_size: 1, warmup: '10m', timeout: '1h' });
  const behind = await daemon.submit({ ...QUICK, samples: 3 });
  for (const signal of ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGKILL', 'SIGTERM', 'SIGKILL']) {
    await daemon.reach(endless, ({ phase }) => phase === 'sampling');
    await until('its worker runs', () => processesIn(daemon.files).length);
    await daemon.stop(signal);
    await until('its worker is gone', () => !processesIn(daemon.files).length);
    await daemon.start();
  }
  const failed = await daemon.finish(endless);
  assert.deepEqual([failed.state, failed.attempt], ['failed', 6]);
  assert.match(failed.error, /3 tries/);
  assertAllDone(await daemon.finish(behind));
});

test('an interrupted job starts over and ends once', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'wait', after: 2 } });
  const job = await daemon.submit({ file_size: 1, samples: 3 });
  await daemon.sampling(3);
  const late = await daemon.submit(HELD);
  await daemon.stop('SIGKILL');
  daemon.release();
  await daemon.start();
  const { runs } = await daemon.finish(job);
  assert.deepEqual(
    runs.map((run) => run.samples_ns.length),
    [3],
  );
  assertAllDone(await daemon.finish(late));
  assert.equal(daemon.samples().length, 7);
  await daemon.stop();
  const answer = execFileSync('sqlite3', [
    path.join(daemon.state, 'benchd.db'),
    'PRAGMA integrity_check; PRAGMA journal_mode',
  ]);
  assert.equal(answer.toString(), 'ok\nwal\n');
});

test('SIGTERM answers waiting requests and closes streams', async (t) => {
  const daemon = await startFake(t, HOLDS);
  const job = await daemon.submit(HELD);
  const waiting = daemon.get(`jobs/${job.id}?wait=100`);
  await daemon.sampling();
  const stream = await daemon.open('GET', `jobs/${job.id}/events`);
  await daemon.stop();
  assert.equal((await waiting).state, 'queued');
  assert.doesNotMatch(await readAll(stream), /event: end/);
});
