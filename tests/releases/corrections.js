// The differences from a release's replies that are meant. Each is one line of the release's
// corrections.txt. With BENCHD_CORRECT set, that file is written anew, to be reviewed as a diff.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { after } from 'node:test';
import { ROOT } from '../support/daemon.js';
import { ID } from './comparison.js';

const REWRITES = Boolean(process.env.BENCHD_CORRECT);

/** Ids are random, and the last digits of a logarithm depend on the C library. */
const normalised = (text) =>
  text.replace(ID, 'ID').replace(/\d\.\d{8,}/g, (number) => Number(number).toPrecision(5));

export class Corrections {
  constructor(release) {
    const file = path.join(ROOT, 'tests/fixtures/releases', release, 'corrections.txt');
    const isRead = !REWRITES && fs.existsSync(file);
    this.lines = new Set(isRead ? fs.readFileSync(file, 'utf8').split('\n') : []);
    if (REWRITES) after(() => fs.writeFileSync(file, `${[...this.lines].join('\n')}\n`));
  }

  /** Gives the differences that are not meant. */
  without({ method, target }, differences) {
    // A table for people shifts as a whole when one cell changes, so it gets one line with a digest.
    const isForPeople = /format=(text|md)/.test(target) && differences.length;
    const digest = createHash('sha256').update(normalised(differences.join())).digest('hex');
    return differences.filter((difference) => {
      const what = isForPeople ? `has other words (${digest.slice(0, 16)})` : difference;
      const line = normalised(`${method} ${target} ${what}`).replaceAll('\n', ' ');
      if (REWRITES) this.lines.add(line);
      return !this.lines.has(line);
    });
  }
}
