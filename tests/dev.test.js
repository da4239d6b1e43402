import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import test from 'node:test';
import { ROOT, defer, scratch, until } from './support/daemon.js';

test('./dev run prints a first table once, and the address each time', async (t) => {
  const directory = scratch(t);
  const outputOfRun = async () => {
    const child = spawn(path.join(ROOT, 'dev'), [
      'run',
      '--listen',
      '127.0.0.1:0',
      '--state-dir',
      directory,
      '--host-lock',
      `${directory}/host`,
    ]);
    defer(t, () => child.kill('SIGKILL'));
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    await until('it has greeted', () => /Dashboard: http:\/\/127.0.0.1:\d+\//.test(output), 200);
    child.kill();
    assert.deepEqual(await once(child, 'close'), [0, null]);
    return output;
  };
  assert.match(await outputOfRun(), /: done\n[^]*95% interval/);
  assert.doesNotMatch(await outputOfRun(), /95% interval/);
});
