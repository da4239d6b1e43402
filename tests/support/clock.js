// A calendar that a test can set under a running daemon, by libfaketime.

import fs from 'node:fs';
import path from 'node:path';
import { scratch } from './daemon.js';

const LIBRARY = fs
  .readdirSync('/usr/lib')
  .map((directory) => `/usr/lib/${directory}/faketime/libfaketimeMT.so.1`)
  .find((file) => fs.existsSync(file));

export const clockObstacle = () => !LIBRARY && 'libfaketime is not installed';

export function fakeClock(t) {
  const file = path.join(scratch(t), 'offset');
  const set = (offset) => {
    fs.writeFileSync(`${file}.new`, offset);
    fs.renameSync(`${file}.new`, file);
  };
  set('+0');
  const env = {
    LD_PRELOAD: LIBRARY,
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    NO_FAKE_STAT: '1',
    ASAN_OPTIONS: 'verify_asan_link_order=0:detect_leaks=0',
  };
  return { env, set };
}
