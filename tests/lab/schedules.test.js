import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { defer, readAll, scratch, until } from '../support/daemon.js';
import { sql } from '../support/history.js';
import { TINY, startAgent, startHub } from '../support/lab.js';
import { SimulatedAgent } from '../support/simulated-agent.js';

const create = (hub, body) => hub.expect(201, 'POST', 'schedules', { body });
const jobsOf = async (hub, { id }) => (await hub.get(`jobs?schedule=${id}`)).items;

/** Answers with `status` and `headers`, and keeps what it accepted and when it was asked. */
async function startReceiver(t) {
  const receiver = { status: 200, messages: [], refused: 0, times: [] };
  const server = http.createServer(async (request, response) => {
    const message = JSON.parse(await readAll(request));
    assert.equal(request.headers['content-type'], 'application/json');
    if (receiver.status === 200) receiver.messages.push(message);
    else receiver.refused++;
    receiver.times.push(Date.now());
    response.writeHead(receiver.status, receiver.headers).end('ok');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${server.address().port}/hooks/s3cret`;
  receiver.options = (...flags) => ({
    flags: ['--webhook', receiver.url, ...flags],
    env: { no_proxy: '*' },
  });
  receiver.next = () => until('an alert comes', () => receiver.messages.shift());
  return receiver;
}

test('a schedule repeats its spec, does not pile up, and can be paused', async (t) => {
  const hub = await startHub(t, { script: { sync: { does: 'wait' } } });
  const schedule = await create(hub, { name: 'often', interval: '1s', spec: TINY });
  const address = `schedules/${schedule.id}`;
  await until('turns are skipped', async () => (await hub.get(address)).turns_skipped >= 2);
  assert.deepEqual(
    (await jobsOf(hub, schedule)).map(({ name, state }) => [name, state]),
    [['often', 'running']],
  );
  hub.release();
  await until('it goes on', async () => (await jobsOf(hub, schedule)).length === 2);

  const paused = await hub.change(address, { paused: true });
  assert.deepEqual([paused.state, paused.next_at], ['paused', null]);
  const { length } = await jobsOf(hub, schedule);
  await sleep(1300);
  assert.equal((await jobsOf(hub, schedule)).length, length);
  const nightly = await hub.change(address, { paused: false, cron: '30 2 * * *' });
  assert.deepEqual([nightly.interval, nightly.timezone], [null, 'UTC']);
  assert.match(nightly.next_at, /T02:30:00.000Z$/);
  await hub.expect(204, 'DELETE', address);
  assert.equal((await hub.get('jobs')).items.length, length);
});

test('a schedule survives a restart, and missed turns are not replayed', async (t) => {
  const hub = await startHub(t, { script: {} });
  const missed = await create(hub, { interval: '1h', spec: TINY });
  const due = await create(hub, { interval: '1h', spec: TINY });
  await hub.stop('SIGKILL');
  const hour = 3600e3;
  sql(
    hub,
    `UPDATE schedules SET next_at = ${Date.now()} - iif(id = '${due.id}', 1000, ${5.5 * hour})`,
  );
  await hub.start();
  await until('the turn that is just due is taken', async () => (await jobsOf(hub, due)).length);
  assert.deepEqual(await jobsOf(hub, missed), []);
  const { next_at: next, turns_skipped: skipped } = await hub.get(`schedules/${missed.id}`);
  assert.equal(skipped, 1);
  assert.ok(Math.abs(Date.parse(next) - Date.now() - hour / 2) < 60e3);
});

test('changes that arrive together all apply', async (t) => {
  const hub = await startHub(t);
  await new SimulatedAgent(hub, 'a').join();
  const machine = `machines/${(await hub.get('machines/a')).id}`;
  const schedule = `schedules/${(await create(hub, { interval: '1h', spec: TINY })).id}`;
  for (let i = 1; i <= 10; i++) {
    const [name, stopped, cron, spec] = [
      `n${i}`,
      i % 2 === 1,
      `${i} 0 1 1 *`,
      { ...TINY, seed: i },
    ];
    await Promise.all([
      ...[{ spec }, { name }, { paused: stopped }, { cron }].map((one) =>
        hub.change(schedule, one),
      ),
      ...[{ name }, { drained: stopped }].map((one) => hub.change(machine, one)),
    ]);
    const now = await hub.get(schedule);
    assert.deepEqual(
      [now.name, now.state, now.cron, now.spec],
      [name, stopped ? 'paused' : 'active', cron, spec],
    );
    const { name: called, drained } = await hub.get(machine);
    assert.deepEqual([called, drained], [name, stopped]);
  }
  await hub.expect(422, 'PATCH', schedule, { body: { name: 'lost', cron: '0 0 30 2 *' } });
  assert.equal((await hub.get(schedule)).name, 'n10');
});

test('a wrong schedule is refused with its field, and stores nothing', async (t) => {
  const hub = await startHub(t);
  for (const [body, field, detail] of [
    [{ spec: TINY }, 'cron', /either cron/],
    [{ spec: TINY, cron: '* * * * *', interval: 60 }, 'cron', /either cron/],
    [{ spec: TINY, cron: '0 24 * * *' }, 'cron', /"24" is no hour/],
    [{ spec: TINY, cron: '@daily', timezone: 'Mars' }, 'timezone', /UTC/],
    [{ spec: TINY, interval: '1ms' }, 'interval', /out of range/],
    [{ interval: '1h' }, 'spec', /must be a job's spec/],
    [{ spec: { ...TINY, webhook: 'x' }, interval: '1h' }, 'webhook', /not a setting/],
  ]) {
    const problem = await hub.expect(422, 'POST', 'schedules', { body });
    assert.equal(problem.field, field);
    assert.match(problem.detail, detail);
  }
  assert.deepEqual((await hub.get('schedules')).items, []);
});

test('a failed job is reported once, after retries and a restart, as plain text', async (t) => {
  const receiver = await startReceiver(t);
  const hub = await startHub(t, {
    ...receiver.options('--url', 'https://lab.example/benchd/'),
    script: { sync: { does: 'exit' } },
  });
  receiver.status = 503;
  const job = await hub.run({ ...TINY, name: '<!channel> @all' });
  await until('it is tried again', () => receiver.refused >= 2);
  assert.match(hub.log, /webhook at 127.0.0.1 failed/);
  assert.doesNotMatch(hub.log, /s3cret/);
  await hub.stop('SIGKILL');
  receiver.status = 200;
  await hub.start();
  const { text, alert } = await receiver.next();
  assert.deepEqual([alert.kind, alert.job_id], ['job_failed', job.id]);
  assert.match(text, /\(&lt;!channel&gt; @\u200ball\) failed:\n- hub: .*gave up/);
  assert.ok(text.endsWith(`\nhttps://lab.example/benchd/#/jobs/${job.id}`));

  receiver.status = 404;
  await hub.run(TINY);
  await until('it is given up', () => /is not getting alert/.test(hub.log));
  receiver.status = 200;
  const third = await hub.run(TINY);
  assert.equal((await receiver.next()).alert.job_id, third.id);
  assert.equal((await hub.get('alerts')).items.length, 3);
});

test('Retry-After delays the next try, and SIGHUP changes the webhooks', async (t) => {
  const [seconds, date, added, removed] = await Promise.all(
    Array.from({ length: 4 }, () => startReceiver(t)),
  );
  const config = path.join(scratch(t), 'benchd.conf');
  const configure = (...urls) =>
    fs.writeFileSync(config, urls.map((url) => `webhook = ${url}\n`).join(''));
  configure(date.url, removed.url);
  const hub = await startHub(t, {
    ...seconds.options('--config', config),
    script: { sync: { does: 'exit' } },
  });
  const reload = (message) => {
    hub.process.kill('SIGHUP');
    return until(`it logs ${message}`, () => message.test(hub.log));
  };
  configure(added.url, 'chat.example/s3cret');
  await reload(/webhooks stay as they were.*line 2/);

  const moment = new Date(Date.now() + 3500).toUTCString();
  Object.assign(seconds, { status: 429, headers: { 'Retry-After': 2 } });
  Object.assign(date, { status: 503, headers: { 'Retry-After': moment } });
  const first = await hub.run(TINY);
  assert.equal((await removed.next()).alert.job_id, first.id);
  await until('both have refused', () => seconds.refused && date.refused);
  seconds.status = date.status = 200;

  configure(date.url, added.url);
  await reload(/webhooks are reloaded \(3\)/);
  const second = await hub.run(TINY);
  assert.equal((await added.next()).alert.job_id, second.id);
  for (const kept of [seconds, date]) {
    for (const job of [first, second]) assert.equal((await kept.next()).alert.job_id, job.id);
  }
  assert.ok(seconds.times[1] - seconds.times[0] >= 2000);
  assert.ok(date.times[1] >= Date.parse(moment));
  assert.deepEqual([removed.times.length, added.times.length], [1, 1]);
  assert.doesNotMatch(hub.log, /s3cret/);
});

test("a job's new change points make one message", async (t) => {
  const receiver = await startReceiver(t);
  const hub = await startHub(t, receiver.options());
  const agent = new SimulatedAgent(hub, 'a');
  await agent.join();
  for (let i = 0; i < 40; i++) {
    await hub.submit({ ...TINY, strategy: ['sync', 'async'] });
    const conditions = { kernel: i < 25 ? '6.1' : '6.8' };
    await agent.deliver(await agent.claim(), (i < 25 ? 1000 : 2000) + ((i * 7) % 11), {
      conditions,
    });
  }
  const { text, alert } = await receiver.next();
  assert.deepEqual([alert.kind, alert.changes.length], ['change_points', 2]);
  assert.match(text, /on a takes \d+% more time \(kernel from 6.1 to 6.8\)/);
  assert.equal((await hub.get('alerts')).items.length, 1);
});

test('a scheduled case that stops working, and a lost machine, are reported once', async (t) => {
  const receiver = await startReceiver(t);
  const hub = await startHub(t, receiver.options('--lease', '2s'));
  const agent = await startAgent(t, hub, 'a', { script: {} });
  const spec = { ...TINY, strategy: ['sync', 'async'], machines: 'all' };
  const schedule = await create(hub, { interval: '1s', spec });
  const done = async () =>
    (await jobsOf(hub, schedule)).filter((job) => job.state === 'done').length;
  await until('it has worked', done);
  agent.rescript({ async: { does: 'exit' } });
  const lapse = await receiver.next();
  assert.deepEqual([lapse.alert.kind, lapse.alert.cases.length], ['cases_lapsed', 1]);
  assert.match(lapse.text, /async.* on a: .*gave up/);
  const before = await done();
  await until('it has run again', async () => (await done()) > before);

  await hub.change('machines/a', { drained: true });
  assert.match((await receiver.next()).text, /no longer makes jobs. No machine in service/);
  await hub.change(`schedules/${schedule.id}`, { paused: true });
  await hub.change('machines/a', { drained: false });
  await agent.stop('SIGKILL');
  assert.match((await receiver.next()).text, /^Machine a is lost/);
  assert.equal((await hub.get('alerts')).items.length, 3);
});

test('a schedule whose job never starts is reported', async (t) => {
  const hub = await startHub(t, { flags: ['--offline-wait', '1s'] });
  const { id } = await create(hub, { interval: '1s', spec: TINY });
  const alert = await until('it is raised', async () => (await hub.get('alerts')).items[0]);
  assert.deepEqual([alert.kind, alert.schedule_id], ['schedule_refused', id]);
  assert.match((await hub.get(`schedules/${id}`)).error, /has not started/);
});
