// A machine's system as its platform, and the self-test.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attempt } from '../support/commands.js';
import { BUILD, scratch, startDaemon } from '../support/daemon.js';
import { TINY, startAgent, startHub } from '../support/lab.js';

test('a platform that suggests another system gets a warning', async (t) => {
  const daemon = await startDaemon(t);
  for (const [platform, suggested] of [
    ['windows', 'windows'],
    ['Win11-SSD', 'windows'],
    ['mac_mini', 'macos'],
    ['linux'],
    ['twin-machine'],
    ['ubuntu-on-windows'],
  ]) {
    const [run] = (await daemon.run({ ...TINY, platform })).runs;
    assert.equal(run.conditions.os, 'linux');
    assert.equal(
      /suggests (\w+), but this was measured on linux/.exec(run.warnings)?.[1],
      suggested,
    );
  }
  const tagged = await startDaemon(t, { flags: ['--platform', 'windows'] });
  assert.match(tagged.log, /suggests windows, but this machine runs linux/);
});

test("a system's name is a platform, unless a machine has it as a tag", async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'ant');
  assert.equal((await hub.run({ ...TINY, platform: 'linux' })).machine, 'ant');
  assert.equal((await hub.refuse({ ...TINY, platform: 'macos' })).field, 'platform');
  await startAgent(t, hub, 'bee', { flags: ['--platform', 'linux'] });
  const { runs } = await hub.run({ ...TINY, platform: 'linux', machines: 'all' });
  assert.deepEqual(
    runs.map(({ machine }) => machine),
    ['bee'],
  );
});

test('the self-test passes, fails with a worker that cheats, and leaves nothing', async (t) => {
  const state = scratch(t);
  const selfTest = (...flags) =>
    attempt(
      path.join(BUILD, 'benchd-agent'),
      ['--self-test', '--state-dir', state, '--host-lock', path.join(scratch(t), 'host'), ...flags],
      { env: { ...process.env, PATH: state } },
    );
  const good = await selfTest();
  assert.equal(good.status, 0, good.stdout + good.stderr);
  assert.match(good.stdout, /^[5-9]\d cases passed, \d+ are unsupported here, 0 failed$/m);
  const bad = await selfTest('--worker', path.join(BUILD, 'faulty-worker'));
  assert.equal(bad.status, 1);
  assert.match(bad.stdout, /verification failed/);
  assert.deepEqual(fs.readdirSync(state), []);
});
