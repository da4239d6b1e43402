// Files of hyperfine, Google Benchmark and Go whose figures do not mean what they seem to, or in
// which something went wrong.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { importFile, recorded } from '../support/fixtures.js';

const file = (name) => recorded(`cases/${name}`);
const outcomes = (job) => job.runs.map((run) => [run.name, run.error ?? run.time_ns.median]);
const inShop = (name, folder) => `${name} (example.com/shop/${folder})`;
const events = (...outputs) =>
  outputs.map((Output) => `${JSON.stringify({ Action: 'output', Output })}\n`).join('');

test('odd result files', async (t) => {
  const daemon = await startDaemon(t);
  let count = 0;
  const send = (body, query = `machine=m${count++}`) => importFile(daemon, body, query);
  const read = async (body) => outcomes(await send(body));

  await t.test("hyperfine's peak counts only where it rises above earlier commands'", async () => {
    const job = await send(file('hyperfine_memory.json'));
    assert.deepEqual(
      job.runs.map((run) => run.peak_rss_bytes),
      [203669504, null],
    );
    assert.match(job.notes.join(), /has no peak/);
    const results = [5, 5, 9].map((peak, i) => ({
      command: `c${i}`,
      times: [1],
      memory_usage_byte: [peak],
    }));
    assert.deepEqual(
      (await send({ results })).runs.map((run) => run.peak_rss_bytes),
      [5, null, 9],
    );
  });

  await t.test('accept_exit names the statuses that are no failure', async () => {
    const body = file('hyperfine_expected_exit.json');
    for (const query of ['', 'accept_exit=2'])
      assert.equal((await send(body, query)).runs[0].error, 'the command exited with status 1');
    const [run] = (await send(body, 'accept_exit=2,1')).runs;
    assert.deepEqual([run.state, run.samples_ns.length, run.time_ns.median], ['done', 6, 2242070]);
    const refusal = await daemon.expect(400, 'POST', 'imports?accept_exit=one', { body });
    assert.equal(refusal.field, 'accept_exit');
  });

  await t.test("Google Benchmark's rates are per second of real time", async () => {
    const { runs } = await send(file('gbench_cpu_rate.json'));
    assert.deepEqual(
      runs.map((run) => [
        Math.round(run.bytes_per_second),
        run.counters.items_per_second.toFixed(2),
      ]),
      [
        [100739586, '96.07'],
        [97874308, '93.34'],
      ],
    );
  });

  await t.test('colour codes and times before each line change nothing', async () => {
    const plain = file('go_suffix_2.txt');
    const prefixes = [
      'bench\tRun go test\t2026-03-02T10:15:01.1234567Z ',
      '2026-03-02T10:15:01.123456Z 01O ',
      '[2026-03-02T10:15:01.123Z] ',
      '[10:15:01] ',
      '\x1b]0;title\x07\x1b(B\x1b[m',
    ];
    const bodies = [
      ...['go_ci_timestamps.txt', 'go_colour.txt', 'go_one_escape_code.txt'].map(file),
      ...prefixes.map((prefix) => plain.replace(/^/gm, prefix)),
      events(file('go_colour.txt')),
    ];
    for (const body of bodies)
      assert.deepEqual((await send(body)).runs[0].samples_ns, [341.1, 291.8, 274.3], body);
    const stamped = await send(file('hyperfine_memory.json').replace(/^/gm, prefixes[0]));
    assert.equal(stamped.runs.length, 2);
  });

  await t.test("Go's configuration lines keep results apart", async () => {
    assert.deepEqual(await read(file('go_configuration_changes.txt')), [
      ['BenchmarkLoad-2 (example.com/shop) storage=ssd', 101],
      ['BenchmarkLoad-2 (example.com/shop) storage=hdd', 901],
    ]);
    const chatty = [1, 3].map((n) => `BenchmarkA \tstart\nseed: ${n}\n  10\t ${n} ns/op\n`);
    assert.deepEqual(await read(chatty.join('')), [['BenchmarkA', 2]]);
  });

  await t.test('text that a Go benchmark prints does not hide its figures', async () => {
    assert.deepEqual(await read(file('go_prints_on_result_line.txt')), [
      [inShop('BenchmarkLoad-2', 'chatty'), 318.6],
      [inShop('BenchmarkSum-2', 'chatty'), 292.9],
    ]);
    assert.deepEqual(await read(file('go_prints_before_name.jsonl')), [
      [inShop('BenchmarkLoad-2', 'chatty'), 253.7],
      [inShop('BenchmarkSum-2', 'chatty'), 275.4],
    ]);
    for (const body of [
      '...BenchmarkA-2 \t...10000000\t 7 ns/op',
      'BenchmarkA-2 \t5 rows     100\t 7 ns/op',
      'BenchmarkA-2 \tone\ntwo     100\t 7 ns/op',
    ])
      assert.deepEqual(await read(body), [['BenchmarkA-2', 7]], body);
    assert.deepEqual(await read(file('go_bare_name.txt')), [[inShop('Benchmark', 'bare'), 2.411]]);
    await daemon.expect(422, 'POST', 'imports', { body: 'BenchmarkA 100 1 500 ns/op' });
  });

  await t.test('a crash or a failed package is a failed run', async () => {
    assert.deepEqual(await read(file('go_panic.txt')), [
      [inShop('BenchmarkSum-2', 'panics'), 261.1],
      [inShop('BenchmarkLoad-2', 'panics'), 'panic: out of rows'],
    ]);
    assert.deepEqual(await read(file('go_fatal_exit.txt')), [
      [inShop('BenchmarkSum-2', 'quits'), 535.2],
      [inShop('BenchmarkLoad-2', 'quits'), 'exit status 1'],
      [inShop('BenchmarkSum-2', 'plain'), 391.3],
    ]);
    assert.deepEqual(await read(file('go_failed_package.txt')), [
      ['example.com/shop/broken', 'TestTotal failed'],
      [inShop('BenchmarkSum-2', 'plain'), 299.5],
    ]);
    const unbuilt = file('go_build_failed.txt');
    const [, before, after] = /^(.*?failed\]\n)(.*)$/s.exec(unbuilt);
    for (const body of [unbuilt, before + events(after)])
      assert.deepEqual(await read(body), [
        ['example.com/shop/nobuild', '[build failed]'],
        [inShop('BenchmarkSum-2', 'plain'), 253.4],
      ]);
    const first = 'BenchmarkA 1 5 ns/op\n';
    const endings = {
      'panic: at once\nexit status 2\nFAIL\tshop\t0.1s\n': ['shop', 'panic: at once'],
      'BenchmarkB \tsignal: killed\nFAIL\tshop\t0.1s\n': ['BenchmarkB (shop)', 'signal: killed'],
      'BenchmarkB \t': ['BenchmarkB', 'the output ends before its figures'],
    };
    for (const [ending, outcome] of Object.entries(endings))
      assert.deepEqual((await read(first + ending)).slice(1), [outcome]);
  });

  await t.test('what is left out of a Go file is a note', async () => {
    const body = 'BenchmarkA 1 5 ns/op\n// BenchmarkOld 1 9 ns/op\n--- SKIP: BenchmarkB\n';
    const job = await send(body);
    assert.deepEqual(outcomes(job), [['BenchmarkA', 5]]);
    assert.match(job.notes.join(), /line 2 looks like a result.*BenchmarkB was skipped/);
  });

  await t.test("a fault in JSON is told in benchd's own words", async () => {
    const job = await send(events('BenchmarkA \tnul\0\n', '  10\t 7 ns/op\n'));
    assert.deepEqual(outcomes(job), [['BenchmarkA', 7]]);
    assert.match(job.notes.join(), /line 1 has a null character/);
    for (const [body, message] of [
      [`${events('a')}{"Action":"out`, /^Line 2, .*-json: an unexpected end/],
      ['{"results": [{"command": "a", "\\u0000": 1}]}', /: a null character\./],
      ['{"results": [{"command": "a", "times": [1e999]}]}', /: a number that is too large\./],
    ])
      assert.match((await daemon.expect(400, 'POST', 'imports', { body })).detail, message);
  });

  await t.test('names that differ in the number of processors pair on request', async () => {
    const place = 'machine=desk&project=shop';
    const base = await send(file('go_suffix_2.txt'), `${place}&branch=main`);
    const against = `${place}&branch=work&against=branch:main`;
    const other = await send(file('go_suffix_4.txt'), against);
    assert.notEqual(base.runs[0].series_id, other.runs[0].series_id);
    const hint = /differ only in the number of processors.*any_processors=1/;
    const sides = `compare?base=job:${base.id}&other=job:${other.id}`;
    const columns = `compare/matrix?columns=job:${base.id},job:${other.id}`;
    assert.match(other.comparison.notes.join(), hint);
    for (const path of [sides, columns])
      assert.match((await daemon.request('GET', `${path}&format=text`)).body, hint);
    assert.deepEqual((await daemon.get(sides)).rows, []);

    const again = await daemon.get(`jobs/${other.id}?against=branch:main&any_processors=1`);
    for (const { rows, notes } of [await daemon.get(`${sides}&any_processors=1`), again.comparison])
      assert.deepEqual([rows[0].base.median, rows[0].other.median, notes], [291.8, 331.9, []]);
    const { rows } = await daemon.get(`${columns}&any_processors=1`);
    assert.deepEqual(
      rows.map(({ cells }) => cells.map((cell) => cell.median)),
      [[291.8, 331.9]],
    );

    const jobOf = async (...names) =>
      (await send(names.map((name) => `Benchmark${name} 1 5 ns/op\n`).join(''), place)).id;
    const one = await jobOf('A/n-10', 'A/n-20', 'B');
    const many = await jobOf('A/n-10-4', 'A/n-20-4', 'B-2', 'B-4');
    const paired = await daemon.get(`compare?base=job:${one}&other=job:${many}&any_processors=1`);
    assert.deepEqual(
      [paired.rows.map((row) => row.other.name), paired.only_in_base],
      [['BenchmarkA/n-10-4', 'BenchmarkA/n-20-4'], ['BenchmarkB']],
    );
  });
});
