import Ajv from 'ajv/dist/2020.js';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { ROOT, assertAllDone, readAll, startDaemon } from '../support/daemon.js';
import { startFake } from '../support/fake.js';
import { generatedFiles } from '../support/reference.js';

const TINY = { file_size: '4KiB', samples: 1, warmup: 0 };
const EXAMPLE = {
  file_sizes: ['64MiB', '128MiB'],
  strategy: ['sync', 'async', 'tuned'],
  concurrency: 4,
  platform: 'lab-ssd',
};

test('one curl gives a ranked table of verified runs', async (t) => {
  const daemon = await startDaemon(t);
  const address = `${daemon.url}/api/v1/jobs?wait=200&format=text`;
  const text = execFileSync('curl', [
    '-sS',
    '--noproxy',
    '*',
    address,
    '-d',
    JSON.stringify(EXAMPLE),
  ]).toString();
  assert.match(text, /^Job \w+: done$/m);
  assert.match(text, /^Disk: +\w+ on \S+/m);
  assert.equal(
    text.match(/^[123] +\w+ +[\d.]+ m?s +[\d.]+ m?s to [\d.]+ m?s +[\d.]+ .iB\/s/gm).length,
    3,
  );

  const job = await daemon.get(`jobs/${/^Job (\w+)/.exec(text)[1]}`);
  assertAllDone(job);
  assert.deepEqual(job.spec, EXAMPLE);
  assert.deepEqual(
    job.runs.map((run) => run.case.strategy),
    EXAMPLE.strategy,
  );
  assert.match(job.notes.join(), /concurrency.*sync, tuned/);
  for (const run of job.runs) {
    assert.deepEqual(
      [run.bytes, run.samples_ns.length, run.platform],
      [192 * 2 ** 20, 10, 'lab-ssd'],
    );
    assert.ok(Math.abs((run.bytes_per_second * run.time_ns.median) / 1e9 / run.bytes - 1) < 1e-6);
    assert.match(run.started_at, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
    assert.ok(run.conditions.cores && run.conditions.kernel && run.conditions.memory_bytes);
    assert.ok(run.conditions.disk.file_system && run.conditions.versions.libuv);
    assert.deepEqual(await daemon.get(`runs/${run.id}`), run);
  }
});

test('figures and comparisons follow exactly from the samples', async (t) => {
  const ramp = [3, 1, 4, 10, 5, 9, 2, 6, 8, 7].map((step) => 1e8 + step * 1e6);
  const daemon = await startFake(t, {
    sync: { times: ramp.map((time) => time * 4) },
    async: { times: ramp.map((time) => time + 1e5) },
    tuned: { times: ramp },
  });
  const job = await daemon.run({ file_size: 1055, strategy: ['sync', 'async', 'tuned'] });
  const { samples_ns: samples, time_ns: time, bytes_per_second: rate } = job.runs[2];
  assert.deepEqual(samples, ramp);
  assert.equal(rate, 10000);
  assert.deepEqual(time, {
    median: 105.5e6,
    ci_low: 102e6,
    ci_high: 109e6,
    mean: 105.5e6,
    stddev: 3027650.354097,
    min: 101e6,
    max: 110e6,
    p75: 108e6,
    p99: null,
    p995: null,
    p999: null,
  });
  const text = await daemon.expect(200, 'GET', `jobs/${job.id}`, {
    headers: { accept: 'text/plain' },
  });
  assert.match(text, /^1 +tuned .*\n1 +async .*\n3 +sync /m);
  assert.match(text, /tuned is 4\.00 times faster than sync \(3\.\d+ to 4\.\d+\)/);
  assert.match(text, /no clear difference between tuned and async/);
});

test('a bad request gets a problem document and stores nothing', async (t) => {
  const daemon = await startDaemon(t);
  const reply = await daemon.request('POST', 'jobs', { body: { ...TINY, stratgy: 'sync' } });
  assert.equal(reply.headers['content-type'], 'application/problem+json');
  assert.deepEqual([reply.status, reply.body.status, reply.body.field], [422, 422, 'stratgy']);
  assert.match(reply.body.detail, /did you mean "strategy"/);
  await daemon.expect(400, 'POST', 'jobs', { body: '{"file_size": 1,}' });
  await daemon.expect(400, 'POST', 'jobs?wait=soon', { body: TINY });
  await daemon.expect(400, 'POST', 'jobs?wiat=1', { body: TINY });
  await daemon.expect(400, 'POST', 'jobs?format=xml', { body: TINY });
  await daemon.expect(413, 'POST', 'jobs', { headers: { 'content-length': 2 ** 30 } });
  await daemon.expect(413, 'POST', 'jobs', {
    body: ' '.repeat(2 ** 21),
    headers: { 'transfer-encoding': 'chunked' },
  });
  for (const query of ['limit=0', 'cursor=x', 'state=dnoe', 'platfrom=x', 'q=a&q=b', 'q=%00']) {
    await daemon.expect(400, 'GET', `jobs?${query}`);
  }
  for (const target of ['jobs/none', 'runs/none', 'series/none', 'jobs/none/events', 'job']) {
    await daemon.expect(404, 'GET', target);
  }
  assert.equal((await daemon.request('PUT', 'jobs')).headers.allow, 'POST, GET, HEAD');
  assert.deepEqual(await daemon.get('jobs'), { items: [], next: null });
});

test('an Idempotency-Key makes one job of many submissions', async (t) => {
  const daemon = await startDaemon(t);
  const headers = { 'idempotency-key': 'nightly-1' };
  const jobs = await Promise.all(
    [1, 2, 3, 4].map(() => daemon.expect(201, 'POST', 'jobs', { body: TINY, headers })),
  );
  assert.equal(new Set(jobs.map(({ id }) => id)).size, 1);
  await daemon.expect(422, 'POST', 'jobs', { body: { ...TINY, samples: 2 }, headers });
  assert.equal((await daemon.get('jobs')).items.length, 1);
});

test('lists page and filter', async (t) => {
  const daemon = await startDaemon(t);
  const ids = [];
  for (let i = 0; i < 5; i++) {
    const platform = i % 2 ? 'odd' : 'évén';
    ids.unshift(
      (await daemon.run({ ...TINY, name: `Job ${i}%`, platform, meta: { commit: `c${i}` } })).id,
    );
  }
  const first = await daemon.get('jobs?limit=2');
  await daemon.run(TINY);
  const second = await daemon.get(`jobs?limit=3&cursor=${first.next}`);
  assert.deepEqual(
    [...first.items, ...second.items].map(({ id }) => id),
    ids,
  );
  assert.equal(second.next, null);

  const counts = {
    'jobs?platform=odd': 2,
    'jobs?q=job%203': 1,
    'jobs?q=%25': 5,
    'jobs?meta.commit=c1': 1,
    'jobs?state=queued': 0,
    'jobs?machine=testbed': 6,
    'runs?machine=other': 0,
    'runs?meta.commit=c2': 1,
    [`runs?platform=${encodeURIComponent('évén')}`]: 3,
    [`runs?job=${ids[0]}`]: 1,
    'runs?strategy=sync&state=done': 6,
    series: 3,
    'series?platform=odd': 1,
    'series?q=async': 0,
    'machines?state=idle': 1,
    'machines?platform=x': 0,
  };
  for (const [target, count] of Object.entries(counts)) {
    assert.equal((await daemon.get(target)).items.length, count, target);
  }
  for (const list of ['jobs', 'runs', 'series', 'machines']) {
    assert.match(await daemon.get(`${list}?format=text`), /testbed/);
  }
});

test('a series gathers equal cases across jobs and renames, and deleting removes points', async (t) => {
  const daemon = await startDaemon(t);
  const first = await daemon.run(TINY);
  await daemon.stop();
  daemon.command.push('--name', 'renamed');
  await daemon.start();
  const second = await daemon.run({
    file_sizes: [4096],
    warmup: 0,
    samples: 2,
    cache: 'warm',
    concurrency: 8,
  });
  const shared = await daemon.run({ ...TINY, exclusive: false });
  assert.equal(shared.runs[0].shared, true);

  const address = `series/${first.runs[0].series_id}`;
  const series = await daemon.get(address);
  assert.deepEqual([series.machine, series.runs_left_out], ['renamed', 1]);
  assert.deepEqual(
    series.points.map((point) => [point.run_id, point.time, point.median_ns]),
    [first, second].map(({ runs: [run] }) => [run.id, run.started_at, run.time_ns.median]),
  );
  await daemon.expect(204, 'DELETE', `runs/${first.runs[0].id}`);
  await daemon.expect(404, 'DELETE', `runs/${first.runs[0].id}`);
  assert.equal((await daemon.get(address)).points.length, 1);
  for (const job of [second, shared]) await daemon.expect(204, 'DELETE', `jobs/${job.id}`);
  await daemon.expect(404, 'GET', address);
});

test('a daemon with tags of its own refuses other platforms', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--platform', 'lab-ssd', '--platform', 'x86'] });
  assert.match((await daemon.refuse({ ...TINY, platform: 'lab-hdd' })).detail, /lab-ssd, x86/);
  assert.equal((await daemon.run({ ...TINY, platform: 'x86' })).runs[0].platform, 'x86');
});

