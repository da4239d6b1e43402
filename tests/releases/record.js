// Records a release: a database and an export that it wrote, and its replies to many requests.
// `./dev record COMMIT` builds that commit and runs this. Released recordings never change.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { ROOT } from '../support/daemon.js';
import { recorded, timings } from '../support/fixtures.js';
import { sql } from '../support/history.js';
import { RECORDINGS, releaseBuild } from '../support/releases.js';
import { NOW, TIME } from './comparison.js';
import { IMPORTS, makeHistory, onSimulated, simulatedAgent } from './history.js';
import { BAD_SPECS, DRY_SPECS, RUN_SPECS, badRequests } from './inputs.js';
import { exchange, startSessionHub } from './session.js';

const METRICS = ['time', 'cpu', 'peak_rss', 'rss_growth', 'longest_stall'];
const USUAL = ['json', 'text'];
const TABLES = [...USUAL, 'md', 'csv'];

/** Passes requests to a hub, and keeps each with its reply. */
class Recorder {
  exchanges = [];

  /** `keep` stores a text once, and gives its number. Times from `since` on are the clock's. */
  constructor(hub, keep, since) {
    Object.assign(this, { hub, keep, since });
  }

  withoutClock(text) {
    const isNew = (ms) => ms >= this.since && ms < this.since + 400 * 86400e3;
    return text
      .replace(TIME, (time) => (isNew(Date.parse(time.replace(/Z?$/, 'Z'))) ? NOW : time))
      .replace(/(?<=_at":)\d{13}\b/g, (ms) => (isNew(ms) ? `"${NOW}"` : ms));
  }

  async request(method, target, { body, headers, ...marks } = {}) {
    const payload = typeof body === 'object' ? JSON.stringify(body) : body;
    const reply = await exchange(this.hub, { method, target, headers, body: payload });
    assert.ok(reply.status < 500, `${target}: ${reply.text}`);
    const kept = payload && !marks.isExport ? this.keep(payload) : undefined;
    this.exchanges.push({
      request: { method, target, headers, body: kept, ...marks },
      reply: { ...reply, text: this.keep(this.withoutClock(reply.text)) },
    });
    const isJson = /[/+]json/.test(reply.headers['content-type']) && reply.text;
    return { ...reply, body: isJson ? JSON.parse(reply.text) : reply.text };
  }

  /** For a request that must succeed, so that no refusal is recorded by mistake. */
  async send(method, target, body, options) {
    const reply = await this.request(method, target, { body, ...options });
    assert.ok(reply.status < 300 || reply.status === 409, `${target}: ${reply.text}`);
    return reply.body;
  }

  /** Gives the reply in the first format. */
  async get(target, formats = USUAL) {
    const replies = [];
    for (const format of formats)
      replies.push(
        await this.send('GET', `${target}${/\?/.test(target) ? '&' : '?'}format=${format}`),
      );
    return replies[0];
  }
}

// prettier-ignore
async function readLists(recorder, { first, parent, often, stepped }) {
  const series = stepped[0].runs[0].series_id;
  const common = ['platform=ssd', 'machine=ant', 'machine=desk&platform=ssd', 'q=a', 'q=nothing'];
  const ofCases = ['workload=gzip', 'workload=flow&runtime=go', 'strategy=tuned', 'q=sync%20256'];
  const filters = {
    jobs: [...common, 'state=failed', 'state=cancelled', 'meta.commit=4f2a', 'meta.commit=4f2a&meta.branch=none', `q=${encodeURI('試')}`, 'q=BUNG', `schedule=${often.id}`, `parent=${parent.id}`, 'parent=none&machine=ant'],
    runs: [...common, ...ofCases, ...['failed', 'timeout', 'oom', 'unsupported', 'cancelled'].map((state) => `state=${state}`), 'meta.commit=77b0', `job=${parent.id}`, `series=${series}`],
    series: [...common, ...ofCases],
    machines: [...common, 'state=offline', 'state=retired', 'state=imported'],
    changes: ['state=open', 'state=acknowledged', 'machine=desk', 'platform=simulated', `series=${series}`, 'q=make'],
    alerts: ['kind=job_failed', 'kind=change_points', 'kind=machine_lost'],
    schedules: [],
    baselines: [],
  };
  for (const [list, queries] of Object.entries(filters)) {
    const { items } = await recorder.get(`${list}?limit=1000`, list === 'runs' ? ['text'] : USUAL);
    for (const query of queries) await recorder.get(`${list}?${query}&limit=4`);
    const { next } = await recorder.get(`${list}?limit=1`);
    if (next) await recorder.get(`${list}?limit=2&cursor=${next}`);
    if (['machines', 'changes', 'schedules', 'baselines'].includes(list))
      for (const { id, name } of items) await recorder.get(`${list}/${id ?? name}`);
  }
  await recorder.get('runs', ['csv']);
  for (const query of [`job=${first.id}`, 'machine=desk&platform=ssd', 'limit=3', 'q=nothing'])
    for (const list of ['runs', 'samples']) await recorder.get(`${list}?${query}`, ['csv', 'jsonl']);
  await recorder.get('samples?machine=hub', ['csv']);
}

async function readJobs(recorder, { detailed, first, parent }) {
  for (const { id } of detailed) {
    const { runs } = await recorder.get(`jobs/${id}`, [...TABLES, 'go']);
    if (runs.length) await recorder.get(`runs/${runs.at(-1).id}`);
  }
  for (const { id } of [first, parent]) await recorder.get(`jobs/${id}/events`);
  await recorder.send('GET', `jobs/${first.id}`, undefined, { headers: { Accept: 'text/plain' } });
  await recorder.send('HEAD', `jobs/${first.id}`);
}

async function readSeries(recorder, { first, stepped, daily, imports }) {
  for (const { runs } of [first, stepped[0], imports[1], daily[0]])
    for (const metric of METRICS)
      await recorder.get(`series/${runs[0].series_id}?metric=${metric}`);
  await recorder.get(`series/${first.runs[3].series_id}`);
  await recorder.get(`series/${stepped[0].runs[0].series_id}?metric=cpu&points=4`);
  const period = 'from=2024-02-01&to=2024-04-01T12:00:00%2B02:00';
  for (const query of ['points=4', 'points=30', period, `${period}&points=8`, 'to=2020-01-01'])
    await recorder.get(`series/${daily[0].runs[0].series_id}?${query}`);
}

async function compare(recorder, { first, second, parent, stepped, daily, imports }) {
  const jobs = (base, other) => `base=job:${base.id}&other=job:${other.id}`;
  const run = (i) => `run:${first.runs[i].id}`;
  for (const query of [
    ...METRICS.map((metric) => `${jobs(first, second)}&metric=${metric}`),
    `base=${run(0)}&other=${run(1)}`,
    `base=${run(0)}&other=${run(3)}`,
    `base=baseline:main&other=job:${second.id}&gate_percent=5`,
    `base=baseline:main&other=job:${stepped[0].id}&gate_percent=5`,
    `base=job:${parent.id}&vary=strategy:sync,async`,
    `base=job:${first.id}&other=job:${second.id}&vary=strategy:sync,tuned`,
    'base=machine:hub&vary=runtime:native,node',
    'base=machine:hub&vary=fsync:none,file',
    'base=machine:ant&other=machine:bee',
    'base=platform:ssd&other=machine:ant&gate_percent=1',
    jobs(parent, first),
    ...[1, 19].map((i) => `${jobs(stepped[0], stepped[i])}&gate_percent=10`),
    `${jobs(stepped[19], stepped[0])}&metric=peak_rss`,
    ...[1, 60, 139].map((i) => jobs(daily[0], daily[i])),
    ...imports.flatMap((job, i) => (job.meta?.file ? jobs(imports[i - 1], job) : [])),
  ])
    await recorder.get(`compare?${query}`, TABLES);
  for (const columns of [
    'machine:ant,machine:bee,machine:hub',
    `job:${parent.id}&metric=cpu`,
    `baseline:main,job:${second.id},platform:ssd,${run(0)}`,
    [0, 5, 19].map((i) => `job:${stepped[i].id}`).join(),
  ])
    await recorder.get(`compare/matrix?columns=${columns}`, TABLES);
}

async function readEverything(recorder, history) {
  for (const read of [readLists, readJobs, readSeries, compare]) await read(recorder, history);
  await recorder.get('queue');
  await recorder.get('machines/ant');
  for (const target of ['metrics', '/metrics', 'export']) await recorder.send('GET', target);
}

async function readDescriptions(recorder) {
  for (const target of ['catalog', 'health', 'access']) await recorder.get(target);
  for (const target of ['catalog/schema', 'openapi.json']) await recorder.send('GET', target);
  for (const { name } of (await recorder.get('presets')).items)
    await recorder.get(`presets/${name}`);
}

async function tryBadInput(recorder, { first, often, parent, imports }) {
  for (const body of BAD_SPECS) await recorder.request('POST', 'jobs?dry_run=1', { body });
  for (const query of ['', 'format=text', 'dry_run=report'])
    await recorder.request('POST', `jobs?${query}`, { body: { file_size: 'big' } });
  for (const [method, target, body] of badRequests({
    job: first.id,
    run: first.runs[0].id,
    series: first.runs[0].series_id,
    schedule: often.id,
    child: parent.children[0],
    importedRun: imports[0].runs[0].id,
  }))
    await recorder.request(method, target, { body });
}

async function dryRun(recorder) {
  for (const spec of [...RUN_SPECS, ...DRY_SPECS])
    for (const format of USUAL)
      await recorder.send('POST', `jobs?dry_run=1&format=${format}`, spec);
  await recorder.send('POST', 'schedules?dry_run=1', { cron: '@daily', spec: DRY_SPECS[0] });
}

async function runSpecs(recorder, { identity }) {
  const agent = simulatedAgent(recorder, identity);
  await agent.join();
  for (const spec of RUN_SPECS) {
    const { id } = await recorder.send('POST', 'jobs', onSimulated(spec), { feedsAgent: true });
    await agent.work(1.1);
    await recorder.get(`jobs/${id}`, ['json']);
  }
}

async function importFiles(recorder) {
  for (const [body, query] of IMPORTS) await recorder.send('POST', `imports?${query}`, body);
  await recorder.send('POST', 'imports?format=text&time=2025-01-01', recorded('go.txt'));
}

async function change(recorder, { identity, first, second, parent, often, stepped, daily }) {
  const agent = simulatedAgent(recorder, identity);
  await agent.join();
  const spec = onSimulated({ file_size: 9, cases: [{}, { strategy: 'async', buffer: 'free' }] });
  const keyed = { headers: { 'Idempotency-Key': 'once' }, feedsAgent: true };
  const job = await recorder.send('POST', 'jobs', spec, keyed);
  await agent.work(1.5);
  const { runs } = await recorder.send('POST', 'jobs', spec, keyed);
  await recorder.request('POST', 'jobs', { ...keyed, body: { file_size: 1 } });
  const question = { base: runs[0].id, other: runs[1].id, seed: 1 };
  const inquiry = await recorder.send('POST', 'explain', question, { feedsAgent: true });
  await agent.work();
  await recorder.get(`jobs/${inquiry.id}`, TABLES);

  await recorder.send('PATCH', 'machines/sim', { drained: true });
  const waiting = await recorder.send('POST', 'jobs', { ...spec, machines: ['sim'] });
  await recorder.get('queue', ['json']);
  await recorder.send('POST', `jobs/${waiting.id}/cancel`);
  await recorder.send('PUT', 'baselines/main', { job: job.id });
  await recorder.send('PUT', 'baselines/next', { job: second.id });
  await recorder.send('DELETE', 'baselines/next');
  for (const { id } of [first, parent]) await recorder.send('DELETE', `jobs/${id}`);
  await recorder.send('DELETE', `runs/${second.runs[0].id}`);
  await recorder.send('POST', 'runs/delete', {
    ids: stepped.slice(10).map((one) => one.runs[0].id),
  });
  await recorder.send(
    'POST',
    'imports?machine=desk&time=2024-01-15T12:00:00Z',
    timings('make', [9]),
  );
  await recorder.get(`series/${daily[0].runs[0].series_id}?points=4`);
  const [step] = (await recorder.get('changes?state=open')).items;
  await recorder.send('POST', `changes/${step.id}/acknowledge`);
  await recorder.send('PATCH', 'machines/bee', { name: 'wasp', drained: false });
  await recorder.send('PATCH', `schedules/${often.id}`, { cron: '@yearly', paused: false });
  await recorder.send('POST', 'schedules', { interval: '36h', name: 'rare', spec });
  await recorder.send('DELETE', `schedules/${often.id}`);
  for (const list of ['baselines', 'schedules', 'changes', 'alerts', 'series?machine=wasp'])
    await recorder.get(list, ['json']);
  await recorder.get(`jobs/${second.id}`);
}

const SESSIONS = [
  ['its database gives the same replies', 'database', [readEverything, readDescriptions]],
  ['its export gives the same replies', 'export', [readEverything, importFiles]],
  ['dry runs are the same', 'database', [dryRun]],
  ['bad specs and requests get the same refusals', 'database', [tryBadInput]],
  ['specs give the same orders, and land in the same series', 'database', [runSpecs]],
  ["other tools' files give the same jobs", 'empty', [importFiles]],
  ['a file that it imported is known again', 'database', [importFiles]],
  ['changes to its database have the same effects', 'database', [change]],
];

test('a release is recorded', async (t) => {
  const release = process.argv[2];
  const program = `${releaseBuild(release)}/benchd`;
  const history = await makeHistory(t, program);
  const machineId = fs.readFileSync(`${history.hub.state}/machine-id`, 'utf8');
  // Some tables give times to the minute, so the clock's must not share one with the history's.
  const since = Math.ceil(Date.now() / 60000) * 60000;
  await sleep(since - Date.now() + 100);

  sql(history.hub, 'VACUUM');
  const database = fs.readFileSync(`${history.hub.state}/benchd.db`);
  const source = await startSessionHub(t, { database, machineId, program });
  const exported = (await source.request('GET', 'export')).text;
  const { version } = await source.get('health');

  const numbers = new Map([['', 0]]);
  const keep = (text) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
  const sessions = [];
  for (const [title, start, steps] of SESSIONS) {
    const state = { database: start === 'database' && database, machineId, program };
    const recorder = new Recorder(await startSessionHub(t, state), keep, since);
    if (start === 'export') await recorder.send('POST', 'imports', exported, { isExport: true });
    for (const step of steps) await step(recorder, history);
    sessions.push({ title, start, exchanges: recorder.exchanges });
  }

  const replies = JSON.stringify({ machineId, version, sessions, texts: [...numbers.keys()] });
  const files = { 'benchd.db': database, 'export.jsonl': exported, 'replies.json': replies };
  for (const [name, content] of Object.entries(files))
    for (const local of [ROOT, `${os.homedir()}/`, `"${os.hostname()}"`])
      assert.ok(!content.includes(local), `${name} holds ${local}`);
  fs.mkdirSync(`${RECORDINGS}/${release}`);
  for (const [name, content] of Object.entries(files))
    fs.writeFileSync(`${RECORDINGS}/${release}/${name}.gz`, zlib.gzipSync(content, { level: 9 }));
});
