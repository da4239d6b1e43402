// What each runtime is, what its work costs others, and its code. conformance.test.js runs their strategies.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { mountObstacle, shell } from '../support/commands.js';
import { ROOT, assertAllDone, defer, scratch, startDaemon } from '../support/daemon.js';
import { TINY, startAgent, startHub } from '../support/lab.js';
import { BUN, DENO, PYTHONS, WITH_BUN_AND_DENO } from '../support/runtimes.js';

const named = (programs) =>
  Object.entries(programs).flatMap((pair) => ['--runtime', pair.join('=')]);

test("an agent's --runtime is asked what it is", async (t) => {
  const python = (await shell('python3 -c "import sys; print(sys.executable)"')).trim();
  const programs = { a: BUN, b: DENO, c: python, d: process.execPath };
  const hub = await startHub(t);
  await startAgent(t, hub, 'ant', { flags: named(programs) });
  const job = await hub.run({
    ...TINY,
    runtime: Object.keys(programs),
    strategy: 'async',
    pool_size: 2,
  });
  assertAllDone(job);
  assert.deepEqual(
    job.runs.map((run) => [run.conditions.runtime_name, run.case.pool_size]),
    [
      ['Bun', undefined],
      ['Deno', undefined],
      ['Python', undefined],
      ['Node.js', 2],
    ],
  );
  for (const { case: settings, conditions } of job.runs) {
    const own = await shell(`'${programs[settings.runtime]}' --version`);
    assert.equal(conditions.runtime_version, /\d+\.\d+\.\d+/.exec(own)[0]);
  }
  assert.match(job.notes.join(), /pool_size is left out where it is irrelevant: a async, b async/);
  assert.match(await hub.get(`jobs/${job.id}?format=text`), /Runtime: a \(Bun \d/);
  assertAllDone(await hub.run({ ...TINY, runtime: 'a', strategy: 'bun-file' }));
  assert.match(
    (await hub.refuse({ ...TINY, runtime: 'd', strategy: 'bun-file' })).detail,
    /no strategy/,
  );
  const wrong = await hub.run({ ...TINY, runtime: 'c', runtime_kind: 'node' });
  assert.match(wrong.runs[0].error, /is Python, and not Node\.js/);

  const body = { base: job.runs[0].id, other: job.runs[1].id, samples: 1 };
  const why = await hub.finish(await hub.expect(201, 'POST', 'explain', { body }));
  assertAllDone(why);
  assert.deepEqual(Object.keys(why.inquiry.settings), ['runtime']);
});

test('a runtime that is missing says how to get it, and Bun as node is Bun', async (t) => {
  const PATH = scratch(t);
  fs.symlinkSync(BUN, path.join(PATH, 'node'));
  const daemon = await startDaemon(t, { env: { PATH } });
  for (const [runtime, remedy] of [
    ['bun', /npm install -g bun/],
    ['deno', /npm install -g deno/],
    ['python', /apt-get install python3/],
  ])
    assert.match((await daemon.refuse({ ...TINY, runtime })).detail, remedy);
  const { runs } = await daemon.run({ ...TINY, runtime: 'node' });
  assert.deepEqual([runs[0].state, runs[0].conditions.runtime_name], ['done', 'Bun']);

  const present = await daemon.expect(200, 'POST', 'jobs?dry_run=1', {
    body: { preset: 'runtimes' },
  });
  assert.ok(present.cases.every(({ unsupported }) => !unsupported));
  assert.ok(present.cases.some(({ name }) => /bun-file.*runtime=node/.test(name)));
  assert.match(present.notes.join(), /apt-get install python3/);
});

test(
  'a free-threaded Python is recorded as such',
  { skip: !PYTHONS['python-free'] && !process.env.CI },
  async (t) => {
    const program = path.join(ROOT, 'build/pythons/free/bin/python3');
    const daemon = await startDaemon(t, { flags: named({ python: program }) });
    const { runs } = await daemon.run({ ...TINY, runtime: 'python' });
    assert.match(runs[0].conditions.runtime_version, /^3\.\d+\.\d+ free-threaded$/);
  },
);

test('the probe is late for blocking work, and served beside waiting work', async (t) => {
  const daemon = await startDaemon(t, { env: WITH_BUN_AND_DENO });
  const waits = { workload: 'flow', executions: 1, steps: 1, io_delay: '300ms', warmup: 0 };
  const blocking = [{ strategy: 'tuned' }, { runtime: 'python', strategy: 'sync' }];
  const waiting = [
    { runtime: ['native', 'node', 'bun', 'deno', 'python'] },
    { runtime: 'go', strategy: 'sync' },
  ];
  const job = await daemon.run({
    ...waits,
    loop_delay: true,
    samples: 2,
    cases: [...blocking, ...waiting],
  });
  assertAllDone(job);
  for (const [i, { name, loop_delay_ns: delay, metrics }] of job.runs.entries()) {
    if (i < blocking.length) assert.ok(delay.max > 290e6 && delay.p50 > 140e6, name);
    else assert.ok(delay.p50 < 70e6, name);
    assert.ok(metrics.loop_delay_p99.median >= metrics.loop_delay_p50.median);
  }
  assert.equal((await daemon.run({ ...waits, samples: 1 })).runs[0].loop_delay_ns, undefined);

  const own = { runtime: 'node', file_size: '64MiB', copies: 4, loop_delay: true, samples: 1 };
  const [run] = (await daemon.run(own)).runs;
  assert.ok(Math.abs(run.loop_delay_ns.max / run.time_ns.median - 1) < 0.2);
});

test('every strategy shows lines of its real source', async (t) => {
  const daemon = await startDaemon(t);
  for (const { runtime, workload, name } of (await daemon.get('catalog')).strategies) {
    const query = `runtime=${runtime}&workload=${workload}&strategy=${name}`;
    const { excerpts } = await daemon.get(`catalog/source?${query}`);
    assert.ok(excerpts.length > 0, query);
    for (const { file, line, code } of excerpts) {
      const lines = fs.readFileSync(path.join(ROOT, file), 'utf8').split('\n');
      assert.ok(
        lines
          .slice(line - 1)
          .join('\n')
          .startsWith(code),
        `${query}: ${file}`,
      );
      assert.ok(code.split('\n').length < 75, `${query}: ${file}`);
    }
  }
  const textOf = (query) => daemon.get(`catalog/source?${query}&format=text`);
  assert.match(await textOf('runtime=python&workload=copy'), /shutil\.copyfile\(/);
  assert.match(await textOf('runtime=bun&strategy=bun-file'), /Bun\.file\(/);
  const timed = await daemon.run({ file_size: 4096, duration: '10ms', samples: 1 });
  assert.match(await textOf(`run=${timed.runs[0].id}`), /run_blocking/);
  assert.match((await daemon.expect(404, 'GET', 'catalog/source?strategy=snyc')).detail, /sync/);
  await daemon.expect(404, 'GET', '/daemon/runtimes/go/read.go');
});

const lacksXfs =
  !/xfs/.test(fs.readFileSync('/proc/filesystems', 'utf8')) && 'the kernel has no XFS';

test(
  'a copy that shares its blocks is ranked apart',
  { skip: mountObstacle() || lacksXfs },
  async (t) => {
    const [image, directory] = [path.join(scratch(t), 'image'), scratch(t)];
    await shell(
      `truncate -s 320M '${image}'; mkfs.xfs -q '${image}'; mount -o loop '${image}' '${directory}'`,
    );
    defer(t, () => shell(`umount --lazy '${directory}'`));
    const daemon = await startDaemon(t, { flags: ['--target', `xfs=${directory}`] });
    const strategy = ['sync', 'copy_file_range', 'sendfile', 'tuned'];
    const job = await daemon.run({
      workload: 'copy',
      file_size: '1MiB',
      target: 'xfs',
      strategy,
      samples: 2,
    });
    assertAllDone(job);
    assert.deepEqual(
      job.runs.map((run) => Boolean(run.shared_reference)),
      [false, true, false, false],
    );
    assert.match(job.runs[1].warnings.join(), /no data was moved/);
    assert.deepEqual(
      job.ranking.map(({ rows }) => rows.length),
      [3, 1],
    );
  },
);
