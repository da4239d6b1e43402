// Keeping the history small: its size, --keep-samples, and deleting jobs by filter.

import assert from 'node:assert/strict';
import test from 'node:test';
import { Daemon, scratch, startDaemon, until } from '../support/daemon.js';
import { importFile, recorded, timings } from '../support/fixtures.js';
import { databaseSize, multiplyHistory } from '../support/history.js';

const SPEC = { file_size: '16KiB', samples: 10 };
const ids = async (daemon) => (await daemon.get('jobs?limit=1000')).items.map(({ id }) => id);
const remove = (daemon, query) => daemon.expect(200, 'POST', `jobs/delete?${query}`);

test('a run of ten samples takes at most 2 KB, and deleting gives the space back', async (t) => {
  const daemon = await startDaemon(t);
  await daemon.stop();
  const empty = databaseSize(daemon);
  await daemon.start();
  const { runs } = await daemon.run({ ...SPEC, branch: 'a', strategy: ['sync', 'mmap'] });
  await importFile(daemon, timings('a', [1]), 'branch=b');
  await multiplyHistory(daemon, 300);
  await daemon.stop();
  const full = databaseSize(daemon) - empty;
  await daemon.start();

  // Each page of jobs has both kinds, so none becomes free by itself.
  assert.equal((await remove(daemon, 'branch=b')).jobs, 301);
  const half = databaseSize(daemon) - empty;
  assert.ok(half < 0.8 * full, `${half} of ${full}`);
  assert.ok(half / 602 <= 2000, `${half / 602} bytes a run`);
  assert.deepEqual(await daemon.get(`runs/${runs[0].id}`), runs[0]);
  assert.equal((await remove(daemon, 'branch=a')).runs, 602);
  assert.ok(databaseSize(daemon) - empty < 0.05 * full);
  assert.deepEqual((await daemon.get('series')).items, []);
});

test('deleting takes what matches and may go, and nothing for a doubtful request', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--workers', '0'] });
  const jobs = [];
  for (let day = 10; day < 26; day++) {
    const level = (day < 18 ? 1 : 2) + (day % 3) / 1000;
    const query = `project=app&meta.try=${day < 18 ? 'good' : 'bad'}&time=2024-05-${day}`;
    jobs.push(await importFile(daemon, timings('make', [level]), query));
  }
  const queued = await daemon.submit({ ...SPEC, project: 'app' });
  await daemon.expect(200, 'PUT', 'baselines/v1', { body: { job: jobs[0].id } });
  const all = await ids(daemon);

  for (const query of [
    ...['', 'dry_run=0', 'format=text', 'q=', 'q=+', 'meta.try=', 'project=app&branch='],
    ...['projcet=app', 'project=app&limit=1', 'project=app&dryrun=1', 'project=app&dry_run'],
    ...['before=', 'before=yesterday', 'state=finished', 'project=app&project=app'],
  ])
    await daemon.expect(400, 'POST', `jobs/delete?${query}`);
  await daemon.expect(400, 'POST', 'jobs/delete?project=app', { body: { dry_run: true } });
  for (const query of ['project=ap', 'machine=absent', 'schedule=absent', 'meta.=x', 'q=%25'])
    assert.equal((await remove(daemon, query)).matched, 0);

  const trial = await remove(daemon, 'project=app&dry_run=1');
  assert.deepEqual([trial.matched, trial.jobs, trial.runs, trial.newest.length], [17, 15, 15, 10]);
  assert.deepEqual(trial.notes, ['jobs that have not ended stay (1)', 'baselines stay (1)']);
  assert.match(
    await remove(daemon, 'before=2024-05-13&dry_run=1&format=text'),
    new RegExp(`dry run.*\\nJobs to delete: 2 of 3 that match\\n  ${jobs[2].id}  2024-05-12`),
  );
  assert.deepEqual(await ids(daemon), all);

  assert.equal((await daemon.get('changes')).items.length, 1);
  assert.equal((await remove(daemon, 'meta.try=bad')).jobs, 8);
  assert.equal((await daemon.get(`series/${jobs[0].runs[0].series_id}`)).points.length, 8);
  assert.deepEqual((await daemon.get('changes')).items, []);
  await remove(daemon, 'project=app');
  assert.deepEqual(await ids(daemon), [queued.id, jobs[0].id]);
});

