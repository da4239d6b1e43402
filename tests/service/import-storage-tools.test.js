// The outputs of fio, IOR, mdtest and elbencho.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { SAVED_FORMS, importFile, recorded } from '../support/fixtures.js';

const MIB = 2 ** 20;
const file = (name) => recorded(`storage/${name}`);
const names = (job) => job.runs.map((run) => run.name);
const rates = (run) => [run.bytes_per_second / MIB, run.io_operations_per_second];

/** A log with all three of fio's outputs, as it would be with only one. */
const JSON_PART = /^\{$.*?^\}$/gms;
const TERSE_LINE = /^3;.*\n/gm;
const withoutCommand = (log) => log.replace(/^\$ .*\n/, '');
const asNormal = (log) => log.replace(JSON_PART, '').replace(TERSE_LINE, '');
const asTerse = (log) => log.match(/^(\$ |3;).*\n/gm).join('');

function assertNear(actual, expected, slack, what) {
  const near = expected === null ? actual === null : Math.abs(actual - expected) <= slack;
  assert.ok(near, `${what}: ${actual} is not ${expected}`);
}

/** Text has whole IOPS and microseconds, or three digits of a large number. */
function assertSameFigures(run, exact, latencies) {
  assert.deepEqual(
    [run.name, run.bytes, run.direction],
    [exact.name, exact.bytes, exact.direction],
  );
  assertNear(run.bytes_per_second, exact.bytes_per_second, 2, 'bandwidth');
  assertNear(run.io_operations_per_second, exact.io_operations_per_second, 2, 'IOPS');
  for (const kind of latencies)
    for (const [name, value] of Object.entries(exact[kind] ?? {}))
      if (value >= 1000) assertNear(run[kind][name], value, 1000 + value / 50, `${kind} ${name}`);
}

