// A project's code on agents.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { assertAllDone } from '../support/daemon.js';
import { startAgent, startHub, writeTokens } from '../support/lab.js';
import { command, costHistory } from '../support/repository.js';

test('agents get the source from the hub, if their administrators allow the project', async (t) => {
  const repository = costHistory(t, [100000, 100000, 120000, 120000]);
  const tokens = ['--token-file', writeTokens(t, 'run changer\nagent joiner\n')];
  const hub = await startHub(t, { flags: ['--project', `app=${repository.directory}`, ...tokens] });
  const join = (name, ...flags) => startAgent(t, hub, name, { flags: [...tokens, ...flags] });
  await join('wary', '--allow-project', 'other');
  assert.match((await hub.refuse(command())).detail, /--allow-project app/);
  assert.match((await hub.refuse(command({ machines: ['wary'] }))).detail, /--allow-project app/);

  const ant = await join('ant', '--allow-project', 'app');
  await join('bee', '--allow-project', '*');
  const revision = [repository.first, 'main'];
  const job = await hub.run(command({ revision, machines: ['ant', 'bee'], samples: 6 }));
  assertAllDone(job);
  assert.deepEqual(
    job.comparison.rows.map((row) => [row.other.machine, row.verdict]).sort(),
    ['ant', 'bee'].map((name) => [name, 'slower']),
  );
  assert.equal(fs.existsSync(`${ant.state}/repositories`), false);

  const body = { project: 'app', good: repository.first, bad: 'main', machine: 'bee' };
  const search = await hub.finish(await hub.expect(201, 'POST', 'bisect', { body }));
  assert.deepEqual([search.machine, search.bisection.commit], ['bee', repository.ids[2]]);
});
