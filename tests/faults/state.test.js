// The state directory: old, damaged, and backed up.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { benchd } from '../support/commands.js';
import { assertAllDone, scratch, startDaemon } from '../support/daemon.js';
import { SCHEMA_VERSIONS, importFile, timings, unpackState } from '../support/fixtures.js';
import { sql } from '../support/history.js';
import { TINY } from '../support/lab.js';

/** Later versions may add members. */
function assertHasAll(actual, expected, place) {
  if (typeof expected !== 'object' || !expected) return assert.equal(actual, expected, place);
  if (Array.isArray(expected)) assert.equal(actual?.length, expected.length, place);
  for (const [key, value] of Object.entries(expected))
    assertHasAll(actual?.[key], value, `${place} ${key}`);
}

const backUp = (daemon, to) =>
  benchd('--state-dir', daemon.state, '--host-lock', `${daemon.directory}/host`, '--backup', to);

for (const version of SCHEMA_VERSIONS) {
  test(`a database of schema version ${version} opens whole, and its series go on`, async (t) => {
    const directory = scratch(t);
    const replies = unpackState(version, `${directory}/state`);
    const daemon = await startDaemon(t, { directory, flags: ['--platform', 'ssd'] });
    for (const [target, reply] of Object.entries(replies))
      assertHasAll(await daemon.get(target), reply, target);
    const [first] = (await daemon.get(encodeURI('jobs?q=試&meta.commit=4f2a'))).items;
    const again = await daemon.run({ ...first.spec, samples: 1 });
    assert.equal(again.runs[0].series_id, replies[`jobs/${first.id}`].runs[0].series_id);
    const exported = (await daemon.request('GET', 'export')).text;
    const { added } = (await importFile(await startDaemon(t), exported)).imported;
    assert.equal(added.run, replies.runs.items.length + again.runs.length);
    await daemon.stop();
    assert.equal(sql(daemon, 'PRAGMA integrity_check; PRAGMA foreign_key_check'), 'ok\n');
    assert.equal(sql(daemon, 'PRAGMA auto_vacuum; PRAGMA freelist_count'), '1\n0\n');
  });
}

test('a database that is damaged or newer is refused, and neither it nor its log changes', async (t) => {
  const daemon = await startDaemon(t);
  await importFile(daemon, timings('a', [1]));
  await daemon.stop();
  const file = path.join(daemon.state, 'benchd.db');
  const page = Number(
    sql(daemon, "SELECT rootpage - 1 FROM sqlite_schema WHERE name = 'baselines'"),
  );
  await daemon.start();
  await importFile(daemon, timings('a', [2]));
  await daemon.stop('SIGKILL');
  const contents = () => [file, `${file}-wal`].map((one) => fs.readFileSync(one));
  const [database, log] = contents();

  const spoilers = [
    [
      () => fs.writeFileSync(file, Buffer.from(database).fill(7, page * 4096, page * 4096 + 99)),
      /Restore a backup/,
    ],
    [() => fs.truncateSync(file, 8192), /Restore a backup/],
    [() => fs.truncateSync(file, 0), /is empty or gone/],
    [() => fs.truncateSync(file, 1), /is empty or gone/],
    [() => fs.writeFileSync(`${file}-wal`, Buffer.from(log).fill(0, 0, 64)), /-wal is damaged/],
    [
      () => sql(daemon, '.dbconfig no_ckpt_on_close on\nPRAGMA user_version = -1'),
      /schema version -1/,
    ],
    [
      () => sql(daemon, '.dbconfig no_ckpt_on_close on\nPRAGMA user_version = 999'),
      /schema version 999/,
    ],
  ];
  for (const [spoil, message] of spoilers) {
    fs.writeFileSync(file, database);
    fs.writeFileSync(`${file}-wal`, log);
    spoil();
    const before = contents();
    await assert.rejects(daemon.start(), message);
    assert.match((await backUp(daemon, `${daemon.directory}/copy`)).stderr, message);
    assert.ok(
      contents().every((bytes, i) => bytes.equals(before[i])),
      String(message),
    );
  }
});

test('an index that disagrees with its table is damage too', async (t) => {
  const daemon = await startDaemon(t);
  const { id } = await importFile(daemon, timings('a', [1]));
  await daemon.stop();
  const page = sql(
    daemon,
    "SELECT rootpage - 1 FROM sqlite_schema WHERE name = 'sqlite_autoindex_jobs_1'",
  );
  const bytes = fs.readFileSync(`${daemon.state}/benchd.db`);
  bytes[bytes.indexOf(id, Number(page) * 4096)] ^= 1;
  fs.writeFileSync(`${daemon.state}/benchd.db`, bytes);
  await assert.rejects(daemon.start(), /missing from index/);
});

test('nothing is acknowledged while the database file is away', async (t) => {
  const daemon = await startDaemon(t);
  await daemon.run(TINY);
  fs.renameSync(daemon.state, `${daemon.state}.away`);
  const refusal = await daemon.expect(500, 'POST', 'imports', { body: timings('a', [1]) });
  assert.match(refusal.detail, /moved or deleted/);
  await daemon.expect(500, 'POST', 'jobs', { body: TINY });
  assert.ok(!fs.existsSync(daemon.state));
  fs.renameSync(`${daemon.state}.away`, daemon.state);
  assertAllDone(await daemon.run(TINY));
});

test('a backup that is taken under load is whole, and a daemon goes on from it', async (t) => {
  const daemon = await startDaemon(t);
  const first = await daemon.run(TINY);
  const acknowledged = [];
  let busy = true;
  const load = (async () => {
    while (busy)
      acknowledged.push((await importFile(daemon, timings('a', [acknowledged.length]))).id);
  })();
  const unfinished = await daemon.submit({ ...TINY, samples: 100 });
  const directory = scratch(t);
  const before = [...acknowledged];
  const { status, stderr } = await backUp(daemon, `${directory}/state//`);
  busy = false;
  await load;
  assert.equal(status, 0, stderr);
  assert.match((await backUp(daemon, `${directory}/state//`)).stderr, /exists/);
  assert.deepEqual(fs.readdirSync(directory), ['state']);

  const restored = await startDaemon(t, { directory });
  assert.deepEqual(await restored.get(`jobs/${first.id}`), first);
  for (const id of before)
    assertHasAll((await restored.get(`jobs/${id}`)).runs, [{ state: 'done' }], id);
  const finished = await restored.finish(unfinished);
  assertAllDone(finished);
  assert.equal(finished.runs[0].series_id, first.runs[0].series_id);

  await restored.stop();
  fs.rmSync(restored.state, { recursive: true });
  await daemon.stop();
  fs.truncateSync(`${daemon.state}/benchd.db`, 65536);
  assert.match((await backUp(daemon, `${directory}/state//`)).stderr, /cannot back up.*malformed/);
  assert.equal(fs.readdirSync(directory).filter((name) => name.startsWith('state')).length, 0);
});
