// A project's own benchmarks: revisions, parameters, builds, printed results and history.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { shell } from '../support/commands.js';
import { assertAllDone, scratch, startDaemon, until } from '../support/daemon.js';
import {
  PRINTS_COST,
  command,
  costHistory,
  manifest,
  newRepository,
  startWithProject,
} from '../support/repository.js';

const MIB = 2 ** 20;

test('without a project, no code runs', async (t) => {
  const daemon = await startDaemon(t);
  assert.match((await daemon.refuse(command())).detail, /--project/);
  await daemon.expect(404, 'GET', 'projects/app');
  assert.ok(!(await daemon.get('access')).roles.includes('run'));
});

test('revisions are cases, and the gate judges each against the first', async (t) => {
  const repository = costHistory(t, [100000]);
  const slow = repository.branch('slow', { cost: '130000' }, 'Cost <b>more</b>');
  repository.branch('same', { other: 'file' });
  repository.branch('broken', { cost: '' });
  const daemon = await startWithProject(t, repository);
  const gate = (status, other, format = 'json') =>
    daemon.expect(status, 'POST', `jobs?wait=120&gate_percent=5&format=${format}`, {
      body: command({ revision: ['main', other], samples: 8 }),
    });

  const job = await gate(409, 'slow');
  assertAllDone(job);
  assert.deepEqual(
    job.runs.map((run) => [run.commit, run.branch, run.result, run.samples_ns.length]),
    [
      [repository.first, 'main', 'BenchmarkWork', 8],
      [slow, 'slow', 'BenchmarkWork', 8],
    ],
  );
  const [row] = job.comparison.rows;
  assert.ok(Math.abs(row.ratio - 1.3) < 0.01, `${row.ratio}`);
  assert.equal(job.comparison.gate.outcome, 'fail');
  assert.match(await daemon.get(`jobs/${job.id}?format=text`), /slow is \w+ "Cost <b>more<\/b>"/);
  assert.doesNotMatch(await gate(409, 'slow', 'md'), /(?<!\\)<b>/);

  assert.equal((await gate(201, 'same')).comparison.gate.outcome, 'pass');
  assert.equal((await gate(201, 'main')).comparison.rows.length, 1);
  assert.equal((await gate(409, 'broken')).comparison.gate.outcome, 'fail');

  const sides = 'project=app&base=branch:main&other=branch:slow';
  assert.equal((await daemon.get(`compare?${sides}`)).rows[0].verdict, 'slower');

  await t.test('an export brings it all to a hub without the project', async (t) => {
    const other = await startDaemon(t);
    const { text } = await daemon.request('GET', 'export');
    await other.expect(201, 'POST', 'imports', { body: text });
    assert.deepEqual((await other.get(`jobs/${job.id}`)).runs, job.runs);
  });
});

test('a revision is fixed when its job is submitted', async (t) => {
  const repository = newRepository(t, manifest({ wait: 'sleep 600', quick: 'true' }));
  const daemon = await startWithProject(t, repository);
  const blocker = await daemon.submit(command({ benchmark: 'wait' }));
  const queued = await daemon.submit(command({ benchmark: 'quick' }));
  const newer = repository.commit({});
  await daemon.cancel(blocker);
  assert.equal((await daemon.finish(queued)).runs[0].commit, repository.first);
  assert.equal((await daemon.run(command({ benchmark: 'quick' }))).runs[0].commit, newer);
});

