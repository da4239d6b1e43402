// Presets, and the claims that judge them.

import Ajv from 'ajv/dist/2020.js';
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAllDone, startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';

test('every preset is a valid spec whose cases all run, with a case for each published figure', async (t) => {
  const daemon = await startDaemon(t);
  // load.test.js runs those for storage.
  const all = (await daemon.get('presets')).items;
  const items = all.filter(({ name }) => !['database', 'etcd', 'nas', 'ssd'].includes(name));
  const valid = new Ajv().compile(await daemon.get('catalog/schema'));
  assert.deepEqual(
    items.map(({ name }) => name),
    [
      'async-patterns',
      'disk',
      'gzip-site',
      'large-files',
      'quick',
      'repeat-read',
      'runtimes',
      'small-files',
    ],
  );
  for (const { name, spec } of all) assert.ok(valid(spec), name);
  for (const { name, spec, published = [] } of items) {
    const job = await daemon.run({ preset: name, scale: 0.002, samples: 1, warmup: 0 });
    assertAllDone(job);
    assert.equal(job.name, name);
    // That one gives the same settings to every workload and strategy.
    if (name !== 'runtimes') assert.doesNotMatch(job.notes.join(), /irrelevant/);
    assert.ok(job.runs.some((run) => run.case.strategy === 'tuned'));
    assert.deepEqual(
      job.claims.map(({ verdict }) => verdict),
      (spec.expect ?? []).map(() => 'unclear'),
      'one sample decides nothing',
    );
    const labels = job.runs.map(({ label }) => label);
    const named = [
      ...published.flatMap((one) => Object.keys(one.time_ms)),
      ...(spec.expect ?? []).flatMap((claim) => claim.case),
    ];
    for (const label of named) assert.ok(labels.includes(label), label);
  }
  assert.match((await daemon.expect(404, 'GET', 'presets/quik')).detail, /did you mean "quick"/);
});

test("runtime replaces only a preset's Node.js, and a claim says when its cases were altered", async (t) => {
  const daemon = await startDaemon(t, { flags: ['--runtime', `other=${process.execPath}`] });
  const job = await daemon.run({
    preset: 'repeat-read',
    runtime: ['node', 'other'],
    passes: 5,
    samples: 1,
  });
  const count = (runtime) => job.runs.filter((run) => run.case.runtime === runtime).length;
  assert.deepEqual(['node', 'other', 'go', 'native'].map(count), [7, 7, 1, 4]);
  assert.deepEqual(
    job.claims.map(({ where }) => where.runtime),
    Array(5).fill(['node', 'other']).flat(),
  );
  for (const claim of job.claims) assert.match(claim.text, /\(cases altered: passes\)$/);

  const unaltered = await daemon.submit({ preset: 'small-files', runtime: 'other', samples: 2 });
  assert.deepEqual(
    unaltered.claims.flatMap(({ altered }) => altered),
    [],
  );
});

test('a claim is judged by the interval, for each combination of swept settings', async (t) => {
  const daemon = await startFake(t, {
    sync: around(1e8),
    async: around(3e8),
    threads: around(0.5e8),
    mmap: { does: 'exit' },
  });
  const cases = ['sync', 'async', 'threads', 'mmap'].map((strategy) => ({
    label: strategy,
    strategy,
  }));
  const expect = [
    { case: 'async', min_ratio: 2, max_ratio: 4, text: 'three times', published_ratio: 3.5 },
    { case: 'async', max_ratio: 2 },
    { case: 'async', min_ratio: 3 },
    { case: 'mmap', min_ratio: 1 },
    { case: ['async', 'threads'], min_ratio: 1 },
    { case: ['async', 'mmap'], min_ratio: 1 },
  ].map((claim) => ({ base: 'sync', ...claim }));
  const job = await daemon.run({ file_size: [1, 2], cases, expect, samples: 6 });
  assert.deepEqual(
    job.claims.map(({ verdict }) => verdict),
    ['holds', 'does_not_hold', 'unclear', 'not_run', 'does_not_hold', 'unclear'].flatMap(
      (verdict) => [verdict, verdict],
    ),
  );
  const [first, second] = job.claims;
  assert.deepEqual(
    [first.text, first.published_ratio, first.where, second.where],
    ['three times', 3.5, { file_sizes: [1] }, { file_sizes: [2] }],
  );
  for (const {
    ratio,
    ratio_ci: [low, high],
    base_run: base,
    case_runs: [other],
  } of [first, second]) {
    assert.ok(
      Math.abs(ratio - job.runs[other].time_ns.median / job.runs[base].time_ns.median) < 1e-9 &&
        low < ratio &&
        ratio < high,
    );
    assert.equal(job.runs[other].work, job.runs[base].work);
  }
  assert.equal(job.claims[8].worst_case, 'threads');
  assert.match(
    await daemon.get(`jobs/${job.id}?format=text`),
    /^holds +[\d.]+ \(.*\) +2 to 4 +3.50 +three times \[file_sizes=1B\]$/m,
  );
});
