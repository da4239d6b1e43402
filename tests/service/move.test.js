// POST /jobs/move: from meta.branch to projects and branches, with the history.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { sql } from '../support/history.js';
import { TINY } from '../support/lab.js';
import { FROM_META, MIXED, historyOf, importHistory, move } from '../support/moves.js';

const items = async (daemon, list) => (await daemon.get(list)).items;
const repeat = (count, job) => Array(count).fill(job);
const contents = async (daemon) => (await daemon.get('export')).replace(/.*\n/, '');

test('a mixed history ends as if it had been imported with branches', async (t) => {
  const [daemon, direct, copy] = await Promise.all([1, 2, 3].map(() => startDaemon(t)));
  const jobs = [...repeat(15, ['main', 1000]), ...repeat(8, ['pr-1', 1400]), ...MIXED.slice(-6)];
  const imported = await importHistory(daemon, jobs, 'meta.');
  await importHistory(direct, jobs, '', { project: 'app' });
  const [series] = await items(daemon, 'series');
  assert.match(imported[0].notes.join(), /POST \/jobs\/move/);
  assert.equal((await items(daemon, 'alerts')).length, 2);
  await daemon.expect(200, 'PUT', 'baselines/v1', { body: { job: imported[0].id } });

  const before = await contents(daemon);
  const counts = { matched: 29, jobs: 29, runs: 29, dropped_changes: 2, dropped_alerts: 2 };
  assert.deepEqual(await move(daemon, 'dry_run=1'), { ...counts, dry_run: true, notes: [] });
  assert.match(await move(daemon, 'dry_run=1&format=text'), /dry run.*\nJobs moved: 29 of 29/);
  assert.equal(await contents(daemon), before);
  assert.deepEqual(await move(daemon), { ...counts, dry_run: false, notes: [] });
  const after = await contents(daemon);
  assert.equal((await move(daemon)).jobs, 0);
  assert.equal(await contents(daemon), after);

  await copy.expect(201, 'POST', 'imports', { body: await daemon.get('export') });
  for (const hub of [daemon, copy]) {
    assert.deepEqual(await historyOf(hub), await historyOf(direct));
    assert.equal((await hub.get(`series/${series.id}`)).branch, 'main');
    assert.equal((await hub.get('baselines/v1?project=app')).job_id, imported[0].id);
    const gate = 'compare?project=app&base=branch:main&other=branch:pr-1&gate_percent=5';
    assert.equal((await hub.expect(409, 'GET', gate)).gate.outcome, 'fail');
    for (const form of [['meta.'], ['', { project: 'app' }]])
      assert.equal((await importHistory(hub, jobs.slice(0, 1), ...form))[0].id, imported[0].id);
  }
});

test('a real step keeps its id and acknowledgement, even if a pull request had it first', async (t) => {
  const daemon = await startDaemon(t);
  const jobs = [...repeat(12, ['main', 1000]), ['pr', 1400], ...repeat(10, ['main', 1400])];
  await importHistory(daemon, jobs, 'meta.');
  const [step] = await items(daemon, 'changes');
  await daemon.expect(200, 'POST', `changes/${step.id}/acknowledge`);
  const alerts = await items(daemon, 'alerts');
  await move(daemon);
  assert.deepEqual(
    (await items(daemon, 'changes')).map((c) => [c.id, c.state, c.series_id, c.first_bad_commit]),
    [[step.id, 'acknowledged', step.series_id, '13']],
  );
  assert.deepEqual([alerts.length, await items(daemon, 'alerts')], [1, alerts]);
});