test('commands', async (t) => {
  const repository = newRepository(t, {
    ...manifest(
      {
        echo: { run: 'printf %s "$WORD" >got', check: 'cat got; false' },
        prepared: { prepare: 'sleep 1; touch ready', run: 'rm ready', check: 'sleep 1' },
        fails: 'seq 1000; echo the last words >&2; exit 3',
        absent: './no-such-program',
        tree: `sh -c 'dd if=/dev/zero of=out bs=64M count=1 conv=fsync' & wait`,
        read: 'cat data',
        silent: { run: 'echo hello', prints: 'results' },
        json: {
          run: `echo '[{"name": "keys", "unit": "ms", "value": 7}]'`,
          prints: 'results',
        },
      },
      'head -c 8M /dev/urandom >data',
    ),
  });
  const daemon = await startWithProject(t, repository);
  const runOf = async (benchmark, more) => (await daemon.run(command({ benchmark, ...more }))).runs;

  await t.test('a parameter reaches a command as it was typed', async () => {
    const WORD = ['$(touch x); `id` "a" \'b\' *', '--help', 'größe'];
    const runs = await runOf('echo', { parameters: { WORD } });
    assert.deepEqual(
      runs.map((run) => run.output),
      WORD.map((word) => [word]),
    );
    for (const name of ['PATH', 'LD_PRELOAD', 'BASH_ENV', 'a b', 'a=b'])
      await daemon.refuse(command({ parameters: { [name]: 'x' } }));
  });

  await t.test('a revision is never an option of git', async () => {
    const file = path.join(scratch(t), 'written');
    for (const revision of [`--output=${file}`, '-h', 'main; true', 'main..main', ':/x', 'nope']) {
      assert.match((await daemon.refuse(command({ revision }))).field, /^revision/);
    }
    assert.equal(fs.existsSync(file), false);
  });

  await t.test('prepare and check are off the clock', async () => {
    const [run] = await runOf('prepared');
    assert.equal(run.state, 'done', run.error);
    assert.ok(run.time_ns.median < 0.9e9);
  });

  await t.test('a failure shows the end of the output', async () => {
    const job = await daemon.run(command({ benchmark: ['fails', 'absent', 'silent'] }));
    const [fails, absent, silent] = job.runs;
    assert.match(fails.error, /status 3/);
    assert.deepEqual(fails.output.slice(-2), ['1000', 'the last words']);
    assert.match(`${absent.error} ${absent.output}`, /no-such-program/);
    assert.deepEqual([silent.state, silent.output], ['failed', ['hello']]);
    assert.match(await daemon.get(`jobs/${job.id}?format=text`), /the last words/);
  });

  await t.test('memory and I/O are those of the whole tree', async () => {
    const [run] = await runOf('tree');
    assert.ok(run.peak_rss_bytes >= 64 * MIB, `${run.peak_rss_bytes}`);
    assert.ok(run.counters.storage_write_bytes >= 64 * MIB, JSON.stringify(run.counters));
    assert.ok(run.metrics.cpu.median > 1e6);
  });

  await t.test("a cold cache reads the checkout's files from the disk", async () => {
    const [cold, warm] = await runOf('read', { cache: ['cold', 'warm'] });
    assert.ok(cold.counters.storage_read_bytes >= 8 * MIB);
    assert.ok(warm.counters.storage_read_bytes < MIB);
    assert.deepEqual([cold.cache.achieved, cold.cache.resident_fraction], [true, 0]);
  });

  await t.test("results can be in any importer's format", async () => {
    const [run] = await runOf('json', { samples: 3 });
    assert.deepEqual([run.result, run.samples_ns], ['keys', [7e6, 7e6, 7e6]]);
  });

  await t.test('a project lists its revisions and benchmarks', async () => {
    const project = await daemon.get('projects/app');
    assert.deepEqual([project.revisions, project.benchmarks.length], [['main'], 8]);
    assert.match((await daemon.refuse(command({ benchmark: 'fail' }))).detail, /fails/);
  });
});

test('benchd.json as people save it', async (t) => {
  const clean = JSON.stringify({ benchmarks: { größe: { run: 'true' } } }, null, 2);
  const repository = newRepository(t, { 'benchd.json': clean });
  const daemon = await startWithProject(t, repository);
  const read = (content) => {
    repository.commit({ 'benchd.json': content });
    return daemon.get('projects/app');
  };
  for (const same of [
    `\ufeff${clean}`,
    `${clean.replaceAll('\n', '\r\n')}\r\n\r\n`,
    Buffer.from(`\ufeff${clean}`, 'utf16le'),
  ])
    assert.deepEqual((await read(same)).benchmarks, [{ name: 'größe', run: 'true' }]);
  for (const [content, cause] of [
    ['', /empty/],
    [clean.replace('"true"', '"true",'), /line \d/],
    [clean.replace('"run"', '"rnu"'), /run/],
    [clean.replace('"true"', '["true"]'), /one command as text/],
    [`${clean}${' '.repeat(2 * MIB)}`, /large/],
  ]) {
    assert.match((await read(content)).problem, cause);
    assert.match((await daemon.refuse(command())).detail, cause);
  }
});

