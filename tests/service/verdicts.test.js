// Comparisons, gates, baselines, change points, noise and `samples: auto`.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import test from 'node:test';
import { defer } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';

const BASIC = { file_size: 1, samples: 6 };
const compare = (daemon, base, other, more = '') =>
  daemon.get(`compare?base=job:${base.id}&other=job:${other.id}${more}`);

async function jobOf(daemon, script, spec = {}) {
  daemon.rescript(script);
  return daemon.run({ ...BASIC, strategy: Object.keys(script), ...spec });
}

/** Single-sample jobs, which are all that a history needs. */
async function historyOf(daemon, medians, behaviour = {}, spec = {}) {
  const jobs = [];
  for (const median of medians)
    jobs.push(
      await jobOf(
        daemon,
        { sync: { times: [median * 1e6], ...behaviour } },
        { samples: 1, ...spec },
      ),
    );
  return jobs;
}

test('ties do not hide a change, and too few samples do not read as no difference', async (t) => {
  const daemon = await startFake(t, {});
  const rowOf = async (sync, async) => {
    const { runs } = await jobOf(
      daemon,
      { sync: { times: sync }, async: { times: async } },
      { samples: sync.length },
    );
    return (await daemon.get(`compare?base=run:${runs[0].id}&other=run:${runs[1].id}`)).rows[0];
  };
  const tied = await rowOf([50, 50, 51, 50, 50], [40, 40, 40, 40, 40]);
  assert.deepEqual(
    [tied.ratio, tied.p_value.toFixed(4), tied.verdict, tied.provisional],
    [0.8, '0.0079', 'faster', false],
  );
  assert.deepEqual([tied.differences, tied.confounded], [['strategy'], false]);
  assert.equal((await rowOf([10, 11, 12], [20, 21, 22])).verdict, 'too_few_samples');
});

