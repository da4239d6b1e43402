// gzip and flow, and the runtimes beside the native one.

import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { BUILD, ROOT, assertAllDone, scratch, startDaemon } from '../support/daemon.js';
import { startFake } from '../support/fake.js';
import { NODES, NODE_FLAGS } from '../support/runtimes.js';

const ONCE = { samples: 1, warmup: 0 };

test('the site is the same everywhere, with the spread and ratio of a real one', async (t) => {
  const daemon = await startDaemon(t);
  const { runs } = await daemon.run({
    workload: 'gzip',
    strategy: 'threads',
    concurrency: 2,
    level: [1, 6, 9],
    ...ONCE,
  });
  const folder = path.join(daemon.files, 'site-0');
  const files = Array.from({ length: 170 }, (_, i) => fs.readFileSync(path.join(folder, `${i}`)));
  const sizes = files.map(({ length }) => length).sort((a, b) => a - b);
  assert.deepEqual([sizes[0], sizes.at(-1), runs[0].bytes], [1000, 3000000, 10187512]);
  assert.equal(
    crypto.createHash('sha256').update(Buffer.concat(files)).digest('hex').slice(0, 16),
    'a38ef7aea0a5e7cd',
  );
  const [fast, usual, best] = runs.map((run) => run.bytes / run.output_bytes);
  assert.ok(fast < usual && usual < best && Math.abs(usual - 4) < 0.2);
  assert.deepEqual(fs.readdirSync(daemon.files).sort(), ['lock', 'site-0']);
});

test("a user's corpus is only read, and its links are not followed", async (t) => {
  const [corpus, outside] = [scratch(t), scratch(t)];
  fs.writeFileSync(path.join(corpus, 'page'), 'x'.repeat(5000));
  fs.writeFileSync(path.join(outside, 'secret'), 'y');
  fs.symlinkSync(outside, path.join(corpus, 'folder'));
  fs.symlinkSync(path.join(outside, 'secret'), path.join(corpus, 'file'));
  const stamps = () =>
    ['.', ...fs.readdirSync(corpus)].map((name) => fs.lstatSync(path.join(corpus, name)).ctimeMs);
  const before = stamps();
  const daemon = await startDaemon(t, {
    flags: ['--corpus', `docs=${corpus}`, '--corpus', `none=${scratch(t)}`],
  });
  const job = await daemon.run({
    workload: 'gzip',
    corpus: 'docs',
    runtime: ['native', 'node', 'go'],
    samples: 2,
  });
  assertAllDone(job);
  for (const run of job.runs) assert.deepEqual([run.bytes, run.operations], [5000, 1]);
  assert.deepEqual(stamps(), before);
  assert.match(
    (await daemon.refuse({ workload: 'gzip', corpus: 'none' })).detail,
    /holds no files/,
  );
  assert.match(
    (await daemon.refuse({ workload: 'gzip', corpus })).detail,
    /Known: site, docs, none/,
  );
});

test('output that is wrong, cut short, padded or missing fails', async (t) => {
  const corpus = scratch(t);
  fs.writeFileSync(path.join(corpus, 'page'), 'abc');
  const script = {
    async: { does: 'swap' },
    stream: { does: 'cut' },
    threads: { does: 'append' },
    tuned: { does: 'omit' },
  };
  const daemon = await startFake(t, script, { flags: ['--corpus', `one=${corpus}`] });
  const { runs } = await daemon.run({
    workload: 'gzip',
    corpus: 'one',
    strategy: ['sync', ...Object.keys(script)],
    ...ONCE,
  });
  assert.deepEqual(
    runs.map(({ error }) =>
      error?.replace(`verification failed: the output for ${corpus}/page `, ''),
    ),
    [undefined, 'differs from it', 'is cut short', 'is not valid gzip', 'is missing'],
  );
});

test('tuned and Go never cut a wait short, and coarse timers refuse a fine one', async (t) => {
  const daemon = await startDaemon(t);
  const cases = [
    { strategy: 'tuned' },
    { runtime: 'go', strategy: 'threads' },
    {},
    { runtime: 'node' },
  ];
  const { runs } = await daemon.run({
    workload: 'flow',
    executions: 600,
    steps: 4,
    io_delay: '2.5ms',
    samples: 5,
    cases,
  });
  for (const run of runs.slice(0, 2)) assert.ok(run.time_ns.min >= 10e6);
  for (const run of runs.slice(2)) assert.match(run.error, /whole milliseconds/);
  assertAllDone(
    await daemon.run({ workload: 'flow', executions: 10, io_delay: 0, cases, ...ONCE }),
  );
});

