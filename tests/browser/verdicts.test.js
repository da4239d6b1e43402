// Metrics, projects, commits, gates and fleets in the dashboard.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { until } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { feed, goText, seeded } from '../support/made-up.js';

const MARKUP = '<img src=x>';
const KEYS = 'counter:keys/s';
const random = seeded(7);

/** Three benchmarks. The worse ones are 30% slower, find half the keys, and start to allocate. */
function suite(worse) {
  const rest = worse ? '250 keys/s 4 allocs/op' : '500 keys/s 0 allocs/op';
  const samples = () => random.samples(worse ? 1300 : 1000).map((time) => [time, rest]);
  return goText({ Get: samples(), Put: samples(), Scan: samples() });
}

test('verdicts in the dashboard', async (t) => {
  const daemon = await startFake(
    t,
    { sync: { ...around(1e8), rss: 2 ** 25 }, async: { ...around(2e8), rss: 2 ** 24 } },
    { flags: ['--commit-url', 'app=https://git.example/{commit}'] },
  );
  const app = feed(daemon, { machine: 'ci', project: 'app', branch: 'main' });
  const lib = feed(daemon, { machine: 'old', project: 'lib', branch: 'main', commit: MARKUP });
  for (let i = 1; i <= 14; i++) {
    await app(suite(i > 10), { commit: `c${i}` });
    await lib(suite(i > 10));
  }
  const page = await openPage(t, daemon.url, /status of (409|404|422|400)/);
  const open = (address) => page.goto(`${daemon.url}/#/${address}`);
  const choose = (label, option) => page.getByLabel(label, { exact: true }).selectOption(option);
  const type = async (label, text) => {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press('Enter');
  };
  const shows = (text) => page.getByText(text).first().waitFor();
  const texts = (selector) => page.locator(selector).allTextContents();
  const counts = (selector, count) =>
    until(`${count} of ${selector}`, async () => (await page.locator(selector).count()) === count);

  await t.test('steps and alerts name their commits, and say what moved together', async () => {
    await open('changes');
    await shows(
      '3 series on old got worse together. The commit is the same, which points to the machine.',
    );
    await shows(`The commit is ${MARKUP} on both sides.`);
    await page.inspect('changes');
    await choose('Project', 'app');
    await choose('Metric', KEYS);
    await page.reload();
    await counts('.items .badge.slower', 3);
    assert.deepEqual(await texts('.items .badge'), Array(3).fill('−50%'));
    await shows('Last good commit c10, first bad commit c11');
    assert.equal(await page.link('c11').first().getAttribute('href'), 'https://git.example/c11');
    assert.equal(await page.getByText('on old').count(), 0);
    await choose('Metric', 'counter:allocs/op');
    await page.locator('.badge', { hasText: 'up from 0' }).first().waitFor();
  });

  await t.test('the history charts a counter, with the commit of each point', async () => {
    await open('history');
    await choose('Project', 'app');
    await page.locator('.legend', { hasText: '(app, main)' }).waitFor();
    await choose('Metric', KEYS);
    await page.heading('keys/s, median per run').waitFor();
    await shows('Higher is better.');
    await page
      .getByRole('row', { name: /c14 .* 250 keys\/s/ })
      .first()
      .waitFor();
    await page.inspect('history-commits');
    // The last of the points at 250 is 2% from the right edge, and the axis ends at 560.
    const box = await page.locator('.u-over').boundingBox();
    await page.mouse.move(box.x + box.width * 0.98, box.y + box.height * (1 - 250 / 560));
    await page.locator('.tip', { hasText: /250 keys\/s.*commit c14/ }).waitFor();
    await open(`history?project=app&metric=counter:allocs/op&log=1`);
    await shows('A log scale cannot show 0');
  });

  await t.test('a gate fails, passes, or says what would settle it', async () => {
    await open('gate?project=app');
    await type('Base', 'commit:c2');
    await type('Other', 'branch:main');
    await page.heading('The gate fails').waitFor();
    await shows('BenchmarkGet is worse by more than 5%');
    await shows(/Also changed: .*keys\/s −50% \(worse\)/);
    await page.inspect('gate');
    const [file] = await Promise.all([
      page.waitForEvent('download'),
      page.button('Download as Markdown').click(),
    ]);
    assert.match(fs.readFileSync(await file.path(), 'utf8'), /Gate failed: BenchmarkGet/);
    await type('Allowed loss, %', '50');
    await page.heading('The gate passes').waitFor();
    await choose('Metric', KEYS);
    await page
      .getByRole('row', { name: /BenchmarkGet.* 500 keys\/s 250 keys\/s 0.50×.* worse/ })
      .waitFor();
    await type('Base', 'branch:none');
    await page.heading('These could not be compared').waitFor();

    const noisy = feed(daemon, { machine: 'noisy', project: 'noisy' });
    const wide = (level) =>
      goText({ Get: Array.from({ length: 10 }, (_, i) => level * (0.7 + i / 15)) });
    await noisy(wide(1000), { branch: 'main' });
    await open(`jobs/${(await noisy(wide(1010), { branch: 'pr' })).id}`);
    await page.link('Gate this job').click();
    await page.heading('The gate is inconclusive').waitFor();
    await shows(/about \d+ samples a side would settle it/);
    await shows('status 200');
    await page.getByLabel('Stop when inconclusive').check();
    await shows('status 409');
  });

  await t.test('a matrix of commits knows which way is better', async () => {
    await open(`compare?project=app&kind=commit&metric=${KEYS}`);
    await choose('Add a commit', 'commit:c2');
    await choose('Add a commit', 'commit:c14');
    await counts('.matrix td.slower', 3);
    assert.equal((await texts('.matrix td.slower'))[0], '0.50×250 keys/s · ▼ less');
    await shows('better: more than the base');
    await choose('Metric', 'Time');
    await page.locator('.matrix td.slower', { hasText: '▲ more' }).first().waitFor();
  });

  await t.test('a job is ranked by any metric, shows its limits, and is pinned', async () => {
    const job = await daemon.run({
      file_size: '1MiB',
      samples: 6,
      warmup: 0,
      project: 'app',
      commit: 'abc',
      cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }],
      expect: [
        { metric: 'bandwidth', min: '8MiB/s' },
        { case: 'b', base: 'a', min_ratio: 1.5 },
      ],
    });
    await open(`jobs/${job.id}`);
    await page
      .getByRole('row', {
        name: /worst case is b does not hold 5.00 MiB\/s.* at least 8.00 MiB\/s/,
      })
      .waitFor();
    await choose('Metric', 'Peak memory');
    await shows('b is best: the next, a, has 2.00 times the peak_rss of b.');
    await choose('Metric', 'Bandwidth');
    await page.reload();
    await shows('a is best: the next, b, has 0.50 times the bandwidth of a.');
    assert.deepEqual(await texts('.ranking .time > :first-child'), ['10.0 MiB/s', '5.00 MiB/s']);
    await page.inspect('job-bandwidth');
    await page.getByLabel('Baseline name').fill('v1/final');
    await page.button('Pin').click();
    await shows('cannot have a slash');
    await page.getByLabel('Baseline name').fill('v1 #2?');
    await page.button('Pin').click();
    await shows('This job is now the baseline v1 #2?.');
    await page.locator('.ranking .case a').first().click();
    await choose('Metric', 'Peak memory');
    await page.heading('Median 32.0 MiB').waitFor();

    await open('gate?project=lib');
    await shows('There are none.');
    await choose('Project', 'app');
    await page.button('Unpin v1 #2? of app').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Unpin' }).click();
    await shows('There are none.');
  });

  await t.test(
    'the forms take a project, a branch and a commit, and jobs are found by them',
    async () => {
      const origin = { Project: 'app', Branch: MARKUP, Commit: '0123' };
      const fillIn = async () => {
        for (const [label, text] of Object.entries(origin))
          await page.getByLabel(label, { exact: true }).fill(text);
      };
      await open('new');
      await page.getByText('More settings').last().click();
      await fillIn();
      await shows(`"project":"app","branch":"${MARKUP}","commit":"0123"`);
      await open('import');
      await page.heading('Import results').waitFor();
      await fillIn();
      const send = async (text) => {
        await page
          .getByLabel('File')
          .setInputFiles({ name: 'results', mimeType: 'text/plain', buffer: Buffer.from(text) });
        await page.button('Import').click();
      };
      await send('no results');
      await page.locator('.problem', { hasText: /./ }).first().waitFor();
      await page.inspect('import');
      await send(suite(false));
      await shows(`branch ${MARKUP}`);
      await open('jobs');
      await choose('Branch', MARKUP);
      await counts('tbody tr', 1);
      assert.equal(await page.link('0123').getAttribute('href'), 'https://git.example/0123');
    },
  );

  await t.test('a fleet of 200 shows its outliers, and what sets them apart', async () => {
    const machines = Array.from({ length: 200 }, (_, i) => {
      const level = random.near(1000, 0.02) * ({ 17: 1.3, 90: 0.6 }[i] ?? 1);
      const results = { Get: random.samples(level), Put: random.samples(random.near(5000, 0.02)) };
      return goText(results, { machine: `rack${i}`, cpu: i === 17 ? MARKUP : 'Model A' });
    });
    await feed(daemon, { platform: 'rack' })(machines.join(''));
    await page.link('Fleet').click();
    await page.heading('2 of 200 machines stand out').waitFor();
    const [fast, slow] = await texts('.outliers .card');
    assert.match(fast, /^rack90.*better.*No recorded condition/);
    assert.match(slow, /^rack17.*worse.*CPU<img src=x>the others: Model A$/);
    const dots = await page.locator('.spreads .samples').first().getAttribute('d');
    assert.equal(dots.match(/M/g).length, 198);
    assert.match((await texts('tbody tr'))[0], /^rack17outlier/);
    await page.inspect('fleet');
    await counts('tbody tr', 25);
    await page.button('Next page of machines').click();
    await shows('26 to 50 of 200');
    await page.getByLabel('Find among machines').fill('rack19');
    await counts('tbody tr', 11);
  });

  await t.test('only an http or https address becomes a link', async () => {
    const tags = await page.evaluate(async () => {
      const { commitLink } = await import('./components/origin.js');
      return ['https://a.example/1', 'javascript:void(0)', '//a.example', null].map(
        (url) => commitLink('c', url).tagName,
      );
    });
    assert.deepEqual(tags, ['A', 'CODE', 'CODE', 'CODE']);
  });
});
