import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { text } from 'node:stream/consumers';
import test from 'node:test';
import { promisify } from 'node:util';
import { duration } from '../../web/lib/format.js';
import { openPage } from '../support/browser.js';
import { startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { importFile, recorded, timings } from '../support/fixtures.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const idIn = (page) => /jobs\/(\w+)/.exec(page.url())[1];

test('an empty installation runs a preset with one click, and ranks its cases', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t, daemon.url);
  await page.getByText('"preset":"quick"').waitFor();
  await page.inspect('empty');
  await page.button('Run the quick preset').click();
  await page.locator('.ranking').waitFor();

  const { runs } = await daemon.get(`jobs/${idIn(page)}`);
  runs.sort((a, b) => a.time_ns.median - b.time_ns.median);
  const shown = (selector) => page.locator(selector).allTextContents();
  assert.deepEqual(
    await shown('.ranking .case a'),
    runs.map(({ title }) => title),
  );
  assert.deepEqual(
    await shown('.ranking .time > :first-child'),
    runs.map((run) => duration(run.time_ns.median)),
  );
  const dots = await page.locator('.samples').first().getAttribute('d');
  assert.equal(dots.match(/M/g).length, runs[0].samples_ns.length);
  assert.match(await page.locator('.summary time').textContent(), /GMT\+9/);
  await page.inspect('job');

  await page.button('Median').click();
  await page.keyboard.press('Enter');
  await page.reload();
  assert.equal(await page.locator('td.pinned').first().textContent(), runs.at(-1).title);
  await page.getByLabel('Counters per iteration').check();
  await page.button('Minor page faults').waitFor();
  await page.locator('.ranking .case a').first().click();
  await page.heading('The machine then').waitFor();
  await page.inspect('run');
});

test('the form checks a spec as it is typed, and its curl line makes the same job', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t, `${daemon.url}/#/new`);
  await page.getByText('3 cases').waitFor();
  await page.getByLabel('File sizes').fill('1,5MB');
  await page.locator('#problem-file_sizes', { hasText: '1,5MB' }).waitFor();
  await page.inspect('form-problem');
  await page.getByLabel('File sizes').fill('1MiB; 4MiB');
  await page.getByLabel('tuned').uncheck();
  await page.getByLabel('Concurrency').fill('1, 2');
  await page.getByLabel('Name', { exact: true }).fill(MARKUP);
  await page.getByLabel('Samples').fill('2');
  await page.getByText('"samples":2').waitFor();
  await page.reload();
  await page.getByText('6 cases').waitFor();
  await page.getByText('5.00 MiB of test files').waitFor();
  await page.getByText('at least 8.00 MiB').waitFor();
  await page.inspect('form');
  assert.deepEqual((await daemon.get('jobs')).items, []);

  const command = await page.locator('.code code').textContent();
  await promisify(execFile)('sh', ['-c', command], { env: { ...process.env, no_proxy: '*' } });
  await page.button('Run the job').click();
  await page.heading('Throughput by file size').waitFor();
  await page.heading('Throughput by concurrency').waitFor();
  assert.equal(await page.locator('h1').textContent(), MARKUP);
  await page.inspect('sweep');
  await page.getByLabel('Metric').selectOption('Peak memory');
  await page.heading('Peak memory by file size').waitFor();
  const first = idIn(page);
  await page.button('Run again').click();
  await page.waitForURL((url) => !url.hash.includes(first));
  const [rerun, ...earlier] = (await daemon.get('jobs')).items;
  assert.deepEqual(
    earlier.map(({ spec }) => spec),
    [rerun.spec, rerun.spec],
  );

  await page.link('Edit a copy').click();
  assert.equal(await page.getByLabel('File sizes').inputValue(), '1MiB; 4MiB');
  await page.getByLabel('Does a published result hold here?').check();
  await page.getByLabel('small-files').check();
  await page.getByText('19 cases').waitFor();
  assert.equal(await page.getByLabel('Samples').getAttribute('placeholder'), 'as in the preset');

  const copied = { level: 9, cases: [{ workload: 'gzip' }] };
  await page.goto(`${daemon.url}/#/new?spec=${encodeURIComponent(JSON.stringify(copied))}`);
  await page.getByText('"level":9').waitFor();
  await page.locator('#choice-runtime-node').check();
  await page.getByText(/"level":9.*"node"/).waitFor();
});

test('two cases are picked, and why they differ is drawn', async (t) => {
  const daemon = await startFake(t, { sync: around(1e6), async: around(2e6) });
  const job = await daemon.run({ file_size: '1MiB', strategy: ['sync', 'async'] });
  const page = await openPage(t, `${daemon.url}/#/jobs/${job.id}`);
  assert.ok(await page.button('Why?').isDisabled());
  for (const { title } of job.runs) await page.getByLabel(`Pick ${title}`).press('Space');
  await page.button('Why?').click();
  const waterfall = page.locator('.waterfall');
  await waterfall.waitFor({ timeout: 120000 });
  assert.match(await waterfall.textContent(), /strategy: sync → async100% of the gap/);
  await page.inspect('why');
});

