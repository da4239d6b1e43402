// What a really measured run of ten samples adds to the database file, with its share of its job;
// and how long deleting takes.

import { assertAllDone } from '../support/daemon.js';
import { databaseSize, multiplyHistory } from '../support/history.js';
import { timed } from './ratios.js';
import { benchDaemon } from './setting.js';

const MEASURED_RUNS = 20;
const COPIES = 250;
const READ = { file_size: '1MiB' };
const SPECS = {
  'read, five cases a job': { file_size: ['4KiB', '64KiB', '256KiB', '1MiB', '4MiB'] },
  'read, one case a job': READ,
  'read in Node.js, one case a job': { ...READ, runtime: 'node' },
  'write with latencies, five cases a job': {
    ...{ workload: 'write', file_size: '1MiB', latency: true },
    chunk_size: ['1KiB', '2KiB', '4KiB', '8KiB', '16KiB'],
  },
};

async function bytesPerRun(spec) {
  const daemon = await benchDaemon();
  const measure = async () => {
    const job = await daemon.run({ ...spec, samples: 10 });
    assertAllDone(job);
    return job.runs.length;
  };
  await daemon.stop();
  const empty = databaseSize(daemon);
  await daemon.start();
  let runs = 0;
  while (runs < MEASURED_RUNS) runs += await measure();
  await multiplyHistory(daemon, COPIES);
  // The next job makes the blocks of the copies.
  runs = runs * (COPIES + 1) + (await measure());
  await daemon.stop();
  return (databaseSize(daemon) - empty) / runs;
}

async function deleting() {
  const daemon = await benchDaemon();
  const spec = { ...SPECS['read, five cases a job'], samples: 10 };
  const measure = (side) => daemon.run({ ...spec, meta: { side } });
  for (const side of ['a', 'b']) await measure(side);
  await multiplyHistory(daemon, 4999);
  await measure('a');
  await daemon.stop();
  await daemon.start();
  const megabytes = () => (databaseSize(daemon) / 1e6).toFixed(1);
  const report = async (what, status, method, target) => {
    const before = megabytes();
    const ms = await timed(() => daemon.expect(status, method, target));
    console.log(`deleting ${what}: ${ms.toFixed(0)} ms, from ${before} to ${megabytes()} MB`);
  };
  const [oldest] = (await daemon.get('jobs?cursor=4&limit=1')).items;
  await report('the oldest of 10,000 jobs of five runs', 204, 'DELETE', `jobs/${oldest.id}`);
  await report('every second job', 200, 'POST', 'jobs/delete?meta.side=b');
  await report('the other 5,000', 200, 'POST', 'jobs/delete?meta.side=a');
}

async function sizes() {
  for (const [name, spec] of Object.entries(SPECS))
    console.log(`${(await bytesPerRun(spec)).toFixed(0).padStart(5)} bytes a run: ${name}`);
}

const PARTS = { sizes, deleting };

export async function run(part) {
  for (const name of part ? [part] : Object.keys(PARTS)) await PARTS[name]();
}