test('a flow that runs out of memory is a result', async (t) => {
  const smallHeap = path.join(scratch(t), 'node');
  fs.writeFileSync(
    smallHeap,
    `#!/bin/sh\nexec '${process.execPath}' --max-old-space-size=48 "$@"\n`,
    { mode: 0o755 },
  );
  const daemon = await startDaemon(t, { flags: ['--runtime', `small=${smallHeap}`] });
  const cases = [{ runtime: 'node' }, { runtime: ['small', 'node'], strategy: 'lib-highland' }];
  const job = await daemon.run({ workload: 'flow', cases, memory_limit: '200MiB', ...ONCE });
  assert.deepEqual(
    [job.state, ...job.runs.map(({ state }) => state)],
    ['done', 'done', 'oom', 'oom'],
  );
  assert.match(job.runs[1].error, /runtime ran out of memory/);
  assert.ok(job.runs[0].rss_growth_bytes > 2 ** 20);
});

test('10,000 files at once work, or fail naming the descriptor limit', async (t) => {
  const spec = {
    file_size: 12,
    passes: 10000,
    concurrency: 'unbounded',
    ...ONCE,
    cases: [{ runtime: 'node', strategy: ['callback', 'async'] }, { strategy: 'async' }],
  };
  const limited = (limits) => startDaemon(t, { wrapper: ['prlimit', `--nofile=${limits}`] });
  assertAllDone(await (await limited('1024:12000')).run(spec));
  const { runs } = await (await limited('500:500')).run(spec);
  for (const run of runs) assert.match(run.error, /descriptor limit of 500/);
});

test(
  "the runner makes Node.js's own calls, which differ by version",
  { skip: !NODES.includes('node13') && !BUILD.endsWith('sanitized') && 'needs Node.js 13.9.0' },
  async (t) => {
    const daemon = await startDaemon(t, { flags: NODE_FLAGS });
    const runtime = ['node', ...NODES.filter((name) => name === 'node13')];
    const { runs } = await daemon.run({
      file_size: '8MiB',
      runtime,
      strategy: ['sync', 'async'],
      ...ONCE,
    });
    const [sync, current, , old] = runs;
    assert.equal(sync.conditions.runtime_version, process.versions.node);
    assert.deepEqual([sync.counters.read_calls, sync.counters.pool_round_trips], [1, 0]);
    assert.ok(current.counters.pool_round_trips >= 16 && current.counters.pool_round_trips <= 20);
    if (old)
      assert.deepEqual(
        [old.conditions.runtime_version, old.counters.pool_round_trips],
        ['13.9.0', 8 * 64 + 4],
      );
  },
);

test('a missing runtime or library names its remedy, and the rest of the preset runs', async (t) => {
  const bare = scratch(t);
  for (const name of ['benchd', 'benchd-worker'])
    fs.copyFileSync(path.join(BUILD, name), path.join(bare, name));
  const runner = path.join(ROOT, 'daemon/runtimes/node');
  fs.cpSync(runner, path.join(bare, 'node'), {
    recursive: true,
    filter: (file) => !file.endsWith('node_modules'),
  });
  const bin = scratch(t);
  const daemon = await startDaemon(t, { program: path.join(bare, 'benchd'), env: { PATH: bin } });
  const spec = { preset: 'async-patterns', scale: 0.001, ...ONCE };
  const byLabel = ({ runs }) =>
    Object.fromEntries(runs.map((run) => [run.label, run.error ?? run.state]));

  const job = await daemon.run(spec);
  assert.deepEqual(
    [job.state, byLabel(job).tuned, job.claims[0].verdict],
    ['done', 'done', 'not_run'],
  );
  assert.match(byLabel(job).callbacks, /apt-get install nodejs/);
  assert.match(byLabel(job).goroutines, /apt-get install golang-go/);

  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  const withNode = byLabel(await daemon.run(spec));
  assert.equal(withNode.callbacks, 'done');
  assert.ok(withNode.q.endsWith(`run: npm ci --ignore-scripts --prefix ${bare}/node`), withNode.q);

  fs.symlinkSync(path.join(runner, 'node_modules'), path.join(bare, 'node/node_modules'));
  const {
    runs: [run],
  } = await daemon.run({
    workload: 'flow',
    runtime: 'node',
    strategy: 'lib-q',
    executions: 1,
    ...ONCE,
  });
  assert.deepEqual([run.state, run.conditions.versions.q], ['done', '1.5.1']);
});