test('storage tools', async (t) => {
  const daemon = await startDaemon(t);
  let count = 0;
  const send = (body, query = `machine=m${count++}`) => importFile(daemon, body, query);
  const refusal = async (body, status = 422) =>
    (await daemon.expect(status, 'POST', 'imports', { body })).detail;

  await t.test("fio's three outputs give the same names and figures", async () => {
    for (const log of [file('fio-all.txt'), file('fio-status.txt')]) {
      const [json, normal, terse] = [
        await send(log),
        await send(asNormal(log)),
        await send(asTerse(log)),
      ];
      assert.deepEqual([names(normal), names(terse)], [names(json), names(json)]);
      for (const [i, exact] of json.runs.entries()) {
        assertSameFigures(normal.runs[i], exact, ['latency_ns', 'sync_latency_ns']);
        /* Terse output does not say whether its percentiles are of the whole operation. */
        assertSameFigures(terse.runs[i], exact, exact.name.startsWith('seq') ? [] : ['latency_ns']);
      }
    }
  });

  await t.test("without the command, fio's text is named by what it shows", async () => {
    const log = withoutCommand(file('fio-all.txt'));
    const normal = await send(asNormal(log));
    assert.deepEqual(names(normal), [
      'seq rw=read bs=64k iodepth=4 ioengine=libaio',
      'mixed (read) rw=randrw bs=4k numjobs=2',
      'mixed (write) rw=randrw bs=4k numjobs=2',
      'log rw=write bs=4k',
    ]);
    assert.ok(normal.runs[3].sync_latency_ns.p99 > 0);
    assert.match(normal.notes.join(), /leaves out options such as size/);
    assert.deepEqual(names(await send(asTerse(log))), [
      'seq',
      'mixed (read) numjobs=2',
      'mixed (write) numjobs=2',
      'log',
    ]);
  });

  await t.test('running totals are left out, and repeated starts are never added up', async () => {
    const job = await send(recorded('cases/fio_status_interval.json'));
    assert.deepEqual(
      job.runs.map((run) => [run.bytes, run.bytes_per_second, run.samples_ns]),
      [[247504896, 98962373, []]],
    );
    assert.match(job.notes.join(), /running totals/);
    const once = recorded('cases/fio_fdatasync.json');
    const later = once.replace(/("timestamp_ms" : )(\d+)/, (_, key, ms) => key + (+ms + 60000));
    assert.match(await refusal(once + later, 400), /second JSON document/);

    const log = withoutCommand(file('fio-all.txt'));
    const [seq] = log.match(TERSE_LINE);
    const idle = seq.replace(/(%;[a-z]\w*)(;\d+){7}/, `$1${';0'.repeat(7)}`);
    const [first, second] = (await send(idle + idle)).runs;
    assert.deepEqual([second.name, second.bytes, first.bytes], ['seq #2', 4 * MIB, 4 * MIB]);
    assert.equal((await send(asNormal(log).repeat(2))).runs.length, 8);
    const section = /^db: \(groupid.*/ms.exec(file('fio-2.txt'))[0];
    assert.equal((await send(section + section)).runs.length, 2);
    assert.equal((await send(section + section.replace('pid=2210', 'pid=2299'))).runs.length, 4);
  });

  await t.test("a fio client's jobs take the options of their own server", async () => {
    for (const size of ['4k', '64k']) {
      const options = `rw=randread bs=${size} size=4m ioengine=psync`;
      assert.deepEqual(names(await send(recorded(`cases/fio_two_servers_${size}.json`))), [
        `disk ${options}`,
        `disk ${options} #2`,
        `All clients (read) ${options}`,
      ]);
    }
  });

  await t.test("fio's sync has its own latency", async () => {
    const [{ sync_latency_ns: sync }] = (await send(recorded('cases/fio_fdatasync.json'))).runs;
    assert.deepEqual([sync.p50, sync.p99, sync.max], [158720, 4882432, 8763340]);
  });

  await t.test("all terse versions, fio 2's text and a failed job are read", async () => {
    const { runs } = await send(file('fio-terse.txt'));
    assert.deepEqual(
      runs.map((run) => run.name),
      [2, 3, 4, 5].flatMap((version) => [`v${version} (read)`, `v${version} (write)`]),
    );
    for (let i = 0; i < runs.length; i += 2)
      assert.equal(runs[i].bytes + runs[i + 1].bytes, 4 * MIB);

    const [read, write] = (await send(file('fio-2.txt'))).runs;
    assert.deepEqual(
      [read.name, read.started_at, read.bytes, rates(read), rates(write)],
      [
        'db (read) rw=randrw bs=8k iodepth=16 numjobs=4 ioengine=libaio',
        '2016-03-03T09:08:07.000Z',
        1638400000,
        [156.25, 20000],
        [0.78125, 100],
      ],
    );
    const { min, p99, max, mean } = read.latency_ns;
    assert.deepEqual([min, p99, max, mean, write.latency_ns.max], [9e4, 9e6, 1.2e9, 2400500, 3e7]);

    const [failed] = (await send(file('fio-error.txt'))).runs;
    assert.deepEqual([failed.name, failed.state], ['sizeless rw=read bs=4k', 'failed']);
    assert.match(failed.warnings.join(), /you need to specify size/);
    const signal = file('fio-2.txt').replace('\ndb: (group', '\nfio: terminating on signal 2$&');
    assert.equal((await send(signal)).runs[0].interrupted, true);
  });

  await t.test("IOR's iterations are samples, in each version and format", async () => {
    const options = 'api=POSIX tasks=4 per_node=2 xfer=1MiB block=256MiB size=1GiB';
    const name = (operation) => `${operation} ${options} file_per_process direct fsync`;
    const job = await send(file('ior-4.txt'), '');
    assert.deepEqual(
      job.runs.map((run) => [run.name, run.samples_ns, run.direction]),
      [
        [name('write'), [2e9, 4e9], 'write'],
        [name('read'), [5e8, 2.5e8], 'read'],
        [name('remove'), [4e7, 6e7], undefined],
      ],
    );
    const [write] = job.runs;
    assert.deepEqual(
      [write.machine, write.started_at, rates(write), write.counters.open_ns],
      ['node1', '2026-02-03T04:05:06.000Z', [384, 390], 3e7],
    );
    const metric = (wanted) => write.metrics[wanted];
    assert.deepEqual(
      [metric('write_iops').median, metric('counter:open_ns').better],
      [390, 'lower'],
    );

    for (const other of ['ior.json.txt', 'ior.csv']) {
      const [run] = (await send(file(other))).runs;
      assert.deepEqual(
        [run.samples_ns, rates(run), run.counters],
        [[2e9, 4e9], [384, 390], write.counters],
      );
      assert.equal(
        run.name,
        other === 'ior.csv' ? 'write tasks=4 xfer=1MiB block=256MiB' : write.name,
      );
    }
    const [old] = (await send(file('ior-3.txt'), '')).runs;
    assert.deepEqual([old.series_id, rates(old)], [write.series_id, [128, null]]);
    const [summary] = (await send(/^Operation.*/ms.exec(file('ior-4.txt'))[0])).runs;
    assert.deepEqual([rates(summary), summary.time_ns.median], [[384, 384], 3e9]);

    const error = 'ERROR: write() failed, (aiori-POSIX.c:700)';
    const broken = await send(file('ior-4.txt').replace(/^read .*/ms, `${error}\n`));
    assert.deepEqual(
      broken.runs.map((run) => run.error),
      [null, error],
    );
  });

  await t.test("mdtest's operations are runs, with their rate as IOPS", async () => {
    const job = await send(file('mdtest.txt'));
    const options = 'tasks=4 nodes=2 items=4000 write=4096 unique_dir';
    assert.deepEqual(
      job.runs.map((run) => [
        run.name,
        run.io_operations_per_second,
        run.time_ns.median,
        run.counters.phase_ns,
      ]),
      [
        [`File creation ${options}`, 8000, 125000, 548e6],
        [`File stat ${options}`, 50000, 20000, 83e6],
      ],
    );
    assert.equal(job.runs[0].started_at, '2026-02-03T04:05:06.000Z');
    assert.match(job.notes.join(), /reports 0 for it: File read/);
    for (const row of [
      'Tree creation     :  9.0 1.0 4.0 2.0',
      'Tree creation 3.0 0.5 2.0  9.0 1.0 4.0 2.0',
    ]) {
      const [run] = (
        await send(`SUMMARY: (of 2 iterations)\n Operation Max Min Mean Std Dev\n ${row}\n`)
      ).runs;
      assert.deepEqual([run.name, run.io_operations_per_second], ['Tree creation', 4]);
    }
    const [phase] = (await send(file('mdtest.txt').replace(/SUMMARY rate.*?\n\n/s, ''))).runs;
    assert.deepEqual([phase.name, phase.time_ns.mean], [`File creation (phase) ${options}`, 548e6]);
    const [cut] = (await send(file('mdtest.txt').replace(/SUMMARY.*/s, ''))).runs;
    assert.equal(cut.error, 'the output ends before its summary');
  });

  await t.test("elbencho's table, CSV and JSON give the same runs", async () => {
    const options = 'threads=4 dirs=1 files=250 size=4m block=1m direct hosts=2';
    for (const name of ['elbencho.txt', 'elbencho.csv', 'elbencho.jsonl']) {
      const { runs } = await send(file(name));
      assert.deepEqual(
        runs.map((run) => [run.name, run.samples_ns, rates(run), run.counters.entries_per_second]),
        [
          [`WRITE ${options}`, [8e10], [100, 100], 25],
          [`READ ${options}`, [4e9], [2000, 2000], 500],
        ],
      );
      const [{ latency_ns: latency, counters, metrics, started_at: time }] = runs;
      assert.deepEqual(
        [latency.mean, latency.p99, counters.entry_latency_max_ns, time],
        [8e7, name === 'elbencho.csv' ? undefined : 262144000, 1.5e9, '2026-02-03T03:05:06.000Z'],
      );
      const first = metrics['counter:first_done_bandwidth'];
      assert.deepEqual([first.median, first.unit, first.better], [120 * MIB, 'bytes/s', 'higher']);
      assert.deepEqual((await send(file(name).repeat(2))).runs[1].samples_ns, [4e9, 4e9]);
    }
  });

  await t.test("elbencho's older labels, mixes, slow rates and errors are read", async () => {
    const table = `OPERATION RESULT TYPE        FIRST DONE  LAST DONE
RWMIX25   Elapsed ms       :      90000     100000
          IOPS write       :        400        384
          IOPS read        :        130        128
          MiB/s write      :          1          1
          MiB/s read       :          0          0
          MiB write        :        140        150
          MiB read         :         45         50
          IO rd lat us     : [ min=10 avg=20 max=30 ]
---
SYNC      Elapsed ms       :         20         30
---
`;
    const { runs } = await send(`${table}ERROR: File write failed\n`);
    assert.deepEqual(
      runs.map((run) => [run.name, run.error ?? rates(run), run.latency_ns?.mean]),
      [
        ['RWMIX25 (write)', [1.5, 384], undefined],
        ['RWMIX25 (read)', [0.5, 128], 20000],
        ['SYNC after RWMIX25', [0, null], undefined],
        ['elbencho', 'ERROR: File write failed', undefined],
      ],
    );
    assert.equal(names(await send(table + table))[3], 'RWMIX25 (write) #2');
  });

  await t.test('a file gives the same job however it was saved', async () => {
    const files = [
      'fio-2.txt',
      'fio-terse.txt',
      'ior-4.txt',
      'mdtest.txt',
      'elbencho.txt',
      'elbencho.csv',
    ];
    for (const name of files) {
      const query = 'machine=saved&time=2026-01-01';
      const { id } = await send(file(name), query);
      const logged = (text) => text.replace(/^/gm, '2026-03-02T10:15:01.1234567Z \x1b[0m');
      const fromWebPage = (text) => (/^[{[]/.test(text) ? text : text.replaceAll('  ', '\u00a0 '));
      for (const save of [SAVED_FORMS['UTF-16'], logged, fromWebPage])
        assert.equal((await send(save(file(name)), query)).id, id, name);
    }
  });

  await t.test('a damaged line is refused with its number', async () => {
    const refusals = [
      [file('fio-terse.txt').slice(0, 900), /^Line 1, read as fio's output: the line is cut short/],
      [file('fio-2.txt').replace('1562.6MB', '1562,6MB'), /^Line 7, .*no number/],
      [file('ior-4.txt').replace('512.00 ', '512,00 '), /^Line 31, .*bandwidth/],
      [file('ior-4.txt').replace(/ 2\.00 .*/s, ' 2.0'), /^Line 31, .*cut short/],
      [file('mdtest.txt').replace(/8000\.000.*/s, '80'), /^Line 13, .*cut short/],
      [file('elbencho.txt').replace('8000', '8,000'), /^Line 10, .*two numbers/],
      [file('elbencho.csv').replace(/80000,30.*/s, '80'), /^Line 2, .*does not fit/],
    ];
    for (const [body, message] of refusals) assert.match(await refusal(body), message);
    assert.match(await refusal('hello'), /fio.*elbencho.*IOR.*mdtest.*--data-binary @FILE\.$/);
  });
});
