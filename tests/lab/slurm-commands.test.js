// What the hub asks of Slurm's commands, and how it reads their answers.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scratch, until } from '../support/daemon.js';
import { fakeSlurm } from '../support/fake-slurm.js';
import { TINY, startHub } from '../support/lab.js';

const SPEC = { ...TINY, platform: 'any' };
const DOWN_OR_RESERVED =
  'Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions';

async function startBoth(t, { flags = [], env } = {}) {
  const slurm = fakeSlurm(t);
  const usual = ['--slurm', 'any=bench', '--url', 'http://127.0.0.1:1', '--lease', '1s'];
  const hub = await startHub(t, { flags: [...usual, ...flags], env: { ...slurm.env, ...env } });
  return { slurm, hub };
}

test('a pending job fails only for a reason that does not pass, and leaves Slurm', async (t) => {
  const { slurm, hub } = await startBoth(t, { flags: ['--offline-wait', '1s'] });
  const down = /stays out of service/;
  const rows = [
    ['Resources'],
    ['ReqNodeNotAvail, May be reserved for other job'],
    ['ReqNodeNotAvail, Reserved for maintenance'],
    ['QOSMaxJobsPerUserLimit'],
    ['AssocGrpCpuLimit'],
    [DOWN_OR_RESERVED, undefined, 'allocated'],
    [DOWN_OR_RESERVED, down, 'drained'],
    [DOWN_OR_RESERVED, down, 'idle*'],
    ['ReqNodeNotAvail, UnavailableNodes:supernode', down],
    ['PartitionTimeLimit', /shorter max_duration/],
    ['QOSMaxWallDurationPerJobLimit', /shorter max_duration/],
    ['AssocMaxCpuMinutesPerJobLimit', /shorter max_duration/],
    ['PartitionConfig', /the partition cannot/],
    ['BadConstraints', /no node meets the constraint/],
    ['MaxMemPerLimit', /SBATCH_MEM_PER_NODE/],
    ['QOSMaxCpuPerJobLimit', /limits of its account or QOS/],
    ['InvalidAccount', /SBATCH_ACCOUNT/],
  ];
  rows.forEach(([reason], i) => slurm.setReason(`n${i}`, reason));
  slurm.setNodes(rows.map(([, , state], i) => `n${i}|${state ?? 'idle'}`));
  const { children } = await hub.submit({ ...SPEC, machines: rows.map((_, i) => `n${i}`) });
  await until('all are submitted', () => slurm.submitted().length === rows.length);

  // This one is the last to come, so the others have waited for long enough when it has.
  slurm.setReason('any', 'PartitionTimeLimit');
  assert.match((await hub.run(SPEC, 60)).error, /\(PartitionTimeLimit\).*max_duration/);
  const waiting = rows.filter(([, error]) => !error).length;
  await until('the failed ones are cancelled', () => slurm.pending().length <= waiting);
  for (const [i, [reason, error]] of rows.entries()) {
    const job = await hub.get(`jobs/${children[i]}`);
    assert.equal(job.state, error ? 'failed' : 'queued', reason);
    assert.ok((job.error ?? job.progress.waits_for).includes(reason), reason);
    if (error) assert.match(job.error, error);
  }
  assert.equal(slurm.submitted().length, rows.length + 1);
  assert.ok(slurm.argumentsOf(slurm.pending()[0]).includes('--mem=0'));
});

test("Slurm's variables set the memory, but filter nothing", async (t) => {
  const ignored = { SQUEUE_PARTITION: 'gpu', SCANCEL_QOS: 'q', SINFO_LOCAL: '1', SBATCH_WAIT: '1' };
  const env = { ...ignored, SBATCH_MEM_PER_NODE: '8G', SBATCH_ACCOUNT: 'lab' };
  const { slurm, hub } = await startBoth(t, { env });
  slurm.setNodes(['n1|']);
  const job = await hub.submit({ ...SPEC, machines: 'all' });
  const id = await until('it is submitted', () => slurm.pending()[0]);
  await hub.cancel(job);
  await until('it is cancelled', () => !slurm.pending().length);
  assert.ok(!slurm.argumentsOf(id).some((word) => word.startsWith('--mem')));
  assert.match(slurm.environmentOf('sbatch'), /^SBATCH_MEM_PER_NODE=8G$/m);
  await hub.stop();
  for (const command of ['sbatch', 'squeue', 'scancel', 'sinfo']) {
    assert.doesNotMatch(slurm.environmentOf(command), RegExp(Object.keys(ignored).join('|')));
  }
});

test('quotes, line breaks and $() stay text in arguments and in the batch script', async (t) => {
  const cwd = scratch(t);
  const odd = `'"$(>made)\`>made\`;`;
  const [logs, ca] = [path.join(cwd, `100%j\n${odd}`), path.join(cwd, `ca\nEND\n${odd}`)];
  const url = `http://127.0.0.1:1/${odd}`;
  const { slurm, hub } = await startBoth(t, {
    flags: [
      ...['--slurm', `${odd}=p${odd}:c${odd}`, '--slurm-logs', logs, '--ca-file', ca],
      ...['--slurm-command', "printf '%s\\0'", '--url', url],
    ],
  });
  await hub.submit({ ...TINY, name: odd, platform: odd, machines: [`-${odd}`] });
  const id = await until('it is submitted', () => slurm.pending()[0]);
  const words = slurm.argumentsOf(id);
  for (const word of [
    `--partition=p${odd}`,
    `--constraint=c${odd}`,
    `--nodelist=-${odd}`,
    `--output=${logs.replace('%', '%%')}/benchd-%j.log`,
  ]) {
    assert.ok(words.includes(word), `${word} in ${words}`);
  }

  const env = { PATH: process.env.PATH, SLURMD_NODENAME: `a\n${odd}` };
  const given = String(execFileSync('sh', ['-c', slurm.scriptOf(id)], { cwd, env })).split('\0');
  assert.deepEqual(
    ['--ca-file', '--name', '--join'].map((flag) => given[given.indexOf(flag) + 1]),
    [ca, env.SLURMD_NODENAME, url],
  );
  assert.deepEqual(fs.readdirSync(cwd), [path.basename(logs)]);

  for (const name of ['a\nb', './hosts', 'a,b', 'n[1-2]', 'a b']) {
    assert.equal((await hub.refuse({ ...SPEC, machines: [name] })).field, 'machines');
  }
  await assert.rejects(startBoth(t, { flags: ['--slurm-logs', `${cwd}/a\\b`] }), /backslash/);
});
