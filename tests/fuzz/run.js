// Runs one fuzz target from its seeds. What it learns is kept in the build directory.

import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../support/daemon.js';

const BUILD = path.join(ROOT, 'build/fuzz');
const RECORDED = { import: ['tests/fixtures/imports'] };

export const TARGETS = [
  'spec',
  'sizes',
  'query',
  'import',
  'export',
  'worker',
  'cron',
  'config',
  'fio',
];

/** Rejects with the fuzzer's report if it finds anything. Gives the number of inputs tried. */
export async function fuzz(target, corpus, flags) {
  const seeds = [`tests/fuzz/seeds/${target}`, ...(RECORDED[target] ?? [])];
  fs.mkdirSync(corpus, { recursive: true });
  const { stderr } = await promisify(execFile)(
    path.join(BUILD, `fuzz-${target}`),
    [
      ...[
        '-timeout=25',
        '-verbosity=0',
        '-print_final_stats=1',
        `-artifact_prefix=${BUILD}/${target}-`,
      ],
      ...[...flags, corpus, ...seeds.map((folder) => path.join(ROOT, folder))],
    ],
    { maxBuffer: 2 ** 26 },
  );
  return Number(/number_of_executed_units: (\d+)/.exec(stderr)[1]);
}

export const lastingCorpus = (target) => path.join(BUILD, 'corpus', target);
