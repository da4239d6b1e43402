import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { clockObstacle, fakeClock } from '../support/clock.js';
import { assertAllDone, defer, isAlive, readAll, until } from '../support/daemon.js';
import { editCases, sql } from '../support/history.js';
import { TINY, spooled, startAgent, startHub, writeTokens } from '../support/lab.js';
import { NO_MOUNTS, startMount } from '../support/mounts.js';
import { createNetwork, networkObstacle } from '../support/network.js';
import { SimulatedAgent } from '../support/simulated-agent.js';

const SHORT_LEASE = ['--lease', '2s'];
const WAITS = { sync: { does: 'wait' } };

test('the job of an agent that dies goes to another', async (t) => {
  const hub = await startHub(t, { flags: SHORT_LEASE });
  const doomed = await startAgent(t, hub, 'doomed', { script: WAITS });
  const job = await hub.submit(TINY);
  await doomed.sampling();
  await startAgent(t, hub, 'heir');
  await doomed.stop('SIGKILL');
  doomed.release();
  const ended = await hub.finish(job);
  assertAllDone(ended);
  assert.deepEqual([ended.machine, ended.attempt], ['heir', 2]);
  assert.equal((await hub.get('machines/doomed')).state, 'offline');
});

test('a job that kills its agent three times fails; a clean stop costs no try', async (t) => {
  const hub = await startHub(t);
  const agent = await startAgent(t, hub, 'a', { script: WAITS });
  const job = await hub.submit(TINY);
  for (const [i, signal] of ['SIGTERM', 'SIGKILL', 'SIGKILL', 'SIGKILL'].entries()) {
    const { pid } = await agent.sampling(i + 1);
    // systemd and Slurm signal the worker along with its agent.
    if (signal === 'SIGTERM') process.kill(pid, signal);
    await agent.stop(signal);
    await agent.start();
  }
  agent.release();
  const ended = await hub.finish(job);
  assert.deepEqual([ended.state, ended.attempt], ['failed', 4]);
  assert.match(ended.error, /its agent died during each of 3 tries/);
});

test('a late upload counts only while nobody else has begun', async (t) => {
  const hub = await startHub(t, { flags: ['--lease', '1s'] });
  const [late, next] = [new SimulatedAgent(hub, 'late'), new SimulatedAgent(hub, 'next')];
  const lapse = async () => {
    const job = await hub.submit(TINY);
    const claim = await late.claim();
    await hub.reach(job, ({ phase }) => phase === 'queued');
    return claim;
  };
  const medians = async ({ id }) => (await hub.get(`jobs/${id}`)).runs.map((r) => r.time_ns.median);
  await late.join();
  const alone = await lapse();
  assert.equal((await late.deliver(alone, 1)).status, 200);
  assert.equal((await late.deliver(alone, 2)).status, 200);
  assert.deepEqual(await medians(alone), [1]);

  const stale = await lapse();
  await next.join();
  const fresh = await next.claim();
  assert.equal((await late.deliver(stale, 3)).status, 409);
  assert.equal((await late.deliver(fresh, 4)).status, 409);
  assert.equal((await next.deliver(fresh, 5)).status, 200);
  assert.equal((await late.deliver(stale, 6)).status, 409);
  assert.deepEqual(await medians(fresh), [5]);
});

test('an upload cannot say what the hub decides, and rubbish is refused', async (t) => {
  const hub = await startHub(t);
  const agent = new SimulatedAgent(hub, 'odd');
  for (const flaw of [{ workers: 0 }, { platforms: [7] }, { name: '' }, { offers: {} }]) {
    assert.equal((await agent.join(flaw)).body.field, Object.keys(flaw)[0]);
  }
  await agent.join();
  const job = await hub.submit(TINY);
  const claim = await agent.claim();
  assert.deepEqual(await agent.claim(), claim, 'a lost reply is repeated');
  for (const flaw of [{ state: 'fine' }, { samples_ns: ['x'] }, { warnings: [1] }]) {
    assert.equal((await agent.deliver(claim, 1, flaw)).status, 422);
  }
  assert.equal((await agent.deliver({ ...claim, cases: [] })).status, 422);
  const lies = { machine: 'hub', id: 'x', name: 'y', time_ns: { median: 1, job_seq: 99 } };
  const bulk = { samples_ns: Array(300000).fill(1234) };
  assert.equal((await agent.deliver(claim, 1, { ...lies, ...bulk })).status, 200);
  const [run] = (await hub.finish(job)).runs;
  assert.deepEqual([run.machine, run.name, run.id.length], ['odd', claim.cases[0].name, 12]);
  assert.match(await hub.get(`jobs/${job.id}?format=text`), /Machine: odd/);
});

