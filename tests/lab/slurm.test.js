import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertAllDone, scratch, until } from '../support/daemon.js';
import { TINY, startHub, writeTokens } from '../support/lab.js';
import { freePort } from '../support/network.js';
import { command, costHistory } from '../support/repository.js';
import { SimulatedAgent } from '../support/simulated-agent.js';
import { slurmObstacle, startCluster } from '../support/slurm.js';

const skip = slurmObstacle();
const SLOW = { workload: 'flow', executions: 1, steps: 1, io_delay: '200ms', warmup: 0 };
// What a login shell may have set. It must not hide the hub's jobs and nodes.
const FILTERS = { SQUEUE_PARTITION: 'gpu', SCANCEL_PARTITION: 'gpu', SINFO_PARTITION: 'gpu' };

async function startBoth(t, ...more) {
  const cluster = await startCluster(t);
  const port = await freePort();
  const places = ['any=bench', 'fast=bench:ssd', 'slow=bench:hdd', 'wrong=nowhere'];
  const flags = [
    ...places.flatMap((place) => ['--slurm', place]),
    ...['--url', `http://127.0.0.1:${port}`, '--lease', '3s', '--token-file', writeTokens(t)],
    ...more,
  ];
  const hub = await startHub(t, { port, flags, env: { ...cluster.env, ...FILTERS } });
  const queue = async (format, ...filters) =>
    (await cluster.run('squeue', '-h', '-o', format, ...filters)).split('\n').filter(Boolean);
  const emptied = () => until('Slurm has nothing left', async () => !(await queue('%i')).length);
  return { cluster, hub, queue, emptied };
}

function commandLines() {
  return fs.readdirSync('/proc').map((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  });
}

const underWay = ({ samples_done: done }) => done > 0;

test('two groups that want the same nodes both get their totals', { skip }, async (t) => {
  const { hub } = await startBoth(t);
  const spec = { ...TINY, platform: 'any', together: true, duration: '100ms', rate: 100 };
  const jobs = await Promise.all(
    [
      ['node1', 'node2'],
      ['node2', 'node1'],
    ].map((machines) => hub.submit({ ...spec, machines })),
  );
  for (const job of jobs) assert.equal((await hub.finish(job, 90)).totals[0].clients.length, 2);
});

test('a Slurm platform runs jobs on nodes, which become machines', { skip }, async (t) => {
  const logs = `${scratch(t)}/100%j 'a'`;
  const { hub, queue, emptied } = await startBoth(t, '--slurm-logs', logs);
  const first = await hub.run({ ...TINY, platform: 'slow' }, 60);
  assertAllDone(first);
  assert.equal(first.machine, 'node2');
  assert.deepEqual(fs.readdirSync(logs), ['benchd-1.log']);
  const both = await hub.run({ ...TINY, platform: 'any', machines: 'all' }, 60);
  assertAllDone(both);
  assert.deepEqual(
    both.runs.map(({ machine }) => machine),
    ['node1', 'node2'],
  );
  assert.deepEqual(
    (await hub.get('machines')).items.map(({ name, kind, state }) => `${name} ${kind} ${state}`),
    ['node1 slurm idle', 'node2 slurm idle'],
  );
  const refused = await hub.run({ ...TINY, platform: 'wrong' }, 60);
  assert.match(refused.error, /Invalid partition name/);
  await emptied();
  assert.deepEqual(await queue('%T', '--states=all'), Array(3).fill('COMPLETED'));

  assert.match((await hub.refuse(TINY)).detail, /needs a platform: any, fast/);
  await hub.change('machines/node1', { retired: true });
  await hub.change('machines/node2', { drained: true });
  const waiting = await hub.submit({ ...TINY, platform: 'slow' });
  await hub.reach(waiting, (progress) => /drained or retired/.test(progress.waits_for));
  await hub.change('machines/node2', { drained: false });
  assertAllDone(await hub.finish(waiting, 60));
  const rest = await hub.submit({ ...SLOW, samples: 1000, platform: 'any', machines: 'all' });
  assert.equal(rest.children.length, 1);

  await hub.stop();
  hub.command = hub.command.filter(
    (word, i, all) => word !== '--slurm' && all[i - 1] !== '--slurm',
  );
  await hub.start();
  assert.equal((await hub.finish(rest)).parts[0].error, 'the hub no longer uses Slurm');
});

