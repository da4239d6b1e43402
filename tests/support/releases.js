// Released versions. Each has a folder of recordings that is named after its commit, and ./dev
// builds its programs from the history.

import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { ROOT } from './daemon.js';
import { FIXTURES } from './fixtures.js';

export const RECORDINGS = path.join(FIXTURES, 'releases');
export const RELEASES = fs.readdirSync(RECORDINGS);

export const releaseBuild = (release) => path.join(ROOT, 'build/releases', release, 'build');

export const readRecording = (release, name) =>
  zlib.gunzipSync(fs.readFileSync(path.join(RECORDINGS, release, `${name}.gz`)));
