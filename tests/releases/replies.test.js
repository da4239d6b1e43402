// Sends the requests that each release was recorded with, and expects the replies that it gave,
// except where a wrong one has been corrected since.

import assert from 'node:assert/strict';
import test from 'node:test';
import { RELEASES, readRecording } from '../support/releases.js';
import { Comparison, EXACT, ID } from './comparison.js';
import { Corrections } from './corrections.js';
import { splitDescription } from './description.js';
import { exchange, startSessionHub } from './session.js';

const MOST_REPLIES_SHOWN = Number(process.env.BENCHD_SHOW ?? 10);
const MOST_LINES_OF_A_REPLY = 4;
const NEWER_GAUGE = /^(# \w+ )?benchd_series_metric/;
const DESCRIBES_BENCHD = /^(catalog|presets|openapi\.json)/;
// Release b10ca47 described these, because routes shared a schema, but did not send them there.
const NEVER_SENT = [
  /^ \/(jobs|queue) get .*\.items\.(runs|ranking|matrix)\b/,
  /^ \/(jobs|queue|explain).*\.imported\b/,
  /^ \/series get .*\.items\.(metric|unit|runs_left_out|point_count|thinned|points|change_points)\b/,
];

function parse({ headers, text }, growing) {
  const type = headers['content-type'] ?? '';
  const lines = text.split('\n');
  // Release b10ca47 wrote some whole numbers as 3.0 and others as 3. They are the same number.
  if (/csv/.test(type)) return lines.map((line) => line.replace(/(?<=,\d+)\.0(?=,)/g, ''));
  if (/ndjson/.test(type)) return lines.map((line) => line && JSON.parse(line));
  if (/json/.test(type) || text.startsWith('{\n')) return text && JSON.parse(text);
  if (/event-stream/.test(type))
    return lines.map((line) => (line.startsWith('data: ') ? JSON.parse(line.slice(6)) : line));
  // A later release may add gauges after the released ones.
  if (/version=0.0.4/.test(type) && !EXACT) return lines.filter((line) => !NEWER_GAUGE.test(line));
  return growing ? text : lines;
}

function* descriptionDifferences(comparison, expected, actual) {
  const [was, is] = [expected, actual].map((reply) => splitDescription(JSON.parse(reply.text)));
  yield* comparison.differences(was.rest, is.rest, 'body', !EXACT);
  for (const member of was.members)
    if (!is.members.has(member) && !NEVER_SENT.some((pattern) => pattern.test(member)))
      yield `${member} is gone`;
}

/** A later release may add columns to a CSV, but only after the released ones. */
function withoutNewColumns(expected, actual) {
  const [was, is] = [expected, actual].map((text) => text.split('\r\n')[0]);
  if (!is.startsWith(`${was},`)) return actual;
  const added = is.slice(was.length).split(',').length - 1;
  return actual.replace(new RegExp(`(,[^,\r]*){${added}}(?=\r\n)`, 'g'), '');
}

function differences(comparison, target, expected, actual) {
  if (actual.status !== expected.status)
    return [`status: was ${expected.status}, is ${actual.status}: ${actual.text.slice(0, 200)}`];
  if (target === 'openapi.json')
    return [
      ...descriptionDifferences(comparison, expected, actual),
      ...comparison.differences(expected.headers, actual.headers, 'headers'),
    ];
  if (!EXACT && /csv/.test(expected.headers['content-type']))
    actual.text = withoutNewColumns(expected.text, actual.text);
  const growing = !EXACT && DESCRIBES_BENCHD.test(target);
  const toCompare = actual.text === expected.text ? [] : [expected, actual];
  const [was, is] = toCompare.map((reply) => parse(reply, growing));
  return [
    ...comparison.differences(was, is, 'body', growing),
    ...comparison.differences(expected.headers, actual.headers, 'headers'),
  ];
}

function report({ method, target, body = '' }, lines) {
  const shown = lines.slice(0, MOST_LINES_OF_A_REPLY);
  if (lines.length > shown.length) shown.push(`and ${lines.length - shown.length} more`);
  return [`${method} ${target} ${body.slice(0, 160).replace(/\s+/g, ' ')}`, ...shown].join(
    '\n    ',
  );
}

// The hub assigns jobs on a thread of its own, so two things depend on which thread came first: whether
// a poll that returns at once has its orders yet, and whether a new job is still queued in the reply.
function isEmptyPoll(target, { status, text }) {
  if (target !== 'agent/poll' || status !== 200) return false;
  const { start, stop } = JSON.parse(text);
  return start.length + stop.length === 0;
}

function withoutAssignment(text) {
  const job = JSON.parse(text);
  if (!['queued', 'running'].includes(job.state)) return text;
  for (const name of ['state', 'machine', 'started_at', 'attempt', 'progress']) delete job[name];
  return JSON.stringify(job);
}

for (const release of RELEASES) {
  const { machineId, version, texts, sessions } = JSON.parse(
    readRecording(release, 'replies.json'),
  );
  const exported = readRecording(release, 'export.jsonl').toString();

  const corrections = new Corrections(release);

  for (const { title, start, exchanges } of sessions) {
    test(`${release}: ${title}`, { timeout: 300000 }, async (t) => {
      const database = start === 'database' && readRecording(release, 'benchd.db');
      const hub = await startSessionHub(t, { database, machineId });
      const health = await exchange(hub, { method: 'GET', target: 'health' });
      const presentVersion = JSON.parse(health.text).version;
      const comparison = new Comparison(start === 'empty' ? [] : exported.match(ID));
      const reports = [];
      for (const { request, reply } of exchanges) {
        const body = request.isExport ? exported : request.body && texts[request.body];
        const sent = {
          ...request,
          target: comparison.translate(request.target),
          body: body && comparison.translate(body),
        };
        const expected = { ...reply, text: texts[reply.text] };
        if (isEmptyPoll(request.target, expected)) continue;
        let actual = await exchange(hub, sent);
        if (isEmptyPoll(request.target, actual)) actual = await exchange(hub, sent);
        actual.text = actual.text.replaceAll(presentVersion, version);
        if (request.feedsAgent)
          for (const one of [expected, actual]) one.text = withoutAssignment(one.text);
        const lines = corrections.without(
          request,
          differences(comparison, request.target, expected, actual),
        );
        if (lines.length) reports.push(report(sent, lines));
        // Without its job, the agent's poll would wait, and so would every later one.
        if (request.feedsAgent && actual.status !== expected.status) break;
      }
      const summary = `${reports.length} of ${exchanges.length} replies differ:`;
      assert.ok(!reports.length, [summary, ...reports.slice(0, MOST_REPLIES_SHOWN)].join('\n'));
    });
  }
}
