import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Daemon,
  defer,
  processesIn,
  readAll,
  scratch,
  startDaemon,
  until,
} from '../support/daemon.js';
import { unpackState } from '../support/fixtures.js';
import { sql } from '../support/history.js';

const SPECS = [
  (n) => ({ file_size: 1000 + n, copies: 3, samples: 2, warmup: 0 }),
  () => ({ workload: 'write', file_size: '256KiB', samples: 2, warmup: 0 }),
  () => ({ file_size: 1, runtime: 'node', samples: 1, warmup: 0 }),
];
const IMPORTED_RUNS = 20;
const CHECK = 'PRAGMA integrity_check; PRAGMA foreign_key_check;';

/** Sends until the daemon is gone, and notes what it acknowledged. */
async function keepSending(daemon, acknowledged, requestOf, pauseMs) {
  for (;;) {
    const [target, body] = requestOf(acknowledged.sent++);
    const reply = await daemon.open('POST', target, { body }).catch(() => null);
    if (!reply) return;
    assert.equal(reply.statusCode, 201);
    acknowledged.ids.push(path.basename(reply.headers.location));
    await readAll(reply).catch(() => {});
    await sleep(Math.random() * pauseMs);
  }
}

const submission = (n) => ['jobs', SPECS[n % SPECS.length](n)];
const importation = (n) => [
  'imports',
  Array.from({ length: IMPORTED_RUNS }, (_, i) => `BenchmarkN${i} 1 ${1000 + n} ns/op\n`).join(''),
];

test('160 kills during submits, runs and imports lose nothing that was acknowledged', async (t) => {
  const daemon = await startDaemon(t);
  const acknowledged = { sent: 0, ids: [] };
  const endings = new Map();
  for (let round = 0; round < 160; round++) {
    const before = acknowledged.ids.length;
    const senders = [
      keepSending(daemon, acknowledged, submission, 300),
      keepSending(daemon, acknowledged, importation, 100),
    ];
    // Half of the kills wait for a first answer, however slow the machine is.
    if (round % 2) await until('one is taken', () => acknowledged.ids.length > before);
    await sleep(Math.random() * 150);
    // An end that a client has seen is acknowledged too.
    for (const job of round % 4 ? [] : (await daemon.get('jobs?state=done')).items) {
      endings.set(job.id, endings.get(job.id) ?? job.finished_at);
    }
    await daemon.stop('SIGKILL');
    await Promise.all(senders);
    await until('no child is left', () => !processesIn(daemon.directory).length, 5);
    await daemon.start();
  }

  let retried = 0;
  for (const id of acknowledged.ids) {
    const job = await daemon.finish({ id });
    retried += job.attempt > 1;
    assert.equal(job.finished_at, endings.get(id) ?? job.finished_at);
    if (job.state === 'failed') assert.match(job.error, /died during each of 3 tries/);
    else assert.deepEqual([job.state, job.runs.length], ['done', job.source ? IMPORTED_RUNS : 1]);
  }
  t.diagnostic(`${acknowledged.ids.length} acknowledged, ${retried} interrupted and run again`);
  assert.ok(retried > 10);
  await daemon.run(SPECS[0](0));
  await daemon.stop();
  const partial =
    "SELECT id FROM jobs WHERE case_count * (state = 'done') <> (SELECT count(*) FROM runs WHERE job_seq = jobs.seq)";
  assert.equal(sql(daemon, CHECK + partial), 'ok\n');
  const strays = fs
    .readdirSync(daemon.state, { recursive: true })
    .filter(
      (name) =>
        !/^(benchd\.db|lock|machine-id|default(\/benchd-files(\/lock|\/data-\d+(\/\d+)?)?)?)$/.test(
          name,
        ),
    );
  assert.deepEqual(strays, []);
});

test('40 kills during a migration leave a database that opens whole', async (t) => {
  const daemon = new Daemon(scratch(t), {});
  defer(t, () => daemon.stop());
  const replies = unpackState(1, daemon.state);
  const columns =
    'state, title, priority, exclusive, created_at, case_count, samples_total, settings, notes, claims, spec, cases';
  // More jobs make each step long enough to be hit.
  sql(
    daemon,
    `INSERT INTO jobs (id, ${columns}) SELECT value, ${columns} FROM jobs, generate_series(1, 1500) WHERE seq = 1`,
  );
  const file = path.join(daemon.state, 'benchd.db');
  const original = fs.readFileSync(file);
  const count = sql(daemon, 'SELECT count(*) FROM jobs');

  const versions = [];
  let durationMs = 0;
  for (let round = -1; round < 40; round++) {
    fs.writeFileSync(file, original);
    const child = spawn(daemon.command[0], daemon.command.slice(1));
    const closed = once(child, 'close');
    while (!fs.existsSync(`${file}-wal`) && child.exitCode === null) await sleep(1);
    const began = performance.now();
    // The first round only finds out how long it takes.
    await (round < 0 ? once(child.stdout, 'data') : sleep(Math.random() ** 2 * durationMs));
    durationMs ||= performance.now() - began;
    child.kill('SIGKILL');
    await closed;
    versions.push(
      Number(sql(daemon, '.dbconfig no_ckpt_on_close on\nPRAGMA user_version').split('\n')[1]),
    );

    await daemon.start();
    const [{ id, samples_ns: samples }] = replies.runs.items;
    assert.deepEqual((await daemon.get(`runs/${id}`)).samples_ns, samples);
    await daemon.stop();
    assert.equal(sql(daemon, `${CHECK} SELECT count(*) FROM jobs`), `ok\n${count}`);
  }
  t.diagnostic(`schema versions at the kills: ${versions.slice(1).sort().join('')}`);
  assert.ok(versions.filter((version) => version < versions[0]).length >= 10);
});
