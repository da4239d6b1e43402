// ./dev fuzz [SECONDS] [TARGET]...: each target for that long, one per processor.

import os from 'node:os';
import { TARGETS, fuzz, lastingCorpus } from './run.js';

const [seconds = '600', ...named] = process.argv.slice(2);
const left = named.length ? named : [...TARGETS];

async function lane() {
  for (let target; (target = left.shift());) {
    try {
      const tried = await fuzz(target, lastingCorpus(target), [`-max_total_time=${seconds}`]);
      console.log(`${target}: nothing found in ${tried} inputs`);
    } catch (error) {
      console.log(`${target}: ${error.stderr ?? error}`);
      process.exitCode = 1;
    }
  }
}

await Promise.all(Array.from({ length: os.availableParallelism() }, lane));
