// The other versions of Node.js that ./dev installed.

import fs from 'node:fs';
import path from 'node:path';
import { BUILD } from './daemon.js';

const FOLDER = path.join(BUILD, 'nodes');
const VERSIONS = fs.existsSync(FOLDER) ? fs.readdirSync(FOLDER) : [];

/** Runtime names, such as node13. */
export const NODES = VERSIONS.map((version) => `node${parseInt(version)}`);

export const NODE_FLAGS = VERSIONS.flatMap((version, i) => [
  '--runtime',
  `${NODES[i]}=${path.join(FOLDER, version, 'bin/node')}`,
]);
