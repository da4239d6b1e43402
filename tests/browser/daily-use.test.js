// What happens between the main jobs: work that must not be lost, and a lab that changes under the page.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { clockObstacle, fakeClock } from '../support/clock.js';
import { BUILD, defer, until } from '../support/daemon.js';
import { around } from '../support/fake.js';
import { importFile, timings } from '../support/fixtures.js';
import { TINY, startAgent, startHub, writeTokens } from '../support/lab.js';
import { feed, goText } from '../support/made-up.js';
import { freePort } from '../support/network.js';
import { proxyObstacle, startProxy } from '../support/tls.js';

const SCRIPT = { sync: around(1e6), async: around(2e6) };
const PAIR = { file_size: '1MiB', strategy: ['sync', 'async'], samples: 6, warmup: 0 };
const A4_WITHIN_MARGINS = { width: 680, height: 1009 };
const REFUSALS = /status of (4\d\d|50\d)|net::ERR_/;

async function pageOn(t, url) {
  const page = await openPage(t, url, REFUSALS);
  const open = (address) => page.goto(`${url}/#/${address}`);
  const shows = (text) => page.getByText(text).first().waitFor();
  const confirm = () => page.locator('dialog .danger').click();
  const save = async (button) =>
    (await Promise.all([page.waitForEvent('download'), button.click()]))[0];
  return { page, open, shows, confirm, save };
}

async function addStep(hub, machine = 'ci', names = ['Get']) {
  const add = feed(hub, { machine });
  for (let i = 0; i < 12; i++)
    await add(goText(Object.fromEntries(names.map((name) => [name, [(i < 8 ? 1000 : 2000) + i]]))));
}

