// The page in real Chromium, against a real daemon with really measured jobs. Screenshots are left
// in the build directory.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import test from 'node:test';
import { chromium } from 'playwright-core';
import { BUILD, defer, scratch, startDaemon } from '../support/daemon.js';

function findChromium() {
  const candidates = process.env.PATH.split(':').flatMap((directory) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => path.join(directory, name)),
  );
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
}

async function openPage(t) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-quic'],
  });
  defer(t, () => browser.close());
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  page.problems = [];
  page.on('pageerror', (error) => page.problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && page.problems.push(message.text()));
  page.snap = (name) =>
    page.screenshot({ path: path.join(BUILD, 'screenshots', `${name}.png`), fullPage: true });
  return page;
}

test('from an empty page to a job, its results and their history', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t);
  await page.goto(daemon.url);
  await page.getByText('No jobs yet').waitFor();

  const name = '<img src=x onerror=alert(1)>';
  const spec = {
    file_sizes: ['8MiB', '16MiB'],
    strategy: ['sync', 'async', 'tuned'],
    concurrency: 4,
    samples: 6,
  };
  await daemon.run(spec);
  await daemon.run(spec);
  const job = await daemon.run({ ...spec, name });
  await page.getByRole('link', { name }).waitFor();
  await page.snap('jobs');
  await page.getByRole('link', { name }).click();
  await page.getByRole('heading', { name }).waitFor();
  const ranked = job.runs.sort((a, b) => a.time_ns.median - b.time_ns.median);
  assert.deepEqual(
    await page.locator('tbody td:first-child').allTextContents(),
    ranked.map(({ title }) => title),
  );
  assert.equal(await page.locator('.sample').count(), 18);
  await page.snap('job');

  await page.getByRole('link', { name: 'History of these cases' }).click();
  await page.locator('.u-legend .u-series').nth(3).waitFor();
  const inked = await page.locator('canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xffb27200).length;
  });
  assert.ok(inked > 100, 'the first series is drawn in its colour');
  await page.snap('history');
  await page.getByLabel('read async').uncheck();
  await page.reload();
  await page.locator('canvas').waitFor();
  assert.equal(await page.locator('.u-legend .u-series').count(), 3);
  assert.deepEqual(page.problems, []);
});

test("a preset's claims stand above its results", async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t);
  const job = await daemon.run({ preset: 'small-files', samples: 6 });
  await page.goto(`${daemon.url}/#/jobs/${job.id}`);
  const row = await page.getByRole('row', { name: job.claims[0].text }).textContent();
  assert.ok(row.includes(`${job.claims[0].ratio.toFixed(2)}×`) && row.endsWith('12.21×'), row);
  await page.snap('claims');
  assert.deepEqual(page.problems, []);
});

test('a running job shows live progress and can be cancelled', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t);
  const job = await daemon.submit({ file_size: '1MiB', samples: 10000 });
  await page.goto(`${daemon.url}/#/jobs/${job.id}`);
  const shown = await page.getByText(/sampling: \d+\/10000/).textContent();
  await page.getByText(shown).waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.locator('tbody .state.cancelled').waitFor();
  assert.deepEqual(page.problems, []);
});

test('the page asks for a token when the daemon wants one', async (t) => {
  const tokens = path.join(scratch(t), 'tokens');
  fs.writeFileSync(tokens, 'read letmein\n');
  const daemon = await startDaemon(t, { flags: ['--token-file', tokens] });
  const page = await openPage(t);
  await page.goto(daemon.url);
  await page.getByLabel('Token').fill('letmein');
  await page.keyboard.press('Enter');
  await page.getByText('No jobs yet').waitFor();
  await daemon.stop();
  await page.getByText('benchd does not answer').waitFor();
});

test('a page served from another port cannot submit or read', async (t) => {
  const daemon = await startDaemon(t);
  const other = http.createServer((_, response) => response.end('another site'));
  await new Promise((listening) => other.listen(0, '127.0.0.1', listening));
  defer(t, () => other.close());
  const page = await openPage(t);
  await page.goto(`http://127.0.0.1:${other.address().port}`);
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
