import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import test from 'node:test';
import { defer, startDaemon, until } from '../support/daemon.js';
import { startFake } from '../support/fake.js';
import { SAVED_FORMS } from '../support/fixtures.js';
import { sql } from '../support/history.js';
import { TINY } from '../support/lab.js';

/** With 512 descriptors the limits are 256 connections, 64 streams and 64 waits. */
const FEW_DESCRIPTORS = { wrapper: ['prlimit', '--nofile=512'] };

const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

async function connect(t, daemon, text) {
  const { hostname, port } = new URL(daemon.url);
  const socket = net.connect(port, hostname).on('error', () => {});
  defer(t, () => socket.destroy());
  await once(socket, 'connect');
  await new Promise((resolve) => socket.write(text, resolve));
  return socket;
}

test('a spec means the same however it is typed and saved', async (t) => {
  const daemon = await startDaemon(t);
  const stored = async (body) => {
    const { cases } = await daemon.expect(200, 'POST', 'jobs?dry_run=1', { body });
    const { platform, settings } = await daemon.submit(body);
    return { cases: cases.map((one) => one.case), platform, samples: settings.samples };
  };
  const clean =
    '{"file_sizes": ["4KiB"],\n"strategy": ["async"], "concurrency": 4, "samples": 1, "platform": "試験-стенд"}\n';
  const typed =
    '{"file_sizes": " 4 kib ",\n"strategy": "\u00a0ASYNC ", "concurrency": 4.0, "samples": "1", "platform": "\u3000試験-стенд "}';
  const expected = await stored(clean);
  assert.deepEqual(await stored(typed), expected);
  for (const save of Object.values(SAVED_FORMS))
    assert.deepEqual(await stored(save(typed)), expected);

  const mistakes = [
    ['{"file_size": "1,5GB"}', /file_size: "1,5GB" has a comma/],
    ['{"file_size": 1,\n"file_size": 2}', /line 2.*duplicate.*once/],
    ['{file_size: 1}', /line 1.*shell may have removed/],
    ['{"file_size": [1, 2,]}', /column 21.*Remove the comma/],
    ['{“file_size”: 1}', /typographic/],
    [Buffer.from(clean, 'utf16le'), /UTF-16 without a byte-order mark/],
    [SAVED_FORMS['UTF-16']('{"file_size": 1}').filter(Boolean), /--data-binary/],
    [Buffer.from('{"name": "caf\xe9"}', 'latin1'), /line 1.*UTF-8/],
  ];
  for (const [body, message] of mistakes) {
    assert.match((await daemon.request('POST', 'jobs', { body })).body.detail, message);
  }
});

test('past a limit the refusal is clear, and comes within a cap on memory', async (t) => {
  const sanitized = /sanitized/.test(process.env.BENCHD_BUILD);
  const daemon = await startDaemon(t, {
    wrapper: sanitized ? [] : ['prlimit', `--data=${512 * 2 ** 20}`],
    env: { ASAN_OPTIONS: 'hard_rss_limit_mb=900:quarantine_size_mb=32' },
  });
  const many = upTo(1000);
  const refusals = [
    [
      'jobs',
      { file_size: many, passes: many, copies: many, buffer_offset: many },
      422,
      /more than 1000 cases/,
    ],
    ['jobs', { file_sizes: upTo(10000), passes: many }, 422, /1000000 sizes/],
    ['jobs', { file_size: 1, copies: 1000001 }, 422, /1000000/],
    ['jobs', { file_size: 1, samples: 10001 }, 422, /1 to 10000/],
    ['jobs', `{"meta": ${'['.repeat(40)}${']'.repeat(40)}}`, 400, /32 levels/],
    ['jobs', '['.repeat(500000), 400, /32 levels/],
    ['imports', `{"results": [${'[],'.repeat(5e6)}0]}`, 413, /500000 objects/],
    ['imports', `{"results": [${'0,'.repeat(5e6)}0]}`, 413, /2000000 values/],
    [
      'imports',
      upTo(10001)
        .map((i) => `BenchmarkN${i} 1 1 ns/op\n`)
        .join(''),
      413,
      /10000 benchmarks/,
    ],
    ['imports', Buffer.alloc(2 ** 25 + 1, 'x'), 413, /32 MiB/],
  ];
  for (const [target, body, status, message] of refusals) {
    assert.match((await daemon.expect(status, 'POST', target, { body })).detail, message);
  }
  const chunked = { body: Buffer.alloc(2 ** 23), headers: { 'Transfer-Encoding': 'chunked' } };
  assert.match((await daemon.expect(413, 'POST', 'jobs', chunked)).detail, /1048576 bytes/);
  const announced = await connect(
    t,
    daemon,
    `POST /api/v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${2 ** 40}\r\n\r\n`,
  );
  assert.match(String(await once(announced, 'data')), /^HTTP\/1.1 413/);
  assert.deepEqual(
    fs.readdirSync(daemon.state).filter((name) => name.startsWith('upload')),
    [],
  );
});

