// A real systemd as the first process of namespaces of its own, with one unit and no other.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { shell } from './commands.js';
import { defer, scratch } from './daemon.js';

const CGROUPS = /^\S+ (\S+) cgroup2 rw/m.exec(fs.readFileSync('/proc/mounts', 'utf8'))?.[1];

export const systemdObstacle = () => !CGROUPS && 'there is no cgroup2 to give systemd a part of';

export function bootUnit(t, unit) {
  const directory = scratch(t);
  const file = (name) => path.join(directory, name);
  fs.mkdirSync(file('none'));
  fs.writeFileSync(file('it.service'), `${unit}\n[Unit]\nDefaultDependencies=no\n`);
  const group = path.join(CGROUPS, path.basename(directory));
  fs.mkdirSync(group);
  defer(t, () =>
    shell(
      `for _ in $(seq 100); do find '${group}' -depth -type d -delete && exit; sleep 0.1; done`,
    ),
  );
  const inside = `mount -t tmpfs run /run && mount -t cgroup2 none /sys/fs/cgroup &&
    exec /lib/systemd/systemd --unit=it.service --log-target=null --show-status=no`;
  const outside = `echo $$ >'${group}/cgroup.procs' &&
    exec unshare --pid --mount-proc --cgroup --uts --ipc --kill-child sh -c "$0"`;
  const env = {
    PATH: process.env.PATH,
    container: 'test',
    SYSTEMD_UNIT_PATH: directory,
    SYSTEMD_GENERATOR_PATH: file('none'),
  };
  const child = spawn('sh', ['-c', outside, inside], { env, stdio: 'ignore' });
  const closed = once(child, 'close');
  defer(t, () => child.kill('SIGKILL') && closed);
}
