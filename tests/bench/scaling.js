// Time and memory at ten times the usual size, over the same at the usual size.

import assert from 'node:assert/strict';
import http from 'node:http';
import { readAll } from '../support/daemon.js';
import { describeRatio, interleave, median, timed } from './ratios.js';
import { benchDaemon, residentMiB } from './setting.js';

const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);
const TINY = { file_size: 1, samples: 1, warmup: 0 };
const results = (count) =>
  upTo(count)
    .map((i) => `BenchmarkN${i} 1 ${i} ns/op\n`)
    .join('');

async function ask(daemon, method, target, options) {
  const reply = await daemon.open(method, target, options);
  assert.ok(reply.statusCode < 300, target);
  return readAll(reply);
}
const job = (daemon, spec) => ask(daemon, 'POST', 'jobs?wait=600', { body: { ...TINY, ...spec } });

/** The usual size, what is timed, and what comes before that. */
const WORK = {
  'cases of a job': [100, (daemon, n) => job(daemon, { buffer_offset: upTo(n) })],
  'files of a case': [2000, (daemon, n) => job(daemon, { copies: n })],
  'samples of a run': [50, (daemon, n) => job(daemon, { samples: n })],
  'runs of an import': [1000, (daemon, n) => ask(daemon, 'POST', 'imports', { body: results(n) })],
  'runs of an export': [
    1000,
    (daemon) => ask(daemon, 'GET', 'export'),
    (daemon, n) => ask(daemon, 'POST', 'imports', { body: results(n) }),
  ],
  'jobs into the queue': [
    300,
    async (daemon, n) => {
      while (n--) await ask(daemon, 'POST', 'jobs', { body: TINY });
    },
    (daemon) => daemon.change('machines/testbed', { drained: true }),
  ],
  'connections at once': [
    300,
    async (daemon, n) => {
      const agent = new http.Agent({ keepAlive: true, maxFreeSockets: n });
      await Promise.all(upTo(n).map(() => ask(daemon, 'GET', 'machines', { agent })));
      agent.destroy();
    },
  ],
};

export async function run() {
  for (const [name, [usual, work, prepare]] of Object.entries(WORK)) {
    const growth = { [usual]: [], [usual * 10]: [] };
    const atSize = (size) => async () => {
      const daemon = await benchDaemon();
      await prepare?.(daemon, size);
      await daemon.stop().then(() => daemon.start());
      const before = residentMiB(daemon);
      const time = await timed(() => work(daemon, size));
      growth[size].push(residentMiB(daemon, 'VmHWM') - before);
      await daemon.stop();
      return time;
    };
    const times = await interleave([atSize(usual * 10), atSize(usual)], 5);
    const [small, large] = Object.values(growth).map((own) => median(own).toFixed(1));
    console.log(
      `${name}, ${usual * 10} over ${usual}: time ${describeRatio(...times)}; memory grows by ${large} and ${small} MiB`,
    );
  }
}
