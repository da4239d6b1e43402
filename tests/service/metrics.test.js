// Metrics other than time: in runs, rankings, comparisons, limits, charts, tables and gauges.

import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAllDone, startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { feed, goText, seeded } from '../support/made-up.js';

function fioReport({ bandwidth = 1e8, p99 = 9e5, syncP99 }) {
  const latency = (value) => ({
    min: 1e4,
    max: 1e9,
    mean: 4e5,
    percentile: { '99.000000': value },
  });
  const moved = {
    io_bytes: 3e9,
    bw_bytes: bandwidth,
    iops: bandwidth / 4096,
    runtime: 3e4,
    clat_ns: latency(p99),
  };
  const job = syncP99 ? { write: moved, sync: { lat_ns: latency(syncP99) } } : { read: moved };
  return JSON.stringify({
    'fio version': 'fio-3.36',
    jobs: [{ jobname: 'lookup', groupid: 0, ...job }],
  });
}

async function compare(daemon, base, other, more) {
  return (await daemon.request('GET', `compare?base=job:${base.id}&other=job:${other.id}&${more}`))
    .body;
}

test("an imported tool's counters are metrics, in their own direction", async (t) => {
  const daemon = await startDaemon(t);
  const random = seeded(2);
  const add = feed(daemon, { machine: 'counting' });
  const jobs = [];
  for (let i = 0; i < 14; i++) {
    const rest =
      i < 10
        ? '64 B/op 0 allocs/op 3 probes/op 500 keys/s 0.9 hit.rate'
        : '4096 B/op 40 allocs/op 9 probes/op 250 keys/s 0.3 hit.rate';
    jobs.push(
      await add(
        `Unit hit.rate better=higher\n${goText({ Get: random.samples(1000).map((time) => [time, rest]) })}`,
      ),
    );
  }
  const [run] = jobs[10].runs;
  assert.deepEqual(run.metrics['counter:B/op'], {
    median: 4096,
    ci_low: 4096,
    ci_high: 4096,
    unit: 'B/op',
    better: 'lower',
  });

  const ratios = {
    'counter:B/op': 64,
    'counter:allocs/op': null,
    'counter:probes/op': 3,
    'counter:keys/s': 0.5,
    'counter:hit.rate': 0.3 / 0.9,
  };
  const byTime = await compare(daemon, jobs[9], jobs[10], 'gate_percent=5');
  assert.equal(byTime.gate.outcome, 'pass');
  assert.deepEqual(
    byTime.rows[0].also_changed.map(({ metric, verdict }) => [metric, verdict]),
    Object.keys(ratios).map((name) => [name, 'slower']),
  );
  for (const [metric, ratio] of Object.entries({
    ...ratios,
    allocated_bytes: 64,
    'probes/op': 3,
  })) {
    const { rows, gate } = await compare(
      daemon,
      jobs[9],
      jobs[10],
      `gate_percent=5&metric=${metric}`,
    );
    assert.deepEqual(
      [rows[0].ratio?.toFixed(3), rows[0].verdict, gate.outcome],
      [ratio?.toFixed(3), 'slower', 'fail'],
      metric,
    );
    assert.equal(
      (await compare(daemon, jobs[10], jobs[9], `gate_percent=5&metric=${metric}`)).gate.outcome,
      'pass',
      metric,
    );
    const series = await daemon.get(`series/${run.series_id}?metric=${metric}`);
    assert.deepEqual(
      series.change_points.map((step) => step.run_id),
      [run.id],
      metric,
    );
    assert.equal(series.points[0].ci_low, series.points[0].value);
  }
  const all = await compare(daemon, jobs[9], jobs[10], 'metric=all');
  assert.deepEqual(
    all.rows.map(({ metric }) => metric),
    ['time', ...Object.keys(ratios)],
  );

  const misspelt = await compare(
    daemon,
    jobs[8],
    jobs[9],
    'gate_percent=5&metric=time,counter:alocs/op',
  );
  assert.deepEqual([misspelt.gate.outcome, misspelt.gate.passed], ['inconclusive', false]);
  const table = await daemon.get(`runs?job=${jobs[10].id}&format=csv&metric=counter:probes/op`);
  const [names, cells] = table.split('\r\n').map((line) => line.split(','));
  assert.equal(cells[names.indexOf('counter:probes/op')], '9');
  assert.match(
    await daemon.get('metrics'),
    /^benchd_series_metric\{.*metric="counter:probes\/op".*\} 9$/m,
  );
});

