import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertAllDone, readAll, startDaemon, until } from '../support/daemon.js';
import { TINY, startAgent, startHub, writeTokens } from '../support/lab.js';
import { freePort } from '../support/network.js';
import { SimulatedAgent } from '../support/simulated-agent.js';
import { makeCertificates, proxyObstacle, startProxy, withSystemBundle } from '../support/tls.js';

const as = (token) => ({ headers: { Authorization: `Bearer ${token}` } });

test('an agent needs its role, and touches only the jobs that it holds', async (t) => {
  const hub = await startHub(t, { flags: ['--token-file', writeTokens(t)] });
  for (const route of ['join', 'poll', 'progress', 'result', 'leave']) {
    await hub.expect(401, 'POST', `agent/${route}`, { headers: {} });
    await hub.expect(403, 'POST', `agent/${route}`, as('changer'));
  }
  for (const list of ['jobs', 'machines', 'schedules', 'alerts']) {
    await hub.expect(403, 'GET', list, as('joiner'));
  }
  await hub.expect(403, 'PATCH', 'machines/x', as('looker'));
  const bulky = { 'Content-Length': 2 ** 21, Expect: '100-continue' };
  await hub.expect(401, 'POST', 'agent/result', { headers: bulky });
  await assert.rejects(
    startAgent(t, hub, 'a', { flags: ['--token-file', writeTokens(t, 'agent guess')] }),
    /cannot join .*That token is not known/,
  );

  const [holder, other] = ['holder', 'other'].map(
    (name) => new SimulatedAgent(hub, name, { token: 'joiner' }),
  );
  await holder.join();
  const job = await hub.submit(TINY);
  const claim = await holder.claim();
  const held = { id: claim.id, attempt: claim.attempt };
  assert.equal((await other.deliver(claim)).status, 409, 'without a session');
  await other.join({ holding: [held] });
  assert.equal((await other.deliver(claim)).status, 409);
  await other.post('progress', { jobs: [{ ...held, progress: { phase: 'forged' } }] });
  assert.deepEqual((await other.post('poll', { holding: [held] })).body.stop, [held]);
  await other.post('leave', {});
  const { state, machine, progress } = await hub.get(`jobs/${job.id}`);
  assert.deepEqual([state, machine, progress.phase], ['running', 'holder', 'waiting']);
});

test('SIGHUP changes the tokens under a running job, and none is logged', async (t) => {
  const file = writeTokens(t);
  const flags = ['--token-file', file];
  const hub = await startHub(t, { flags });
  const agent = await startAgent(t, hub, 'a', { flags, script: { sync: { does: 'wait' } } });
  const job = await hub.submit(TINY);
  await agent.sampling();
  const reload = (daemon, content, message) => {
    fs.writeFileSync(file, content);
    daemon.process.kill('SIGHUP');
    return until(`it logs ${message}`, () => message.test(daemon.log));
  };
  await reload(hub, 'wrte s3cret', /tokens stay as they were.*line 1/);
  await hub.get('jobs');

  const renewed = 'write s3cret\nagent n3xt';
  const stream = readAll(await hub.open('GET', 'events'));
  await reload(hub, renewed, /tokens are reloaded/);
  await hub.expect(401, 'GET', 'jobs');
  hub.token = 's3cret';
  agent.release();
  await until('the old token is refused', () => /waits: That token is not known/.test(agent.log));
  await reload(agent, renewed, /token is reloaded/);
  assertAllDone(await hub.finish(job));
  assert.match(await stream, /event: lab/, 'the stream of a withdrawn token ends');
  assert.doesNotMatch(hub.log + agent.log, /changer|joiner|s3cret|n3xt/);
});

test("agents verify the hub's certificate", async (t) => {
  const { ca, certificate, key } = makeCertificates(t);
  const hub = await startHub(t, { flags: ['--tls-cert', certificate, '--tls-key', key] });
  hub.ca = fs.readFileSync(ca);
  assert.match(hub.url, /^https:/);
  for (const flags of [[], ['--ca-file', makeCertificates(t).ca]]) {
    await assert.rejects(startAgent(t, hub, 'a', { flags }), /cannot join .*--ca-file/);
  }
  await startAgent(t, hub, 'a', { flags: ['--ca-file', ca] });
  assertAllDone(await hub.run(TINY));

  await assert.rejects(startDaemon(t, { flags: ['--tls-cert', ca] }), /go together/);
  await assert.rejects(
    startDaemon(t, { flags: ['--tls-cert', ca, '--tls-key', key] }),
    /must be a certificate and its key/,
  );
});

test("SIGHUP renews the certificate, and agents trust the system's and --ca-file", async (t) => {
  const [used, renewed] = [makeCertificates(t), makeCertificates(t)];
  const hub = await startHub(t, { flags: ['--tls-cert', used.certificate, '--tls-key', used.key] });
  hub.ca = fs.readFileSync(used.ca);
  await startAgent(t, hub, 'a', {
    flags: ['--ca-file', renewed.ca],
    env: withSystemBundle(t, used.ca),
  });
  const reload = (file, message) => {
    fs.copyFileSync(renewed[file], used[file]);
    hub.process.kill('SIGHUP');
    return until(`it logs ${message}`, () => message.test(hub.log));
  };
  await reload('certificate', /certificate stays as it was.*do not match/);
  const stream = (await hub.open('GET', 'events')).setEncoding('utf8');
  await reload('key', /certificate is reloaded/);
  await assert.rejects(hub.get('jobs'), { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' });
  hub.ca = fs.readFileSync(renewed.ca);
  let events = '';
  stream.on('data', (text) => (events += text));
  assertAllDone(await hub.run(TINY));
  await until('the older connection goes on', () => events.split('event: ').length > 2);
  stream.destroy();
});

test('it all works behind nginx under a prefix', { skip: proxyObstacle() }, async (t) => {
  const tls = makeCertificates(t);
  const port = await freePort();
  const url = await startProxy(t, { upstream: `http://127.0.0.1:${port}`, prefix: '/lab', tls });
  const tokens = ['--token-file', writeTokens(t)];
  const hub = await startHub(t, { port, flags: [...tokens, '--url', url] });
  assert.equal((await hub.request('GET', '/lab')).headers.location, '/lab/');
  await hub.get('/lab/api/v1/jobs');

  Object.assign(hub, { publicUrl: url, ca: fs.readFileSync(tls.ca) });
  assert.match(await hub.get('/'), /<title>benchd/);
  const agent = await startAgent(t, hub, 'a', {
    flags: [...tokens, '--ca-file', tls.ca],
    script: { sync: { does: 'wait' } },
  });
  const headers = { ...as('changer').headers, Origin: new URL(url).origin };
  const created = await hub.request('POST', 'jobs', { body: TINY, headers });
  assert.equal(created.headers.location, `/lab/api/v1/jobs/${created.body.id}`);
  let events = '';
  for await (const piece of await hub.open('GET', `jobs/${created.body.id}/events`)) {
    events += piece;
    if (events.includes('"sampling"')) agent.release();
  }
  assert.match(events, /event: end\ndata: .*"state":"done"/);
});
