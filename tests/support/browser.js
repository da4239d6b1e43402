// Real Chromium. A test fails on any error in its page's console.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { BUILD, defer } from './daemon.js';

const PHONE = { width: 375, height: 750 };
const DESK = { width: 1280, height: 800 };

function findChromium() {
  const candidates = process.env.PATH.split(':').flatMap((directory) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => path.join(directory, name)),
  );
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
}

async function audit(page, name) {
  await page.screenshot({ path: path.join(BUILD, 'screenshots', `${name}.png`), fullPage: true });
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ preload: false })');
  const serious = violations
    .filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .map(({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`);
  assert.deepEqual(serious, [], name);
  const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
  assert.ok(overflow <= 0, `${name} is ${overflow} px too wide`);
}

/** `expected` matches the console errors that a test brings about on purpose. */
export async function openPage(t, url, expected = /$^/) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-quic'],
  });
  defer(t, () => browser.close());
  const context = await browser.newContext({
    viewport: DESK,
    locale: 'en-US',
    timezoneId: 'Asia/Tokyo',
  });
  const page = await context.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  defer(t, () =>
    assert.deepEqual(
      problems.filter((text) => !expected.test(text)),
      [],
    ),
  );

  /** Leaves screenshots in the build directory: light on a desk, and dark on a phone. */
  page.inspect = async (name) => {
    for (const [size, colorScheme] of [
      [PHONE, 'dark'],
      [DESK, 'light'],
    ]) {
      await page.setViewportSize(size);
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      await audit(page, size === PHONE ? `${name}-phone` : name);
    }
  };
  page.button = (name) => page.getByRole('button', { name, exact: true });
  page.link = (name) => page.getByRole('link', { name, exact: true });
  page.heading = (name) => page.getByRole('heading', { name });
  page.parameters = () => new URLSearchParams(page.url().split('?')[1]);
  await page.goto(url);
  return page;
}
