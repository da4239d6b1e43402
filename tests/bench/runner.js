// The Node.js runner against a plain script that makes the same calls. A slow runner would flatter
// the native results.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, assertAllDone } from '../support/daemon.js';
import { describeRatio, interleave, median } from './ratios.js';
import { benchDaemon } from './setting.js';

const ROUNDS = 11;
const LARGE = { file_size: '64MiB', copies: 4 };
const TINY = { file_size: 12, passes: 10000, encoding: 'utf8', buffer: 'free' };
const AT_ONCE = { concurrency: 'unbounded' };

const CASES = {
  readFileSync: LARGE,
  'promises.readFile': { ...LARGE, ...AT_ONCE, strategy: 'async' },
  createReadStream: { ...LARGE, strategy: 'stream' },
  'tiny, sync': TINY,
  'tiny, callbacks at once': { ...TINY, ...AT_ONCE, strategy: 'callback' },
  'tiny, await in turn': { ...TINY, strategy: 'async' },
  'gzip, async': { workload: 'gzip', ...AT_ONCE, strategy: 'async' },
  'gzip, stream': { workload: 'gzip', ...AT_ONCE, strategy: 'stream' },
  'flow, callbacks': { workload: 'flow' },
};

export async function run(only) {
  const daemon = await benchDaemon();
  const output = fs.mkdtempSync(path.join(daemon.directory, 'output-'));
  console.log('case                      runner ms  script ms  runner over script');
  for (const name of only ? [only] : Object.keys(CASES)) {
    const runner = async () => {
      const job = await daemon.run({ runtime: 'node', samples: 1, ...CASES[name] });
      assertAllDone(job);
      return job.runs[0].time_ns.median;
    };
    const command = ['--expose-gc', path.join(ROOT, 'tests/bench/plain-script.js'), name, output];
    const script = () => Number(execFileSync(process.execPath, command, { cwd: daemon.files }));
    await runner(); // writes the files
    const [ours, plain] = await interleave([runner, script], ROUNDS);
    const [oursMs, plainMs] = [ours, plain].map((times) =>
      (median(times) / 1e6).toFixed(1).padStart(11),
    );
    console.log(`${name.padEnd(24)}${oursMs}${plainMs}  ${describeRatio(ours, plain)}`);
  }
}
