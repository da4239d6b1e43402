import assert from 'node:assert/strict';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { startAgent, startHub } from '../support/lab.js';
import { startDaemon } from '../support/daemon.js';

test('a pasted fio job runs, and its run shows a timeline and its latencies', async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t, `${daemon.url}/#/new`);
  await page.getByLabel('What does a disk give under my load?').check();
  await page.getByText('Or paste a fio job').click();
  const box = page.getByLabel('A job file or a command line');
  await box.fill('fio --name=a --size=1m --verify=md5');
  await page.getByText('verify=md5 in [a] changes the work').waitFor();
  await box.fill(
    'fio --name=<b> --rw=randrw --size=1m --directory=/x --runtime=500ms --time_based'.replace(
      '<b>',
      '"<b>"',
    ),
  );
  await page.getByText('directory is replaced by the target').waitFor();
  await page.getByText('"duration":"500ms"').waitFor();
  await page.inspect('fio-form');
  await page.button('Run the job').click();
  await page.locator('.ranking .case a', { hasText: '<b>' }).click();
  await page.heading('Latency distribution').waitFor();

  const run = await daemon.get(`runs/${/runs\/(\w+)/.exec(page.url())[1]}`);
  const points = await page.locator('polyline.curve').getAttribute('points');
  assert.equal(points.split(' ').length, run.timeline.points.length);
  assert.equal(
    await page.locator('.chart-grid .xy-plot .marker').count(),
    run.latency_distribution.length,
  );
  await page.getByLabel('Figure', { exact: true }).selectOption('iops');
  await page.getByRole('group', { name: /^IOPS by Time/ }).waitFor();
  await page.inspect('timed-run');
});

test('a group shows its totals, and a sweep of rates its curve', async (t) => {
  const hub = await startHub(t);
  await Promise.all(['a', 'b'].map((name) => startAgent(t, hub, name)));
  const job = await hub.run({
    ...{ machines: 'all', together: true, file_size: '1MiB', access: 'random', samples: 1 },
    ...{ duration: '300ms', rate: [500, 5000] },
  });
  const page = await openPage(t, `${hub.url}/#/jobs/${job.id}`);
  await page.heading('Latency against load on b').waitFor();
  const shares = await page
    .getByRole('group', { name: 'Each machine' })
    .first()
    .locator('td:nth-child(2)')
    .allTextContents();
  assert.deepEqual(
    shares,
    job.totals[0].clients.map(({ share }) => `${(share * 100).toFixed(1)}%`),
  );
  await page.inspect('group');
  await page.getByRole('link', { name: 'a', exact: true }).first().click();
  await page.heading('Timeline').waitFor();
  await page.heading('Latency against load').waitFor();
  await page.inspect('paced-run');
});
