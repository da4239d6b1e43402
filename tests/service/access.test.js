// Start-up and who may do what.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAllDone, scratch, startDaemon } from '../support/daemon.js';

const TINY = { file_size: 1, samples: 1 };

function written(t, content) {
  const file = path.join(scratch(t), 'file');
  fs.writeFileSync(file, content);
  return file;
}

test('an address beyond loopback is refused without a token file', async (t) => {
  for (const address of ['0.0.0.0:0', '[::]:0']) {
    await assert.rejects(startDaemon(t, { flags: ['--listen', address] }), /needs --token-file/);
  }
});

test('a page of another origin, or a foreign Host, can neither submit nor read', async (t) => {
  const daemon = await startDaemon(t);
  const { host, port } = new URL(daemon.url);
  const refused = [
    { origin: 'http://elsewhere.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
    { host: 'localhost.rebound.example' },
    { host: '127.0.0.1.rebound.example' },
  ];
  for (const headers of refused) {
    await daemon.expect(403, 'POST', 'jobs', { body: TINY, headers });
    await daemon.expect(403, 'GET', 'jobs', { headers });
  }
  for (const headers of [
    { origin: `http://${host}`, 'sec-fetch-site': 'same-origin' },
    { host: `localhost:${port}` },
    { host: '[::1]' },
  ]) {
    assert.deepEqual((await daemon.expect(200, 'GET', 'jobs', { headers })).items, []);
  }
});

test('tokens give their role and no more', async (t) => {
  const daemon = await startDaemon(t, {
    flags: [
      '--token-file',
      written(t, '# lab\r\nread r-secret\r\nwrite w-secret\nagent a-secret\n'),
    ],
  });
  const statuses = async (method, target, body) => {
    const found = [];
    for (const token of [null, 'w-secre', 'a-secret', 'r-secret', 'w-secret']) {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      found.push((await daemon.request(method, target, { body, headers })).status);
    }
    return found;
  };
  assert.deepEqual(await statuses('GET', 'runs'), [401, 401, 403, 200, 200]);
  assert.deepEqual(await statuses('POST', 'jobs', TINY), [401, 401, 403, 403, 201]);
  assert.deepEqual(await statuses('DELETE', 'runs/none'), [401, 401, 403, 403, 404]);
  assert.deepEqual(await statuses('POST', 'jobs/none/cancel'), [401, 401, 403, 403, 404]);
  assert.deepEqual(await statuses('GET', 'health'), [200, 200, 200, 200, 200]);
  assert.doesNotMatch(daemon.log, /secret/);
  await assert.rejects(
    startDaemon(t, { flags: ['--token-file', written(t, '\nadmin x')] }),
    /line 2: the role/,
  );
  await assert.rejects(
    startDaemon(t, { flags: ['--token-file', written(t, '')] }),
    /holds no token/,
  );
});

test("only the page's own files are served", async (t) => {
  const daemon = await startDaemon(t);
  assert.match(
    (await daemon.request('GET', '/')).headers['content-security-policy'],
    /default-src 'self'/,
  );
  for (const target of [
    '/../README.md',
    '/%2e%2e/schema/migrations/0001_jobs_and_runs.sql',
    '/vendor/',
  ]) {
    await daemon.expect(404, 'GET', target);
  }
  await daemon.expect(400, 'GET', '/main.js%00.css');
});

test('the configuration file takes what flags take, and mistakes name their line', async (t) => {
  const config = written(
    t,
    '\ufeff# lab\r\nplatform = ssd\r\nname = ignored\r\ntarget = here=.\r\nquota = "1 MiB"\r\n',
  );
  const daemon = await startDaemon(t, { flags: ['--config', config, '--platform=x86'] });
  const machine = await daemon.get('machines/testbed');
  assert.deepEqual(machine.platforms, ['ssd', 'x86']);
  assertAllDone(await daemon.run({ ...TINY, target: 'here' }));
  assert.ok(fs.existsSync(path.join(path.dirname(config), 'benchd-files/data-1/0')));
  await daemon.refuse({ file_size: '2MiB' });

  await assert.rejects(
    startDaemon(t, { flags: ['--config', written(t, '\nworkres = 2')] }),
    /line 2.*mean "workers"/,
  );
  await assert.rejects(startDaemon(t, { flags: ['--workers', 'many'] }), /\(2\).*workers: "many"/);
  await assert.rejects(startDaemon(t, { flags: ['--target', `x=${config}/none`] }), /target x/);
});

test('a state directory in use, and a database that is not ours to open, are left alone', async (t) => {
  const daemon = await startDaemon(t);
  await assert.rejects(startDaemon(t, { directory: daemon.directory }), /another benchd is using/);
  await daemon.stop();
  const database = path.join(daemon.state, 'benchd.db');
  const spoilers = [
    [() => execFileSync('sqlite3', [database, 'PRAGMA user_version = 999']), /schema version 999/],
    [() => fs.writeFileSync(database, 'x'.repeat(5000)), /not a database/],
  ];
  for (const [spoil, message] of spoilers) {
    spoil();
    const before = fs.readFileSync(database);
    await assert.rejects(daemon.start(), message);
    assert.ok(before.equals(fs.readFileSync(database)));
  }
});
