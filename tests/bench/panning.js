// Frames of the history chart while it is panned, with 100,000 points against 100.

import { openPage } from '../support/browser.js';
import { multiplyHistory } from '../support/history.js';
import { describeRatio, interleave, median } from './ratios.js';
import { benchContext, benchDaemon } from './setting.js';

async function openChart(points) {
  const daemon = await benchDaemon();
  await daemon.run({ file_size: 1, samples: 6 });
  await multiplyHistory(daemon, points - 1);
  const page = await openPage(benchContext(), `${daemon.url}/#/history`);
  await page.locator('.tall').waitFor();
  for (let i = 0; i < 3; i++) await page.locator('.history-chart').press('+');
  await page.waitForURL(/from=/);
  await page.waitForTimeout(1000);
  return page;
}

/** Runs in the page: one turn of the wheel for each frame, there and back. */
async function pan(area) {
  const view = area.ownerDocument.defaultView;
  const frame = () => new Promise(view.requestAnimationFrame);
  const times = [await frame()];
  for (let i = 0; i < 60; i++) {
    area.dispatchEvent(new view.WheelEvent('wheel', { deltaX: i < 30 ? 10 : -10 }));
    times.push(await frame());
  }
  return times.slice(1).map((time, i) => time - times[i]);
}

export async function run() {
  const sizes = [100000, 100];
  const frames = sizes.map(() => []);
  const contestants = [];
  for (const [i, points] of sizes.entries()) {
    const page = await openChart(points);
    contestants.push(async () => {
      const own = await page.locator('.u-over').evaluate(pan);
      frames[i].push(...own);
      await page.waitForTimeout(700);
      return own.reduce((sum, time) => sum + time);
    });
  }
  const times = await interleave(contestants, 7);
  for (const [i, own] of frames.entries()) {
    const late = own.filter((time) => time > 25).length;
    console.log(
      `${sizes[i]} points: median frame ${median(own).toFixed(1)} ms; ${late} of ${own.length} late`,
    );
  }
  console.log(`time to pan 100,000 points over time to pan 100: ${describeRatio(...times)}`);
}