test('a lab of two agents', async (t) => {
  const hub = await startHub(t);
  const ant = await startAgent(t, hub, 'ant', { script: SCRIPT });
  const bee = await startAgent(t, hub, 'bee', { script: SCRIPT });
  const { page, open, shows, confirm, save } = await pageOn(t, hub.url);
  const latestJob = async () => (await hub.get('jobs?parent=none')).items[0];

  await t.test('a job runs, is explained and is cancelled on an agent', async () => {
    await open(`new?spec=${JSON.stringify({ ...PAIR, machines: ['ant'] })}`);
    assert.equal(await page.getByLabel('File sizes').inputValue(), '1MiB');
    await page.getByLabel('Name', { exact: true }).press('Enter');
    await shows('sync is fastest: the next, async, takes 2.00 times as long as sync.');
    for (const name of ['sync', 'async']) await page.getByLabel(`Pick ${name}`).check();
    await page.button('Why?').click();
    await shows('100% of that gap is due to strategy');
    assert.equal((await latestJob()).machine, 'ant');

    ant.rescript({ sync: { does: 'wait' } });
    await open(`jobs/${(await hub.submit({ ...TINY, machines: ['ant'] })).id}`);
    await ant.sampling();
    await page.getByRole('button', { name: /^Cancel/ }).click();
    await shows('The job was cancelled.');
    ant.rescript(SCRIPT);
  });

  await t.test('a chart is saved as an image, and the report opens by itself', async () => {
    const job = await hub.run({ ...PAIR, name: '<script>alert(1)</script>' });
    await open(`jobs/${job.id}`);
    await page.heading(job.title).waitFor();
    const image = await save(page.button('Save image').first());
    await image.saveAs(path.join(BUILD, 'screenshots', 'saved-chart.png'));
    const colours = await page.evaluate(
      async (text) => {
        const picture = new globalThis.Image();
        picture.src = `data:image/png;base64,${text}`;
        await picture.decode();
        const pen = new globalThis.OffscreenCanvas(picture.width, picture.height).getContext('2d');
        pen.drawImage(picture, 0, 0);
        const { data } = pen.getImageData(0, 0, picture.width, picture.height);
        return new Set(new Uint32Array(data.buffer)).size;
      },
      fs.readFileSync(await image.path(), 'base64'),
    );
    assert.ok(colours > 50, `the image has ${colours} colours`);

    const file = path.join(hub.directory, 'report.html');
    await (await save(page.button('Download as Report'))).saveAs(file);
    await page.goto(`file://${file}`);
    await shows(job.answer);
    assert.ok((await page.locator('h1').textContent()).includes(job.title));
    assert.equal(await page.locator('script, link, img, iframe').count(), 0);
    assert.ok((await page.locator('svg').count()) > 0);
    await page.screenshot({ path: path.join(BUILD, 'screenshots', 'report.png'), fullPage: true });
  });

  await t.test('a wide report fits a printed page, and needs no colour', async () => {
    const name = `Scan/${'prefix=a/'.repeat(20)}end`;
    const machines = Array.from({ length: 14 }, (_, i) => `storage${i}.lab.example.org`);
    for (const [i, machine] of machines.entries()) {
      const { times } = around(i === 13 ? 2000 : 1000);
      await feed(hub, { machine })(goText({ [name]: [...times, ...times] }));
    }
    const sides = machines.map((machine) => `machine:${machine}`);
    await page.emulateMedia({ media: 'print' });
    const desk = page.viewportSize();
    await page.setViewportSize(A4_WITHIN_MARGINS);
    for (const address of [
      `compare?base=${sides[0]}&other=${sides[13]}`,
      `compare/matrix?columns=${sides.slice(6)}`,
      `compare/matrix?columns=${sides}`,
    ]) {
      await page.goto(`${hub.url}/api/v1/${address}&format=html`);
      const cutOff = await page
        .locator('main *')
        .evaluateAll(
          (nodes, width) =>
            nodes
              .filter((node) => node.getBoundingClientRect().right > width + 1)
              .map((node) => node.textContent),
          A4_WITHIN_MARGINS.width,
        );
      assert.deepEqual(cutOff, [], address);
      assert.match(await page.locator('svg').last().textContent(), /2\.00×,\s+worse/);
    }
    await page.emulateMedia({ media: null });
    await page.setViewportSize(desk);

    // On the screen, the column that differs does not hide behind the others.
    await open(`compare?columns=${sides}`);
    assert.equal(await page.locator('.matrix thead th').nth(2).textContent(), machines[13]);
  });

  await t.test('the form keeps a draft, takes a JSON list, and leads to a bad field', async () => {
    await open('new');
    await page.getByLabel('Concurrency').fill('[1, 2]');
    await shows('"concurrency":[1,2]');
    await page.getByLabel('Is this disk good enough?').check();
    await shows('"preset":"database"');
    await page.inspect('form-disk');
    await page.getByLabel('Which way to do I/O is fastest?').check();
    assert.equal(await page.getByLabel('Concurrency').inputValue(), '1, 2');
    await page.getByLabel('Samples').fill('many');
    await shows('There is a problem with the field "Samples".');
    await page.button('Run the job').click();
    await page.locator('#field-samples:focus').waitFor();
  });

  await t.test('a schedule is edited, and it and an old job follow a renamed machine', async () => {
    const spec = { ...TINY, machines: ['ant'] };
    const job = await hub.run(spec);
    await hub.expect(201, 'POST', 'schedules', { body: { name: 'n', cron: '0 3 * * *', spec } });
    await hub.change('machines/ant', { name: 'asp' });
    await open('schedules');
    await page.link('Edit').click();
    await page.getByLabel('Cron expression').fill('0 4 * * *');
    await page.button('Save the schedule').dblclick();
    await page.heading('All schedules').waitFor();
    const { items } = await hub.get('schedules');
    assert.deepEqual(
      items.map(({ name, cron, spec: { machines } }) => [name, cron, machines]),
      [['n', '0 4 * * *', ['asp']]],
    );
    await open(`jobs/${job.id}`);
    await page.button('Run again').click();
    await page.waitForURL((url) => !url.hash.includes(job.id));
    assert.deepEqual((await latestJob()).machines, ['asp']);
  });

  await t.test('a job waits for an offline machine, and is finished without it', async () => {
    await bee.stop();
    await hub.machineIs('bee', 'offline');
    await open(`new?spec=${JSON.stringify({ ...PAIR, name: 'both', machines: 'all' })}`);
    await shows(/bee is offline/);
    await page.button('Run the job').click();
    await page.locator('.matrix').waitFor();
    await page.locator('.progress').first().getByText('Waits for bee (offline)').waitFor();
    await page.inspect('waiting');
    await page.button('Finish without bee').click();
    await page.locator('.summary').getByText('partly done').waitFor();
    await open('jobs');
    await page.getByRole('row', { name: /^both/ }).getByText('partly done').waitFor();
  });

  await t.test('a question ends with its view, and a deleted job leaves the screen', async () => {
    const job = await hub.run({ ...TINY, name: 'doomed' });
    await open(`jobs/${job.id}`);
    await page.button('Delete').click();
    await shows('Delete the job "doomed"');
    await page.goBack();
    await page.locator('dialog').waitFor({ state: 'detached' });
    await page.goForward();
    await page.heading('doomed').waitFor();
    await hub.expect(204, 'DELETE', `jobs/${job.id}`);
    await page.heading('Not found').waitFor();
  });

  await t.test('a finished job is not loaded again when something else changes', async () => {
    const job = await hub.run({ ...TINY, name: 'settled' });
    await open(`jobs/${job.id}`);
    await page.heading('settled').waitFor();
    const asked = page.waitForRequest((request) => request.url().includes(job.id));
    await hub.run(TINY);
    assert.match((await asked).url(), /runs\?job=\w+&limit=1$/);
  });

  await t.test('figures are marked while they are stale, and go when loading fails', async () => {
    await open('jobs');
    await page.link('both').waitFor();
    let answer;
    await page.route('**/jobs?state=failed*', (route) => (answer = route), { times: 1 });
    await page.getByLabel('State').selectOption('failed');
    await page.locator('[aria-busy] table').waitFor();
    await (await until('it asks', () => answer)).fulfill({ status: 500, json: { detail: 'No.' } });
    await page.link('both').waitFor({ state: 'detached' });
    await page.button('Try again').click();
    await shows('No job matches.');
  });

  await t.test(
    'history keeps its ticks, shows runs of one time, and names a bad period',
    async () => {
      let series;
      for (const time of [1, 2])
        [{ series_id: series }] = (
          await importFile(hub, timings('twin', [time]), 'time=2025-01-01')
        ).runs;
      await open(`history?series=${series}`);
      await shows('No lasting step in time was found in 2 runs.');
      await page.getByLabel('Search').fill('async');
      await page
        .locator('.choices li', { hasText: 'read sync' })
        .first()
        .waitFor({ state: 'detached' });
      assert.equal(await page.locator('.choices :checked').getAttribute('name'), series);
      await save(page.button('Save image')).then((image) =>
        image.saveAs(path.join(BUILD, 'screenshots', 'saved-history.png')),
      );
      await page.getByLabel('From').fill('2025-02-01');
      await page.getByLabel('To', { exact: true }).fill('2025-01-01');
      await shows('From is later than To');
    },
  );

  await t.test('an acknowledgement and a deletion outlast a restart', async () => {
    await addStep(hub);
    const job = await hub.run({ ...TINY, name: 'gone' });
    await open(`jobs/${job.id}`);
    await page.button('Delete').click();
    await confirm();
    await page.heading('Newest first').waitFor();
    await open('changes');
    await page.button('Mark as seen').click();
    await page.button('Undo').waitFor();
    await hub.stop('SIGKILL');
    await shows('No connection to benchd');
    await hub.start();
    await page.reload();
    await page.button('Undo').click();
    await page.button('Mark as seen').waitFor();
    assert.equal((await hub.get('changes')).items[0].state, 'open');
    await hub.expect(404, 'GET', `jobs/${job.id}`);
  });

  await t.test("a machine's page leads to its steps, which are marked together", async () => {
    await addStep(hub, 'nas', ['Get', 'Put']);
    await open('machines/nas');
    await page.link('All its changes').click();
    await page.button('Mark these 2 as seen').click();
    await page.button('Undo').nth(1).waitFor();
    const { items } = await hub.get('changes?state=open');
    assert.deepEqual(
      items.map(({ machine }) => machine),
      ['ci'],
    );
  });

  await t.test('older alerts are a page away', async () => {
    await page.route(/alerts\?limit=200$/, (route) =>
      route.continue({ url: route.request().url().replace(/200$/, '1') }),
    );
    await open('schedules');
    await page.link('Older alerts').click();
    await page.link('Newest alerts').waitFor();
    await page.unroute(/alerts\?limit=200$/);
    const older = (await hub.get(`alerts?${page.parameters()}`)).items.length;
    assert.ok(older > 0);
    assert.equal(
      await page.locator('.panel', { hasText: 'Recent alerts' }).locator('li').count(),
      older,
    );
  });

  await t.test('Compare and Fleet reach a job that a hundred others have followed', async () => {
    const [everywhere] = (await hub.get('jobs?q=both&parent=none')).items;
    const add = feed(hub, { machine: 'ci', name: 'nightly' });
    const oldest = await add(goText({ Old: [1000] }));
    for (let i = 0; i < 100; i++) await add(goText({ Old: [1000] }));
    await open('compare?kind=job');
    await Promise.all([
      page.waitForResponse(/q=nightly/),
      page.getByLabel('Search').fill('nightly'),
    ]);
    const options = page.getByLabel('Add a job').locator('option');
    await page.locator('[aria-busy]').first().waitFor({ state: 'detached' });
    assert.ok(!(await options.allTextContents()).join().includes(oldest.id));
    await page.button('Offer older ones').click();
    await page.getByLabel('Add a job').selectOption(`job:${oldest.id}`);
    assert.equal(page.parameters().get('columns'), `job:${oldest.id}`);

    await open('fleet');
    await page.link('Older jobs').click();
    await page.waitForURL(new RegExp(`job=${everywhere.id}`));
    await page.link('Newest jobs').waitFor();
    await page.inspect('fleet-older');
  });

  // It comes last, because the page's clock stays under the test's control.
  await t.test('a click that spans a redraw counts', async () => {
    await page.clock.install({ time: 0 });
    await open('machines');
    await page.reload();
    await page.button('Drain bee').hover();
    let held;
    await page.route('**/machines?*', (route) => (held = route), { times: 1 });
    await hub.change('machines/asp', { name: 'ape' });
    await until('it asks', () => held);
    // While time stands still, a busy host cannot make the click a long one.
    await page.clock.pauseAt('1970-01-02');
    await page.evaluate(`{
      const { json } = Response.prototype;
      Response.prototype.json = async function () {
        const data = await json.call(this);
        window.renamed ||= JSON.stringify(data).includes('"ape"');
        return data;
      };
    }`);
    await page.mouse.down();
    await held.continue();
    await until('the page has the reply', () => page.evaluate('window.renamed'));
    await page.mouse.up();
    await page.clock.resume();
    await page.link('ape').waitFor();
    await until('bee is drained', async () => (await hub.get('machines/bee')).drained);
  });
});