test('events and the progress display follow a job to its end', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'wait', after: 2 } });
  const job = await daemon.submit({ file_size: 1, samples: 4 });
  await daemon.sampling(3);
  const waited = await daemon.get(`jobs/${job.id}?wait=0.05`);
  assert.equal(waited.state, 'running');
  await daemon.expect(409, 'DELETE', `jobs/${job.id}`);
  (await daemon.open('GET', `jobs/${job.id}/events`)).destroy();
  const events = await daemon.open('GET', `jobs/${job.id}/events`);
  const display = await daemon.open('GET', `jobs/${job.id}/events?format=text`);
  daemon.release();

  assert.equal(events.headers['content-type'], 'text/event-stream');
  const seen = [...(await readAll(events)).matchAll(/event: (\w+)\ndata: (.*)\n\n/g)];
  const { progress } = JSON.parse(seen[0][2]);
  assert.deepEqual(
    [progress.phase, progress.samples_done, progress.samples_total],
    ['sampling', 2, 4],
  );
  assert.ok(progress.remaining_ms > 0 && Date.parse(progress.estimated_end_at));
  assert.equal(seen.at(-1)[1], 'end');
  assert.deepEqual(JSON.parse(seen.at(-1)[2]), await daemon.get(`jobs/${job.id}`));
  assert.match(
    await readAll(display),
    /^\r\[#+-+\] sampling: 2\/4 samples, about \d+ s left[^]*Job \w+: done/,
  );
});

