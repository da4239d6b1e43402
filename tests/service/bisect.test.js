// From two revisions or a change point to a commit. tests/unit/bisect_test.c tries it under noise.

import assert from 'node:assert/strict';
import test from 'node:test';
import { command, costHistory, startWithProject } from '../support/repository.js';

const [GOOD, BAD] = [100000, 120000];
const times = (count, cost) => Array(count).fill(cost);

async function bisect(daemon, body) {
  return daemon.finish(await daemon.expect(201, 'POST', 'bisect', { body }));
}

async function search(t, costs) {
  const repository = costHistory(t, costs);
  const daemon = await startWithProject(t, repository);
  const { ids } = repository;
  const job = await bisect(daemon, { project: 'app', good: ids[0], bad: 'main' });
  return { ...job.bisection, job, daemon, ids };
}

test('it steps round commits that do not build, and confirms the answer', async (t) => {
  const found = await search(t, [...times(3, GOOD), null, null, GOOD, BAD, BAD, null, BAD]);
  const { daemon, job, ids, ratio_ci: interval } = found;
  assert.deepEqual([found.outcome, found.commit, found.subject], ['found', ids[6], 'Step 6']);
  assert.ok(interval[0] > 1.19 && interval[1] < 1.21);
  assert.equal(found.steps.at(-1).kind, 'confirm');
  assert.ok(found.steps.some(({ verdict }) => verdict === 'skipped'));
  assert.deepEqual(
    job.runs.map(({ commit }) => commit),
    [ids[5], ids[6]],
  );
  assert.match(await daemon.get(`jobs/${job.id}?format=text`), /first bad commit is \w+, "Step 6"/);

  for (const body of [
    { good: 'main', bad: ids[0] },
    { good: 'main', bad: 'main' },
    { good: ids[0] },
    { good: ids[0], bad: '--all' },
  ])
    await daemon.expect(422, 'POST', 'bisect', { body: { project: 'app', ...body } });
});

test('it names no commit when broken ones hide it', async (t) => {
  const { outcome, commit, candidates, ids } = await search(t, [GOOD, GOOD, null, BAD, BAD]);
  assert.deepEqual([outcome, commit, candidates], ['untestable', null, [ids[2], ids[3]]]);
});

test('it says when the gap does not come back', async (t) => {
  const { outcome, commit, commits_tried: tried } = await search(t, times(4, GOOD));
  assert.deepEqual([outcome, commit, tried], ['no_gap', null, 2]);
});

test('it says when the gap is spread', async (t) => {
  const { outcome, commit, candidates } = await search(t, [GOOD, 107000, 114000, 121000]);
  assert.deepEqual([outcome, commit, candidates.length], ['spread', null, 3]);
});

test('it starts from a change point', async (t) => {
  const repository = costHistory(t, [...times(23, GOOD), ...times(12, BAD)]);
  const daemon = await startWithProject(t, repository);
  for (const revision of repository.ids.filter((_, i) => i % 2 === 0))
    await daemon.run(command({ revision, samples: 6 }));
  const [change] = (await daemon.get('changes')).items;
  assert.equal(change.first_bad_commit, repository.ids[24]);
  assert.equal((await bisect(daemon, { change: change.id })).bisection.commit, repository.ids[23]);
});