test("a preset's claims show the published and the measured side by side", async (t) => {
  const daemon = await startDaemon(t);
  const { id, claims } = await daemon.run({ preset: 'small-files', samples: 4 });
  const page = await openPage(t, `${daemon.url}/#/jobs/${id}`);
  const cells = page.getByRole('row', { name: claims[0].text }).locator('.number');
  await cells.first().waitFor();
  const [measured, published] = await cells.allTextContents();
  assert.ok(Math.abs(parseFloat(measured) / claims[0].ratio - 1) < 0.01);
  assert.equal(published, '12.2×');
  await page.getByText('Published times, from other machines').click();
  await page.getByText('280 µs to 400 µs').waitFor();
  await page.inspect('claims');
});

test('the overview follows the queue without polling, and cancels', async (t) => {
  const daemon = await startDaemon(t);
  const job = await daemon.submit({ name: 'long', file_size: '1MiB', samples: 10000 });
  await daemon.submit({ name: 'next', file_size: 1, samples: 1 });
  await daemon.submit({ name: 'urgent', file_size: 1, samples: 1, priority: 5 });
  const page = await openPage(t, daemon.url);
  await page.getByText('Waits for testbed (busy)').first().waitFor();
  assert.deepEqual(await page.locator('.items .grow > a').allTextContents(), [
    'long',
    'urgent',
    'next',
  ]);
  const nextCount = async () => {
    const shown = await page
      .getByText(/Sampling: \d+ of 10,000/)
      .first()
      .textContent();
    await page.getByText(shown).first().waitFor({ state: 'detached' });
  };
  await nextCount();
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await nextCount();
  await nextCount();
  assert.deepEqual(requests, []);
  await page.inspect('overview');

  await page.button('Cancel long').click();
  await page.getByText('Nothing is running or waiting').waitFor();
  assert.equal((await daemon.get(`jobs/${job.id}`)).state, 'cancelled');
  await page.link('All jobs').click();
  await page.getByLabel('State').selectOption('done');
  await page.link('long').waitFor({ state: 'detached' });
  await page.link('next').waitFor();
  await page.inspect('jobs');
});

test('a result without a time is shown and charted in its own unit', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t, daemon.url);
  const table = (frames) => `name,value,unit\ngame,${frames},fps\nbundle,812,KiB`;
  const base = await importFile(daemon, table(58), 'time=2025-01-01');
  const { id, runs } = await importFile(daemon, table(61), 'time=2025-01-02');
  await page.goto(`${daemon.url}/#/jobs/${id}`);
  await page.getByText('812 KiB').first().waitFor();
  await page.inspect('import-without-time');
  await page.goto(`${daemon.url}/#/history?series=${runs[0].series_id}`);
  await page.getByText('fps, median per run').waitFor();
  await page.getByText('last 61 fps').waitFor();
  await page.inspect('history-without-time');
  await page.goto(`${daemon.url}/#/compare?columns=job:${base.id},job:${id}`);
  await page.getByText('58 fps').first().waitFor();
  await page.inspect('compare-without-time');
});

test('imported jobs, their runs, machines and history are shown, and a job downloads', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t, daemon.url);
  for (const file of ['hyperfine.json', 'fio.json', 'go.txt', 'vitest.json']) {
    const { id, runs, source } = await importFile(daemon, recorded(file), 'machine=desk');
    await page.goto(`${daemon.url}/#/jobs/${id}`);
    await page.getByText(`imported from ${source}`).waitFor();
    assert.equal(await page.button('Run again').count(), 0);
    await page.inspect(`import-${source}`);
    await page.goto(`${daemon.url}/#/runs/${runs[0].id}`);
    await page.heading('The machine then').waitFor();
  }
  await page.link('Its job').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.button('Download as CSV').click(),
  ]);
  assert.match(await text(await download.createReadStream()), /^id,job_id.*\r\n.*in place/);
  await page.link('History').last().click();
  await page.locator('.uplot').waitFor();
  await page.goto(`${daemon.url}/#/machines`);
  await page.heading('Known from imports').waitFor();
  await page.link('desk').click();
  await page.heading('Recent jobs').waitFor();
});

test('the jobs that match are deleted, after a question with their count', async (t) => {
  const daemon = await startDaemon(t);
  for (const [i, name] of ['old', 'old', 'kept'].entries())
    await importFile(daemon, timings('a', [i + 1]), `name=${name}`);
  const page = await openPage(t, `${daemon.url}/#/jobs`);
  await page.button('Delete matching jobs').click();
  await page.getByText('Choose a filter or a date first.').waitFor();
  await page.getByLabel('Search').fill('old');
  await page.keyboard.press('Enter');
  await page.button('Delete matching jobs').click();
  await page.getByText('Delete 2 jobs with 2 runs for good?').waitFor();
  await page.locator('dialog .danger').click();
  await page.getByText('No job matches.').waitFor();
  const { items } = await daemon.get('jobs');
  assert.deepEqual(
    items.map(({ name }) => name),
    ['kept'],
  );
});
