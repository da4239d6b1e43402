// Scripts in place of Slurm's commands, for answers that a small real cluster cannot be made to give.

import fs from 'node:fs';
import path from 'node:path';
import { scratch } from './daemon.js';

// A pending job is a file that has its name and its node. The reason is in a file for that node.
const SCRIPTS = {
  sbatch: `id=$$
    cat >"script-$id"
    printf '%s\\0' "$@" >"arguments-$id"
    for word; do
      case $word in --job-name=*) name=\${word#*=} ;; --nodelist=*) node=\${word#*=} ;; esac
    done
    echo "$name \${node:-any}" >"pending-$id"
    echo $id`,
  squeue: `for file in pending-*; do
      [ -f "$file" ] && read -r name node <"$file" || continue
      [ -f "reason-$node" ] && read -r reason <"reason-$node" || reason=Resources
      echo "\${file#*-}|PENDING||$reason|$name"
    done`,
  scancel: 'rm "pending-$1"',
  sinfo: 'cat nodes',
};

export function fakeSlurm(t) {
  const directory = scratch(t);
  const file = (name) => path.join(directory, name);
  for (const [name, script] of Object.entries(SCRIPTS)) {
    const start = `#!/bin/sh\ncd "\${0%/*}"\nenv >${name}.env\n`;
    fs.writeFileSync(file(name), `${start}${script}\n`, { mode: 0o755 });
  }
  const write = (name, text) => fs.writeFileSync(file(name), text);
  const read = (name) => fs.readFileSync(file(name), 'utf8');
  const ids = (prefix) =>
    fs.readdirSync(directory).flatMap((name) => name.split(`${prefix}-`).slice(1));
  write('nodes', '');
  return {
    env: { PATH: `${directory}:${process.env.PATH}` },
    setReason: (node, reason) => write(`reason-${node}`, `${reason}\n`),
    setNodes: (lines) => write('nodes', `${lines.join('\n')}\n`),
    pending: () => ids('pending'),
    submitted: () => ids('arguments'),
    argumentsOf: (id) => read(`arguments-${id}`).split('\0').slice(0, -1),
    scriptOf: (id) => read(`script-${id}`),
    environmentOf: (command) => read(`${command}.env`),
  };
}
