// A project's own code in the dashboard: the form, the gate, the functions and the bisection.

import assert from 'node:assert/strict';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { PLANTED, plantedRepository } from '../support/planted.js';
import {
  PRINTS_COST,
  command,
  costHistory,
  manifest,
  startWithProject,
} from '../support/repository.js';

test('own code in the dashboard', async (t) => {
  const repository = costHistory(t, [...Array(23).fill(100000), ...Array(12).fill(120000)]);
  repository.branch('failing', manifest({ work: PRINTS_COST }, 'echo "<img src=x>"; false'));
  const planted = plantedRepository(t, PLANTED.C);
  const daemon = await startWithProject(t, repository, {
    flags: ['--project', `tool=${planted.directory}`],
  });
  const page = await openPage(t, `${daemon.url}/#/new`, /status of (409|422)/);
  page.setDefaultTimeout(120000);
  const shows = (text) => page.getByText(text).first().waitFor();

  await t.test('the form offers projects, benchmarks and two revisions', async () => {
    await page.getByLabel('Did a change make my code slower?').check();
    await page.getByLabel('Project', { exact: true }).selectOption('tool');
    await page.locator('#revisions option[value=slow]').waitFor({ state: 'attached' });
    await page.locator('label', { hasText: /^work$/ }).click();
    await page.getByLabel('Other revision').fill('slow');
    await page.getByLabel('Samples', { exact: true }).fill('10');
    await shows('2 cases');
    await page.inspect('code-form');
    await page.button('Run the job').click();
    await page.heading('The gate fails').waitFor();
    await page.inspect('code-job');
  });

  await t.test('an explanation shows the functions and a flame graph', async () => {
    await page.button('Name the function').click();
    await page.heading('The functions that grew').waitFor();
    assert.equal(await page.locator('td code').first().textContent(), 'checksum');
    await page.locator('.flames .slower', { hasText: 'checksum' }).first().waitFor();
    assert.equal(await page.locator('.flames .faster.depth-3', { hasText: 'parse' }).count(), 0);
    await page.locator('.flames .slower', { hasText: /^all$/ }).waitFor();
    await page.inspect('code-why');
    await page.locator('.flames button', { hasText: 'checksum' }).first().click();
    assert.equal(await page.locator('.flames button', { hasText: 'parse' }).count(), 0);
    await page.locator('.waterfall a').last().click();
    await page.heading('Where the time goes').waitFor();
    await page.locator('.flames').waitFor();
    await page.inspect('code-run');
  });

  await t.test("a failed build's output stays text", async () => {
    const { id } = await daemon.run(command({ revision: 'failing' }));
    await page.goto(`${daemon.url}/#/jobs/${id}`);
    await page.locator('pre', { hasText: '<img src=x>' }).waitFor();
  });

  await t.test('a change point leads to its commit, with the steps shown on the way', async () => {
    for (const revision of repository.ids.filter((_, i) => i % 2 === 0))
      await daemon.run(command({ revision, samples: 6 }));
    await page.goto(`${daemon.url}/#/changes`);
    await page.button('Find the commit').first().click();
    await page.heading('The commit is found').waitFor();
    await shows('“Step 23” measures 1.20× its parent');
    await page.inspect('code-bisection');

    repository.commit(manifest({ work: { ...PRINTS_COST, prepare: 'sleep 0.1' } }));
    const body = { project: 'app', good: repository.first, bad: 'main' };
    const slow = await daemon.expect(201, 'POST', 'bisect', { body });
    await page.goto(`${daemon.url}/#/jobs/${slow.id}`);
    await page.locator('tr', { hasText: 'between' }).getByText('measuring').waitFor();
    await daemon.cancel(slow);
  });
});
