// Room on a target, and the bounds that an administrator sets on what a job writes.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { mountObstacle, smallDisk } from '../support/commands.js';
import { assertAllDone, startDaemon } from '../support/daemon.js';

const ONCE = { samples: 1, warmup: 0 };
const WRITE = { ...ONCE, workload: 'write' };

const testFiles = (directory) => fs.readdirSync(directory).filter((name) => name !== 'lock');
const states = (job) => job.runs.map((run) => run.state);

test('output and test files share the free space', { skip: mountObstacle() }, async (t) => {
  const disk = await smallDisk(t, '2m');
  const daemon = await startDaemon(t, { flags: ['--target', `default=${disk}`] });

  assertAllDone(await daemon.run({ ...ONCE, file_size: '1500KiB' }));
  assertAllDone(await daemon.run({ ...WRITE, file_size: '100KiB' }));
  assert.equal(testFiles(`${disk}/benchd-files`).length, 1);
  assertAllDone(await daemon.run({ ...WRITE, file_size: '600KiB' }));
  assert.deepEqual(testFiles(`${disk}/benchd-files`), []);

  for (const workload of [
    ['read', 'write'],
    ['write', 'read'],
  ]) {
    const job = await daemon.run({ ...ONCE, workload, file_size: '1200KiB' });
    assert.deepEqual(states(job), ['done', 'unsupported']);
    assert.match(job.runs[1].error, /output may need 1.17 MiB and the test files need 1.17 MiB/);
  }
  // Each file takes a whole block.
  assert.match((await daemon.refuse({ ...WRITE, file_size: 1, copies: 600 })).detail, /2.34 MiB/);
});

test('an administrator bounds what a job writes', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--quota', '1MiB', '--write-limit', '3MiB'] });

  await t.test('at once', async () => {
    const refusal = await daemon.refuse({ ...WRITE, file_size: '1100KiB' });
    assert.match(refusal.detail, /output may need 1.07 MiB, but the quota is 1.00 MiB/);
    assertAllDone(await daemon.run({ ...ONCE, file_size: '600KiB' }));
    assertAllDone(await daemon.run({ ...WRITE, file_size: '600KiB' }));
    assert.deepEqual(testFiles(daemon.files), []);
  });

  await t.test('in all', async () => {
    const spec = { workload: 'write', file_size: '1MiB' };
    assert.match((await daemon.refuse(spec)).detail, /would write 21.0 MiB.*limit is 3.00 MiB/);
    assert.equal((await daemon.refuse({ ...spec, warmup: '1ms' })).field, 'warmup');
    const job = await daemon.run({ ...spec, ...ONCE, strategy: ['sync', 'async'] });
    assert.deepEqual(states(job), ['done', 'unsupported']);
  });

  await t.test('when the number of samples is open', async () => {
    const spec = { ...WRITE, file_size: '256KiB', samples: 'auto' };
    const [run] = (await daemon.run(spec)).runs;
    assert.deepEqual([run.state, run.samples_ns.length], ['done', 11]);
    assert.match(run.warnings.join(), /ended after 11 samples, at this machine's --write-limit/);
  });

  await t.test('when short samples repeat', async () => {
    const spec = { workload: 'write', file_size: '4KiB', fsync: 'none', samples: 383 };
    const [run] = (await daemon.run(spec)).runs;
    assert.equal(run.state, 'failed');
    assert.match(run.error, /--write-limit of 3.00 MiB/);
  });
});