test('a full queue refuses further jobs', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--workers', '0'] });
  await daemon.submit(TINY);
  await daemon.stop();
  const columns =
    'state, title, priority, exclusive, created_at, case_count, samples_total, settings, notes, claims, spec, cases, route';
  sql(
    daemon,
    `DROP TRIGGER letters_follow_a_new_job; DROP TRIGGER titles_follow_a_new_job;
    INSERT INTO jobs (id, ${columns}) SELECT value, ${columns} FROM jobs, generate_series(2, 100000)`,
  );
  await daemon.start();
  const { status, headers, body } = await daemon.request('POST', 'jobs', { body: TINY });
  assert.deepEqual([status, headers['retry-after']], [503, '5']);
  assert.match(body.detail, /100000 jobs/);
});

test('silent and slow clients make way for others, while those being served stay', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'wait' } }, FEW_DESCRIPTORS);
  const waiting = daemon.finish(await daemon.submit(TINY));
  await daemon.sampling();
  const starts = [
    '',
    'GET /api/v1/jobs HTTP/1.1\r\nHo',
    'POST /api/v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{',
  ];
  const sockets = [];
  for (const i of upTo(700)) sockets.push((await connect(t, daemon, starts[i % 3])).resume());
  await until(
    'the oldest are shut',
    () => sockets.filter((socket) => !socket.destroyed).length <= 256,
    15,
  );
  await daemon.submit(TINY);
  daemon.release();
  assert.equal((await waiting).state, 'done');
});

test('unfinished uploads share a budget, and an ordinary spec still gets in', async (t) => {
  const daemon = await startDaemon(t);
  const head = `POST /api/v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${2 ** 20}\r\n\r\n`;
  const sockets = [];
  const large = { body: JSON.stringify(TINY).padEnd(2 ** 20) };
  const status = async () => (await daemon.request('POST', 'jobs?dry_run=1', large)).status;
  while (sockets.length < 80 && (await status()) === 200) {
    sockets.push(await connect(t, daemon, head + ' '.repeat(2 ** 20 - 1)));
  }
  assert.ok(sockets.length >= 63 && sockets.length < 80, `${sockets.length} filled the budget`);
  await daemon.submit(TINY);
  for (const socket of sockets) socket.destroy();
  await until('they are taken again', async () => (await status()) === 200);
});

test('streams and waits are bounded, and the slots of dead clients come back', async (t) => {
  const daemon = await startFake(t, { sync: { does: 'wait' } }, FEW_DESCRIPTORS);
  const job = await daemon.submit(TINY);
  const streams = [];
  while (streams.length < 64)
    streams.push((await daemon.open('GET', 'events')).on('error', () => {}));
  assert.match((await daemon.expect(503, 'GET', 'events')).detail, /64 event streams/);

  const waits = upTo(65).map(() => daemon.get(`jobs/${job.id}?wait=60`));
  assert.equal((await Promise.race(waits)).state, 'running');
  for (const stream of streams) stream.destroy();
  daemon.release();
  assert.equal((await Promise.all(waits)).filter(({ state }) => state === 'done').length, 64);
  await until('a stream opens again', async () => {
    const stream = await daemon.open('GET', 'events');
    return stream.destroy().statusCode === 200;
  });
});
