import assert from 'node:assert/strict';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { startDaemon, until } from '../support/daemon.js';
import { multiplyHistory, sql } from '../support/history.js';

/** Pixels of the chart in the first series' colour, as [x, y] from the page's corner. */
function inkOf(page) {
  return page.locator('canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const { left, top } = canvas.getBoundingClientRect();
    return [...new Uint32Array(data.buffer).entries()]
      .filter(
        ([, pixel]) =>
          pixel >>> 24 > 128 && Math.abs(((pixel >> 16) & 255) - 178) < 4 && !(pixel & 252),
      )
      .map(([i]) => [left + (i % canvas.width), top + Math.floor(i / canvas.width)]);
  });
}

test('history marks a step, filters, zooms and deletes runs together', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { file_size: '1MiB', strategy: ['sync', 'mmap'], samples: 6 };
  await daemon.run(spec);
  await multiplyHistory(daemon, 60, '(1 + (n * 7919 % 101) / 2000.0) * iif(n > 30, 0.3, 1)');
  sql(
    daemon,
    `INSERT INTO conditions SELECT 99, json_set(document, '$.kernel', 'old') FROM conditions;
    UPDATE runs SET conditions_seq = 99 WHERE id LIKE 'r000%' AND id > 'r000001f';`,
  );
  const { runs } = await daemon.run(spec);
  const page = await openPage(t, `${daemon.url}/#/history`);
  await page
    .getByText(/kernel old → /)
    .first()
    .waitFor();
  assert.equal(await page.locator('.legend li').count(), 2);
  assert.ok((await inkOf(page)).length > 200);
  await page.inspect('history');

  await page.getByLabel('Strategy').selectOption('sync');
  await page.getByText('read mmap').first().waitFor({ state: 'detached' });
  await page.getByLabel('Metric').selectOption('Peak memory');
  await page
    .getByRole('cell', { name: /^[\d.]+ MiB$/ })
    .first()
    .waitFor();
  await page.getByLabel('Metric').selectOption('Time');
  await page.getByLabel('Log scale').check();
  const listed = page.locator('.tall tbody tr');
  await page.heading('Time, median').waitFor();
  await until('all runs are listed', async () => (await listed.count()) === 62);

  const box = await page.locator('.u-over').boundingBox();
  await page.mouse.move(box.x + box.width * 0.1, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * 0.3, box.y + 20, { steps: 4 });
  await page.mouse.up();
  await until('the period is in the address', () => page.parameters().has('from'));
  await page.reload();
  await page.button('Select all listed').click();
  const count = await listed.count();
  assert.ok(count > 8 && count < 16);
  await page.button(`Delete ${count} runs`).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await page.getByText('No runs in this period').waitFor();
  assert.equal((await daemon.get(`series/${runs[0].series_id}`)).point_count, 62 - count);
  assert.equal((await daemon.get(`series/${runs[1].series_id}`)).point_count, 62);

  await page.locator('.history-chart').press('0');
  await until('everything is back', async () => (await listed.count()) === 62 - count);
  await page.getByLabel('To', { exact: true }).fill('2001-01-01');
  await page.getByText('No runs in this period').waitFor();
});

test('a series of 100,000 points is thinned, and its one spike opens its run', async (t) => {
  const daemon = await startDaemon(t);
  const [{ series_id: series }] = (await daemon.run({ file_size: 1, samples: 1 })).runs;
  await multiplyHistory(daemon, 99999, 'iif(n = 0x7777, 3, 1 + (n * 7919 % 101) / 2000.0)');
  const page = await openPage(t, `${daemon.url}/#/history?series=${series}`);
  await page.getByText('has 100,000 runs').waitFor();
  await page.locator('.tall').waitFor();
  const [x, y] = (await inkOf(page))[0];
  await page.mouse.click(x, y);
  await page.waitForURL(/#\/runs\/r00077770001$/);

  await page.goBack();
  const detail = page.waitForResponse(
    async (reply) => /from=/.test(reply.url()) && !(await reply.json()).thinned,
  );
  for (let i = 0; i < 8; i++) await page.locator('.history-chart').press('+');
  await detail;
  const moved = page.waitForRequest(/from=/);
  await page.locator('.history-chart').press('ArrowLeft');
  const { thinned, points } = await (await (await moved).response()).json();
  assert.ok(!thinned && points.length > 1000);
});
