// The `metadata` workload. The conformance test runs each of its strategies on awkward input.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAllDone, BUILD, scratch, startDaemon } from '../support/daemon.js';

const OPERATIONS = ['create', 'stat', 'list', 'rename', 'delete'];
const FILES = { workload: 'metadata', file_size: 100, copies: 40, directories: 4 };

/** A worker that is the real one, started through `prefix` and followed by the shell text `after`. */
function wrappedWorker(t, { prefix = '', after = '' }) {
  const file = path.join(scratch(t), 'worker');
  const real = path.join(BUILD, 'benchd-worker');
  fs.writeFileSync(
    file,
    `#!/bin/sh
[ "$3" = --launch ] && exec '${real}' "$@"
result=$(${prefix} '${real}')
if cd scratch-* 2>/dev/null; then ${after || ':'}; fi
printf '%s\\n' "$result"
`,
    { mode: 0o755 },
  );
  return ['--worker', file];
}

test('each operation is its own work, and is reported in operations a second', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { ...FILES, operation: OPERATIONS, strategy: ['sync', 'tuned'], latency: true };
  const job = await daemon.run({ ...spec, samples: 2, cache: 'cold' });
  assertAllDone(job);
  assert.equal(job.ranking.length, OPERATIONS.length);
  assert.deepEqual(job.notes, ['cache is left out where it is irrelevant: metadata']);
  for (const run of job.runs) {
    const creates = run.case.operation === 'create';
    assert.ok(Math.abs((run.io_operations_per_second * run.time_ns.median) / 40e9 - 1) < 1e-6);
    assert.equal(run.bytes, creates ? 4000 : 0);
    assert.ok(run.latency_ns.p50 > 0);
    assert.equal(run.cache.achieved, null);
    // What lays the files out between iterations is not counted.
    assert.equal(run.counters.write_calls, creates ? 40 : 0, run.name);
  }
  assert.match((await daemon.request('GET', `jobs/${job.id}?format=text`)).text, /IOPS/);
  assert.deepEqual(fs.readdirSync(daemon.files), ['lock']);
});

test('each strategy makes one system call for each file and pass', async (t) => {
  const log = path.join(scratch(t), 'calls');
  const daemon = await startDaemon(t, {
    flags: wrappedWorker(t, { prefix: `strace -f -qq -e trace=%file -o '${log}'` }),
  });
  const calls = {
    create: /O_CREAT/,
    stat: /stat\w*\(\w+, "[^"]*\d"/,
    list: /open.*"scratch-\d+\/\d".*O_DIRECTORY/,
    rename: /rename\w*\(/,
    delete: /unlink\w*\(/,
  };
  for (const strategy of ['sync', 'threads', 'tuned']) {
    for (const [operation, pattern] of Object.entries(calls)) {
      const spec = { ...FILES, operation, strategy, concurrency: 3, passes: 2 };
      assertAllDone(await daemon.run({ ...spec, samples: 1, warmup: 0 }));
      const lines = fs.readFileSync(log, 'utf8').split('\n');
      const made = lines.filter((line) => pattern.test(line)).length;
      assert.equal(made, operation === 'list' ? 8 : 80, `${strategy} ${operation}`);
    }
  }
});

test('a sample that leaves the wrong files fails', async (t) => {
  const faults = [
    ['create', 'rm 1/5', 'expected 10 files in folder 1, but found 9'],
    ['create', 'truncate -s 99 1/5', '1/5 is not a file of the right size'],
    ['create', 'cp 1/9 1/5', '1/5 has the wrong content'],
    ['create', 'mv 1/5 1/6', '1/6 should not be there'],
    ['rename', 'mv 2/6.renamed 2/6', '2/6 should not be there'],
    ['delete', 'touch 3/7', '3/7 should not be there'],
    ['stat', 'rm -r 3', 'cannot list folder 3: No such file or directory'],
  ];
  for (const [operation, after, message] of faults) {
    const daemon = await startDaemon(t, { flags: wrappedWorker(t, { after }) });
    const [run] = (await daemon.run({ ...FILES, operation, samples: 1 })).runs;
    assert.deepEqual([run.state, run.error], ['failed', `verification failed: ${message}`]);
  }
});

test('a case past the limits is refused', async (t) => {
  const daemon = await startDaemon(t);
  const refusals = [
    [{ directories: 0 }, 'directories', /use 1 to 100000/],
    [{ passes: 25001 }, 'passes', /files of its own/],
    [{ operation: 'renmae' }, 'operation', /did you mean "rename"/],
    [{ runtime: 'go', strategy: 'tuned' }, 'strategy', /it has sync, threads/],
  ];
  for (const [settings, field, detail] of refusals) {
    const reply = await daemon.request('POST', 'jobs', { body: { ...FILES, ...settings } });
    assert.deepEqual([reply.status, reply.body.field], [422, field]);
    assert.match(reply.body.detail, detail);
  }
  const looks = { ...FILES, operation: 'stat', passes: 25001 };
  assert.equal((await daemon.request('POST', 'jobs?dry_run=1', { body: looks })).status, 200);
});

test('create syncs each file only when it is asked to', async (t) => {
  const daemon = await startDaemon(t);
  const { runs } = await daemon.run({
    ...{ workload: 'metadata', file_size: 4096, copies: 50, samples: 1, warmup: 0 },
    cases: [{}, { fsync: 'file' }, { operation: 'stat' }],
  });
  assert.deepEqual(
    runs.map((run) => run.case.fsync),
    ['none', 'file', undefined],
  );
  const waits = runs.map((run) => run.counters.voluntary_context_switches);
  assert.ok(waits[0] < 50 && waits[1] >= 50, `${waits}`);
});