test('a result waits on disk across a restart of both, and is delivered once', async (t) => {
  const hub = await startHub(t);
  const agent = await startAgent(t, hub, 'a', { script: WAITS });
  const job = await hub.submit(TINY);
  await agent.sampling();
  await hub.stop('SIGKILL');
  agent.release();
  await until('the result is on disk', () => spooled(agent).length);
  await agent.stop('SIGKILL');
  await Promise.all([agent.start(), sleep(300).then(() => hub.start())]);
  const ended = await hub.finish(job);
  assertAllDone(ended);
  assert.deepEqual([ended.attempt, ended.runs.length, agent.samples().length], [1, 1, 1]);
  await until('the file is gone', () => !spooled(agent).length);
});

test('cancel, timeout and max_duration reach a remote job', async (t) => {
  const hub = await startHub(t);
  const agent = await startAgent(t, hub, 'a', { script: { sync: { does: 'hang', after: 2 } } });
  const job = await hub.submit({ ...TINY, samples: 5 });
  const { pid } = await agent.sampling(3);
  await hub.reach(job, ({ samples_done: done }) => done === 2);
  await hub.cancel(job);
  const [run] = (await hub.finish(job, 5)).runs;
  assert.deepEqual([run.state, run.samples_ns.length, isAlive(pid)], ['cancelled', 2, false]);
  for (const limit of [{ timeout: 1 }, { max_duration: 1 }]) {
    assert.equal((await hub.run({ ...TINY, ...limit }, 20)).runs[0].state, 'timeout');
  }
});

test("an agent's wrong clock does not reorder history", { skip: clockObstacle() }, async (t) => {
  const hub = await startHub(t);
  const { env, set: setClock } = fakeClock(t);
  const agent = await startAgent(t, hub, 'a', { env });
  const ids = [];
  for (const offset of ['+400d', '-400d', '+0']) {
    await agent.stop();
    setClock(offset);
    await agent.start();
    const job = await hub.run(TINY);
    const [run] = job.runs;
    assert.ok(job.started_at <= run.started_at && run.started_at <= job.finished_at);
    ids.push(run.id);
  }
  const [{ id }] = (await hub.get('series')).items;
  assert.deepEqual(
    (await hub.get(`series/${id}`)).points.map((point) => point.run_id),
    ids,
  );
});

test('mismatched versions get a clear message', async (t) => {
  const hub = await startHub(t);
  const future = Object.assign(new SimulatedAgent(hub, 'future'), { protocol: '2' });
  assert.match((await future.join()).body.detail, /protocol 1, but the agent speaks 2. Upgrade/);

  const job = await hub.submit({ ...TINY, strategy: ['sync', 'async'] });
  editCases(hub, job, (cases) => (cases[1].case.from_the_future = 1));
  await startAgent(t, hub, 'a');
  const [known, unknown] = (await hub.finish(job)).runs;
  assert.deepEqual([known.state, unknown.state], ['done', 'unsupported']);
  assert.match(unknown.error, /too old for the case; upgrade it.*from_the_future/);
  await assert.rejects(startAgent(t, { url: `${hub.url}/wrong` }, 'b'), /cannot join .*\/wrong/);
});

test('a partition loses nothing and doubles nothing', { skip: networkObstacle() }, async (t) => {
  const network = createNetwork(t);
  const tokens = ['--token-file', writeTokens(t)];
  const hub = await startHub(t, { ...network.hub, flags: [...SHORT_LEASE, ...tokens] });
  const far = await startAgent(t, hub, 'far', { ...network.agent, flags: tokens, script: WAITS });
  const isolate = async () => {
    fs.rmSync(path.join(far.env.FAKE_WORKER, 'go'), { force: true });
    far.rescript(WAITS);
    const job = await hub.submit(TINY);
    await far.sampling();
    network.cut();
    await hub.machineIs('far', 'offline');
    assert.equal((await hub.get(`jobs/${job.id}`)).state, 'queued');
    return job;
  };

  const resumed = await isolate();
  network.mend();
  await hub.machineIs('far', 'busy');
  far.release();
  assert.deepEqual([(await hub.finish(resumed)).attempt, far.samples().length], [1, 1]);

  const overtaken = await isolate();
  far.release();
  await until('the result is on disk', () => spooled(far).length);
  await startAgent(t, hub, 'near', { wrapper: network.hub.wrapper, flags: tokens });
  const { runs } = await hub.finish(overtaken);
  network.mend();
  await until('the late result is dropped', () => !spooled(far).length);
  assert.equal(runs[0].machine, 'near');
  assert.deepEqual((await hub.get(`jobs/${overtaken.id}`)).runs, runs);
  await hub.machineIs('far', 'idle');
});

