// Loop devices on files of a test's own.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { defer, scratch } from './daemon.js';
import { SYSTEM_PATH } from './network.js';

export const NO_LOOPS =
  !(process.getuid() === 0 && fs.existsSync('/dev/loop-control')) && 'a loop device needs root';

export function system(program, args, input) {
  const options = { env: { PATH: SYSTEM_PATH }, encoding: 'utf8', input, stdio: 'pipe' };
  return execFileSync(program, args, options).trim();
}

export function startLoop(t, content) {
  const image = path.join(scratch(t), 'image');
  fs.writeFileSync(image, content);
  const device = system('losetup', ['--find', '--show', '--direct-io=on', image]);
  defer(t, () => system('losetup', ['--detach', device]));
  return { device, read: () => fs.readFileSync(device) };
}
