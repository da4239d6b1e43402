// Files that were recorded with other tools and with earlier versions.

import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { ROOT } from './daemon.js';

export const FIXTURES = path.join(ROOT, 'tests/fixtures');

export const recorded = (name) => fs.readFileSync(path.join(FIXTURES, 'imports', name), 'utf8');

export const importFile = (daemon, body, query = '') =>
  daemon.expect(201, 'POST', `imports?${query}`, { body });

/** In seconds, as hyperfine writes them. */
export const timings = (command, times) => JSON.stringify({ results: [{ command, times }] });

export const SCHEMA_VERSIONS = fs
  .readdirSync(path.join(ROOT, 'schema/migrations'))
  .map((name) => parseInt(name));

/** Fills a state directory as that version left it, and gives the replies that it made. */
export function unpackState(version, directory) {
  const stem = path.join(FIXTURES, 'databases', String(version));
  const { machineId, replies } = JSON.parse(zlib.gunzipSync(fs.readFileSync(`${stem}.json.gz`)));
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(`${directory}/benchd.db`, zlib.gunzipSync(fs.readFileSync(`${stem}.db.gz`)));
  fs.writeFileSync(`${directory}/machine-id`, machineId);
  return replies;
}

/** The ways in which one text gets saved. */
export const SAVED_FORMS = {
  'a byte-order mark': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'blank lines': (text) => `\n\n${text.trimEnd()}`,
};
