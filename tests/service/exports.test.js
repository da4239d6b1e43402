import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { shell } from '../support/commands.js';
import { readAll, startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { FIXTURES, SAVED_FORMS, importFile, recorded, timings } from '../support/fixtures.js';
import { TINY } from '../support/lab.js';

const SCRIPT = {
  sync: around(1e6),
  async: around(2e6),
  mmap: { does: 'exit' },
  stream: { does: 'hang' },
};
const SPEC = { file_size: '1MiB', strategy: ['sync', 'async'], samples: 6 };

const textOf = async (daemon, target) => (await daemon.request('GET', target)).text;
const linesOf = async (daemon, target) =>
  (await textOf(daemon, target))
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** By SQLite's reader, which is not ours. */
async function rowsOf(daemon, target) {
  const input = await textOf(daemon, target);
  return JSON.parse(
    await shell(`sqlite3 -json :memory: '.import --csv "|cat" t' 'SELECT * FROM t'`, { input }),
  );
}

const manyBenchmarks = (count, samples = 1) =>
  Array.from(
    { length: count * samples },
    (_, i) => `BenchmarkN${i % count} 1 ${i + 1} ns/op\n`,
  ).join('');

test('runs and samples come as CSV and JSON Lines, past any page, with the list filters', async (t) => {
  const daemon = await startFake(t, SCRIPT);
  const job = await daemon.run({ ...SPEC, meta: { commit: '4f2a' } });
  await importFile(daemon, manyBenchmarks(1100), 'platform=many');

  const all = await linesOf(daemon, 'runs?format=jsonl');
  assert.equal(new Set(all.map((run) => run.id)).size, 1102);
  assert.deepEqual(all.slice(-2).reverse(), job.runs);
  assert.equal((await linesOf(daemon, 'runs?format=jsonl&limit=150')).length, 150);
  assert.equal((await rowsOf(daemon, 'runs?format=csv&platform=many')).length, 1100);

  const [row, ...more] = await rowsOf(daemon, 'runs?format=csv&meta.commit=4f2a&strategy=async');
  assert.deepEqual(
    [more, row.id, row.median_ns, row.file_sizes, row.cache, row.samples],
    [[], job.runs[1].id, '2000000', '1048576', 'warm', '6'],
  );
  const samples = await linesOf(daemon, `samples?job=${job.id}&strategy=sync`);
  assert.deepEqual(
    samples.map((one) => one.time_ns),
    job.runs[0].samples_ns,
  );
  assert.equal((await rowsOf(daemon, 'samples?format=csv')).length, 1112);
  assert.match(await textOf(daemon, 'samples?format=csv&q=nothing'), /^run_id,[^\n]*\r\n$/);
  assert.equal((await daemon.expect(400, 'GET', 'samples?platfrom=x')).field, 'platfrom');
});

test("users' text stays text in a spreadsheet, in Markdown and in Go's format", async (t) => {
  const daemon = await startFake(t, SCRIPT);
  const labels = ['=HYPERLINK("x"),1', '@a | <b>*c*', '-2;+3\u2003x'];
  const job = await daemon.run({
    ...TINY,
    name: '<i>[a](b)',
    cases: labels.map((label) => ({ label })),
  });
  for (const target of ['runs?format=csv', 'samples?format=csv', `jobs/${job.id}?format=csv`]) {
    const found = (await rowsOf(daemon, target)).map((row) => row.label);
    assert.deepEqual(found.sort(), labels.map((label) => `'${label}`).sort());
  }
  const markdown = await textOf(daemon, `jobs/${job.id}?format=md`);
  assert.doesNotMatch(markdown, /(?<!\\)[<*[]/);
  const widths = markdown.match(/^\|.*/gm).map((line) => line.split(/(?<!\\)\|/).length);
  assert.deepEqual(widths, Array(5).fill(9));
  for (const line of (await textOf(daemon, `jobs/${job.id}?format=go`)).match(/^Benchmark.*/gm)) {
    assert.equal(line.split(/\s+/)[1], '1', line);
  }
});

test("a job comes as Markdown and in Go's benchmark format", async (t) => {
  const daemon = await startFake(t, SCRIPT);
  const job = await daemon.run({ ...SPEC, strategy: ['sync', 'async', 'mmap'] });
  const markdown = await textOf(daemon, `jobs/${job.id}?format=md`);
  assert.match(markdown, /^## Job \w+: done\n\n- sync is fastest.*\n- Machine: testbed/);
  assert.match(markdown, /\n\n\| # \| case \| median .*\n\|---:.*\n\| 1 \| sync \| 1\.00 ms /);
  assert.match(markdown, /\n\n- sync is 2\.00 times faster than async/);

  const text = await textOf(daemon, `jobs/${job.id}?format=go`);
  for (const line of text.trimEnd().split('\n')) {
    assert.match(line, /^(# .*|[a-z]+:( .+)?|Benchmark[^a-z\s]\S*\t\d+(\t[\d.e+]+ \S+)+)$/);
  }
  assert.match(
    text,
    /^BenchmarkRead\/strategy=sync\/file_sizes=1MiB\t1\t1000000 ns\/op\t1048.58 MB\/s$/m,
  );
  assert.match(text, /^# failed: BenchmarkRead\/strategy=mmap/m);
  const again = await importFile(daemon, text);
  assert.deepEqual(
    again.runs.map((run) => run.samples_ns),
    job.runs.slice(0, 2).map((run) => run.samples_ns),
  );
});

async function everything(daemon) {
  const seen = {};
  for (const list of ['jobs', 'runs', 'series', 'baselines', 'changes', 'schedules', 'alerts']) {
    seen[list] = (await daemon.get(`${list}?limit=1000`)).items;
    assert.ok(seen[list].length, list);
    for (const { id } of ['jobs', 'series'].includes(list) ? seen[list] : []) {
      seen[id] = await daemon.get(`${list}/${id}`);
    }
  }
  seen.byMeta = await daemon.get('jobs?meta.commit=4f2a&q=%C3%BC');
  return seen;
}

test('an export brings everything into an empty daemon, and a second import nothing', async (t) => {
  const daemon = await startFake(t, SCRIPT);
  const job = await daemon.run({
    ...{ file_size: 1, samples: 6, name: 'für', meta: { commit: '4f2a' }, platform: 'ssd' },
    cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }],
    expect: [{ case: 'b', base: 'a', min_ratio: 1.5 }],
  });
  await daemon.expect(200, 'PUT', 'baselines/main', { body: { job: job.id } });
  const question = { base: job.runs[0].id, other: job.runs[1].id, samples: 4 };
  await daemon.expect(201, 'POST', 'explain?wait=60', { body: question });
  await daemon.run({ ...TINY, machines: 'all' });
  await daemon.run({ ...TINY, strategy: 'mmap' });
  await daemon.expect(201, 'POST', 'schedules', { body: { interval: '300d', spec: TINY } });
  for (let day = 10; day < 30; day++) {
    await importFile(
      daemon,
      timings('a', [(day < 20 ? 1 : 2) + (day % 3) / 100]),
      `machine=ant&time=2026-05-${day}`,
    );
  }
  await importFile(daemon, recorded('fio.json'));
  await daemon.expect(
    200,
    'POST',
    `changes/${(await daemon.get('changes')).items[0].id}/acknowledge`,
  );

  const [before, exported] = [await everything(daemon), await textOf(daemon, 'export')];
  for (const name of ['testbed', 'elsewhere']) {
    const empty = await startDaemon(t, { flags: ['--name', name] });
    const { imported, state } = await importFile(empty, exported);
    assert.deepEqual([state, imported.added.run], ['done', before.runs.length]);
    assert.deepEqual(await everything(empty), before);
    for (const save of [...Object.values(SAVED_FORMS), (text) => text.replaceAll('\n', '')]) {
      const { added } = (await importFile(empty, save(exported))).imported;
      assert.deepEqual(Object.values(added).filter(Boolean), []);
    }
    await importFile(empty, recorded('fio.json'), 'machine=testbed');
    assert.deepEqual(await everything(empty), before);
  }
});

test('an export that is cut or spoilt adds nothing, and unfinished work in one never runs', async (t) => {
  const daemon = await startFake(t, SCRIPT);
  await daemon.run(TINY);
  await daemon.expect(201, 'POST', 'schedules', { body: { interval: '300d', spec: TINY } });
  const running = await daemon.submit({ ...TINY, strategy: 'stream' });
  const exported = await textOf(daemon, 'export');

  const other = await startDaemon(t);
  const refusals = [
    [exported.replace(/.*\n$/, ''), /cut short/],
    [exported.slice(0, -500), /Line \d+/],
    [exported.replace(/.*"type":"run".*\n/, ''), /lines are missing/],
    [exported.replace('"samples_ns":[', '"samples_ns":["x",'), /Line 6.*samples_ns/],
    [exported.replace('"benchd_export":1', '"benchd_export":2'), /upgrade/],
    [exported + exported, /one at a time/],
    [await textOf(daemon, 'runs?format=jsonl'), /what \/export gives/],
  ];
  for (const [body, message] of refusals) {
    assert.match((await other.request('POST', 'imports', { body })).body.detail, message);
  }
  assert.deepEqual((await other.get('jobs')).items, []);

  await other.run(TINY);
  await importFile(other, exported);
  const copy = await other.get(`jobs/${running.id}`);
  assert.deepEqual([copy.state, copy.spec], ['cancelled', running.spec]);
  assert.equal((await other.get('schedules')).items[0].state, 'paused');
});

test('an export keeps a machine drained, and adds no second copy of a file imported on both sides', async (t) => {
  const [from, to] = [await startDaemon(t), await startDaemon(t)];
  await from.change('machines/testbed', { drained: true });
  await to.expect(200, 'POST', 'imports', { body: await textOf(from, 'export') });
  assert.equal((await to.get('machines/testbed')).state, 'drained');

  const [theirs, ours] = [
    await importFile(from, recorded('gbench.json')),
    await importFile(to, recorded('gbench.json')),
  ];
  await from.expect(200, 'PUT', 'baselines/main', { body: { job: theirs.id } });
  const merged = await importFile(to, await textOf(from, 'export'));
  assert.deepEqual(
    [merged.id, merged.imported.added.run, merged.imported.added.baseline],
    [ours.id, 0, 1],
  );
});

test('runs of many samples go out in small pieces, and all arrive', async (t) => {
  const daemon = await startDaemon(t);
  await importFile(daemon, manyBenchmarks(5, 40000));
  const lines = async (target) => (await textOf(daemon, target)).trimEnd().split('\n').length;
  assert.equal(await lines('runs?format=jsonl'), 5);
  assert.equal(await lines('runs?format=jsonl&limit=3'), 3);
  assert.equal(await lines('samples?format=csv&limit=2'), 80001);
  assert.equal((await textOf(daemon, 'export')).split('"type":"run"').length - 1, 5);
});

test('a download waits for its reader, and one that is broken off does not look whole', async (t) => {
  const daemon = await startDaemon(t);
  await importFile(daemon, manyBenchmarks(2000, 50), `platform=${'x'.repeat(100)}`);
  const exported = await textOf(daemon, 'export');
  assert.ok(exported.length > 2 ** 21);
  assert.equal((await importFile(await startDaemon(t), exported)).imported.added.run, 2000);

  const stalled = await daemon.open('GET', 'samples');
  assert.equal((await daemon.get('health')).status, 'ok');
  await daemon.stop();
  await assert.rejects(readAll(stalled), /aborted/);
});

test('the exports of earlier versions import whole', async (t) => {
  for (const name of fs.readdirSync(`${FIXTURES}/exports`)) {
    const daemon = await startDaemon(t);
    const text = fs.readFileSync(`${FIXTURES}/exports/${name}`, 'utf8');
    const { added } = (await importFile(daemon, text)).imported;
    for (const type of ['job', 'run', 'baseline', 'schedule', 'alert']) {
      assert.equal(added[type], text.split(`{"type":"${type}"`).length - 1, type);
    }
  }
});
