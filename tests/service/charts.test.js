// What the dashboard asks of the API.

import assert from 'node:assert/strict';
import test from 'node:test';
import { around, startFake } from '../support/fake.js';
import { multiplyHistory, sql } from '../support/history.js';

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

test('a long series thins the same with its blocks, also after a deletion', async (t) => {
  const daemon = await startFake(t, {});
  const spec = { file_size: 1, samples: 1 };
  const [run] = (await daemon.run(spec)).runs;
  await multiplyHistory(daemon, 2998, '1 + n * 7919 % 3001');
  await daemon.run(spec);
  assert.equal(sql(daemon, "SELECT count(*) FROM blocks WHERE metric = 'time'"), '93\n');
  const series = (query) => daemon.get(`series/${run.series_id}?${query}`);
  for (const [first, last] of [
    [0, 2999],
    [45, 1500],
    [1000, 2990],
  ]) {
    const all = (await series('points=3000')).points.slice(first, last + 1);
    const few = await series(`points=4&from=${all[0].time}&to=${all.at(-1).time}`);
    const byValue = [...all].sort((a, b) => a.value - b.value);
    const kept = [all[0], all.at(-1), byValue[0], byValue.at(-1)];
    assert.deepEqual(
      [few.point_count, few.points],
      [all.length, all.filter((point) => kept.includes(point))],
    );
    await daemon.expect(204, 'DELETE', `runs/${byValue.at(-1).run_id}`);
  }
});

test('filters find the same whether few or many match', async (t) => {
  const daemon = await startFake(t, {});
  const spec = { file_size: 1, samples: 1, meta: { kind: 'x' }, platform: 'p' };
  await daemon.run({ ...spec, name: 'Common "one"' });
  await multiplyHistory(daemon, 400);
  const rare = await daemon.run({ ...spec, name: 'rare', strategy: 'mmap', meta: { kind: 'y' } });
  for (const [query, count] of Object.entries({
    'jobs?q=mon "O': 401,
    'jobs?q=RAR': 1,
    'jobs?q=ra': 1,
    'jobs?q=none': 0,
    'jobs?meta.kind=x': 401,
    'runs?meta.kind=y': 1,
    'runs?meta.kind=x&strategy=sync': 401,
    'runs?platform=p&machine=testbed': 402,
    'runs?strategy=mmap&state=done': 1,
    'runs?q=mmap&strategy=sync': 0,
    [`runs?job=${rare.id}&platform=p`]: 1,
    'runs?state=failed&platform=p': 0,
  })) {
    assert.equal((await daemon.get(encodeURI(`${query}&limit=1000`))).items.length, count, query);
  }
  await daemon.expect(204, 'DELETE', `jobs/${rare.id}`);
  assert.deepEqual((await daemon.get('jobs?q=rare')).items, []);
});
