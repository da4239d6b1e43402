import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertAllDone, readAll, scratch } from '../support/daemon.js';
import { around } from '../support/fake.js';
import { TINY, WITH_LIMITS, startAgent, startHub } from '../support/lab.js';
import { SimulatedAgent } from '../support/simulated-agent.js';

function listeningPorts(pid) {
  const own = fs.readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return '';
    }
  });
  return ['tcp', 'tcp6']
    .flatMap((table) => fs.readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A' && own.includes(`socket:[${fields[9]}]`));
}

test('a hub and three agents run a preset on all machines and compare them', async (t) => {
  const hub = await startHub(t);
  const agents = [];
  for (const name of ['ant', 'bee', 'cat']) {
    agents.push(await startAgent(t, hub, name, { flags: ['--platform', 'lab'] }));
  }
  assert.equal(listeningPorts(hub.process.pid).length, 1);
  assert.deepEqual(listeningPorts(agents[0].process.pid), []);
  const { items } = await hub.get('machines');
  assert.deepEqual(
    items.map(({ name, state }) => `${name} ${state}`),
    ['cat idle', 'bee idle', 'ant idle'],
  );
  assert.ok(items[0].description.targets.default.file_system);
  assert.ok(items[0].runtimes.find(({ name }) => name === 'node').available);

  const spec = { preset: 'quick', scale: 0.05, samples: 6, machines: 'all', platform: 'lab' };
  const job = await hub.run(spec);
  assertAllDone(job);
  assert.equal(job.state, 'done');
  assert.equal(job.runs.length, 3 * job.case_count);
  for (const [i, id] of job.children.entries()) {
    const child = await hub.get(`jobs/${id}`);
    assert.deepEqual([child.parent, child.machine], [job.id, ['ant', 'bee', 'cat'][i]]);
    assert.equal(child.settings.seed, job.settings.seed);
  }
  assert.equal((await hub.get('jobs?parent=none')).items.length, 1);
  assert.equal((await hub.get(`runs?job=${job.id}`)).items.length, job.runs.length);
  assert.match(await hub.get(`jobs/${job.id}?format=text`), /^case +ant +bee +cat$/m);
  const { rows } = await hub.get('compare?base=machine:ant&other=machine:cat');
  assert.equal(rows.length, job.case_count);

  await hub.expect(409, 'DELETE', `jobs/${job.children[0]}`);
  await hub.expect(204, 'DELETE', `jobs/${job.id}`);
  assert.deepEqual([(await hub.get('jobs')).items, (await hub.get('series')).items], [[], []]);
});

test("a parent's table judges each machine against the first", async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'quick', { script: { sync: around(1e6) } });
  await startAgent(t, hub, 'slow', { script: { sync: around(3e6) } });
  const parent = await hub.submit({ ...TINY, samples: 6, machines: ['quick', 'slow'] });
  const shown = await readAll(await hub.open('GET', `jobs/${parent.id}/events?format=text`));
  assert.match(shown, /1\.00 ms +3\.00 ms +3\.00x\?/);
  const { matrix, ranking } = await hub.finish(parent);
  const [, cell] = matrix.rows[0].cells;
  assert.deepEqual([cell.ratio, cell.verdict, cell.provisional], [3, 'slower', true]);
  assert.deepEqual(
    ranking.map(({ machine, rows }) => [machine, rows.length]),
    [
      ['quick', 1],
      ['slow', 1],
    ],
  );

  const [base, other] = (await hub.run({ ...TINY, passes: [1, 2], machines: 'slow' })).runs;
  const body = { base: base.id, other: other.id, samples: 1 };
  const inquiry = await hub.finish(await hub.expect(201, 'POST', 'explain', { body }));
  assert.equal(inquiry.machine, 'slow');
});