test(
  'behind a prefix, a webhook links to its job, and a read token has every view',
  { skip: proxyObstacle() },
  async (t) => {
    const messages = [];
    const receiver = http.createServer(async (request, response) => {
      messages.push(await json(request));
      response.end();
    });
    await new Promise((listening) => receiver.listen(0, '127.0.0.1', listening));
    defer(t, () => receiver.close().closeAllConnections());
    const port = await freePort();
    const url = await startProxy(t, { upstream: `http://127.0.0.1:${port}`, prefix: '/lab' });
    const webhook = `http://127.0.0.1:${receiver.address().port}/`;
    const hub = await startHub(t, {
      port,
      flags: ['--token-file', writeTokens(t), '--url', url, '--webhook', webhook],
      env: { no_proxy: '*' },
      script: { ...SCRIPT, mmap: { does: 'exit' } },
    });
    await hub.run({ ...TINY, strategy: 'mmap' });
    const { text } = await until('the alert comes', () => messages[0]);
    const [job, other] = [await hub.run(PAIR), await hub.run(PAIR)];
    await addStep(hub);

    const { page, open, shows, save } = await pageOn(t, url);
    await page.goto(text.split('\n').at(-1));
    await page.getByLabel('Token').fill('looker');
    await page.keyboard.press('Enter');
    await shows('The job failed');
    const refused = [];
    page.on(
      'response',
      (reply) => [401, 403].includes(reply.status()) && refused.push(reply.url()),
    );
    for (const [address, heading] of [
      ['', 'Recent jobs'],
      ['new', 'What to measure'],
      ['jobs', 'Newest first'],
      [`runs/${job.runs[0].id}`, 'The machine then'],
      ['history', 'Runs in view'],
      ['changes', 'Steps'],
      [`compare?columns=job:${job.id},job:${other.id}`, 'Ratio to'],
      [`gate?base=job:${job.id}&other=job:${other.id}`, 'The gate'],
      ['fleet', 'There is no fleet yet'],
      ['import', 'From another tool'],
      ['machines', 'In the lab'],
      ['machines/hub', 'Hardware'],
      ['schedules', 'All schedules'],
      [`jobs/${job.id}`, 'Figures'],
    ]) {
      await open(address);
      await page.heading(heading).first().waitFor();
    }
    assert.ok(await page.button('Delete').isDisabled());
    const file = await save(page.button('Download as CSV'));
    assert.match(fs.readFileSync(await file.path(), 'utf8'), /^id,job_id/);
    assert.deepEqual(refused, []);
  },
);

