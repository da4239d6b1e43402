// `tuned` beside the plain strategies, interleaved by the daemon itself.

import { benchDaemon, printJob } from './setting.js';

export async function run() {
  const daemon = await benchDaemon();
  await printJob(daemon, {
    name: 'large files',
    file_sizes: ['512MiB', '1GiB', '256MiB', '512MiB'],
    strategy: ['sync', 'async', 'tuned'],
    concurrency: 4,
  });
  await printJob(daemon, {
    name: 'small files',
    file_size: ['2732', '16KiB'],
    copies: 1000,
    strategy: ['sync', 'threads', 'tuned'],
    concurrency: 2,
    samples: 30,
  });
}
