// A hub whose database is held by a long write, with a present agent and the released ones.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import test from 'node:test';
import { assertAllDone, BUILD, defer, until } from '../support/daemon.js';
import { spooled, startAgent, startHub, TINY } from '../support/lab.js';
import { releaseBuild, RELEASES } from '../support/releases.js';

/** The hub's first write then waits for this lock, and the others wait for that write. */
async function holdDatabase(t, hub) {
  const holder = spawn('sqlite3', ['-bail', path.join(hub.state, 'benchd.db')]);
  defer(t, () => holder.kill());
  holder.stdin.write(".timeout 20000\nBEGIN IMMEDIATE;\nSELECT 'held';\n");
  await once(holder.stdout, 'data');
  return () => holder.stdin.end();
}

test('beside a long write, reads go on, writes get 503 and agents lose nothing', async (t) => {
  const hub = await startHub(t, { flags: ['--lease', '6s'] });
  const labs = await Promise.all(
    [BUILD, ...RELEASES.map(releaseBuild)].map(async (build, i) => {
      const agent = await startAgent(t, hub, `agent-${i}`, {
        program: path.join(build, 'benchd'),
        script: { sync: { does: 'wait' } },
      });
      const { children } = await hub.submit({
        ...TINY,
        strategy: 'sync',
        machines: [`agent-${i}`],
      });
      await agent.sampling();
      return { agent, id: children[0] };
    }),
  );
  const release = await holdDatabase(t, hub);
  for (const { agent } of labs) agent.release();
  await until('the results wait', () => labs.every(({ agent }) => spooled(agent).length));

  let answered = 0;
  const writes = Array.from({ length: 60 }, async (_, i) => {
    const reply = await (i % 3
      ? hub.request('POST', 'jobs', { body: TINY })
      : hub.request('POST', 'imports', { body: `BenchmarkA 1 ${i + 1} ns/op\n` }));
    answered++;
    return reply;
  });
  for (const target of ['jobs', 'machines', '/metrics', '/']) await hub.get(target);
  assert.ok(answered < writes.length, 'the reads waited for the writes');
  await until('/health tells', async () => /long write/.test((await hub.get('health')).problems));
  for (const { status, headers } of await Promise.all(writes)) {
    assert.deepEqual([status, headers['retry-after']], [503, '5']);
  }

  release();
  for (const job of labs) {
    const ended = await hub.finish(job);
    assertAllDone(ended);
    assert.equal(ended.attempt, 1);
  }
  assert.equal((await hub.get('jobs?parent=none')).items.length, labs.length);
  await until('all is well', async () => (await hub.get('health')).status === 'ok');
});
