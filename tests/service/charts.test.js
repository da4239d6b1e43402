// What the dashboard asks of the API.

import assert from 'node:assert/strict';
import test from 'node:test';
import { around, startFake } from '../support/fake.js';
import { multiplyHistory } from '../support/history.js';

test('a dry run gives the cases and their needs, and stores nothing', async (t) => {
  const daemon = await startFake(t, {});
  const body = { file_sizes: ['1MiB', '2MiB'], copies: [1, 2], cache: 'cold' };
  const needs = await daemon.expect(200, 'POST', 'jobs?dry_run=1', { body });
  assert.deepEqual([needs.case_count, needs.disk_bytes >> 20, needs.memory_bytes >> 20], [2, 6, 6]);
  await daemon.expect(422, 'POST', 'jobs?dry_run=1', { body: { file_size: 'x' } });
  const report = await daemon.expect(200, 'POST', 'jobs?dry_run=report', { body: { copies: 0 } });
  assert.equal(report.problem.field, 'copies');
  await daemon.expect(400, 'POST', 'jobs?dry_run=yes', { body });
  await daemon.expect(200, 'POST', 'schedules?dry_run=1', { body: { spec: body, interval: 60 } });
  assert.deepEqual(
    [(await daemon.get('jobs')).items, (await daemon.get('schedules')).items],
    [[], []],
  );
});

test('a thinned series keeps its ends, its spikes and its dips', async (t) => {
  const daemon = await startFake(t, {});
  const [run] = (await daemon.run({ file_size: 1, samples: 1 })).runs;
  await multiplyHistory(
    daemon,
    2999,
    'CASE n WHEN 700 THEN 9 WHEN 701 THEN 0.1 ELSE 1 + n % 7 / 100.0 END',
  );
  const series = (query) => daemon.get(`series/${run.series_id}?${query}`);
  const [all, few] = [await series('points=3000'), await series('points=50')];
  assert.deepEqual([all.thinned, few.thinned, few.point_count], [false, true, 3000]);
  const kept = new Set(few.points.map((point) => point.run_id));
  assert.deepEqual(
    few.points,
    all.points.filter((point) => kept.has(point.run_id)),
  );
  assert.ok(kept.size <= 50 && [0, 2298, 2299, 2999].every((i) => kept.has(all.points[i].run_id)));

  const tokyo = new Date(Date.parse(all.points[19].time) + 9 * 3600e3)
    .toISOString()
    .replace('Z', '+09:00');
  assert.deepEqual(
    (await series(`from=${all.points[10].time}&to=${tokyo}`)).points,
    all.points.slice(10, 20),
  );
  for (const query of ['from=2026-02-30', 'to=yesterday', 'points=1']) {
    await daemon.expect(400, 'GET', `series/${run.series_id}?${query}`);
  }
});

test('runs are deleted together or not at all', async (t) => {
  const daemon = await startFake(t, {});
  const ids = (await daemon.run({ file_size: [1, 2, 3], samples: 1 })).runs.map(({ id }) => id);
  await daemon.expect(404, 'POST', 'runs/delete', { body: { ids: [ids[0], 'missing'] } });
  await daemon.expect(422, 'POST', 'runs/delete', { body: { ids: [] } });
  await daemon.expect(204, 'POST', 'runs/delete', { body: { ids: [ids[0], ids[2], ids[0]] } });
  assert.deepEqual(
    (await daemon.get('runs')).items.map(({ id }) => id),
    [ids[1]],
  );
});

test('a matrix judges each column against the first, over the cases that they share', async (t) => {
  const daemon = await startFake(t, { sync: around(1e6), async: around(1e6) });
  const spec = { file_size: 1, samples: 6 };
  const jobs = [await daemon.run({ ...spec, strategy: ['sync', 'async'] })];
  for (const time of [1e6, 2e6]) {
    daemon.rescript({ sync: around(time) });
    jobs.push(await daemon.run(spec));
  }
  const { columns, rows } = await daemon.get(
    `compare/matrix?columns=${jobs.map(({ id }) => `job:${id}`)}`,
  );
  assert.deepEqual(
    columns.map((column) => column.geomean_ratio),
    [null, 1, 2],
  );
  assert.deepEqual(
    rows[0].cells.map((cell) => cell.verdict),
    [undefined, 'no_clear_difference', 'slower'],
  );
  assert.deepEqual(rows[1].cells.slice(1), [null, null]);
  await daemon.expect(400, 'GET', 'compare/matrix');
  await daemon.expect(404, 'GET', 'compare/matrix?columns=machine:none');
});
