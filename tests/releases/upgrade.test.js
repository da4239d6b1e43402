// Histories that a release has stored, with their change points, under the present daemon.

import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { BUILD, startDaemon } from '../support/daemon.js';
import { MIXED, historyOf, importHistory, move } from '../support/moves.js';
import { RELEASES, releaseBuild } from '../support/releases.js';

const items = async (daemon, list) => (await daemon.get(list)).items;

/** Gives the daemon after an upgrade, and another that has restored the release's export. */
async function upgrade(t, daemon) {
  const copy = await startDaemon(t);
  await copy.expect(201, 'POST', 'imports', { body: await daemon.get('export') });
  await daemon.stop();
  daemon.command[0] = path.join(BUILD, 'benchd');
  await daemon.start();
  return [daemon, copy];
}

for (const release of RELEASES) {
  const program = path.join(releaseBuild(release), 'benchd');

  test(`${release}: its mixed history can be moved to branches`, async (t) => {
    const [old, direct] = [await startDaemon(t, { program }), await startDaemon(t)];
    const [first] = await importHistory(old, MIXED, 'meta.');
    await importHistory(direct, MIXED, '', { project: 'app' });
    assert.ok((await items(old, 'changes')).length && (await items(old, 'alerts')).length);
    for (const hub of await upgrade(t, old)) {
      await move(hub);
      assert.deepEqual(await historyOf(hub), await historyOf(direct));
      assert.equal((await hub.get(`series/${first.runs[0].series_id}`)).points.length, 22);
      for (const form of [['meta.'], ['', { project: 'app' }]])
        assert.equal((await importHistory(hub, MIXED.slice(0, 1), ...form))[0].id, first.id);
    }
  });

  test(`${release}: its steps and baselines last, and only a new step raises an alert`, async (t) => {
    const old = await startDaemon(t, { program });
    // The release did not look for steps in counters, such as that of job 18.
    const jobs = Array.from({ length: 44 }, (_, i) => [
      'main',
      i < 12 ? 1000 : i < 24 ? 1500 : i < 38 ? 2000 : 3000,
      `${i < 18 ? 10 : 20} allocs/op`,
    ]);
    const [first] = await importHistory(old, jobs.slice(0, 36), 'meta.');
    await old.expect(200, 'PUT', 'baselines/v1', { body: { job: first.id } });
    await old.expect(200, 'POST', `changes/${(await items(old, 'changes'))[0].id}/acknowledge`);
    const stateOf = async (hub) => ({
      changes: (await items(hub, 'changes')).map((c) => [c.id, c.run_id, c.acknowledged_at]),
      alerts: (await items(hub, 'alerts')).map(({ id }) => id),
      baselines: (await items(hub, 'baselines')).map((b) => [b.name, b.job_id, b.pinned_at]),
    });
    const before = await stateOf(old);
    assert.equal(before.changes.length, 2);
    for (const hub of await upgrade(t, old)) {
      assert.deepEqual(await stateOf(hub), before);
      await importHistory(hub, jobs.slice(0, 37), 'meta.', {}, 36);
      assert.deepEqual(await stateOf(hub), before);
      assert.equal((await items(hub, 'changes?metric=counter:allocs/op')).length, 1);
      await importHistory(hub, jobs, 'meta.', {}, 37);
      assert.equal((await items(hub, 'alerts')).length, before.alerts.length + 1);
    }
  });
}
