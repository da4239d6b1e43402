import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { defer, scratch, startDaemon } from '../support/daemon.js';
import { startAgent, startHub, writeTokens } from '../support/lab.js';

const ODD_NAME = '<b>a, b';

test('machines, platforms and jobs are compared, and the matrix is exported', async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'disk', { flags: ['--platform', 'x'] });
  const memory = ['--target', `default=${scratch(t, '/dev/shm')}`];
  await startAgent(t, hub, ODD_NAME, { flags: ['--platform', 'y', ...memory] });
  const spec = { file_size: '1MiB', strategy: ['sync', 'mmap'], samples: 6 };
  const parent = await hub.run({ ...spec, name: 'both', machines: 'all' });
  const page = await openPage(t, `${hub.url}/#/jobs/${parent.id}`);
  await page.heading('Ratio to disk').waitFor();
  await page.inspect('parent');

  await page.getByRole('navigation').getByText('Compare').click();
  await page.getByLabel('Base', { exact: true }).selectOption('machine:disk');
  await page.heading('Ratio to disk').waitFor();
  await page.reload();
  await page.locator('.card', { hasText: ODD_NAME }).getByText('tmpfs').first().waitFor();
  const { rows } = await hub.get(`compare/matrix?${page.parameters()}`);
  const styles = await page
    .locator('.matrix tbody td:last-child')
    .evaluateAll((cells) => cells.map((cell) => cell.classList[0]));
  assert.deepEqual(
    styles,
    rows.map(({ cells }) => cells[1].verdict.replace('no_clear_difference', 'unclear')),
  );
  await page.inspect('compare');
  for (const [label, content] of [
    ['Download as CSV', /^name,column,.*"<b>a, b"/s],
    ['Download as Markdown', /\| case \| disk \|/],
  ]) {
    const [file] = await Promise.all([page.waitForEvent('download'), page.button(label).click()]);
    assert.match(fs.readFileSync(await file.path(), 'utf8'), content);
  }

  const jobs = [
    await hub.run({ ...spec, platform: 'x' }),
    await hub.run({ ...spec, platform: 'y' }),
  ];
  await page.reload();
  await page.getByLabel('Compare', { exact: true }).selectOption('Platforms');
  await page.heading('Ratio to x on disk').waitFor();
  await page.getByLabel('Compare', { exact: true }).selectOption('Jobs');
  for (const { id } of jobs) await page.getByLabel('Add a job').selectOption(`job:${id}`);
  await page.heading(`Ratio to ${jobs[0].id} on disk`).waitFor();
  assert.equal(await page.locator('.matrix tbody .ratio').count(), 2);
});

test('a machine is drained and renamed, and a schedule is created and paused', async (t) => {
  const hub = await startHub(t);
  await startAgent(t, hub, 'old');
  const page = await openPage(t, `${hub.url}/#/machines`);
  await page.button('Drain old').press('Enter');
  await page.locator('.badge.drained').waitFor();
  await page.inspect('machines');
  await page.keyboard.press('Enter');
  await hub.machineIs('old', 'idle');
  await page.link('old').click();
  await page.getByLabel('Name').fill('new & improved');
  await page.keyboard.press('Enter');
  await page.heading('new & improved').waitFor();
  await page.reload();
  await page.heading('Hardware').waitFor();
  await page.inspect('machine');

  await page.link('Schedules').click();
  await page.link('New schedule').click();
  await page.getByLabel('Cron expression').fill('0 25 * * *');
  await page.locator('#problem-cron', { hasText: 'is no hour' }).waitFor();
  await page.getByLabel('Cron expression').fill('0 3 * * *');
  await page.getByText('"cron":"0 3 * * *"').waitFor();
  await page.button('Create the schedule').click();
  await page.getByText('12:00 PM GMT+9').waitFor();
  await page.button('Pause quick').click();
  await page.locator('.badge.paused').waitFor();
  assert.equal((await hub.get('schedules')).items[0].state, 'paused');
  await page.inspect('schedules');
});

test('signed out, read-only, lost and disconnected each have their screen', async (t) => {
  const hub = await startHub(t, { flags: ['--token-file', writeTokens(t)] });
  const page = await openPage(t, hub.url, /status of 404|net::ERR_/);
  await page.getByLabel('Token').fill('guess');
  await page.keyboard.press('Enter');
  await page.getByText('That token may not read here').waitFor();
  await page.inspect('sign-in');
  await page.keyboard.type('looker');
  await page.keyboard.press('Enter');
  assert.ok(await page.button('Run the quick preset').isDisabled());
  await page.button('Theme: auto').click();
  await page.button('Theme: light').click();
  await page.locator('html[data-theme=dark]').waitFor();
  await page.button('Theme: dark').click();

  await page.goto(`${hub.url}/#/jobs/nothing`);
  await page.heading('Not found').waitFor();
  await page.link('History').click();
  await page.heading('No history yet').waitFor();
  await hub.stop('SIGKILL');
  await page.getByText('No connection to benchd').waitFor();
  await page.link('Machines').click();
  await page.heading('Disconnected').waitFor();
  await page.inspect('disconnected');
  await hub.start();
  await page.heading('Add a machine').waitFor();
  await page.button('Sign out').click();
  await page.heading('Sign in').waitFor();

  await page.getByLabel('Token').fill('changer');
  await page.getByLabel('Stay signed in').check();
  await page.button('Sign in').click();
  await page.heading('Add a machine').waitFor();
  const second = await page.context().newPage();
  await second.goto(`${hub.url}/#/history`);
  await second.getByRole('heading', { name: 'No history yet' }).waitFor();
  await page.button('Sign out').click();
  await second.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('a page served from another port cannot submit or read', async (t) => {
  const daemon = await startDaemon(t);
  const other = http.createServer((_, response) => response.end('another site'));
  await new Promise((listening) => other.listen(0, '127.0.0.1', listening));
  defer(t, () => other.close());
  const page = await openPage(t, `http://127.0.0.1:${other.address().port}`, /CORS|Failed to load/);
  const outcome = await page.evaluate(async (address) => {
    await fetch(address, { method: 'POST', mode: 'no-cors', body: '{"file_size": 1}' }).catch(
      () => {},
    );
    return fetch(address).then(
      () => 'read',
      () => 'blocked',
    );
  }, `${daemon.url}/api/v1/jobs`);
  assert.equal(outcome, 'blocked');
  assert.deepEqual((await daemon.get('jobs')).items, []);
});

test('a change that a busy hub refuses is sent again', async (t) => {
  const hub = await startHub(t);
  const job = await hub.submit({ file_size: 1 });
  const page = await openPage(t, `${hub.url}/#/jobs/${job.id}`, /status of 503/);
  const refusal = { status: 503, headers: { 'Retry-After': '0' }, json: { detail: 'Busy.' } };
  await page.route('**/cancel*', (route) => route.fulfill(refusal), { times: 2 });
  await page.getByRole('button', { name: /^Cancel/ }).click();
  await page.getByText('benchd is busy').waitFor();
  assert.equal((await hub.finish(job)).state, 'cancelled');
});
