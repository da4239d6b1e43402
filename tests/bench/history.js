// Requests, start-up and memory at 1,000,000 runs against the same at 10,000.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { multiplyHistory, sql } from '../support/history.js';
import { describeRatio, interleave, median, timed } from './ratios.js';
import { benchDaemon, residentMiB } from './setting.js';

const SPEC = { name: 'nightly', file_size: [1, 2, 3, 4, 5], samples: 6, meta: { branch: 'main' } };
const ROUNDS = 21;
const IDLE_MS = 10000;

/** Both sizes copy the same two jobs, since a comparison takes longer the more metrics differ. */
async function measureOriginals() {
  const daemon = await benchDaemon();
  const first = await daemon.run({ ...SPEC, platform: 'a' });
  const second = await daemon.run({ ...SPEC, platform: 'b' });
  await daemon.stop();
  return { state: daemon.state, first, second };
}

/** Ten series, on two platforms and in jobs of five runs. The oldest copy is an odd job. */
async function startWithRuns(runs, { state, first, second }) {
  const daemon = await benchDaemon();
  await daemon.stop();
  fs.cpSync(state, daemon.state, { recursive: true });
  await multiplyHistory(daemon, runs / 10 - 1);
  // The copies bypassed the daemon, which sums a series up in blocks when it stores a job.
  for (const platform of ['a', 'b']) {
    const { id } = await daemon.run({ ...SPEC, platform });
    await daemon.expect(204, 'DELETE', `jobs/${id}`);
  }
  sql(
    daemon,
    `UPDATE job_meta SET value = 'odd' WHERE job_seq = 3; UPDATE runs SET state = 'oom' WHERE seq = 11;`,
  );
  assert.equal(Number(sql(daemon, 'SELECT count(*) FROM runs')), runs);
  const series = first.runs[0].series_id;
  const lately = new Date(Date.now() - 3 * 864e5).toISOString();
  daemon.requests = [
    ...['', 'state=done', 'state=failed', 'platform=a', 'machine=testbed', 'parent=none'].map(
      (query) => `jobs?${query}`,
    ),
    ...[
      'q=nightly',
      'q=absent',
      'q=ni',
      'q=zz',
      'meta.branch=main',
      'meta.branch=odd',
      'cursor=1000',
    ].map((query) => `jobs?${query}`),
    ...['jobs?state=failed&platform=a', 'jobs?machine=testbed&platform=c'],
    ...['', 'state=oom', 'platform=a', 'machine=testbed', 'strategy=sync', 'strategy=mmap'].map(
      (query) => `runs?${query}`,
    ),
    ...['q=3B', 'q=absent', 'meta.branch=main', 'meta.branch=odd', 'cursor=5000'].map(
      (query) => `runs?${query}`,
    ),
    `runs?series=${series}`,
    `runs?job=${first.id}`,
    ...['series', 'machines', 'changes', 'queue', 'alerts', `jobs/${first.id}`],
    ...['', 'points=200', 'metric=cpu', `from=${lately}`].map(
      (query) => `series/${series}?${query}`,
    ),
    `compare?base=job:${first.id}&other=job:${second.id}`,
    'compare?base=platform:a&other=platform:b',
    'compare/matrix?columns=platform:a,platform:b,machine:testbed',
  ];
  return daemon;
}

export async function run() {
  const originals = await measureOriginals();
  const daemons = [await startWithRuns(1e6, originals), await startWithRuns(1e4, originals)];
  const agent = new http.Agent({ keepAlive: true });
  const megabytes = fs.statSync(`${daemons[0].state}/benchd.db`).size / 2 ** 20;
  console.log(`1,000,000 runs take ${megabytes.toFixed(0)} MiB. Time there over time at 10,000:`);
  for (const [i, name] of daemons[0].requests.entries()) {
    // The body is read but not parsed, or the client's time would hide the daemon's.
    const ask = (daemon) => () =>
      timed(async () => {
        const reply = await daemon.open('GET', daemon.requests[i], { agent });
        assert.equal(reply.statusCode, 200, name);
        await new Promise((resolve) => reply.resume().on('end', resolve));
      });
    await interleave(daemons.map(ask), 2);
    const times = await interleave(daemons.map(ask), ROUNDS);
    console.log(
      `${describeRatio(...times)} ${median(times[0]).toFixed(1).padStart(6)} ms  ${name}`,
    );
  }
  agent.destroy();
  await sleep(IDLE_MS);
  console.log(
    `resident when idle after these: ${daemons.map((daemon) => residentMiB(daemon))} MiB`,
  );

  const restart = (daemon) => async () => {
    await daemon.stop();
    return timed(() => daemon.start());
  };
  const times = await interleave(daemons.map(restart), 11);
  console.log(`start-up: ${describeRatio(...times)}, ${median(times[0]).toFixed(0)} ms`);
  console.log(`resident after start-up: ${daemons.map((daemon) => residentMiB(daemon))} MiB`);
}
