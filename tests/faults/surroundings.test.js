// Disks and clocks that fail, and then come right again.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { mountObstacle, shell, smallDisk } from '../support/commands.js';
import { assertAllDone, scratch, startDaemon, until } from '../support/daemon.js';
import { fakeClock, clockObstacle } from '../support/clock.js';
import { startFake } from '../support/fake.js';
import { importFile, timings } from '../support/fixtures.js';
import { sql } from '../support/history.js';
import { TINY } from '../support/lab.js';

const needsMounts = { skip: mountObstacle() };

function fill(disk) {
  assert.throws(() => fs.writeFileSync(`${disk}/ballast`, Buffer.alloc(2 ** 25)), /ENOSPC/);
  return () => fs.rmSync(`${disk}/ballast`);
}

/** A refusal, or the error of its first run. */
async function complaint(daemon, spec) {
  const { status, body } = await daemon.request('POST', 'jobs?wait=60', { body: spec });
  assert.ok(status < 500 && body.state !== 'done', JSON.stringify(body));
  return body.detail ?? body.runs[0].error;
}

test(
  "while the database's disk is full, writes are refused and results wait",
  needsMounts,
  async (t) => {
    const disk = await smallDisk(t, '8m');
    const flags = ['--state-dir', disk, '--target', `default=${scratch(t)}`];
    const daemon = await startFake(t, { sync: { does: 'wait' } }, { flags });
    const running = await daemon.submit(TINY);
    await daemon.sampling();
    const free = fill(disk);

    for (const [target, body] of [
      ['jobs', TINY],
      ['imports', timings('a', [1])],
      ['imports', Buffer.alloc(2 ** 21)],
    ]) {
      assert.match((await daemon.expect(507, 'POST', target, { body })).detail, /full|No space/);
    }
    daemon.release();
    await until('it has tried to store the result', () => /cannot store the end/.test(daemon.log));
    assert.equal((await daemon.get('jobs')).items.length, 1);
    free();
    assertAllDone(await daemon.finish(running));
    await importFile(daemon, timings('a', [1]));
    await daemon.stop();
    assert.equal(
      sql({ state: disk }, 'PRAGMA integrity_check; SELECT count(*) FROM runs'),
      'ok\n2\n',
    );
  },
);

test(
  'a target that is full or read-only says so, and works again afterwards',
  needsMounts,
  async (t) => {
    const disk = await smallDisk(t, '16m');
    const daemon = await startDaemon(t, { flags: ['--target', `default=${disk}`] });
    const specs = [
      { file_size: '1MiB', samples: 1 },
      { workload: 'write', file_size: '1MiB', samples: 1 },
    ];
    const free = fill(disk);
    for (const spec of specs) assert.match(await complaint(daemon, spec), /room for|No space/);
    free();

    const writing = await daemon.submit({ ...specs[1], samples: 10000, warmup: 0 });
    await daemon.reach(writing, (progress) => progress.samples_done > 0);
    await until('a sample finds the disk full', async () => {
      await shell(`head -c 16M /dev/zero >>'${disk}/ballast' || true`);
      return (await daemon.get(`jobs/${writing.id}`)).state !== 'running';
    });
    assert.match((await daemon.finish(writing)).runs[0].error, /No space/);
    free();

    await shell(`mount -o remount,ro '${disk}'`);
    for (const spec of specs) assert.match(await complaint(daemon, spec), /Read-only file system/);
    await shell(`mount -o remount,rw '${disk}'`);
    for (const spec of specs) assertAllDone(await daemon.run(spec));
    assert.deepEqual(fs.readdirSync(`${disk}/benchd-files`).sort(), ['data-1048576', 'lock']);
  },
);

test('a target that vanishes fails the job in hand, and is used again once it is back', async (t) => {
  const target = scratch(t);
  const daemon = await startDaemon(t, { flags: ['--target', `default=${target}`] });
  const job = await daemon.submit({ ...TINY, samples: 10000 });
  await daemon.reach(job, (progress) => progress.samples_done > 0);
  fs.rmSync(target, { recursive: true });
  assert.match((await daemon.finish(job)).runs[0].error, /No such file/);
  assert.match(await complaint(daemon, TINY), /benchd-files: No such file/);
  fs.mkdirSync(target);
  assertAllDone(await daemon.run(TINY));
});

