// Change points and their alerts, as jobs arrive one at a time.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import test from 'node:test';
import { defer, readAll, startDaemon, until } from '../support/daemon.js';
import { importFile } from '../support/fixtures.js';
import {
  allChanges,
  importJob,
  jobOfStep,
  levels,
  manySeries,
  noisy,
  seededNormal,
  timeOfJob,
} from '../support/made-up-series.js';

const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const stepAt = (seed, at, after) =>
  noisy(seededNormal(seed), levels([at, 1000], [after, 1300]), 0.01);
const alertsOf = async (daemon) => (await daemon.get('alerts?kind=change_points')).items;
const placesOf = async (daemon, query) => (await allChanges(daemon, query)).map(jobOfStep);
const exportOf = async (daemon) => (await daemon.request('GET', 'export')).text;

/** Gives the imported jobs by their number. */
async function feed(daemon, series, numbers, parametersOf = () => ({})) {
  const jobs = [];
  for (const job of numbers) jobs[job] = await importJob(daemon, series, job, parametersOf(job));
  return jobs;
}

test('a step is found with its third job, on its first bad run, and a spike never', async (t) => {
  const daemon = await startDaemon(t);
  const spike = noisy(seededNormal('spike'), levels([8, 1000], [2, 1500], [10, 1000]), 0.01);
  const series = { ...manySeries(20, (i) => stepAt(i, 8, 12)), Spike: spike };
  await feed(daemon, series, range(0, 10));
  assert.deepEqual(await placesOf(daemon), []);
  await feed(daemon, series, [10]);
  assert.deepEqual(await placesOf(daemon), Array(20).fill(8));
  await feed(daemon, series, range(11, 20));
  assert.deepEqual(await placesOf(daemon), Array(20).fill(8));
  assert.equal((await alertsOf(daemon)).length, 1);
});

test('a noisy start does not hide a later step', async (t) => {
  const daemon = await startDaemon(t);
  const normal = seededNormal('start');
  const calm = noisy(normal, levels([30, 1000], [10, 1080]), 0.005);
  await feed(daemon, { A: [...noisy(normal, levels([100, 1000]), 0.2), ...calm] }, range(0, 140));
  const [step, ...more] = await allChanges(daemon);
  assert.deepEqual([jobOfStep(step), step.ratio.toFixed(2), more], [130, '1.08', []]);
});

test('a step that is lost and found again keeps its id and its state, also through an export', async (t) => {
  const daemon = await startDaemon(t);
  const series = { A: stepAt('again', 10, 5) };
  const jobs = await feed(daemon, series, range(0, 13));
  const [{ id }] = await allChanges(daemon);
  await daemon.expect(200, 'POST', `changes/${id}/acknowledge`);
  await daemon.expect(204, 'DELETE', `jobs/${jobs[10].id}`);
  assert.deepEqual(await allChanges(daemon), []);
  assert.equal((await daemon.get(`changes/${id}`)).hidden, true);

  const restored = await startDaemon(t);
  await importFile(restored, await exportOf(daemon));
  for (const hub of [daemon, restored]) {
    assert.deepEqual(await allChanges(hub), []);
    await feed(hub, series, [13, 14]);
    const changes = await allChanges(hub);
    assert.deepEqual(
      changes.map((change) => [change.id, change.state, jobOfStep(change)]),
      [[id, 'acknowledged', 11]],
    );
    assert.equal((await alertsOf(hub)).length, 1);
  }
});

test('late jobs move a step that is far from the end, and it stays the same step', async (t) => {
  const daemon = await startDaemon(t);
  const series = { A: stepAt('late', 30, 330) };
  const origin = (job) => ({ commit: `c${job}` });
  await feed(daemon, series, [...range(0, 20), ...range(50, 360)], origin);
  const [{ id }] = await allChanges(daemon);
  await feed(
    daemon,
    series,
    range(0, 30).map((i) => 20 + ((i * 7) % 30)),
    origin,
  );
  const changes = await allChanges(daemon);
  assert.deepEqual(
    changes.map((change) => [change.id, change.last_good_commit, change.first_bad_commit]),
    [[id, 'c29', 'c30']],
  );
  assert.equal((await alertsOf(daemon)).length, 1);
});

