// The five experiments at full size. `experiments:NAME` runs one.

import { NODES, NODE_FLAGS } from '../support/runtimes.js';
import { benchDaemon, printJob } from './setting.js';

const withOldNode = { runtime: ['node', ...NODES.filter((name) => name === 'node13')] };

const EXPERIMENTS = {
  'small-files': {},
  'gzip-site': {},
  'repeat-read': {},
  'async-patterns': {},
  'large-files': { ...withOldNode, samples: 6 },
};

export async function run(only) {
  const daemon = await benchDaemon(NODE_FLAGS);
  for (const preset of only ? [only] : Object.keys(EXPERIMENTS)) {
    await printJob(daemon, { preset, ...EXPERIMENTS[preset] });
  }
}