test('old runs join a series that has begun, under the older id and without an alert', async (t) => {
  const daemon = await startDaemon(t);
  const jobs = [...repeat(10, ['main', 1000]), ...repeat(11, ['main', 1400])];
  const old = await importHistory(daemon, jobs.slice(0, 10), 'meta.');
  await importHistory(daemon, jobs.slice(0, 20), '', { project: 'app' }, 9);
  const report = await move(daemon);
  assert.equal(report.jobs, 9);
  assert.match(report.notes.join(), new RegExp(`there already.*${old[9].id}`));
  await daemon.expect(204, 'DELETE', `jobs/${old[9].id}`);
  await importHistory(daemon, jobs, '', { project: 'app' }, 20);
  assert.deepEqual(
    [
      (await items(daemon, 'changes')).map((c) => c.first_bad_commit),
      await items(daemon, 'alerts'),
    ],
    [['10'], []],
  );

  const [first] = await importHistory(daemon, jobs.slice(0, 1), 'meta.', { machine: 'b' });
  await importHistory(daemon, jobs.slice(0, 2), '', { machine: 'b', project: 'app' }, 1);
  assert.equal((await move(daemon, 'machine=b')).matched, 2);
  assert.equal((await daemon.get(`series/${first.runs[0].series_id}`)).points.length, 2);
});

test('a long series is thinned from its own runs after a move', async (t) => {
  const daemon = await startDaemon(t);
  const jobs = Array.from({ length: 210 }, (_, i) =>
    i % 30 === 7 ? ['pr', 9000] : ['main', 1000],
  );
  const [first] = await importHistory(daemon, jobs, 'meta.');
  const highest = async () => {
    const { points } = await daemon.get(`series/${first.runs[0].series_id}?points=4`);
    return Math.round(Math.max(...points.map(({ value }) => value)) / 1000);
  };
  assert.equal(await highest(), 9);
  assert.equal((await move(daemon)).jobs, 210);
  assert.equal(await highest(), 1);
  await daemon.stop();
  assert.equal(sql(daemon, 'SELECT max(high) < 2000 FROM blocks; PRAGMA foreign_key_check'), '1\n');
});

test('a job moves with its children, once it has ended', async (t) => {
  const daemon = await startFake(t, { sync: around(1e6), async: { does: 'hang' } });
  const meta = { branch: 'pr', team: 'a' };
  const parent = await daemon.run({ ...TINY, machines: 'all', meta });
  const other = await daemon.run({ ...TINY, meta: { ...meta, team: 'b' } });
  await daemon.submit({ ...TINY, strategy: 'async', machines: 'all', meta });
  const report = await move(daemon, 'meta.team=a');
  assert.deepEqual([report.matched, report.jobs, report.runs], [2, 1, 1]);
  assert.match(report.notes.join(), /have not ended.*without meta.commit/);
  for (const id of [parent.id, ...parent.children]) {
    const job = await daemon.get(`jobs/${id}`);
    assert.deepEqual([job.project, job.settings.branch, job.runs[0].branch], ['app', 'pr', 'pr']);
  }
  assert.deepEqual(await daemon.get(`jobs/${other.id}`), other);
});

test('a bad request, a bad label or a clash of baselines moves nothing', async (t) => {
  const daemon = await startDaemon(t);
  const [own] = await importHistory(daemon, MIXED.slice(0, 3), 'meta.', {
    'meta.long': 'x'.repeat(101),
  });
  const [taken] = await importHistory(daemon, [['main', 5]], '', { project: 'app' });
  for (const { id } of [own, taken])
    await daemon.expect(200, 'PUT', 'baselines/v1', { body: { job: id } });
  const before = await contents(daemon);
  for (const [status, query, body, message] of [
    [409, '', FROM_META, /two baselines named "v1"/],
    [409, 'dry_run=1', FROM_META, /two baselines/],
    [422, '', {}, /Say what/],
    [422, '', { branch: '' }, /branch/],
    [422, '', { project: 'x'.repeat(101) }, /project/],
    [422, '', { branch: 'a', branch_from_meta: 'branch' }, /not both/],
    [422, '', { branch_from_meta: true }, /key of meta/],
    [422, '', { commit_from_meta: 'long' }, /meta.long of job/],
    [400, '', { brunch: 'a' }, /branch/],
    [400, 'machin=ci', FROM_META, /machine/],
  ])
    assert.match(
      (await daemon.expect(status, 'POST', `jobs/move?${query}`, { body })).detail,
      message,
    );
  assert.equal(await contents(daemon), before);
});
