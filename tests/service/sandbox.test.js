// What a project's code can see and use, and who may start it.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { shell } from '../support/commands.js';
import { assertAllDone, scratch, until } from '../support/daemon.js';
import { TOKENS, writeTokens } from '../support/lab.js';
import { command, manifest, newRepository, startWithProject } from '../support/repository.js';

const connects = (port) => `bash -c 'echo >/dev/tcp/127.0.0.1/${port}'`;

function commandLines() {
  return fs.readdirSync('/proc').flatMap((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return [];
    }
  });
}

/** Gives a function that commits one benchmark, and runs it. */
async function startWithCommands(t, options) {
  const repository = newRepository(t, manifest({ it: 'true' }));
  const daemon = await startWithProject(t, repository, options);
  const attempt = async (run, { build, ...spec } = {}) => {
    repository.commit(manifest({ it: run }, build));
    return (await daemon.run(command(spec))).runs[0];
  };
  return { repository, daemon, attempt, port: new URL(daemon.url).port };
}

test('in the sandbox', async (t) => {
  const shared = scratch(t);
  const tokens = path.join(shared, 'tokens');
  fs.writeFileSync(tokens, 'run runner\n');
  fs.writeFileSync(path.join(shared, 'tool'), '');
  const { repository, daemon, attempt, port } = await startWithCommands(t, {
    flags: ['--token-file', tokens, '--sandbox-path', shared, '--build-quota', '32MiB'],
    env: { SECRET: 'hidden' },
  });
  daemon.token = 'runner';

  await t.test('a build and a command see their own folders and the programs', async () => {
    for (const [check, state] of [
      [`test -e ${shared}/tool && touch here /tmp/there "$HOME/home"`, 'done'],
      [`ls ${daemon.state}`, 'failed'],
      [`ls ${repository.directory}`, 'failed'],
      [`grep runner ${tokens}`, 'failed'],
      [`touch ${shared}/new`, 'failed'],
      ['grep -a SECRET /proc/*/environ', 'failed'],
      [`kill -0 ${daemon.process.pid}`, 'failed'],
      [connects(port), 'failed'],
    ]) {
      assert.equal((await attempt(check)).state, state, check);
      assert.equal((await attempt('true', { build: check })).state, state, `build: ${check}`);
    }
  });

  await t.test('nothing outlives its sample', async () => {
    const marker = `${process.pid}.4321`;
    const run = await attempt(`setsid sleep ${marker} >/dev/null 2>&1 &`, { samples: 2 });
    assert.equal(run.state, 'done', run.error);
    assert.ok(!commandLines().some((line) => line.includes(marker)));
  });

  await t.test('limits hold', async () => {
    for (const [run, spec, state, cause] of [
      ['sleep 600', { timeout: '1s' }, 'timeout', /timeout of 1s/],
      ['true', { timeout: '1s', build: 'sleep 600' }, 'timeout', /build/],
      ['head -c 900M /dev/zero | tail', { memory_limit: '64MiB' }, 'oom', /memory/],
      ['for i in $(seq 2500); do sleep 60 & done; wait', {}, 'failed', /processes/],
      ['head -c 200M /dev/zero >big; sleep 60', {}, 'failed', /32(\.0)? MiB/],
      [{ run: 'yes', prints: 'results' }, {}, 'failed', /64(\.0)? MiB/],
    ]) {
      const result = await attempt(run, spec);
      assert.equal(result.state, state, `${run}: ${result.error}`);
      assert.match(result.error, cause);
    }
  });

  await t.test('space that another program frees does not raise the quota', async () => {
    const ballast = path.join(shared, 'ballast');
    await shell(`fallocate -l 200M '${ballast}'`);
    const marker = `0.05${process.pid}`;
    const fill = 'for name in a b c d; do sleep 0.2; head -c 20M /dev/zero >$name; done';
    const result = attempt(
      `while test -e ${ballast}; do sleep ${marker}; done; ${fill}; sleep 600`,
      {
        timeout: '60s',
      },
    );
    await until('it runs', () => commandLines().includes(`sleep\0${marker}\0`));
    fs.rmSync(ballast);
    assert.match((await result).error, /32(\.0)? MiB/);
  });
});

test('a folder that is deep or locked is still cleared away', async (t) => {
  const { daemon, attempt } = await startWithCommands(t);
  const bury = 'mkdir -p $(printf "d/%.0s" $(seq 1500)) && ln -s /usr link && chmod 0 d';
  assert.match((await attempt(bury)).error, /nested too deeply/);
  assert.equal(await shell(`find '${daemon.state}' -name d -prune`), '');
});

test('--build-network opens the network to the build alone', async (t) => {
  const { attempt, port } = await startWithCommands(t, { flags: ['--build-network', 'app'] });
  assert.equal((await attempt('true', { build: connects(port) })).state, 'done');
  assert.equal((await attempt(connects(port))).state, 'failed');
});

test('without bubblewrap, code runs only where --no-sandbox names it', async (t) => {
  const PATH = scratch(t);
  await shell(`ln -s $(command -v git sh tar cp) '${PATH}'`);
  const { daemon } = await startWithCommands(t, { env: { PATH } });
  const { text } = await daemon.request('POST', 'jobs?wait=60', { body: command() });
  assert.match(text, /apt-get install bubblewrap/);
  assert.deepEqual((await daemon.get('runs?state=done')).items, []);

  const open = await startWithCommands(t, { env: { PATH }, flags: ['--no-sandbox', 'app'] });
  const marker = `${process.pid}.8765`;
  const run = await open.attempt(`ls ${open.daemon.state} && (setsid sleep ${marker} &)`);
  assert.deepEqual([run.state, run.conditions.sandbox], ['done', false]);
  assert.ok(!commandLines().some((line) => line.includes(marker)));
});

test('every way to run code needs the role run', async (t) => {
  const flags = ['--token-file', writeTokens(t, `${TOKENS}run runner\n`)];
  const { repository, daemon } = await startWithCommands(t, { flags });
  const bad = repository.commit({});
  daemon.token = 'runner';
  const job = await daemon.run(command({ revision: [repository.first, bad] }));
  assertAllDone(job);
  const yearly = { cron: '0 0 1 1 *' };
  const schedule = (spec) => daemon.expect(201, 'POST', 'schedules', { body: { ...yearly, spec } });
  const [own, plain] = [await schedule(command()), await schedule({ file_size: 1 })];

  daemon.token = 'changer';
  const hidden = { project: 'app', cases: [{ file_size: 1 }, { workload: 'command' }] };
  for (const [method, target, body] of [
    ['POST', 'jobs', command()],
    ['POST', 'jobs', hidden],
    ['POST', 'jobs?dry_run=1', command()],
    ['POST', 'explain', { base: job.runs[0].id, other: job.runs[1].id }],
    ['POST', 'bisect', { project: 'app', good: repository.first, bad }],
    ['POST', 'schedules', { ...yearly, spec: command() }],
    ['PATCH', `schedules/${plain.id}`, { spec: command() }],
    ['PATCH', `schedules/${own.id}`, { interval: '1s' }],
  ])
    assert.match((await daemon.expect(403, method, target, { body })).detail, /role run/);
  await daemon.change(`schedules/${own.id}`, { paused: true });
  await daemon.expect(403, 'PATCH', `schedules/${own.id}`, { body: { paused: false } });
  assert.equal((await daemon.get('jobs')).items.length, 1);
});
