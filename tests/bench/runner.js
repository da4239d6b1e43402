// Each runner against a plain program that makes the same calls. A slow runner would flatter the
// native results. `runner:TEXT` takes the rows that start with that text.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, assertAllDone } from '../support/daemon.js';
import { BUN, DENO } from '../support/runtimes.js';
import { describeRatio, interleave, median } from './ratios.js';
import { benchDaemon } from './setting.js';

const ROUNDS = 21;
const LARGE = { file_size: '16MiB', copies: 4 };
const TINY = { file_size: 12, passes: 10000, encoding: 'utf8', buffer: 'free' };
const MANY = { file_size: 4096, copies: 1000, fsync: 'none' };
const AT_ONCE = { concurrency: 'unbounded' };

const CASES = {
  'large, sync': LARGE,
  'large, async': { ...LARGE, ...AT_ONCE, strategy: 'async' },
  'large, stream': { ...LARGE, strategy: 'stream' },
  'tiny, sync': TINY,
  'tiny, callback': { ...TINY, ...AT_ONCE, strategy: 'callback' },
  'tiny, async': { ...TINY, passes: 2000, strategy: 'async' },
  'tiny, bun-file': { ...TINY, passes: 2000, strategy: 'bun-file' },
  'tiny, deno-file': { ...TINY, passes: 2000, strategy: 'deno-file' },
  'write, sync': { ...MANY, workload: 'write' },
  'copy, sync': { ...MANY, workload: 'copy' },
  'stat, sync': { workload: 'metadata', operation: 'stat', file_size: 0, copies: 100, passes: 100 },
  'gzip, async': { workload: 'gzip', ...AT_ONCE, strategy: 'async' },
  'gzip, stream': { workload: 'gzip', ...AT_ONCE, strategy: 'stream' },
  'flow, callback': { workload: 'flow' },
};

const plain = (name) => path.join(ROOT, 'tests/bench/plain', name);
const SHARED = ['large, sync', 'tiny, sync', 'write, sync', 'copy, sync', 'stat, sync'];
const RUNTIMES = {
  node: {
    command: [process.execPath, '--expose-gc', plain('script.js')],
    cases: Object.keys(CASES).filter((name) => !name.endsWith('-file')),
  },
  bun: { command: [BUN, plain('script.js')], cases: [...SHARED, 'tiny, bun-file'] },
  deno: {
    command: [DENO, 'run', '-A', '--v8-flags=--expose-gc', plain('script.js')],
    cases: [...SHARED, 'tiny, deno-file'],
  },
  python: { command: ['python3', plain('script.py')], cases: [...SHARED, 'tiny, async'] },
  go: { command: [path.join(ROOT, 'build/plain-go')], cases: SHARED },
};

export async function run(only) {
  const daemon = await benchDaemon();
  const output = fs.mkdtempSync(path.join(daemon.directory, 'output-'));
  await daemon.run({ ...MANY, samples: 1 }); // writes the files that the plain programs look at
  execFileSync('go', ['build', '-o', RUNTIMES.go.command[0], plain('script.go')]);
  console.log('case                      runner ms  script ms  runner over script');
  for (const runtime of Object.keys(RUNTIMES)) {
    const [program, ...flags] = RUNTIMES[runtime].command;
    for (const name of RUNTIMES[runtime].cases) {
      if (!`${runtime} ${name}`.startsWith(only ?? '')) continue;
      const runner = async () => {
        const job = await daemon.run({ runtime, samples: 1, ...CASES[name] });
        assertAllDone(job);
        return job.runs[0].time_ns.median;
      };
      const script = () =>
        Number(execFileSync(program, [...flags, name, output], { cwd: daemon.files }));
      await runner(); // writes the files
      const [ours, theirs] = await interleave([runner, script], ROUNDS);
      const figures = [ours, theirs].map((times) => (median(times) / 1e6).toFixed(1).padStart(11));
      console.log(
        `${`${runtime} ${name}`.padEnd(24)}${figures.join('')}  ${describeRatio(ours, theirs)}`,
      );
    }
  }
}
