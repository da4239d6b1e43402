// The three outcomes of a gate, on seeded imports.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { feed, goText, seeded } from '../support/made-up.js';

function assertAgrees({ verdict, ratio_ci: interval }) {
  if (!interval) return;
  const says = interval[0] > 1 ? 'slower' : interval[1] < 1 ? 'faster' : null;
  assert.equal(
    says,
    ['faster', 'slower'].includes(verdict) ? verdict : null,
    `${verdict} ${interval}`,
  );
}

async function gate(daemon, base, other, more = '') {
  const address = `compare?base=job:${base.id}&other=job:${other.id}&gate_percent=5${more}`;
  const { status, body } = await daemon.request('GET', address);
  assert.equal(status, body.gate.passed ? 200 : 409);
  body.rows.forEach(assertAgrees);
  return { ...body.gate, status, rows: body.rows };
}

const many = (count, samplesOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`B${i}`, samplesOf(i)]));

test('a gate tells a loss, no loss, and too little data apart', async (t) => {
  const daemon = await startDaemon(t);
  const random = seeded(1);

  await t.test('identical results pass, however many benchmarks there are', async () => {
    const add = feed(daemon, { machine: 'identical' });
    const text = goText(
      many(40, () => random.samples(1000, 5).map((time) => [time, '0 allocs/op'])),
    );
    const jobs = [await add(text), await add(text)];
    for (const metric of ['time', 'counter:allocs/op', 'all'])
      assert.equal((await gate(daemon, ...jobs, `&strict=1&metric=${metric}`)).outcome, 'pass');
  });

  await t.test('wide intervals are inconclusive, and say how many samples would do', async () => {
    const add = feed(daemon, { machine: 'noisy' });
    const spread = (level, count) =>
      goText({
        Get: Array.from({ length: count }, (_, i) => level * (0.7 + (0.6 * i) / (count - 1))),
      });
    const jobs = [await add(spread(1000, 10)), await add(spread(1010, 10))];
    const { outcome, status, doubts } = await gate(daemon, ...jobs);
    assert.deepEqual([outcome, status], ['inconclusive', 200]);
    assert.match(
      doubts[0].text,
      /may be worse by up to .*%; about \d+ samples a side would settle it/,
    );
    const strict = await gate(daemon, ...jobs, '&strict=1');
    assert.deepEqual([strict.outcome, strict.status], ['inconclusive', 409]);

    const again = feed(daemon, { machine: 'noisy again' });
    const count = Math.ceil(1.2 * doubts[0].samples_needed);
    assert.equal(
      (await gate(daemon, await again(spread(1000, count)), await again(spread(1010, count))))
        .outcome,
      'pass',
    );
  });

  await t.test('a series with two levels is no regression, but a gap beyond both is', async () => {
    const add = feed(daemon, { machine: 'two levels' });
    const job = (level) => add(goText({ Get: random.samples(random.near(level, 0.005)) }));
    for (let i = 0; i < 40; i++) await job(random.uniform() < 0.3 ? 1300 : 1000);
    const base = await job(1000);
    const high = await gate(daemon, base, await job(1300));
    assert.deepEqual(
      [high.outcome, high.status, high.rows[0].verdict],
      ['inconclusive', 200, 'no_clear_difference'],
    );
    assert.match(high.doubts[0].text, /more samples alone will not settle it/);
    assert.equal((await gate(daemon, base, await job(2000))).outcome, 'fail');
  });

  await t.test(
    'a lasting regression fails on every push, after a history of any length',
    async () => {
      for (const goodJobs of [1, 2, 3, 8]) {
        const add = feed(daemon, { machine: `lasting ${goodJobs}` });
        const job = (level) =>
          add(goText(many(3, (i) => random.samples(random.near(i ? 2000 : level, 0.02)))));
        let base;
        for (let i = 0; i < goodJobs; i++) base = await job(1000);
        for (let push = 0; push < 12; push++) {
          const { outcome, failures } = await gate(daemon, base, await job(1280));
          assert.deepEqual(
            [outcome, failures[0]],
            ['fail', 'BenchmarkB0 is worse by more than 5%'],
          );
        }
      }
    },
  );

  await t.test('a regression that was fixed does not hide the next one', async () => {
    const add = feed(daemon, { machine: 'fixed' });
    const job = (level) => add(goText({ Get: random.samples(random.near(level, 0.005)) }));
    for (let i = 0; i < 29; i++) await job(i >= 8 && i < 22 ? 1300 : 1000);
    assert.equal((await gate(daemon, await job(1000), await job(1150))).outcome, 'fail');
  });

  await t.test('without any history, many benchmarks show how much jobs drift', async () => {
    const add = feed(daemon, { machine: 'drifting' });
    const job = (factor) =>
      add(goText(many(50, (i) => random.samples(random.near(i ? 1000 : 1000 * factor, 0.03)))));
    const { rows, failures } = await gate(daemon, await job(1), await job(1.6));
    assert.ok(rows.slice(1).some(({ ratio, p_value: p }) => ratio > 1.05 && p < 1e-4));
    assert.deepEqual(failures, ['BenchmarkB0 is worse by more than 5%']);
  });

  await t.test('other processors cannot be judged, unless the machines are picked', async () => {
    const on = (machine, cpu, level) =>
      feed(daemon, { machine })(goText({ Get: random.samples(level) }, { cpu }));
    const base = await on('rented', 'Model A', 1000);
    for (const level of [1250, 900]) {
      const { outcome, status, failures, rows } = await gate(
        daemon,
        base,
        await on('rented', 'Model B', level),
      );
      assert.deepEqual([outcome, status, rows[0].confounded], ['inconclusive', 409, true]);
      assert.match(failures[0], /cannot judge.*Model A to Model B/);
    }
    assert.equal((await gate(daemon, base, await on('bought', 'Model B', 2000))).outcome, 'fail');
  });

  await t.test('what was skipped or broken before is not blamed on the change', async () => {
    const add = feed(daemon, { machine: 'skipping' });
    const ran = (name) =>
      random.samples(1000).map((time) => ({ name, real_time: time, time_unit: 'ns' }));
    const report = (...more) => add(JSON.stringify({ benchmarks: [...ran('get'), ...more] }));
    const skipped = { name: 'offload', skipped: true };
    const both = await gate(daemon, await report(skipped), await report(skipped));
    assert.deepEqual([both.outcome, both.skipped], ['pass', ['offload was skipped on both sides']]);
    const broken = await report({ name: 'offload', error_occurred: true });
    assert.equal((await gate(daemon, broken, await report())).outcome, 'pass');
    const lost = await gate(daemon, await report(...ran('offload')), await report(skipped));
    assert.deepEqual(
      [lost.outcome, lost.failures],
      ['fail', ['offload is missing, failed or unfinished']],
    );
  });

  await t.test('verdicts agree with their intervals at the edge of significance', async () => {
    for (const count of [4, 5, 10]) {
      const add = feed(daemon, { machine: `edge ${count}` });
      const job = (step) =>
        add(goText(many(60, (i) => random.samples(1000 + i * step, count, 0.03))));
      const { rows } = await gate(daemon, await job(0), await job(5));
      assert.ok(
        rows.some((row) => row.verdict === 'slower') &&
          rows.some((row) => row.verdict !== 'slower' && row.p_value < 0.05),
      );
    }
  });

  await t.test('over several machines it names the one', async () => {
    const add = feed(daemon, {});
    const job = (levels) =>
      add(
        Object.entries(levels)
          .map(([machine, level]) => goText({ Get: random.samples(level) }, { machine }))
          .join(''),
      );
    const { failures } = await gate(
      daemon,
      await job({ ant: 1000, bee: 1000, cod: 1000 }),
      await job({ ant: 1000, bee: 1300 }),
    );
    assert.deepEqual(failures, [
      'BenchmarkGet on cod is missing, failed or unfinished',
      'BenchmarkGet on bee is worse by more than 5%',
    ]);
  });
});

