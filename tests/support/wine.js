// The agent for Windows, from its zip, under Wine.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Daemon, ROOT, defer, isAlive, scratch } from './daemon.js';

const WINE = '/usr/lib/wine/wine64';
const SERVER = '/usr/lib/wine/wineserver';
const PREFIX = path.join(ROOT, 'build/cross/wine');
const ENV = {
  WINEPREFIX: PREFIX,
  WINEDEBUG: '-all',
  // These would offer downloads, and add to the desktop's menus.
  WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=',
  DISPLAY: '',
  LC_ALL: 'C.UTF-8',
};
const OPTIONS = { env: { ...process.env, ...ENV }, encoding: 'utf8' };

/** As a user of Windows types it. */
export const onWindows = (file) => `Z:${file.replaceAll('/', '\\')}`;

export function wine(...args) {
  return execFileSync(WINE, args, OPTIONS);
}

/** Gives the folder of the unpacked agent, whose path has a space and letters beyond ASCII. */
export async function startWine(t) {
  const directory = path.join(scratch(t), 'Prüf stand 試験');
  execFileSync('unzip', ['-q', 'benchd-agent-windows.zip', '-d', directory], {
    cwd: path.join(ROOT, 'build/cross/windows'),
  });
  fs.mkdirSync(PREFIX, { recursive: true });
  // Wine's own processes would inherit the pipes of whichever program starts first.
  const quietly = (program, ...args) =>
    once(spawn(program, args, { ...OPTIONS, stdio: 'ignore' }), 'exit');
  defer(t, () => quietly(SERVER, '--kill'));
  await quietly(WINE, 'winecfg', '-v', 'win10');
  // In the boot that creates a prefix, services lack variables such as ProgramData.
  await quietly(SERVER, '--kill');
  await quietly(SERVER, '--wait');
  await quietly(SERVER, '--persistent');
  await quietly(WINE, 'cmd', '/c', 'exit');
  return path.join(directory, 'benchd');
}

class WindowsAgent extends Daemon {
  /** Wine turns this signal into Ctrl-C. */
  stop(signal = 'SIGINT') {
    return super.stop(signal);
  }

  /** The ids on Linux of the programs of that name which run from the agent's folder. */
  running(name) {
    const commandOf = (pid) => {
      try {
        return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\\', '/');
      } catch {
        return '';
      }
    };
    return fs
      .readdirSync('/proc')
      .filter((pid) => commandOf(pid).includes(`${this.folder}/${name}`) && isAlive(pid));
  }
}

export async function startWindowsAgent(t, folder, flags) {
  const directory = scratch(t, folder);
  const agent = new WindowsAgent(directory, { env: ENV });
  const node = path.join(ROOT, 'build/cross/libraries/windows/node/node.exe');
  agent.folder = folder;
  agent.command = [
    ...[WINE, path.join(folder, 'benchd-agent.exe'), '--state-dir', onWindows(agent.state)],
    ...['--runtime', `node=${onWindows(node)}`, ...flags],
  ];
  defer(t, () => agent.stop());
  return agent.start();
}