test('a job goes where its platform, targets and runtimes are', async (t) => {
  const hub = await startHub(t, { flags: ['--workers', '1', '--platform', 'office'] });
  const tag = ['--platform', 'rack'];
  await startAgent(t, hub, 'plain', { flags: tag });
  await startAgent(t, hub, 'disk', { flags: [...tag, '--target', `nvme=${scratch(t)}`] });
  await startAgent(t, hub, 'scripts', { flags: [...tag, '--runtime', `mine=${process.execPath}`] });
  const placeOf = async (spec) => {
    const job = await hub.run({ ...TINY, ...spec });
    assertAllDone(job);
    return job.machine;
  };
  assert.equal(await placeOf({}), 'hub');
  const turns = [];
  for (let i = 0; i < 3; i++) turns.push(await placeOf({ platform: 'rack' }));
  assert.deepEqual(turns.sort(), ['disk', 'plain', 'scripts']);
  assert.equal(await placeOf({ target: 'nvme' }), 'disk');
  assert.equal(await placeOf({ runtime: 'mine' }), 'scripts');
  await hub.change('machines/scripts', { drained: true });
  const patient = await hub.submit({ ...TINY, runtime: 'mine' });
  assert.equal(patient.progress.waits_for, 'scripts (drained)');
  await hub.change('machines/scripts', { drained: false });
  assertAllDone(await hub.finish(patient));
  const all = await hub.run({ ...TINY, target: 'nvme', machines: 'all' });
  assert.equal(all.children.length, 1);

  for (const [spec, detail] of [
    [{ platform: 'rak' }, /did you mean "rack"/],
    [{ platform: 'office', target: 'nvme' }, /No machine has platform office and target nvme/],
    [{ machines: ['plain'], target: 'nvme' }, /plain does not have target nvme/],
    [{ machines: ['plainn'] }, /did you mean "plain"/],
    [{ machines: [] }, /lists 0 names/],
  ]) {
    assert.match((await hub.refuse({ ...TINY, ...spec })).detail, detail);
  }
  const catalog = await hub.get('catalog');
  assert.deepEqual(catalog.platforms, ['office', 'rack']);
  assert.ok(catalog.runtimes.find(({ name }) => name === 'mine').available);
});

test('a queued job says what it waits for, and holds up no other machine', async (t) => {
  const hub = await startHub(t);
  const first = await hub.submit({ ...TINY, platform: 'a' });
  assert.equal(first.progress.waits_for, 'a machine with platform a to join');
  await startAgent(t, hub, 'other', { flags: ['--platform', 'b'] });
  const agent = await startAgent(t, hub, 'one', {
    flags: ['--platform', 'a'],
    script: { sync: { does: 'wait' } },
  });
  await hub.reach(first, ({ phase }) => phase === 'sampling');
  assert.deepEqual((await hub.get('machines/one')).jobs, [first.id]);
  const second = await hub.submit({ ...TINY, platform: 'a' });
  assert.match(await hub.get(`jobs/${second.id}?format=text`), /waits for one \(busy\)/);
  assertAllDone(await hub.run({ ...TINY, platform: 'b' }));

  assert.equal((await hub.change('machines/one', { drained: true })).state, 'drained');
  agent.release();
  assertAllDone(await hub.finish(first));
  assert.equal((await hub.get(`jobs/${second.id}?wait=0.3`)).progress.waits_for, 'one (drained)');
  const all = await hub.run({ ...TINY, machines: 'all' });
  assert.deepEqual([all.children.length, all.notes], [1, ['one is drained, and left out']]);
  await hub.change('machines/one', { drained: false });
  assertAllDone(await hub.finish(second));
});

test('children can run one machine at a time, and are cancelled together', async (t) => {
  const hub = await startHub(t);
  const script = { sync: { does: 'wait' }, async: { does: 'hang' } };
  const agents = [
    await startAgent(t, hub, 'a', { script }),
    await startAgent(t, hub, 'b', { script }),
  ];
  const parent = await hub.submit({ ...TINY, machines: 'all', one_at_a_time: true });
  await agents[0].sampling();
  const { parts, state } = await hub.get(`jobs/${parent.id}?wait=0.3`);
  assert.equal(state, 'running');
  assert.equal(parts[1].progress.waits_for, 'its turn, one machine at a time');
  agents.forEach((agent) => agent.release());
  assertAllDone(await hub.finish(parent));
  const [a, b] = await Promise.all(parent.children.map((id) => hub.get(`jobs/${id}`)));
  assert.ok(a.finished_at <= b.started_at);

  const hung = await hub.submit({ ...TINY, strategy: 'async', machines: 'all' });
  await Promise.all(agents.map((agent) => agent.sampling(2)));
  await hub.cancel(hung);
  const ended = await hub.finish(hung, 5);
  assert.deepEqual(
    [ended.state, ...ended.runs.map((run) => run.state)],
    ['cancelled', 'cancelled', 'cancelled'],
  );
});

