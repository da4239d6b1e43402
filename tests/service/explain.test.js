// Explanations, on a scripted worker whose costs are known. ./dev bench explain does the real ones.

import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAllDone, startDaemon } from '../support/daemon.js';
import { startFake } from '../support/fake.js';

async function explain(daemon, base, other, options = { samples: 8 }) {
  const { runs } = await daemon.run({ file_size: '64KiB', samples: 1, cases: [base, other] });
  return daemon.finish(
    await daemon.expect(201, 'POST', 'explain', {
      body: { base: runs[0].id, other: runs[1].id, ...options },
    }),
  );
}

const withCosts = (t, costs) => startFake(t, { costs: [{ when: {}, ms: 100 }, ...costs] });
const summary = ({ explanation }) =>
  explanation.map(({ settings, share }) => [
    settings.join('+'),
    share && Math.round(share * 20) * 5,
  ]);

test('settings that act together are one entry, and the rest have their own share', async (t) => {
  const daemon = await withCosts(t, [
    { when: { buffer: 'concat' }, ms: 100 },
    { when: { strategy: 'async', chunk_size: 16384 }, ms: 300, trips: 4096 },
  ]);
  const job = await explain(
    daemon,
    {},
    { strategy: 'async', chunk_size: '16KiB', buffer: 'concat' },
  );
  assert.equal(job.runs.length, 8);
  assert.deepEqual(summary(job), [
    ['strategy+chunk_size', 75],
    ['buffer', 25],
  ]);
  const [joint, single] = job.explanation;
  assert.deepEqual(
    [joint.from, joint.to],
    [
      { strategy: 'sync', chunk_size: 'whole' },
      { strategy: 'async', chunk_size: 16384 },
    ],
  );
  assert.deepEqual(
    [single.ratio_from_base.toFixed(1), single.ratio_from_other.toFixed(2)],
    ['2.0', '1.25'],
  );
  assert.ok(joint.share_ci[0] <= joint.share && joint.share <= joint.share_ci[1]);
  assert.match(
    joint.text,
    /together accounts for 7\d% of the gap.*pool round trips went from 0 to 4096/,
  );
  assert.match(
    await daemon.get(`jobs/${job.id}?format=text`),
    /takes 4.98 times as long.*\n1\. Changing strategy/,
  );
});

test('a setting without effect says so, and no gap has no explanation', async (t) => {
  const daemon = await withCosts(t, [{ when: { encoding: 'utf8' }, ms: 100 }]);
  const job = await explain(daemon, {}, { strategy: 'async', encoding: 'utf8' });
  assert.deepEqual(summary(job), [
    ['encoding', 100],
    ['strategy', 0],
  ]);
  assert.match(job.explanation[1].text, /no clear effect/);

  const none = await explain(daemon, {}, { buffer_offset: 16 }, {});
  assert.deepEqual(
    [none.explanation, none.gap.verdict, none.settings.samples],
    [[], 'no_clear_difference', 'auto'],
  );
});

test('factors that only multiply are no interaction', async (t) => {
  const daemon = await withCosts(t, [
    { when: { encoding: 'utf8' }, ms: 200 },
    { when: { strategy: 'async' }, ms: 50 },
    { when: { strategy: 'async', encoding: 'utf8' }, ms: 100 },
  ]);
  const job = await explain(daemon, {}, { strategy: 'async', encoding: 'utf8' });
  assert.deepEqual(summary(job), [
    ['encoding', 70],
    ['strategy', 30],
  ]);
});

test('a gap that the settings do not reproduce is called so', async (t) => {
  const daemon = await startFake(t, { sync: { times: [1e8] }, async: { times: [3e8] } });
  const { runs } = await daemon.run({ file_size: 1, samples: 1, strategy: ['sync', 'async'] });
  daemon.rescript({ costs: [{ when: {}, ms: 100 }] });
  const body = { base: runs[0].id, other: runs[1].id, samples: 6 };
  assert.match(
    await daemon.expect(201, 'POST', 'explain?wait=60&format=text', { body }),
    /ratio of 3.00, which their settings do not reproduce/,
  );
});

test('past four settings, only single steps from each end are run', async (t) => {
  const daemon = await withCosts(t, [
    { when: { passes: 2, copies: 2 }, ms: 300 },
    { when: { warmup: 2 }, ms: 100 },
  ]);
  const job = await explain(
    daemon,
    {},
    { passes: 2, copies: 2, warmup: 2, encoding: 'utf8', buffer: 'free' },
    { samples: 6 },
  );
  assert.equal(job.runs.length, 12);
  assert.deepEqual(summary(job).slice(0, 2), [
    ['copies+passes', 75],
    ['warmup', 25],
  ]);
});

test('a step that cannot run is reported as untested', async (t) => {
  const daemon = await startDaemon(t);
  const job = await explain(daemon, { strategy: 'mmap' }, { cache: 'direct' });
  assertAllDone({ runs: job.runs.slice(0, 2) });
  assert.match(
    job.explanation.map(({ text }) => text).join(),
    /is untested: a mapping always goes through/,
  );
});

test('what cannot be explained is refused', async (t) => {
  const daemon = await startDaemon(t);
  const cases = [{}, { workload: 'flow', executions: 1 }, { strategy: 'mmap', cache: 'direct' }];
  const [read, flow, unsupported] = (
    await daemon.run({ file_size: 1, samples: 1, cases })
  ).runs.map(({ id }) => id);
  for (const other of [read, flow, unsupported, undefined])
    await daemon.expect(422, 'POST', 'explain', { body: { base: read, other } });
  await daemon.expect(404, 'POST', 'explain', { body: { base: read, other: 'none' } });
  await daemon.expect(400, 'POST', 'explain', { body: { base: read, othr: flow } });
  assert.equal((await daemon.get('jobs')).items.length, 1);
});
