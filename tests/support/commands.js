// Other programs, run to their end without holding up the test's own servers.

import { execFile, spawnSync } from 'node:child_process';
import path from 'node:path';
import { BUILD, defer, scratch } from './daemon.js';

/** Gives {status, stdout, stderr}, whatever the status. */
export function attempt(program, args, { input, ...options } = {}) {
  return new Promise((resolve) => {
    const child = execFile(
      program,
      args,
      { maxBuffer: 2 ** 26, ...options },
      (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** A bash script that must succeed. Gives what it printed. */
export async function shell(script, options) {
  const { status, stdout, stderr } = await attempt(
    'bash',
    ['-euo', 'pipefail', '-c', script],
    options,
  );
  if (status)
    throw new Error(
      `${script}\nended with ${status}:\n${stdout.slice(-3000)}${stderr.slice(-3000)}`,
    );
  return stdout;
}

export const benchd = (...flags) => attempt(path.join(BUILD, 'benchd'), flags);

export const mountObstacle = () =>
  spawnSync('unshare', ['--mount', 'true']).status !== 0 && 'this user may not mount';

/** A file system of that size, to fill up or to make read-only. */
export async function smallDisk(t, size) {
  const directory = scratch(t);
  await shell(`mount -t tmpfs -o size=${size} benchd-test '${directory}'`);
  defer(t, () => shell(`umount --lazy '${directory}'`));
  return directory;
}

/** A file system on a loop device, made by `mkfs` and mounted with those options. */
export async function loopDisk(t, mkfs, options = 'defaults') {
  const [image, directory] = [path.join(scratch(t), 'image'), scratch(t)];
  await shell(`truncate -s 32M '${image}'; ${mkfs} '${image}'
    mount -o loop,${options} '${image}' '${directory}'`);
  defer(t, () => shell(`umount --lazy '${directory}'`));
  return directory;
}