test('300 jobs each end exactly once while the hub and its agents are killed', async (t) => {
  const hub = await startHub(t, { flags: SHORT_LEASE });
  const agents = await Promise.all(['a', 'b', 'c'].map((name) => startAgent(t, hub, name)));
  const spec = { workload: 'flow', executions: 1, steps: [1, 2], io_delay: '5ms' };
  const submit = async (key) => {
    const options = {
      body: { ...spec, samples: 1, warmup: 0 },
      headers: { 'Idempotency-Key': key },
    };
    const reply = await hub.request('POST', 'jobs', options).catch(() => null);
    return reply?.status === 201 && reply.body.id;
  };

  let calm = false;
  const kills = [hub, ...agents].map(async (victim) => {
    let count = 0;
    for (; !calm; count++) {
      await sleep(300 + Math.random() * 2500);
      await victim.stop('SIGKILL');
      await sleep(Math.random() < 0.15 ? 2500 : Math.random() * 100);
      await victim.start();
    }
    return count;
  });
  const ids = new Set();
  try {
    for (let i = 0; i < 300; i++) ids.add(await until('it is taken', () => submit(`job-${i}`)));
    const isOver = async () => {
      await sleep(200);
      const replies = ['queued', 'running'].map((state) => hub.get(`jobs?state=${state}&limit=1`));
      return (await Promise.all(replies).catch(() => null))?.every(({ items }) => !items.length);
    };
    await until('the queue is empty', isOver, 240);
  } finally {
    calm = true;
  }
  const counts = await Promise.all(kills);

  const { items: jobs } = await hub.get('jobs?limit=1000');
  assert.deepEqual(new Set(jobs.map(({ id }) => id)), ids);
  assert.equal(ids.size, 300);
  for (const job of await Promise.all(jobs.map((listed) => hub.finish(listed)))) {
    if (job.state === 'done') assertAllDone(job);
    else assert.match(job.error, /during each of 3 tries/);
    assert.equal(job.runs.length, job.state === 'done' ? 2 : 0);
  }
  const retried = jobs.filter(({ attempt }) => attempt > 1).length;
  const failed = jobs.filter(({ state }) => state === 'failed').length;
  t.diagnostic(`kills of hub and agents: ${counts}; retried ${retried}; out of tries ${failed}`);
  assert.ok(retried > 0 && failed < 10);
  await until('nothing waits on disk', () => agents.every((agent) => !spooled(agent).length));
  assert.equal(sql(hub, 'PRAGMA integrity_check'), 'ok\n');
});

/** Passes an agent's requests on, but answers with the status that `gate` gives for one. */
async function startGate(t, hub, gate) {
  const server = http.createServer(async (request, response) => {
    const body = await readAll(request);
    const status = gate(request.url, body);
    if (status) return response.writeHead(status).end('no');
    const options = { body, headers: request.headers };
    const reply = await hub.request('POST', request.url, options).catch(() => ({ status: 502 }));
    response.writeHead(reply.status).end(reply.text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}` };
}

test('a result that a proxy will not pass fails its job, and stays on disk', async (t) => {
  const hub = await startHub(t);
  const proxy = await startGate(t, hub, (url, body) => body.includes('"runs"') && 413);
  const agent = await startAgent(t, proxy, 'a', { script: {} });
  const job = await hub.run(TINY, 20);
  assert.deepEqual([job.state, agent.samples().length], ['failed', 1]);
  assert.ok(JSON.parse(fs.readFileSync(/keeps it as (.*)/.exec(job.error)[1])).runs.length);
});

test('a job left with a stopped agent ends across a restart, and gets its runs later', async (t) => {
  const hub = await startHub(t, { flags: [...SHORT_LEASE, '--offline-wait', '1s'] });
  let blocked = true;
  const proxy = await startGate(t, hub, (url) => blocked && url.endsWith('result') && 503);
  const agent = await startAgent(t, proxy, 'a');
  const job = await hub.submit({ ...TINY, machines: 'all' });
  await until('the result is on disk', () => spooled(agent).length);
  await agent.stop();
  await hub.stop();
  await hub.start();
  const failed = await hub.finish(job, 20);
  blocked = false;
  await agent.start();
  await until('it is delivered', () => !spooled(agent).length);
  const { state, finished_at: finished, runs, parts } = await hub.finish(job);
  assert.deepEqual([state, finished, runs.length], ['failed', failed.finished_at, 1]);
  assert.match(parts[0].error, /offline since .*; its runs came later/);
});

test(
  'a worker that cannot be killed ends its job, though the mount answers',
  { skip: NO_MOUNTS },
  async (t) => {
    // The server has taken the write and sleeps on it, so not even SIGKILL ends the wait.
    const mount = await startMount(t, ['--multithreaded', '--write-rate=1']);
    const hub = await startHub(t, { flags: ['--workers', '1', '--target', `nfs=${mount.point}`] });
    const job = await hub.run(
      { workload: 'write', file_size: '4KiB', target: 'nfs', timeout: '1s' },
      60,
    );
    assert.equal(job.runs[0].state, 'timeout');
    assert.ok(job.error.includes(`may be waiting for target nfs (${mount.point},`), job.error);
    assert.equal((await hub.run(TINY)).state, 'done');
  },
);
