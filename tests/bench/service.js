// What the service costs: the wait for a result, and what its use does to a measurement.

import { execFile } from 'node:child_process';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { openPage } from '../support/browser.js';
import { assertAllDone, scratch } from '../support/daemon.js';
import { describeRatio, interleave, median, timed } from './ratios.js';
import { benchContext, benchDaemon } from './setting.js';

const execute = promisify(execFile);
const SPEC = { file_size: '1MiB' };
const READS = ['jobs?limit=20', 'runs?limit=20', 'series', 'machines'];

async function turnaround(daemon) {
  const file = path.join(scratch(benchContext()), 'file');
  const body = JSON.stringify({ ...SPEC, samples: 1 });
  const contestants = [
    () =>
      execute('fio', [
        '--name=one',
        '--thread',
        '--size=1m',
        '--bs=1m',
        '--invalidate=0',
        `--filename=${file}`,
      ]),
    async () => {
      const url = `${daemon.url}/api/v1/jobs?wait=60`;
      assertAllDone(
        JSON.parse((await execute('curl', ['-s', '--noproxy', '*', url, '-d', body])).stdout),
      );
    },
  ].map((work) => () => timed(work));
  await interleave(contestants, 2);
  const times = await interleave(contestants, 31);
  console.log(
    `one fio run over curl's submit and result: ${describeRatio(...times)}; ${times.map((own) => median(own).toFixed(0)).join(' and ')} ms`,
  );
}

async function disturbance(daemon) {
  const page = await openPage(benchContext(), 'about:blank');
  const agent = new http.Agent({ keepAlive: true });
  const measure = async () => (await daemon.run({ ...SPEC, samples: 30 })).runs[0].time_ns.median;
  let [reads, busyMs] = [0, 0];
  await measure();
  const busy = async () => {
    await page.goto(daemon.url);
    await page.getByText('Recent jobs').waitFor();
    const began = performance.now();
    const pending = [];
    const timer = setInterval(() => {
      while (pending.length < (performance.now() - began) / 10) {
        const reply = daemon.open('GET', READS[pending.length % READS.length], { agent });
        pending.push(reply.then((body) => body.resume()));
      }
    }, 10);
    const time = await measure();
    clearInterval(timer);
    busyMs += performance.now() - began;
    reads += (await Promise.all(pending)).length;
    await page.goto('about:blank');
    await page.waitForTimeout(200);
    return time;
  };
  const times = await interleave([busy, measure], 161);
  agent.destroy();
  console.log(
    `measured time with the dashboard open and ${Math.round((reads / busyMs) * 1000)} reads a second, over idle: ${describeRatio(...times)}`,
  );
}

export async function run(part) {
  const daemon = await benchDaemon();
  if (part !== 'disturbance') await turnaround(daemon);
  if (part !== 'turnaround') await disturbance(daemon);
}
