// The further runtimes that ./dev installed.

import fs from 'node:fs';
import path from 'node:path';
import { BUILD, ROOT } from './daemon.js';

const FOLDER = path.join(BUILD, 'nodes');
const VERSIONS = fs.existsSync(FOLDER) ? fs.readdirSync(FOLDER) : [];

/** Runtime names, such as node13. */
export const NODES = VERSIONS.map((version) => `node${parseInt(version)}`);

export const NODE_FLAGS = VERSIONS.flatMap((version, i) => [
  '--runtime',
  `${NODES[i]}=${path.join(FOLDER, version, 'bin/node')}`,
]);

const MAKERS = path.join(ROOT, 'tests/runtimes/node_modules');
const ARM = process.arch === 'arm64';

export const BUN = `${MAKERS}/@oven/bun-linux-${ARM ? 'aarch64' : 'x64'}/bin/bun`;
export const DENO = `${MAKERS}/@deno/linux-${process.arch}-glibc/deno`;
/** The environment of a daemon that finds both. */
export const WITH_BUN_AND_DENO = {
  PATH: [path.dirname(BUN), path.dirname(DENO), process.env.PATH].join(':'),
};

/** The programs, by runtime name. */
export const PYTHONS = Object.fromEntries(
  ['oldest', 'free']
    .map((name) => [`python-${name}`, path.join(BUILD, 'pythons', name, 'bin/python3')])
    .filter(([, program]) => fs.existsSync(program)),
);