test("fio's latencies can be gated, and tell two results apart", async (t) => {
  const daemon = await startDaemon(t);
  const random = seeded(3);
  const add = feed(daemon, { machine: 'disk' });
  let base;
  for (let i = 0; i < 8; i++)
    base = await add(
      fioReport({ bandwidth: random.near(1e8, 0.005), p99: i < 7 ? random.near(9e5, 0.02) : 9e5 }),
    );
  const worse = await add(fioReport({ p99: 9e7 }));
  for (const metric of ['latency_p99', 'read_latency_p99']) {
    const { rows, gate } = await compare(daemon, base, worse, `gate_percent=5&metric=${metric}`);
    assert.deepEqual([rows[0].ratio, gate.outcome, rows[0].also_changed], [100, 'fail', []]);
  }
  assert.equal(
    (await compare(daemon, base, worse, 'metric=iops')).rows[0].also_changed[0].metric,
    'latency_p99',
  );
  assert.equal(worse.runs[0].metrics.write_iops, undefined);

  const undated = async (figures) =>
    (await daemon.expect(201, 'POST', 'imports', { body: fioReport(figures) })).id;
  const variants = [{}, { p99: 9e7 }, { syncP99: 5e6 }, { syncP99: 6e6 }];
  const ids = [];
  for (const figures of [...variants, ...variants]) ids.push(await undated(figures));
  assert.deepEqual([...new Set(ids)], ids.slice(variants.length));
  const { metrics } = (await daemon.get(`jobs/${ids[2]}`)).runs[0];
  assert.deepEqual([metrics.sync_latency_p99.median, metrics.write_latency_p99.median], [5e6, 9e5]);
});

test('every way to write times its syncs, and each sample has its own percentiles', async (t) => {
  const daemon = await startDaemon(t);
  const { strategies } = await daemon.get('catalog');
  const names = strategies
    .filter((one) => one.available && one.workload === 'write' && one.runtime === 'native')
    .map(({ name }) => name);
  const write = { workload: 'write', file_size: '64KiB', chunk_size: '16KiB', latency: true };
  const job = await daemon.run({
    ...write,
    strategy: names,
    fsync: 'chunk',
    samples: 6,
    warmup: 0,
    expect: [
      { metric: 'sync_latency_max', max: '1m' },
      { metric: 'sync_latency_p50', max: '1ns' },
    ],
  });
  assertAllDone(job);
  for (const { metrics, name, time_ns: time, counters } of job.runs) {
    const { median, ci_low: low, ci_high: high } = metrics.sync_latency_p50;
    assert.ok(low > 0 && low <= median && median <= high && median < time.median, name);
    assert.ok(Math.abs(metrics.iops.median * 16384 - metrics.bandwidth.median) < 1, name);
    assert.deepEqual([metrics.write_iops, metrics.read_iops], [metrics.iops, undefined]);
    assert.ok(!Object.keys(counters).some((counter) => counter.includes('latency')));
  }
  assert.deepEqual(
    job.claims.map(({ verdict }) => verdict),
    ['holds', 'does_not_hold'],
  );
  const unsynced = await daemon.run({ ...write, fsync: 'none', samples: 1 });
  assert.equal(unsynced.runs[0].metrics.sync_latency_p50, undefined);
});