test('a change that is undone and made again alerts each time', async (t) => {
  const daemon = await startDaemon(t);
  const values = levels([15, 1000], [6, 1300], [10, 1000], [4, 1300]);
  await feed(daemon, { A: noisy(seededNormal('undone'), values, 0.01) }, range(0, 35));
  const verdicts = (await alertsOf(daemon)).map(({ changes }) => changes[0].verdict);
  assert.deepEqual(verdicts, ['slower', 'faster', 'slower']);
});

test('a step names its commits and links to them, and only a main line alerts', async (t) => {
  const messages = [];
  const receiver = http.createServer(async (request, response) => {
    messages.push(JSON.parse(await readAll(request)));
    response.end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => receiver.close().closeAllConnections());
  const daemon = await startDaemon(t, {
    flags: [
      ...['--commit-url', 'app=https://git.example/{commit}'],
      ...['--webhook', `http://127.0.0.1:${receiver.address().port}/`],
    ],
    env: { no_proxy: '*' },
  });
  const figures = stepAt('origin', 10, 3).map((time) => `${time} ns/op ${1e6 / time} MB/s`);
  for (const [project, branch] of [
    ['lib', 'pr-1'],
    ['app', 'main'],
  ]) {
    const origin = (job) => ({ project, branch, commit: `${project}-${job}` });
    await feed(daemon, { A: figures }, range(0, 13), origin);
  }
  const expected = {
    metric: 'time',
    verdict: 'slower',
    project: 'app',
    branch: 'main',
    last_good_commit: 'app-9',
    first_bad_commit: 'app-10',
    last_good_url: 'https://git.example/app-9',
    first_bad_url: 'https://git.example/app-10',
  };
  const facts = (change) => Object.fromEntries(Object.keys(expected).map((k) => [k, change[k]]));
  for (const query of ['project=app', 'branch=main', 'commit=app-10'])
    assert.deepEqual((await allChanges(daemon, query)).map(facts), [expected]);
  const [other] = await allChanges(daemon, 'branch=pr-1');
  assert.deepEqual([other.first_bad_commit, other.first_bad_url], ['lib-10', null]);

  const [{ series_id: id }] = await allChanges(daemon, 'project=app');
  const { change_points: steps } = await daemon.get(`series/${id}?metric=bandwidth`);
  assert.deepEqual(steps.map(facts), [{ ...expected, metric: 'bandwidth' }]);
  assert.ok(steps[0].ratio < 1 && !('id' in steps[0]));
  assert.match(await daemon.get('changes?format=text'), /\(app, main\).*first bad commit app-10/);

  assert.equal((await alertsOf(daemon)).length, 1);
  const { text, alert } = await until('the webhook is told', () => messages[0]);
  assert.deepEqual(alert.changes.map(facts), [expected]);
  assert.match(text, /last good commit app-9, first bad commit app-10 .*git.example\/app-10/);
  assert.match((await daemon.expect(400, 'GET', 'changes?metric=tim')).detail, /time/);
});

test('a change below the configured size is listed, and alerts nobody', async (t) => {
  const series = { A: noisy(seededNormal('small'), levels([20, 1000], [10, 1008]), 0.0002) };
  for (const [flags, alerts] of [
    [[], 0],
    [['--min-change', '0.5'], 1],
  ]) {
    const daemon = await startDaemon(t, { flags });
    await feed(daemon, series, range(0, 30));
    assert.deepEqual([await placesOf(daemon), (await alertsOf(daemon)).length], [[20], alerts]);
  }
});

test('counters that step raise one alert, also from 0 and below 1', async (t) => {
  const daemon = await startDaemon(t);
  const times = noisy(seededNormal('counters'), levels([20, 1000]), 0.005);
  const lines = times.map(
    (time, job) =>
      `${time} ns/op 0 B/op 7 calls/op ${job < 10 ? '0 allocs/op 0.02' : '3 allocs/op 0.06'} misses/op`,
  );
  await feed(daemon, { A: lines }, range(0, 20));
  assert.deepEqual(await allChanges(daemon), []);
  const changes = await allChanges(daemon, 'metric=all');
  assert.deepEqual(
    changes.map((c) => [c.metric, c.verdict, c.ratio?.toFixed(1), jobOfStep(c)]).sort(),
    [
      ['counter:allocs/op', 'slower', undefined, 10],
      ['counter:misses/op', 'slower', '3.0', 10],
    ],
  );
  const [{ id, series_id: series }] = await allChanges(daemon, 'metric=misses/op');
  const { change_points: steps } = await daemon.get(`series/${series}?metric=misses/op`);
  assert.deepEqual(
    steps.map((step) => [step.id, step.state]),
    [[id, 'open']],
  );
  const [alert, ...more] = await alertsOf(daemon);
  assert.deepEqual([alert.changes.length, alert.changes[0].also_changed.length, more], [1, 1, []]);
});

test('a change that a counter shows first does not alert again when the time confirms it', async (t) => {
  const daemon = await startDaemon(t);
  const times = noisy(seededNormal('twice'), levels([30, 1000], [40, 1060]), 0.02);
  const series = { A: times.map((time, job) => `${time} ns/op ${job < 30 ? 2 : 40} allocs/op`) };
  await feed(daemon, series, range(0, 70));
  assert.equal((await allChanges(daemon, 'metric=time,allocs/op')).length, 2);
  const metrics = (await alertsOf(daemon)).map(({ changes }) => changes.map((c) => c.metric));
  assert.deepEqual(metrics, [['counter:allocs/op']]);
});

test('tail latency that steps alone raises an alert', async (t) => {
  const daemon = await startDaemon(t);
  const tails = noisy(seededNormal('tail'), levels([10, 9e5], [3, 9e7]), 0.03).map(Math.round);
  for (const [job, tail] of tails.entries()) {
    const read = { io_bytes: 3e9, bw_bytes: 1e8, iops: 24414, runtime: 30000 };
    read.clat_ns = { min: 9e4, max: 2 * tail, percentile: { '99.000000': tail } };
    const jobs = [{ jobname: 'get', error: 0, 'job options': { rw: 'randread' }, read }];
    await importFile(daemon, { 'fio version': 'fio-3.36', jobs }, `time=${timeOfJob(job)}`);
  }
  const alerts = await alertsOf(daemon);
  assert.deepEqual(
    alerts.map(({ changes }) => changes.map(({ metric, verdict }) => [metric, verdict])),
    [[['latency_p99', 'slower']]],
  );
  assert.match(await daemon.get('alerts?format=text'), /has \d+% more latency_p99/);
});

test('series of separate jobs that step together make one alert, which points to the machine', async (t) => {
  const daemon = await startDaemon(t);
  const series = manySeries(6, (i) => stepAt(`joint ${i}`, 12, 12));
  series.S0 = series.S0.map((time, job) => (job < 18 ? time : 2 * time));
  for (const job of range(0, 24))
    for (const [i, name] of Object.keys(series).entries()) {
      const time = new Date(Date.parse(timeOfJob(job)) + 1000 * i).toISOString();
      await importJob(daemon, { [name]: series[name] }, job, { time, commit: 'abc' });
    }
  const [own, joint, ...more] = await alertsOf(daemon);
  assert.deepEqual(joint.together, [
    { machine: 'lab', verdict: 'slower', series_count: 6, same_commit: true },
  ]);
  assert.deepEqual([joint.changes.length, own.changes.length, own.together], [6, 1, undefined]);
  assert.deepEqual(more, []);
  assert.match(await daemon.get('alerts?format=text'), /6 series on lab .* look at the machine/);
});

test('small steps that different jobs confirm are one alert, and a new commit clears the machine', async (t) => {
  const daemon = await startDaemon(t);
  const normal = seededNormal('stragglers');
  const series = manySeries(30, () => noisy(normal, levels([30, 1000], [25, 1090]), 0.02));
  await feed(daemon, series, range(0, 55), (job) => ({ commit: `c${job}` }));
  const [alert, ...more] = await alertsOf(daemon);
  assert.deepEqual([alert.changes.length, alert.together[0].same_commit, more], [30, false, []]);
});
