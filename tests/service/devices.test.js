// Block devices as targets. Nothing is written where it could destroy something.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertAllDone, defer, scratch, startDaemon } from '../support/daemon.js';
import { NO_LOOPS, startLoop, system } from '../support/loop.js';

const MiB = 2 ** 20;
const options = { skip: NO_LOOPS };
const READ = { target: 'raw', file_size: '4MiB', cache: 'direct', samples: 1 };
const WRITE = { ...READ, workload: 'write', chunk_size: '64KiB' };

test('a device is read, and never written unless it is erasable', options, async (t) => {
  const content = randomBytes(8 * MiB);
  const { device, read } = startLoop(t, content);
  const daemon = await startDaemon(t, { flags: ['--target', `raw=${device}`] });
  const job = await daemon.run({
    ...READ,
    cases: [
      { strategy: ['sync', 'tuned'] },
      { strategy: 'mmap', cache: 'warm' },
      { cache: 'cold', chunk_size: '64KiB' },
      { strategy: 'aio', concurrency: 8, access: 'random', duration: '300ms' },
    ],
  });
  assertAllDone(job);
  const timed = job.runs.at(-1);
  assert.equal(timed.conditions.disk.device_bytes, 8 * MiB);
  assert.ok(timed.conditions.disk.scheduler && timed.conditions.disk.write_cache);
  assert.ok(
    timed.device_queue_depth > 0 && timed.device_queue_depth <= 8.5,
    `${timed.device_queue_depth}`,
  );
  assert.match(
    await daemon.get(`jobs/${job.id}?format=text`),
    /the block device \/dev\/loop\d+, of 8.00 MiB/,
  );

  for (const workload of ['write', 'mixed'])
    assert.match((await daemon.refuse({ ...READ, workload })).detail, /--erasable raw/);
  assert.match((await daemon.refuse({ ...READ, file_size: 1000 })).detail, /a multiple of/);
  assert.match((await daemon.refuse({ ...READ, file_size: '9MiB' })).detail, /has 8MiB/);
  assert.match(
    (await daemon.refuse({ target: 'raw', file_size: 1, workload: 'metadata' })).detail,
    /needs a directory/,
  );
  const fio = await daemon.expect(200, 'POST', 'jobs?from=fio&target=raw&dry_run=1', {
    body: 'fio --name=all --filename=/dev/sda --rw=randread --direct=1',
  });
  assert.equal(fio.spec.cases[0].file_size, '8MiB');
  assert.ok(read().equals(content));
});

test('an erasable device is checked before every job', options, async (t) => {
  const { device, read } = startLoop(t, Buffer.alloc(16 * MiB));
  const daemon = await startDaemon(t, {
    flags: ['--target', `raw=${device}`, '--erasable', 'raw'],
  });
  const empty = await daemon.run({ ...READ, chunk_size: '64KiB' });
  assert.match(empty.runs[0].warnings.join(), /only zeros/);
  assertAllDone(await daemon.run({ ...WRITE, workload: ['write', 'mixed'] }));
  assert.ok(
    read()
      .subarray(4 * MiB)
      .equals(Buffer.alloc(12 * MiB)),
  );
  assert.ok(
    !read()
      .subarray(4 * MiB - 512, 4 * MiB)
      .equals(Buffer.alloc(512)),
  );

  const isRefused = async (reason) => {
    const before = read();
    const { body } = await daemon.request('POST', 'jobs?wait=60', { body: WRITE });
    assert.match(body.detail ?? body.runs[0].error, reason);
    assert.ok(read().equals(before));
  };
  const held = fs.openSync(device, 'r');
  await isRefused(new RegExp(`in use by process ${process.pid}`));
  fs.closeSync(held);

  system('mkswap', [device]);
  await isRefused(/signature of swap/);
  system('wipefs', ['--all', device]);

  // One partition in a DOS table.
  const table = Buffer.alloc(512);
  table.write('00000000830000000008000000100000', 446, 'hex');
  table.write('55aa', 510, 'hex');
  system('dd', [`of=${device}`, 'conv=fsync'], table);
  await isRefused(/partition table \(dos\)/);

  system('mkfs.ext4', ['-qF', device]);
  await isRefused(/signature of ext4/);
  const point = scratch(t);
  system('mount', ['-o', 'ro', device, point]);
  defer(t, () => system('umount', [point]));
  await isRefused(/signature of ext4|mounted/);
  assertAllDone(await daemon.run(READ));
});

test('only a device can be erasable', async (t) => {
  const flags = ['--target', `plain=${scratch(t)}`, '--erasable'];
  await assert.rejects(startDaemon(t, { flags: [...flags, 'plain'] }), /is no block device/);
  await assert.rejects(startDaemon(t, { flags: [...flags, 'plian'] }), /not a target.*plain/);
});
