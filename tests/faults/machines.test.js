// File systems, cgroups and page sizes that would make a figure mean something else.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { loopDisk, mountObstacle } from '../support/commands.js';
import { assertAllDone, defer, scratch, startDaemon } from '../support/daemon.js';

const ONCE = { samples: 1, warmup: 0 };

const loopObstacle = () =>
  mountObstacle() || (!fs.existsSync('/dev/loop-control') && 'there are no loop devices');

test('ext4 shows only what it really does', { skip: loopObstacle() }, async (t) => {
  const targets = {
    default: await loopDisk(t, 'mkfs.ext4 -q -b 4096'),
    journalled: await loopDisk(t, 'mkfs.ext4 -q -b 4096', 'data=journal'),
  };
  const daemon = await startDaemon(t, {
    flags: Object.entries(targets).flatMap((pair) => ['--target', pair.join('=')]),
  });

  await t.test('data=journal has no direct I/O', async () => {
    const { runs } = await daemon.run({
      ...ONCE,
      workload: ['read', 'write'],
      target: ['default', 'journalled'],
      file_size: 100000,
      cache: 'direct',
    });
    for (const run of runs) {
      if (run.case.target === 'default') {
        assert.equal(run.cache.achieved, true, run.name);
        assert.match(run.warnings.join(), /loop\d+ may have answered from memory/);
      } else if (run.state === 'unsupported') {
        assert.match(run.error, /has no direct I\/O/);
      } else {
        // Before Linux 6.1, only the result shows it.
        assert.equal(run.cache.achieved, false, run.name);
      }
    }
  });

  await t.test("the journal's writes are the file system's own", async () => {
    const spec = { workload: 'write', file_size: '256KiB', chunk_size: '4KiB', fsync: 'chunk' };
    const [{ noise }] = (await daemon.run({ ...ONCE, ...spec })).runs;
    assert.ok(noise.extra_write_bytes_per_second > 0);
  });
});

/** A new cgroup with half a processor, as a wrapper that runs a command in it. */
function quotaGroup(t) {
  const isVersion1 = fs.existsSync('/sys/fs/cgroup/cpu/cpu.cfs_quota_us');
  const group = `/sys/fs/cgroup/${isVersion1 ? 'cpu/' : ''}benchd-test-${process.pid}`;
  try {
    fs.mkdirSync(group);
    defer(t, () => fs.rmdirSync(group));
    const write = (name, value) => fs.writeFileSync(`${group}/${name}`, value, { flag: 'r+' });
    if (isVersion1) write('cpu.cfs_period_us', '2000');
    write(...(isVersion1 ? ['cpu.cfs_quota_us', '1000'] : ['cpu.max', '1000 2000']));
  } catch {
    return null;
  }
  return ['sh', '-c', `echo $$ >${group}/cgroup.procs && exec "$@"`, 'sh'];
}

test('a CPU quota is recorded, planned for and warned of', async (t) => {
  const wrapper = quotaGroup(t);
  if (!wrapper) return t.skip('this user may not set a CPU quota');
  const daemon = await startDaemon(t, { wrapper });
  const job = await daemon.run({
    strategy: 'tuned',
    file_size: '8MiB',
    samples: 1,
    warmup: '200ms',
  });
  const [run] = job.runs;
  assert.deepEqual(
    [run.conditions.cpu_quota, run.chosen.threads, run.noise.throttled_samples],
    [0.5, 1, 1],
  );
  assert.match(run.warnings.join(), /CPU quota throttled 1 of 1 samples/);
  assert.match(await daemon.get(`jobs/${job.id}?format=text`), /cores with a quota of 0.5/);
});

const PAGE_SIZE_FILE = '/sys/kernel/mm/transparent_hugepage/hpage_pmd_size';

test(
  'buffers smaller than a huge page of 32 MiB do without',
  { skip: mountObstacle() || (!fs.existsSync(PAGE_SIZE_FILE) && 'there are no huge pages') },
  async (t) => {
    const standIn = path.join(scratch(t), 'size');
    fs.writeFileSync(standIn, `${2 ** 25}\n`);
    const script = `mount --bind '${standIn}' ${PAGE_SIZE_FILE} && exec "$@"`;
    const daemon = await startDaemon(t, {
      wrapper: ['unshare', '--mount', 'sh', '-c', script, 'sh'],
    });
    const refusal = await daemon.refuse({ file_size: '4MiB', huge_pages: true });
    assert.equal(refusal.field, 'huge_pages');
    assert.match(refusal.detail, /a huge page has 32.0 MiB/);
    const job = await daemon.run({ ...ONCE, file_size: '4MiB', strategy: 'tuned' });
    assertAllDone(job);
    assert.equal(job.runs[0].chosen.huge_pages, false);
    const body = { file_size: '33MiB', huge_pages: true, cache: 'cold' };
    const needs = await daemon.expect(200, 'POST', 'jobs?dry_run=1', { body });
    assert.equal(Math.floor(needs.memory_bytes / 2 ** 20), 64);
  },
);
