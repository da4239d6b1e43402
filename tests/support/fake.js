// A daemon whose worker follows a script; see fake-worker.js.

import fs from 'node:fs';
import path from 'node:path';
import { ROOT, scratch, startDaemon, until } from './daemon.js';

/** Six times within 2% of a median. */
export const around = (median) => ({
  times: [-2, 0, 2, -1, 1, 0].map((step) => (median * (100 + step)) / 100),
});

export async function startFake(t, script, { flags = [], env = {}, ...options } = {}) {
  const directory = scratch(t);
  const log = path.join(directory, 'requests.jsonl');
  fs.writeFileSync(path.join(directory, 'script.json'), JSON.stringify(script));
  fs.writeFileSync(log, '');
  const daemon = await startDaemon(t, {
    ...options,
    flags: ['--worker', path.join(ROOT, 'tests/support/fake-worker.js'), ...flags],
    env: { ...env, FAKE_WORKER: directory },
  });
  daemon.samples = () =>
    fs
      .readFileSync(log, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ mode }) => mode === 'sample');
  daemon.rescript = (next) => {
    fs.writeFileSync(path.join(directory, 'script.json'), JSON.stringify(next));
    fs.writeFileSync(log, '');
  };
  daemon.sampling = (count = 1) =>
    until(`sample ${count} has begun`, () => daemon.samples()[count - 1]);
  daemon.release = () => fs.writeFileSync(path.join(directory, 'go'), '');
  return daemon;
}
