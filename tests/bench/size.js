// What a really measured run of ten samples adds to the database file, with its share of its job.

import { assertAllDone } from '../support/daemon.js';
import { databaseSize, multiplyHistory } from '../support/history.js';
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

export async function run() {
  for (const [name, spec] of Object.entries(SPECS))
    console.log(`${(await bytesPerRun(spec)).toFixed(0).padStart(5)} bytes a run: ${name}`);
}