test(
  'pending reasons and cancels are followed; a credential is for one job',
  { skip },
  async (t) => {
    const { cluster, hub, queue, emptied } = await startBoth(t);
    const running = await hub.submit({ ...SLOW, samples: 1000, platform: 'fast' });
    await hub.reach(running, underWay);
    const [id] = await queue('%i');
    assert.match(await cluster.run('scontrol', 'show', 'job', id), /OverSubscribe=NO/);
    const script = await cluster.run('scontrol', 'write', 'batch_script', id, '-');
    const [, token] = /^agent (\S+)$/m.exec(script);
    assert.ok(!commandLines().some((line) => line.includes(token)));

    const pending = await hub.submit({ ...TINY, platform: 'fast' });
    await hub.reach(pending, (progress) =>
      /^Slurm job \d+ \(PENDING, Res/.test(progress.waits_for),
    );
    const thief = new SimulatedAgent(hub, 'elsewhere', { token });
    assert.equal((await thief.join()).status, 409);
    await hub.expect(403, 'GET', 'jobs', { headers: { Authorization: `Bearer ${token}` } });
    assert.equal((await hub.cancel(pending)).state, 'cancelled');
    await until('Slurm drops it', async () => (await queue('%i')).length === 1);

    await hub.cancel(running);
    const [run] = (await hub.finish(running, 20)).runs;
    assert.ok(run.state === 'cancelled' && run.samples_ns.length > 0);
    await emptied();
    assert.equal((await new SimulatedAgent(hub, 'node1', { token }).join()).status, 409);
    thief.token = token.replace(/.$/, (digit) => (digit === '0' ? '1' : '0'));
    assert.equal((await thief.join()).status, 401);

    const removed = await hub.submit({ ...SLOW, samples: 1000, platform: 'fast' });
    await hub.reach(removed, underWay);
    await cluster.run('scancel', ...(await queue('%i')));
    const ended = await hub.finish(removed, 30);
    assert.equal(ended.state, 'cancelled');
    assert.match(ended.error, /^Slurm job \d+ ended as CANCELLED/);
    assert.ok(!hub.log.includes(token));
  },
);

test('a job outlasts a failed node and a restart of the hub', { skip }, async (t) => {
  const { cluster, hub, queue, emptied } = await startBoth(t, '--offline-wait', '1s');
  const job = await hub.submit({ ...SLOW, samples: 15, platform: 'any' });
  const { machine: failing } = await hub.reach(job, underWay);
  await cluster.failNode(failing);
  await until('another node has it', async () => (await hub.get(`jobs/${job.id}`)).attempt === 2);
  await hub.stop('SIGKILL');
  await hub.start();
  const ended = await hub.finish(job, 60);
  assertAllDone(ended);
  assert.notEqual(ended.machine, failing);
  assert.equal(ended.attempt, 2);
  await emptied();
  assert.deepEqual((await queue('%T', '--states=all')).sort(), ['COMPLETED', 'NODE_FAIL']);

  const parent = await hub.run({ ...TINY, platform: 'any', machines: 'all' }, 60);
  assert.deepEqual([parent.state, parent.error], ['done', `failed on ${failing}`]);
  await emptied();

  await cluster.run('scontrol', 'update', 'PartitionName=bench', 'MaxTime=60');
  const tooLong = await hub.run({ ...TINY, platform: 'any' }, 60);
  assert.match(tooLong.error, /PartitionTimeLimit.*shorter max_duration/);
  await emptied();
});

test("a node builds and measures a project's revisions", { skip }, async (t) => {
  const repository = costHistory(t, [100000, 120000]);
  const tokens = ['--token-file', writeTokens(t, 'run changer\n')];
  const { hub } = await startBoth(t, '--project', `app=${repository.directory}`, ...tokens);
  const job = await hub.run(command({ platform: 'any', revision: repository.ids, samples: 6 }));
  assertAllDone(job);
  assert.match(job.machine, /^node/);
  assert.equal(job.comparison.rows[0].verdict, 'slower');
});