test('builds are kept by commit, within the quota', async (t) => {
  const build = 'head -c 3M /dev/zero >big; cat /proc/sys/kernel/random/uuid >stamp';
  const repository = newRepository(t, manifest({ stamp: 'cat stamp; echo >stamp; false' }, build));
  const daemon = await startWithProject(t, repository, { flags: ['--build-quota', '8MiB'] });
  const stampOf = async (revision) => (await daemon.run(command({ revision }))).runs[0].output[0];
  // Installing a program rightly makes a build stale, and another suite installs a package.
  const lastInstall = () => fs.statSync('/usr/bin').ctimeMs;
  let stamp, again, installed;
  do {
    installed = lastInstall();
    [stamp, again] = [await stampOf(repository.first), await stampOf(repository.first)];
  } while (installed !== lastInstall());
  assert.match(stamp, /^[\da-f-]{36}$/);
  assert.equal(again, stamp);
  for (let i = 0; i < 3; i++) assert.notEqual(await stampOf(repository.commit({})), stamp);
  assert.ok(parseInt(await shell(`du -sk '${daemon.state}/builds'`)) <= 8 * 1024);
  assert.notEqual(await stampOf(repository.first), stamp);
});

test('history is in the order of the commits, whenever they were measured', async (t) => {
  const repository = costHistory(t, [1000, 2000, 3000, 4000]);
  const daemon = await startWithProject(t, repository);
  let series;
  for (const i of [2, 0, 3, 1])
    series = (await daemon.run(command({ revision: repository.ids[i] }))).runs[0].series_id;
  const { points, branch } = await daemon.get(`series/${series}`);
  assert.deepEqual([branch, points.map(({ commit }) => commit)], ['main', repository.ids]);
});

test('a schedule follows a branch, and measures only its new commits', async (t) => {
  const repository = newRepository(t, { ...manifest({ work: PRINTS_COST }), cost: '1000' });
  const daemon = await startWithProject(t, repository);
  await daemon.expect(201, 'POST', 'schedules', { body: { interval: '1s', spec: command() } });
  const measured = async () => (await daemon.get('runs')).items.map(({ commit }) => commit).sort();
  await until('the tip is measured', async () => (await measured()).length === 1);
  const all = [repository.first, repository.commit({}), repository.commit({})];
  await until('the new ones are', async () => (await measured()).length >= 3);
  const [{ id }] = (await daemon.get('schedules')).items;
  for (let turns = 0; turns < 2; turns++) {
    const { next_at: next } = await daemon.get(`schedules/${id}`);
    await until('a turn passes', async () => (await daemon.get(`schedules/${id}`)).next_at > next);
  }
  assert.deepEqual(await measured(), all.sort());
});

test('no build runs while another daemon of the host takes samples', async (t) => {
  const repository = newRepository(
    t,
    manifest({ built: 'cat built; false' }, 'date +%s%3N >built'),
  );
  const sharedLock = ['--host-lock', path.join(scratch(t), 'host')];
  const builder = await startWithProject(t, repository, { flags: sharedLock });
  const neighbour = await startDaemon(t, { flags: sharedLock });
  assert.equal((await builder.refuse(command({ exclusive: false }))).field, 'exclusive');

  const load = await neighbour.submit({ file_size: 4096, duration: '10m', exclusive: false });
  await neighbour.reach(load, ({ phase }) => phase === 'sampling');
  const job = await builder.submit(command());
  await builder.reach(job, ({ phase }) => phase === 'waiting');
  assert.equal((await builder.get(`jobs/${job.id}?wait=1`)).progress.phase, 'waiting');
  const freedAt = Date.now();
  await neighbour.cancel(load);
  const [builtAt] = (await builder.finish(job)).runs[0].output;
  assert.ok(Number(builtAt) >= freedAt, builtAt);
});