test(
  'the disk beneath an unmounted target is not measured in its place',
  needsMounts,
  async (t) => {
    const disk = await smallDisk(t, '8m');
    const daemon = await startDaemon(t, { flags: ['--target', `ssd=${disk}`] });
    const spec = { ...TINY, target: 'ssd' };
    await shell(`umount '${disk}'`);
    const [said, left] = [await complaint(daemon, spec), fs.readdirSync(disk)];
    await shell(`mount -t tmpfs -o size=8m tmpfs '${disk}'`);
    assert.match(said, /no longer mounted/);
    assert.deepEqual(left, []);
    assertAllDone(await daemon.run(spec));

    fs.rmSync(`${daemon.state}/default`, { recursive: true });
    assertAllDone(await daemon.run(TINY));
  },
);

test('a test file that is cut or altered fails one job, and is then written anew', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { file_size: 65536, samples: 1 };
  const file = path.join(daemon.files, 'data-65536/0');
  for (const runtime of ['native', 'node', 'go']) {
    const job = await daemon.submit({ ...spec, runtime, samples: 10000 });
    await daemon.reach(job, (progress) => progress.samples_done > 0);
    fs.truncateSync(file, 1000);
    assert.match(
      (await daemon.finish(job)).runs[0].error,
      /changed it|verification failed/,
      runtime,
    );
    assertAllDone(await daemon.run({ ...spec, runtime }));

    // As a failing disk would do it: the size and the time stay.
    const { atime, mtime } = fs.statSync(file);
    fs.writeFileSync(file, 'rot', { flag: 'r+' });
    fs.utimesSync(file, atime, mtime);
    assert.match(await complaint(daemon, { ...spec, runtime }), /is not what was written/);
    assertAllDone(await daemon.run({ ...spec, runtime }));
  }
});

test('links in a target lead nowhere outside it', async (t) => {
  const outside = scratch(t);
  fs.writeFileSync(`${outside}/0`, 'kept');
  const daemon = await startDaemon(t);
  fs.mkdirSync(`${daemon.files}/data-4`);
  fs.symlinkSync(`${outside}/0`, `${daemon.files}/data-4/0`);
  for (const name of ['data-5', 'scratch-1']) fs.symlinkSync(outside, `${daemon.files}/${name}`);
  assertAllDone(await daemon.run({ ...TINY, file_size: [4, 5], workload: ['read', 'write'] }));
  fs.rmSync(daemon.files, { recursive: true });
  fs.symlinkSync(outside, daemon.files);
  assert.match(await complaint(daemon, TINY), /benchd-files/);
  assert.deepEqual(
    [fs.readdirSync(outside), fs.readFileSync(`${outside}/0`, 'utf8')],
    [['0'], 'kept'],
  );
});

test(
  'a clock that jumps marks the run, changes no sample, and stalls no schedule',
  { skip: clockObstacle() },
  async (t) => {
    const clock = fakeClock(t);
    const daemon = await startFake(t, { sync: { does: 'wait', times: [5e6] } }, { env: clock.env });
    const job = await daemon.submit({ ...TINY, timeout: '1m' });
    await daemon.sampling();
    clock.set('+400d');
    const body = { cron: '0 3 * * *', spec: TINY };
    const { id } = await daemon.expect(201, 'POST', 'schedules', { body });
    daemon.release();
    const [run] = (await daemon.finish(job)).runs;
    assert.deepEqual([run.state, run.samples_ns], ['done', [5e6]]);
    assert.match(run.warnings.join(), /calendar jumped ahead/);

    clock.set('+0');
    await daemon.change(`schedules/${id}`, { name: 'wakes the scheduler' });
    await until('the schedule is due within a day', async () => {
      return Date.parse((await daemon.get(`schedules/${id}`)).next_at) <= Date.now() + 864e5;
    });
    assert.match(daemon.log, /the clock has gone back/);
    assert.doesNotMatch((await daemon.run(TINY)).runs[0].warnings.join(), /calendar/);
  },
);
