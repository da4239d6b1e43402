// Targets and corpora on a mount that hangs. The tests mostly wait, so they run side by side.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { assertAllDone, defer, scratch, startDaemon, until } from '../support/daemon.js';
import { startFake } from '../support/fake.js';
import { startAgent, startHub, TINY } from '../support/lab.js';
import { NO_MOUNTS, startMount } from '../support/mounts.js';

const ON_NFS = { ...TINY, target: 'nfs' };
const GZIP = { workload: 'gzip', corpus: 'docs', samples: 1, warmup: 0 };

function assertNames(text, directory, { point }) {
  assert.ok(text?.includes(`no answer from ${directory} (${point}, on the mount ${point})`), text);
}

const dryRun = (daemon, body) => daemon.expect(200, 'POST', 'jobs?dry_run=1', { body });

describe('a hung mount', { concurrency: true, skip: NO_MOUNTS }, () => {
  test("ends an agent's job at its deadline, and the agent goes on", async (t) => {
    const mount = await startMount(t);
    fs.writeFileSync(path.join(mount.source, 'a.txt'), 'text');
    const hub = await startHub(t, { flags: ['--lease', '6s'] });
    const flags = ['--corpus', `docs=${mount.point}`, '--target', `nfs=${mount.point}`];
    await startAgent(t, hub, 'one', { flags });
    await mount.hang();

    const job = await hub.run({ ...GZIP, max_duration: '200ms' });
    assert.deepEqual([job.state, job.runs[0].state], ['failed', 'timeout']);
    assert.match(job.error, /^the job reached its max_duration of 200ms; /);
    assertNames(job.error, 'corpus docs', mount);
    assert.equal((await hub.get('alerts')).items[0].kind, 'job_failed');
    assertAllDone(await hub.run(TINY));
    const machine = await hub.get('machines/one');
    assert.equal(machine.state, 'idle');
    assert.match(machine.description.not_answering, /corpus docs/);

    mount.resume();
    assertAllDone(
      await hub.run({
        cases: [
          { workload: 'gzip', corpus: 'docs' },
          { target: 'nfs', file_size: 1 },
        ],
        samples: 1,
      }),
    );
  });

  test('holds up no request, and /health tells of it', async (t) => {
    const mount = await startMount(t);
    const daemon = await startDaemon(t, { flags: ['--target', `nfs=${mount.point}`] });
    await mount.hang();
    const replies = Promise.all(Array.from({ length: 40 }, () => dryRun(daemon, ON_NFS)));
    for (const target of ['jobs', '/metrics', '/']) await daemon.get(target);
    for (const { notes } of await replies) assertNames(notes.at(-1), 'target nfs', mount);
    assert.equal((await daemon.get('health')).status, 'degraded');

    const job = await daemon.run({ ...ON_NFS, timeout: '1s' });
    assert.match(job.error, /^the job made no progress within its timeout of 1s; /);
    assertNames(job.error, 'target nfs', mount);
    mount.resume();
    await until('all is well', async () => (await daemon.get('health')).status === 'ok');
    assert.deepEqual((await dryRun(daemon, ON_NFS)).notes, []);
  });

  test('while files are written does not stop a cancel, a stop or a start', async (t) => {
    const mount = await startMount(t);
    const daemon = await startDaemon(t, { flags: ['--target', `nfs=${mount.point}`] });
    const large = await daemon.submit({ ...ON_NFS, file_size: '4GiB', cache: 'cold' });
    await daemon.reach(large, (progress) => progress.written_bytes > 0);
    await mount.hang();
    await daemon.cancel(large);
    const job = await daemon.finish(large);
    assert.equal(job.state, 'cancelled');
    assertNames(job.error, 'target nfs', mount);
    assertAllDone(await daemon.run(TINY));

    const next = await daemon.submit(ON_NFS);
    await daemon.reach(next, (progress) => progress.phase === 'preparing');
    await daemon.stop();
    await daemon.start();
    await until('it warns', () => daemon.log.includes('starting without'));
    assertNames(daemon.log.replace('without an', 'no'), 'target nfs', mount);
    mount.resume();
    assertAllDone(await daemon.finish(next));
  });

  test('during a sample or the clean-up loses no sample', async (t) => {
    const mount = await startMount(t);
    const daemon = await startFake(
      t,
      { sync: { does: 'wait', after: 1 } },
      { flags: ['--target', `nfs=${mount.point}`] },
    );
    const spec = { ...ON_NFS, strategy: 'sync', cache: 'direct', samples: 2 };
    const first = await daemon.submit(spec);
    await daemon.sampling(2);
    await mount.hang();
    await daemon.cancel(first);
    const [cut] = (await daemon.finish(first)).runs;
    assert.deepEqual([cut.state, cut.samples_ns], ['cancelled', [1e6]]);
    assertNames(cut.error, 'target nfs', mount);

    mount.resume();
    // The first case fails its check, and leaves a folder that is removed after the last sample.
    daemon.rescript({ sync: { does: 'omit' }, async: { does: 'wait' } });
    const cases = [
      { workload: 'gzip', strategy: 'sync', target: 'nfs' },
      { file_size: 1, strategy: 'async' },
    ];
    const second = await daemon.submit({ cases, samples: 1, warmup: 0 });
    await daemon.sampling();
    await mount.hang();
    daemon.release();
    await until('the sample is over', () => !fs.existsSync(`/proc/${daemon.samples()[0].pid}`));
    await daemon.cancel(second);
    const [, whole] = (await daemon.finish(second)).runs;
    assert.deepEqual([whole.state, whole.samples_ns], ['done', [1e6]]);
    assertNames(whole.warnings.at(-1), 'target nfs', mount);
  });
});

test('a request walks a corpus once, and never during a sample', async (t) => {
  const corpus = scratch(t);
  fs.writeFileSync(path.join(corpus, 'only-file'), 'text');
  const trace = path.join(scratch(t), 'trace');
  const daemon = await startFake(
    t,
    { sync: { does: 'wait' } },
    {
      flags: ['--corpus', `docs=${corpus}`],
      wrapper: ['strace', '-Dfqq', '--seccomp-bpf', '-o', trace, '--trace=%%stat', '--signal=none'],
      env: { ASAN_OPTIONS: 'detect_leaks=0' },
    },
  );
  defer(t, () => daemon.release());
  const looks = () => fs.readFileSync(trace, 'utf8').split('"only-file"').length - 1;
  const body = { ...GZIP, level: [1, 2, 3], samples: 6 };
  assert.deepEqual((await dryRun(daemon, body)).notes, []);
  assert.equal(looks(), 1);
  // Every case is tried before this is refused.
  fs.truncateSync(path.join(corpus, 'only-file'), 2 ** 43);
  await daemon.refuse(body);
  assert.equal(looks(), 2);

  await daemon.submit({ ...TINY, strategy: 'sync' });
  await daemon.sampling();
  assert.match((await dryRun(daemon, body)).notes[0], /checked when the job starts/);
  assert.equal(looks(), 2);
});