test('an offline machine does not hold a parent open', async (t) => {
  const hub = await startHub(t, { flags: ['--lease', '2s', '--offline-wait', '1s'] });
  await startAgent(t, hub, 'here');
  await (await startAgent(t, hub, 'gone')).stop('SIGKILL');
  const job = await hub.run({ ...TINY, machines: 'all' }, 30);
  assert.deepEqual([job.state, job.error, job.runs.length], ['done', 'failed on gone', 1]);
  assert.match(job.parts[1].error, /^gone has been offline since 2\d\d\d-/);
});

test('a machine is renamed with its history, retired, and replaced', async (t) => {
  const hub = await startHub(t);
  const agent = await startAgent(t, hub, 'old');
  const { series_id: series } = (await hub.run(TINY)).runs[0];
  await hub.change('machines/old', { name: 'new' });
  await agent.stop();
  assert.equal((await hub.get('machines/new')).state, 'offline');
  await agent.start();
  const [run] = (await hub.run(TINY)).runs;
  assert.deepEqual([run.machine, run.series_id], ['new', series]);
  await assert.rejects(startAgent(t, hub, 'new'), /The name "new" belongs to machine/);
  await hub.expect(422, 'PATCH', 'machines/new', { body: { name: 'a/b' } });
  await hub.expect(400, 'PATCH', 'machines/new', { body: { drain: true } });

  await hub.change('machines/new', { drained: true });
  const waiting = await hub.submit({ ...TINY, machines: 'new' });
  const { id } = await hub.change('machines/new', { retired: true });
  assert.deepEqual(await agent.closed, [1, null]);
  agent.process = null;
  assert.match(agent.log, /Machine new is retired/);
  assert.equal((await hub.finish(waiting)).parts[0].error, 'its machine was retired');

  await startAgent(t, hub, 'new');
  assert.notEqual((await hub.run(TINY)).runs[0].series_id, series);
  const history = await hub.get(`series/${series}`);
  assert.deepEqual([history.machine, history.points.length], [`new-${id}`, 2]);
});

test('a copied state directory cannot mix two machines into one history', async (t) => {
  const hub = await startHub(t);
  const original = await startAgent(t, hub, 'original');
  const directory = scratch(t);
  fs.cpSync(original.state, `${directory}/state`, { recursive: true });
  await assert.rejects(
    startAgent(t, hub, 'clone', { directory }),
    /is online with this machine-id/,
  );
  const { id } = await hub.get('machines/original');
  const { status, body } = await new SimulatedAgent(hub, 'original').join({ id });
  assert.equal(status, 409);
  assert.match(body.detail, /This machine-id belongs to original/);
  const key = fs.readFileSync(`${original.state}/machine-key`, 'utf8');
  const twin = await new SimulatedAgent(hub, 'original').join({ id, key, instance: 'elsewhere' });
  assert.equal(twin.status, 503);
  assertAllDone(await hub.run(TINY));
});

test('a job with a project, a branch, a commit and latency limits runs on an agent', async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'ant');
  const job = await hub.expect(409, 'POST', 'jobs?wait=60&gate=1', { body: WITH_LIMITS });
  assertAllDone(job);
  const [run] = job.runs;
  assert.deepEqual(
    [run.machine, run.project, run.branch, run.commit],
    ['ant', 'app', 'pr-1', '4f2a'],
  );
  assert.deepEqual(
    job.claims.map(({ verdict }) => verdict),
    ['holds', 'does_not_hold'],
  );
  for (const metric of ['bandwidth', 'iops', 'latency_p50', 'latency_max', 'sync_latency_p50']) {
    const { median, ci_low: low, ci_high: high } = run.metrics[metric];
    assert.ok(low > 0 && low <= median && median <= high, metric);
  }
  const series = await hub.get(`series/${run.series_id}?metric=latency_p50`);
  assert.deepEqual(
    [series.branch, series.points[0].commit, series.points[0].value],
    ['pr-1', '4f2a', run.metrics.latency_p50.median],
  );
});