test('old runs lose their samples and no figure, also through an export', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { ...SPEC, samples: 6, latency: true, chunk_size: [128, 4096] };
  const old = await daemon.run(spec);
  const whole = await daemon.run({ ...spec, machines: 'all' });
  await daemon.expect(200, 'PUT', 'baselines/v1', { body: { job: whole.id } });
  const imported = await importFile(daemon, recorded('go.txt'));
  const runs = [...old.runs, ...imported.runs];
  const comparison = `compare?base=run:${whole.runs[0].id}&other=run:${runs[0].id}&metric=all`;
  const figures = async (hub) => ({
    runs: await Promise.all(
      runs.map(async ({ id }) => ({
        ...(await hub.get(`runs/${id}`)),
        ...{ samples_ns: 0, sample_figures: 0, warnings: 0, samples_dropped: 0 },
      })),
    ),
    series: await Promise.all(
      ['time', 'cpu', 'latency_p99', 'counter:minor_page_faults'].map((metric) =>
        hub.get(`series/${runs[0].series_id}?metric=${metric}`),
      ),
    ),
    allocations: await hub.get(`series/${imported.runs[0].series_id}?metric=allocs/op`),
    rows: (await hub.get(comparison)).rows.map((row) => [row.base.median, row.other.median]),
  });
  const before = await figures(daemon);

  await daemon.stop();
  daemon.command.push('--keep-samples', '1s');
  await daemon.start();
  await until('the samples are dropped', async () => {
    const { runs: now } = await daemon.get(`jobs/${imported.id}`);
    return now.every((run) => !run.samples_ns.length);
  });
  const copy = await startDaemon(t);
  await importFile(copy, await daemon.get('export'));
  for (const hub of [daemon, copy]) {
    assert.deepEqual(await figures(hub), before);
    assert.deepEqual((await hub.get(`jobs/${whole.id}`)).runs, whole.runs);
    const job = await hub.get(`jobs/${old.id}`);
    const [{ samples_ns: samples, sample_figures: others, samples_dropped: dropped }] = job.runs;
    assert.deepEqual([samples, others, dropped], [[], {}, { count: 6 }]);
    assert.deepEqual(
      job.ranking[0].rows.map(({ rank }) => rank),
      [null, null],
    );
    assert.match(await hub.get(`jobs/${old.id}?format=text`), /could confirm it were dropped/);
    assert.match(await hub.get(`runs/${runs[0].id}?format=text`), /samples were dropped/);
    const { gate, notes, rows } = await hub.expect(409, 'GET', `${comparison}&gate_percent=500`);
    assert.match(gate.failures.join(), /samples were dropped/);
    assert.match(notes.join(), /samples were dropped/);
    assert.ok(rows.every(({ verdict }) => verdict === 'too_few_samples'));
    const matrix = `compare/matrix?columns=job:${whole.id},job:${old.id}&format=text`;
    assert.match(await hub.get(matrix), /samples were dropped/);
  }
});

test('--keep-samples spares newer runs, and needs a unit', async (t) => {
  const daemon = await startDaemon(t);
  const add = (days) => {
    const time = new Date(Date.now() - days * 864e5).toISOString();
    return importFile(daemon, timings('a', [1, 2, days]), `time=${time}`);
  };
  const [newer, older] = [await add(29), await add(31)];
  await daemon.stop();
  daemon.command.push('--keep-samples', '30d');
  await daemon.start();
  await until(
    'the samples are dropped',
    async () => (await daemon.get(`runs/${older.runs[0].id}`)).samples_dropped,
  );
  assert.deepEqual((await daemon.get(`jobs/${newer.id}`)).runs, newer.runs);
  for (const [age, message] of Object.entries({ 90: /has no unit/, '0d': /less than 1s/ }))
    await assert.rejects(
      new Daemon(scratch(t), { flags: ['--keep-samples', age] }).start(),
      message,
    );
});