test(
  "a schedule keeps the hub's local hour across a change of daylight saving time",
  { skip: clockObstacle() },
  async (t) => {
    const clock = fakeClock(t);
    const moveTo = (time) => clock.set(`+${Math.round((Date.parse(time) - Date.now()) / 1000)}`);
    // Summer time begins on the last Sunday of March. The page leaves out the present year, and
    // in its zone that can already be the next one.
    const year = new Date().getUTCFullYear() + 2;
    const sunday = 31 - new Date(Date.UTC(year, 2, 31)).getUTCDay();
    moveTo(`${year}-03-${sunday - 1}T02:00Z`);
    const env = { ...clock.env, TZ: 'CET-1CEST,M3.5.0,M10.5.0/3' };
    const hub = await startHub(t, { env, script: SCRIPT });
    const { page, open, shows } = await pageOn(t, hub.url);
    await open(`new?spec=${JSON.stringify(TINY)}&cron=0 5 * * *&timezone=local`);
    await page.button('Create the schedule').click();
    await shows(`Mar ${sunday - 1}, ${year}, 01:00 PM GMT+9`);
    await hub.stop();
    moveTo(`${year}-03-${sunday - 1}T05:00Z`);
    await hub.start();
    await shows(`Mar ${sunday}, ${year}, 12:00 PM GMT+9`);
  },
);
