// FUSE mounts that hang on cue, as one does whose file server is down, or have a known speed.

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { BUILD, defer, scratch, until } from './daemon.js';

const canMount =
  process.getuid() === 0 &&
  fs.existsSync('/dev/fuse') &&
  spawnSync('bindfs', ['--version']).status === 0;

/** For a test's `skip`. */
export const NO_MOUNTS = !canMount && !process.env.CI && 'a FUSE mount needs root and bindfs';

/** `source` is the directory that it shows, which never hangs. `flags` are those of bindfs. */
export function startMount(t, flags = []) {
  return serve(t, ['bindfs', '-f', ...flags]);
}

/** known_disk.c lists what `behaviour` may have. */
export function startKnownDisk(t, behaviour) {
  const options = Object.entries(behaviour).map(([name, value]) => `-o${name}=${value}`);
  return serve(t, [path.join(BUILD, 'known-disk')], options);
}

async function serve(t, command, options = []) {
  const [source, point] = ['source', 'mount'].map((name) => path.join(scratch(t), name));
  for (const directory of [source, point]) fs.mkdirSync(directory);
  // Whatever ends the test also ends the server, and with it every call that waits.
  const server = spawn('setpriv', ['--pdeathsig', 'KILL', ...command, source, point, ...options], {
    stdio: 'inherit',
  });
  const closed = once(server, 'close');
  defer(t, async () => {
    server.kill('SIGKILL');
    await closed;
    execFileSync('umount', ['--lazy', '--no-canonicalize', point]);
  });
  await until(`${point} is mounted`, () =>
    fs.readFileSync('/proc/self/mounts', 'utf8').includes(` ${point} `),
  );
  const isStopped = (thread) =>
    /\) T/.test(fs.readFileSync(`/proc/${server.pid}/task/${thread}/stat`, 'utf8'));
  return {
    source,
    point,
    async hang() {
      server.kill('SIGSTOP');
      await until('the server has stopped', () =>
        fs.readdirSync(`/proc/${server.pid}/task`).every(isStopped),
      );
    },
    resume: () => server.kill('SIGCONT'),
  };
}