test('other requests are answered while a long query is', async (t) => {
  const daemon = await startDaemon(t);
  const [run] = (await daemon.run(TINY)).runs;
  await daemon.stop();
  execFileSync('sqlite3', [
    path.join(daemon.state, 'benchd.db'),
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 99999)
     INSERT INTO runs (id, job_seq, position, series_seq, machine_seq, conditions_seq, state, started_at, usable, median_ns)
     SELECT 'r' || i, 1, i, 1, 1, 1, 'done', i, 1, i FROM n;
     INSERT INTO run_documents SELECT seq, packed FROM runs, run_documents WHERE run_seq = 1 AND seq > 1`,
  ]);
  await daemon.start();
  let answered = false;
  const long = daemon
    .open('GET', `series/${run.series_id}?points=100000`)
    .finally(() => (answered = true));
  for (const target of ['health', 'jobs', 'machines', 'health']) await daemon.get(target);
  assert.equal(answered, false);
  assert.equal(JSON.parse(await readAll(await long)).points.length, 100000);
});

test('the catalog, the schema and the reference page come from the one table', async (t) => {
  const daemon = await startDaemon(t);
  for (const [file, text] of Object.entries(await generatedFiles(daemon)))
    assert.equal(fs.readFileSync(path.join(ROOT, file), 'utf8'), text, 'run ./dev generate');

  const schema = await daemon.get('catalog/schema');
  const catalog = await daemon.get('catalog');
  assert.deepEqual(
    catalog.settings.map(({ name }) => name),
    Object.keys(schema.properties),
  );
  assert.ok(catalog.strategies.some(({ name, available }) => name === 'tuned' && available));
  const valid = new Ajv().compile(schema);
  assert.ok(
    valid({ ...EXAMPLE, cases: [{ label: 'a', chunk_size: ['whole', '4k'] }], timeout: '90s' }),
  );
  for (const bad of [
    { stratgy: 'sync' },
    { samples: 0 },
    { file_size: 'big' },
    { cases: [{ seed: 1 }] },
  ]) {
    assert.equal(valid({ ...TINY, ...bad }), false);
    await daemon.refuse({ ...TINY, ...bad });
  }
});