test('among many cases a wide gap is clear, and the headline, ranks and claims agree', async (t) => {
  const daemon = await startFake(t, {
    sync: around(1e8),
    async: around(1.04e8),
    mmap: around(2e9),
  });
  const job = await daemon.run({
    file_size: 1,
    samples: 4,
    cases: [
      { label: 'sync' },
      { label: 'async', strategy: 'async' },
      { label: 'mmap', strategy: 'mmap', buffer: ['keep', 'free'] },
    ],
    expect: [
      { case: 'async', base: 'sync', min_ratio: 1 },
      { case: ['mmap'], base: 'sync', min_ratio: 10 },
    ],
  });
  const { rows } = job.ranking[0];
  rows.slice(1).forEach(assertAgrees);
  assert.deepEqual(
    rows.map(({ rank }) => rank),
    [1, 1, 3, 3],
  );
  assert.deepEqual(
    rows.slice(2).map(({ verdict }) => verdict),
    ['slower', 'slower'],
  );
  assert.deepEqual(
    job.claims.map(({ verdict }) => verdict),
    ['unclear', 'holds'],
  );
  assert.deepEqual(job.claims[0].ratio_ci, rows[1].ratio_ci);
  assert.match(
    await daemon.get(`jobs/${job.id}?format=text`),
    /sync is 20.00 times faster than mmap/,
  );
});

test('a doubt that comes from a short history asks for more jobs', async (t) => {
  const daemon = await startDaemon(t);
  const add = feed(daemon, { machine: 'young' });
  const jobs = [];
  for (const level of [1000, 1040, 970, 1010])
    jobs.push(await add(goText({ Get: seeded(level).samples(level) })));
  const { outcome, doubts } = await gate(daemon, jobs[2], jobs[3]);
  assert.equal(outcome, 'inconclusive');
  assert.match(doubts[0].text, /Store five more jobs/);
});
