// The sentence that a result begins with, and the report that can be handed on.

import assert from 'node:assert/strict';
import test from 'node:test';
import { scratch, startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { importFile, recorded } from '../support/fixtures.js';
import { startAgent, startHub } from '../support/lab.js';
import { feed, goText } from '../support/made-up.js';

const SCRIPT = { sync: around(1e6), async: around(2e6), mmap: { does: 'exit' } };
const PAIR = { file_size: '1MiB', strategy: ['sync', 'async'], samples: 6, warmup: 0 };
const MARKUP = '</style><img src=x onerror="alert(1)">';

test('answers and reports', async (t) => {
  const daemon = await startFake(t, SCRIPT, { flags: ['--platform', 'rack'] });

  await t.test('a job with a failed case is partly done, in the list as on its page', async () => {
    const job = await daemon.run({ ...PAIR, strategy: ['sync', 'async', 'mmap'] });
    assert.equal(
      job.answer,
      'sync is fastest: the next, async, takes 2.00 times as long as sync (partly done: 1 of 3 cases did not finish).',
    );
    const [listed] = (await daemon.get('jobs')).items;
    assert.deepEqual([job.partly_done, listed.partly_done], [true, true]);
    assert.match(await daemon.get(`jobs/${job.id}?format=text`), /partly done/);
  });

  await t.test('a tag that no job names stands for the machines that have it', async () => {
    const { rows } = await daemon.get('compare/matrix?columns=platform:rack');
    assert.equal(rows.length, 2);
    await daemon.expect(404, 'GET', 'compare/matrix?columns=platform:other');
  });

  await t.test('too few samples are told before the run and after it', async () => {
    const body = { ...PAIR, samples: 2 };
    const { notes } = await daemon.expect(200, 'POST', 'jobs?dry_run=1', { body });
    assert.match(notes.join(), /fewer than 4 samples/);
    assert.match(
      (await daemon.run(body)).answer,
      /^There are too few samples to tell sync and async/,
    );
  });

  await t.test('a claim does not rest on a run that was deleted', async () => {
    const job = await daemon.run({
      ...{ file_size: '1MiB', samples: 6, warmup: 0 },
      cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }],
      expect: [{ case: 'b', base: 'a', min_ratio: 1.5 }],
    });
    assert.equal(job.claims[0].verdict, 'holds');
    await daemon.expect(204, 'DELETE', `runs/${job.runs[0].id}`);
    assert.equal((await daemon.get(`jobs/${job.id}`)).claims[0].verdict, 'not_run');
  });

  await t.test('a gate that passes does not hide a broken limit', async () => {
    const base = await daemon.run(PAIR);
    const job = await daemon.run({ ...PAIR, expect: [{ metric: 'time', max: '1us' }] });
    const { answer } = await daemon.get(`jobs/${job.id}?against=job:${base.id}&gate_percent=900`);
    assert.match(answer, /^The limit .* does not hold, with .*; the gate at 900% passes: /);
  });

  await t.test('a case that failed on one side is in the answer and the report', async () => {
    const spec = (strategy) => ({ ...PAIR, strategy });
    const [base, other] = [
      await daemon.run(spec(['sync', 'async'])),
      await daemon.run(spec(['sync', 'mmap'])),
    ];
    const address = `compare?base=job:${base.id}&other=job:${other.id}`;
    assert.match((await daemon.get(address)).answer, /; the other side has no result for 1 case/);
    const { answer } = await daemon.expect(409, 'GET', `${address}&gate_percent=50`);
    assert.match(answer, /^The gate at 50% fails because read async 1MiB.* is missing/);
    assert.match(await daemon.get(`${address}&format=html`), /For read mmap 1MiB.*: the worker/);

    const review = `jobs/${other.id}?against=job:${base.id}&format=md`;
    assert.match(await daemon.get(review), /^## There is no clear difference in the one result; /);
    const { text } = await daemon.request('GET', `${review}&gate_percent=50`);
    assert.match(text, /^## Gate failed: read async 1MiB.* is missing/);
  });

  await t.test('cases of different work are named with their work', async () => {
    const job = await daemon.run({ ...PAIR, strategy: 'sync', file_size: ['1MiB', '2MiB'] });
    assert.match(job.answer, /none is ranked; read sync 1MiB.* took /);
  });

  await t.test("fio's time is called what it is", async () => {
    const { answer } = await importFile(daemon, recorded('fio.json'));
    assert.match(answer, /took \S+ \S+ per MiB, which is /);
  });

  await t.test('a chart of many results has the one that got worse', async () => {
    const side = (last) =>
      goText(
        Object.fromEntries(
          Array.from({ length: 45 }, (_, i) => [
            `Case${i + 10}`,
            Array.from({ length: 12 }, (_, j) => (i === 44 ? last : 1000) + j),
          ]),
        ),
      );
    const [base, other] = [
      await importFile(daemon, side(1000)),
      await importFile(daemon, side(3000)),
    ];
    const report = await daemon.get(
      `compare?base=job:${base.id}&other=job:${other.id}&format=html`,
    );
    assert.match(report, /<path class="worse"/);
  });

  await t.test('a fleet has an answer and a report', async () => {
    const add = (machine, time) =>
      feed(daemon, { machine, platform: 'shelf' })(goText({ Put: [time] }));
    const address = 'compare/fleet?platform=shelf';
    await add('odd', 2000);
    assert.match((await daemon.get(address)).answer, /none can be judged/);
    for (let i = 0; i < 9; i++) await add(`node${i}`, 996 + i);
    const { answer } = await daemon.get(address);
    assert.match(
      answer,
      /^Of 10 machines, 1 is unlike the rest; in .*, odd takes 2.00 times as long/,
    );
    const report = await daemon.get(`${address}&format=html`);
    for (const part of [answer, '<path class="worse"', 'The machine odd', 'Method'])
      assert.ok(report.includes(part), part);
  });

  await t.test('a matrix has up to 512 columns', async () => {
    const { id } = await importFile(daemon, goText({ Wide: [1000] }));
    const address = (count) => `compare/matrix?columns=${Array(count).fill(`job:${id}`).join()}`;
    assert.equal((await daemon.get(address(512))).rows[0].cells.length, 512);
    assert.match((await daemon.expect(422, 'GET', address(513))).detail, /at most 512 columns/);
  });

  await t.test('the side that lacks a metric is named', async () => {
    const table = 'name,value,unit\na,1,ms\na,812,KiB';
    const base = await importFile(daemon, table, 'time=2025-01-01');
    const same = await importFile(daemon, 'name,value,unit\na,2,ms', 'time=2025-01-03');
    const metric = Object.keys(base.runs[0].metrics).find((name) => name !== 'time');
    const { notes } = await daemon.get(
      `compare?base=job:${base.id}&other=job:${same.id}&metric=${metric}`,
    );
    assert.match(notes.join(), /No run of the other side/);
  });

  await t.test('a step names the meta that differs', async () => {
    const add = feed(daemon, { machine: 'ci' });
    for (let i = 0; i < 12; i++)
      await add(goText({ Get: [(i < 8 ? 1000 : 2000) + i] }), { 'meta.build': i < 8 ? 'a' : 'b' });
    const [{ conditions }] = (await daemon.get('changes')).items;
    assert.deepEqual(conditions, { 'meta.build': { from: 'a', to: 'b' } });
  });

  await t.test("a report is one file, in which users' text stays text", async () => {
    const spec = { ...PAIR, name: MARKUP, meta: { note: MARKUP }, strategy: undefined };
    spec.cases = [{ label: MARKUP }, { label: 'b', strategy: 'async' }];
    const [job, other] = [await daemon.run(spec), await daemon.run(spec)];
    for (const address of [
      `jobs/${job.id}?`,
      `compare?base=job:${job.id}&other=job:${other.id}&`,
      `compare/matrix?columns=job:${job.id},job:${other.id}&`,
    ]) {
      const { text, headers } = await daemon.request('GET', `${address}format=html`);
      assert.match(headers['content-type'], /^text\/html/);
      assert.match(headers['content-security-policy'], /default-src 'none'/);
      assert.doesNotMatch(text, /<img|<script|<link|url\(/);
      for (const part of [/<svg/, /Method/, /&#60;img src=x/, /testbed/])
        assert.match(text, part, address);
    }
    const dry = await daemon.request('POST', 'jobs?dry_run=1&format=html', { body: spec });
    assert.match(dry.headers['content-type'], /^text\/plain/);
  });
});

test('timed work of several kinds is answered with its bandwidth and IOPS', async (t) => {
  const daemon = await startDaemon(t);
  const cases = [
    { label: 'large', workload: 'write', fsync: 'none', chunk_size: '1MiB', rate: 100 },
    { label: 'small', chunk_size: 512, rate: 1000, access: 'random' },
  ];
  const job = await daemon.run({ file_size: '4MiB', duration: '200ms', samples: 1, cases });
  assert.match(
    job.answer,
    /^The highest bandwidth was .*\(large\), and the most IOPS were \d+ \(small\)/,
  );
});

test('a sweep of rates is answered with the highest that was sustained', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { file_size: '4MiB', chunk_size: '1MiB', duration: '200ms', samples: 1 };
  const job = await daemon.run({ ...spec, rate: [10, 5000000] });
  // A busy machine may miss even the low rate.
  assert.equal(
    job.answer,
    job.sustainable_rate
      ? 'The highest rate that was sustained is 10 a second.'
      : 'None of the rates was sustained.',
  );
});

test("a preset's limit is not altered by the choice of a disk, and its answer has the figures", async (t) => {
  const daemon = await startDaemon(t, { flags: ['--target', `new=${scratch(t)}`] });
  const { answer } = await daemon.run({ preset: 'etcd', target: 'new', scale: 0.005 });
  assert.match(answer, /altered: file_sizes\)" .*, with .* measured and at most 10.0 ms required/);
});

test('in two jobs on several machines, each machine is judged against itself', async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'fast', { script: { sync: around(1e6) } });
  await startAgent(t, hub, 'slow', { script: { sync: around(5e6) } });
  const spec = { ...PAIR, strategy: 'sync', machines: 'all' };
  const [first, second] = [await hub.run(spec), await hub.run(spec)];
  const { rows } = await hub.get(`compare/matrix?columns=job:${first.id},job:${second.id}`);
  assert.deepEqual(
    rows[0].cells.map((cell) => cell.ratio ?? null),
    [null, null, 1, 1],
  );
  for (const name of ['.', '..', 'all'])
    await hub.expect(422, 'PATCH', 'machines/fast', { body: { name } });
});