test('a job is ranked by any metric, and gate=1 turns its limits into a status', async (t) => {
  const daemon = await startFake(t, {
    sync: { ...around(1e8), rss: 2e7 },
    async: { ...around(2e8), rss: 1e7 },
  });
  const spec = {
    file_size: '1MB',
    samples: 6,
    cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }],
  };
  const job = await daemon.run({
    ...spec,
    expect: [
      { metric: 'bandwidth', min: '8MB/s', case: 'a' },
      { metric: 'bandwidth', min: 8e6 },
      { max: '100.5ms', case: 'a' },
      { metric: 'peak_rss', min: '5MB', max: '30MB' },
      { metric: 'latency_p99', max: '1s' },
    ],
  });
  assert.deepEqual(
    job.claims.map((claim) => [claim.verdict, claim.value, claim.worst_case]),
    [
      ['holds', 1e7, undefined],
      ['does_not_hold', 5e6, 'b'],
      ['unclear', 1e8, undefined],
      ['holds', 2e7, 'a'],
      ['not_run', undefined, undefined],
    ],
  );
  assert.match(job.claims[4].note, /"latency": true/);
  assert.match(
    await daemon.expect(409, 'GET', `jobs/${job.id}?gate=1&format=text`),
    /does not hold +4.77 MiB\/s .* 7.63 MiB\/s or more +bandwidth of every case \[worst case: b\]/,
  );

  const { ranking } = await daemon.get(`jobs/${job.id}?metric=bandwidth,peak_rss`);
  assert.deepEqual(
    ranking.map(({ metric, rows }) => [
      metric,
      rows[0].position,
      rows[1].rank,
      rows[1].ratio,
      rows[1].verdict,
    ]),
    [
      ['bandwidth', 0, 2, 0.5, 'slower'],
      ['peak_rss', 1, 2, 2, 'slower'],
    ],
  );
  assert.match(
    await daemon.get(`jobs/${job.id}?metric=bandwidth&format=text`),
    /b has 0.50 times the bandwidth of a/,
  );

  const small = { file_size: 1, samples: 3, expect: { max: '1s' } };
  await daemon.expect(201, 'POST', 'jobs?wait=60&gate=1', { body: small });
  daemon.rescript({ sync: { does: 'exit' } });
  await daemon.expect(409, 'POST', 'jobs?wait=60&gate=1', { body: { file_size: 1 } });

  for (const [limit, field, words] of [
    [{ max: 10 }, 'max', /needs a unit/],
    [{ metric: 'iops', min: '50,000' }, 'min', /no number/],
    [{ metric: 'bandwidth', min: '10ms' }, 'min', /10ms/],
    [{ min: '2s', max: '1s' }, 'min', /no larger/],
    [{ max: '1s', case: 'a', base: 'b' }, 'max', /either/],
    [{ max: '1s', case: 'c' }, 'case', /label/],
    [{ metric: 'p99', max: '1s' }, 'metric', /latency_p99/],
  ]) {
    const refusal = await daemon.refuse({ ...spec, expect: [limit] });
    assert.equal(refusal.field, `expect[0].${field}`);
    assert.match(refusal.detail, words);
  }
});

test('tables have any counter that is named, and a small ratio keeps its digits', async (t) => {
  const daemon = await startDaemon(t);
  const add = feed(daemon, { machine: 'rates' });
  await add(goText({ Get: [[1000, '7 rows/s\t3 allocs/op']] }));
  for (const list of ['runs', 'samples']) {
    const table = await daemon.get(`${list}?format=csv&metric=rows/s,allocs/op`);
    const [names, cells] = table.split('\r\n').map((line) => line.split(','));
    const cell = (name) => cells[names.indexOf(name)];
    assert.deepEqual([cell('counter:rows/s'), cell('counter:allocs/op')], ['7', '3'], list);
  }
  const fake = await startFake(t, { sync: around(1e6), async: around(1e9) });
  const job = await fake.run({ file_size: 1, strategy: ['sync', 'async'], samples: 6 });
  assert.match(
    await fake.get(`jobs/${job.id}?metric=bandwidth&format=text`),
    /has 0\.001 times the bandwidth of sync \(0\.00\d+ to 0\.00\d+\)/,
  );
});