test('jobs are matched case by case, in every format', async (t) => {
  const daemon = await startFake(t, {});
  const base = await jobOf(daemon, { sync: around(1e8), async: around(1e8), mmap: around(1e8) });
  const other = await jobOf(daemon, { sync: around(1e8), async: around(4e8), tuned: around(1) });
  const result = await compare(daemon, base, other);
  assert.deepEqual(
    result.rows.map((row) => [row.ratio, row.verdict, row.provisional]),
    [
      [1, 'no_clear_difference', true],
      [4, 'slower', true],
    ],
  );
  assert.deepEqual(
    [result.geomean_ratio, result.only_in_base, result.only_in_other],
    [2, ['read mmap 1B'], ['read tuned 1B']],
  );
  assert.match(
    await compare(daemon, base, other, '&format=text'),
    /read async 1B +100 ms +400 ms +4.00 \(.*slower \(provisional\)/,
  );
  assert.match(
    await compare(daemon, base, other, '&format=md'),
    /^- Of 2 results.*\n\n\| case .*\n\|---\|---:.*\n\| read sync 1B \| 100 ms/,
  );
  const lines = (await compare(daemon, base, other, '&format=csv')).split('\r\n');
  assert.match(lines[2], /^read async 1B,,testbed,testbed,time,ns,100000000,400000000,6,6,4,/);
  assert.match(lines[3], /^read mmap 1B,+only_in_base/);

  for (const query of [
    '',
    'base=x&other=y',
    `base=jb:${base.id}&other=job:x`,
    `base=job:${base.id}&vary=strategy:sync`,
    `base=job:a&other=job:b&metric=speed`,
    `base=job:a&other=job:b&gate_percent=five`,
  ]) {
    await daemon.expect(400, 'GET', `compare?${query}`);
  }
  for (const missing of ['job', 'run', 'machine', 'platform', 'baseline']) {
    await daemon.expect(404, 'GET', `compare?base=job:${base.id}&other=${missing}:none`);
  }
});

test("users' labels stay text in Markdown and in a spreadsheet", async (t) => {
  const daemon = await startFake(t, {});
  const job = await daemon.run({ file_size: 1, samples: 1, cases: [{ label: '=1+1 | <b>"x"' }] });
  assert.ok((await compare(daemon, job, job, '&format=csv')).includes(`,"'=1+1 | <b>""x""",`));
  assert.ok((await compare(daemon, job, job, '&format=md')).includes('=1+1 \\| \\<b\\>'));
});

test('vary pairs cases within a job, and metric judges another figure', async (t) => {
  const daemon = await startFake(t, {
    sync: { ...around(1e8), rss: 2e7 },
    stream: { ...around(3e8), rss: 1e7 },
  });
  const job = await daemon.run({ file_size: [1, 2], strategy: ['sync', 'stream'], samples: 6 });
  const address = `compare?base=job:${job.id}&vary=strategy:sync,stream`;
  const { rows } = await daemon.get(address);
  assert.deepEqual(
    rows.map((row) => [row.other.name, row.verdict, row.provisional]),
    [
      ['read stream 1B', 'slower', false],
      ['read stream 2B', 'slower', false],
    ],
  );
  assert.deepEqual(rows[0].differences, ['strategy', 'buffer', 'chunk_size']);
  assert.match(rows[0].note, /cannot be put down to any one/);
  assert.deepEqual(
    (await daemon.get(`${address}&metric=peak_rss`)).rows.map((row) => [row.ratio, row.verdict]),
    Array(2).fill([0.5, 'faster']),
  );
  assert.equal((await daemon.get(`compare?base=job:${job.id}&vary=file_size:1,2`)).rows.length, 2);
});

test('platforms and machines are matched on their latest usable runs', async (t) => {
  const daemon = await startFake(t, {});
  await jobOf(daemon, { sync: around(9e8) }, { platform: 'a', samples: 1 });
  await jobOf(daemon, { sync: around(1e8) }, { platform: 'a' });
  await jobOf(daemon, { sync: { ...around(2e8), libuv: '2' } }, { platform: 'b' });
  await jobOf(daemon, { sync: around(7e8) }, { platform: 'b', exclusive: false, samples: 1 });
  await jobOf(daemon, { sync: { does: 'exit' } }, { platform: 'b' });
  const { rows } = await daemon.get('compare?base=platform:a&other=platform:b');
  assert.deepEqual(
    rows.map((row) => [row.ratio, row.condition_differences]),
    [[2, ['libuv']]],
  );
  assert.deepEqual(
    (await daemon.get('compare?base=platform:a&other=machine:testbed')).rows.map(
      ({ ratio }) => ratio,
    ),
    [2],
  );
});

test("between jobs, a gap must stand out from the series' own variation", async (t) => {
  const daemon = await startFake(t, {});
  const [base, near, far] = [
    await jobOf(daemon, { sync: around(1e8) }),
    await jobOf(daemon, { sync: around(1.1e8) }),
    await jobOf(daemon, { sync: around(3e8) }),
  ];
  const verdicts = async () => {
    const rows = [
      (await compare(daemon, base, near)).rows[0],
      (await compare(daemon, base, far)).rows[0],
    ];
    assert.ok(rows.every((row) => row.p_value < 0.01));
    return rows.map((row) => [row.verdict, row.provisional]);
  };
  assert.deepEqual(await verdicts(), [
    ['slower', true],
    ['slower', true],
  ]);
  await historyOf(daemon, [92, 108, 100, 90, 111, 97, 104, 95]);
  assert.deepEqual(await verdicts(), [
    ['no_clear_difference', false],
    ['slower', false],
  ]);
});

test('retrying a regression does not get it through a gate, and neither does a failed run', async (t) => {
  const daemon = await startFake(t, {});
  await historyOf(daemon, [98, 102, 100, 101, 99]);
  const base = await jobOf(daemon, { sync: around(1e8) });
  await jobOf(daemon, { sync: { does: 'exit' } });
  await daemon.expect(
    409,
    'GET',
    `compare?base=job:${base.id}&other=machine:testbed&gate_percent=5`,
  );
  for (let attempt = 0; attempt < 4; attempt++) {
    const { id } = await jobOf(daemon, { sync: around(1.2e8) });
    await daemon.expect(409, 'GET', `compare?base=job:${base.id}&other=job:${id}&gate_percent=5`);
  }
});

test('vary prefers the case that is equal to the one that has the same defaults', async (t) => {
  const daemon = await startFake(t, {});
  const job = await daemon.run({
    file_size: 1,
    samples: 1,
    strategy: ['sync', 'stream'],
    buffer: ['keep', 'concat'],
    chunk_size: 1,
  });
  const { rows } = await daemon.get(`compare?base=job:${job.id}&vary=strategy:sync,stream`);
  assert.deepEqual(
    rows.map((row) => row.differences),
    [['strategy'], ['strategy']],
  );
});

test('a verdict allows for the number of rows', async (t) => {
  const overlapping = (first) => ({
    times: [1, 2, 3, 4, 5, 6].map((step) => (first + step) * 1e6),
  });
  const daemon = await startFake(t, { sync: overlapping(100), async: overlapping(103.5) });
  const job = await daemon.run({ ...BASIC, passes: [1, 2, 3, 4], strategy: ['sync', 'async'] });
  const { rows } = await daemon.get(`compare?base=job:${job.id}&vary=strategy:sync,async`);
  assert.ok(rows.every((row) => row.p_value < 0.05 && row.verdict === 'no_clear_difference'));
  assert.equal(
    (await daemon.get(`compare?base=run:${job.runs[0].id}&other=run:${job.runs[4].id}`)).rows[0]
      .verdict,
    'slower',
  );
});

test('a gate fails on a slowdown, and on anything that it could not judge', async (t) => {
  const daemon = await startFake(t, {});
  const steady = { sync: around(1e8), async: around(1e8) };
  const base = await jobOf(daemon, steady);
  await daemon.expect(200, 'PUT', 'baselines/main', { body: { job: base.id } });
  const gate = async (job, percent = 5) => {
    const { status, body } = await daemon.request(
      'GET',
      `compare?base=baseline:main&other=job:${job.id}&gate_percent=${percent}`,
    );
    assert.equal(status, body.gate.passed ? 200 : 409);
    return body.gate.failures.join();
  };
  const slower = await jobOf(daemon, { ...steady, async: around(1.2e8) });
  assert.equal(await gate(slower), 'read async 1B is worse by more than 5%');
  assert.equal(await gate(slower, 25), '');
  assert.match(await gate(await jobOf(daemon, { sync: steady.sync })), /^read async 1B is missing/);
  assert.match(
    await gate(await jobOf(daemon, { ...steady, async: { does: 'exit' } })),
    /^read async 1B is missing, failed/,
  );
  assert.match(await gate(await jobOf(daemon, steady, { samples: 1 })), /too few samples/);
  assert.match(
    await gate(await jobOf(daemon, steady, { file_size: 2, samples: 1 })),
    /^no case matched/,
  );
  daemon.rescript({ sync: { does: 'hang' } });
  const unfinished = await daemon.submit(BASIC);
  assert.match(await gate(unfinished), /unfinished/);

  await daemon.expect(409, 'PUT', 'baselines/main', { body: { job: unfinished.id } });
  await daemon.expect(409, 'DELETE', `jobs/${base.id}`);
  await daemon.expect(409, 'DELETE', `runs/${base.runs[0].id}`);
  await daemon.expect(200, 'PUT', 'baselines/main', { body: { job: slower.id } });
  assert.deepEqual(
    (await daemon.get('baselines')).items.map((one) => [one.name, one.job_id]),
    [['main', slower.id]],
  );
  await daemon.expect(204, 'DELETE', `jobs/${base.id}`);
  await daemon.expect(204, 'DELETE', 'baselines/main');
});

test('a ranking groups what cannot be told apart, and names confounds', async (t) => {
  const daemon = await startFake(t, {});
  const job = await jobOf(daemon, {
    sync: around(1e8),
    async: around(1.001e8),
    stream: around(3e8),
  });
  assert.deepEqual(
    job.ranking[0].rows.map(({ rank }) => rank),
    [1, 1, 3],
  );
  assert.match(
    await daemon.get(`jobs/${job.id}?format=text`),
    /3.00 times faster than stream.*\n {2}strategy, buffer, chunk_size differ, so the gap cannot/,
  );
});

test('a step is reported with what changed, survives acknowledged, and explains its neighbours', async (t) => {
  const daemon = await startFake(t, {});
  const two = { file_size: [1, 2] };
  const before = await historyOf(daemon, [100, 101, 99, 400, 100, 102, 100], { rss: 1e7 }, two);
  await historyOf(daemon, [900, 900, 900], {}, { exclusive: false });
  assert.deepEqual((await daemon.get('changes')).items, []);
  const after = await historyOf(daemon, [150, 151, 149, 150], { libuv: '2', rss: 3e7 }, two);

  const address = `series/${after[0].runs[0].series_id}`;
  const [step, ...more] = (await daemon.get(address)).change_points;
  assert.deepEqual(
    [step.run_id, step.ratio, step.conditions, more],
    [after[0].runs[0].id, 1.5, { libuv: { from: '1', to: '2' } }, []],
  );
  const memory = await daemon.get(`${address}?metric=peak_rss`);
  assert.deepEqual(
    [memory.unit, memory.points[0].value, memory.change_points[0].ratio],
    ['bytes', 1e7, 3],
  );
  assert.match(await daemon.get('changes?format=text'), /open .* 1.50 +libuv from 1 to 2/);

  await daemon.expect(200, 'POST', `changes/${step.id}/acknowledge`);
  await daemon.expect(204, 'DELETE', `runs/${step.run_id}`);
  const [moved] = (await daemon.get('changes?state=acknowledged')).items;
  assert.deepEqual([moved.id, moved.run_id], [step.id, after[1].runs[0].id]);

  const job = await daemon.expect(201, 'POST', 'explain', {
    body: { base: before[0].runs[0].id, other: after[2].runs[0].id },
  });
  const [entry] = job.explanation;
  assert.deepEqual(
    [job.state, entry.tested, entry.settings, entry.conditions],
    ['done', false, [], ['libuv']],
  );
  assert.match(
    entry.text,
    /^Not tested.*libuv from 1 to 2.*peak rss went from.*read sync 2B \(1.50 times\)/,
  );

  await daemon.expect(204, 'DELETE', `jobs/${after[3].id}`);
  assert.deepEqual((await daemon.get(address)).change_points, []);
});

test('a busy machine, drift and outliers each get a warning, and no sample is dropped', async (t) => {
  const daemon = await startFake(t, {
    sync: { times: [10, 10, 10, 10, 1, 10, 10, 10, 10, 10] },
    async: { times: [10, 11, 10, 11, 10, 20, 21, 20, 21, 20] },
  });
  const hog = spawn(process.execPath, [
    '-e',
    'for (const end = Date.now() + 60000; Date.now() < end; );',
  ]);
  defer(t, () => hog.kill());
  const {
    runs: [spiked, drifting],
  } = await daemon.run({ file_size: 1, strategy: ['sync', 'async'] });
  assert.deepEqual(
    [spiked.samples_ns.length, spiked.noise.outliers, drifting.noise.drift_ratio],
    [10, [4], 2],
  );
  assert.match(
    spiked.warnings.join('\n'),
    /other processes kept [\d.]+ cores busy; stop them[^]*1 of 10 samples/,
  );
  assert.match(drifting.warnings.join(), /later samples took 100% longer/);
  for (const name of ['steal_ns', 'other_cpu_ns', 'other_io_bytes'])
    assert.equal(spiked.sample_figures[name].length, 10);
});

test('auto samples all cases alike until they are precise, or the budget ends', async (t) => {
  const daemon = await startFake(t, {});
  const counts = ({ runs }) => runs.map((run) => run.samples_ns.length);
  assert.deepEqual(counts(await jobOf(daemon, { sync: around(1e8) }, { samples: 'auto' })), [15]);

  const settling = {
    times: [...Array(30).keys()].map((i) => (i % 2 ? 2e8 : 0.5e8)).concat(Array(99).fill(1e8)),
  };
  const long = await jobOf(daemon, { sync: settling, async: around(1e8) }, { samples: 'auto' });
  assert.deepEqual([...counts(long), long.runs[0].margin_of_error_percent], [49, 49, 0]);

  const rushed = await jobOf(daemon, { sync: settling }, { samples: 'auto', time_budget: '1ms' });
  assert.deepEqual([rushed.state, ...counts(rushed)], ['done', 10]);
  assert.match(rushed.runs[0].warnings.join(), /raise time_budget/);
});
