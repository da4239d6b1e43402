// Long histories, made by copying a stopped daemon's really measured jobs into the past.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { ROOT } from './daemon.js';

export function sql(daemon, statements) {
  const file = path.join(daemon.state, 'benchd.db');
  return execFileSync('sqlite3', ['-bail', file], { input: statements, encoding: 'utf8' });
}

/** Changes the cases of a job in the database. */
export function editCases(daemon, { id }, edit) {
  const dictionary = fs.readFileSync(path.join(ROOT, 'schema/dictionary.txt'));
  const stored = sql(daemon, `SELECT hex(cases) FROM jobs WHERE id = '${id}'`).trim();
  const cases = JSON.parse(zlib.inflateSync(Buffer.from(stored, 'hex'), { dictionary }));
  edit(cases);
  const packed = zlib.deflateSync(JSON.stringify(cases), { dictionary }).toString('hex');
  sql(daemon, `UPDATE jobs SET cases = x'${packed}' WHERE id = '${id}'`);
}

/** The bytes of the database and its log. */
export function databaseSize({ state }) {
  const size = (name) => fs.statSync(path.join(state, name), { throwIfNoEntry: false })?.size ?? 0;
  return size('benchd.db') + size('benchd.db-wal');
}

function copyOf(daemon, table, changes, order = 'seq') {
  const columns = sql(daemon, `SELECT name FROM pragma_table_info('${table}')`).trim().split('\n');
  const values = columns.map((name) => changes[name] ?? name);
  return `INSERT INTO ${table} (${columns}) SELECT ${values} FROM copies CROSS JOIN original_${table}
    ORDER BY n DESC, ${order};`;
}

/**
 * Each copy is ten minutes older than the one after it. `factor` is SQL for how its times compare
 * with the original's, in terms of `n`: 1 for the newest copy. Only the charted figures change.
 */
export async function multiplyHistory(daemon, copies, factor = '1 + (n * 7919 % 101) / 2000.0') {
  await daemon.stop();
  const seqOf = (table, column) => `${column} + (${copies} - n + 1) * (SELECT ${table} FROM last)`;
  const earlier = (column) => `${column} - n * 600000`;
  const scaled = (column) => `${column} * (${factor})`;
  const jobs = copyOf(daemon, 'jobs', {
    seq: seqOf('jobs', 'seq'),
    id: "printf('j%07x%04x', n, seq)",
    import_digest: 'NULL',
    created_at: earlier('created_at'),
    finished_at: earlier('finished_at'),
  });
  const meta = copyOf(daemon, 'job_meta', { job_seq: seqOf('jobs', 'job_seq') }, 'job_seq');
  const runs = copyOf(daemon, 'runs', {
    seq: seqOf('runs', 'seq'),
    id: "printf('r%07x%04x', n, seq)",
    job_seq: seqOf('jobs', 'job_seq'),
    started_at: earlier('started_at'),
    median_ns: scaled('median_ns'),
    ci_low_ns: scaled('ci_low_ns'),
    ci_high_ns: scaled('ci_high_ns'),
  });
  // The last release has a run's document in the run's own row.
  const documents = sql(daemon, "SELECT 1 FROM sqlite_schema WHERE name = 'run_documents'")
    ? `CREATE TEMP TABLE original_run_documents AS SELECT * FROM run_documents;
      ${copyOf(daemon, 'run_documents', { run_seq: seqOf('runs', 'run_seq') }, 'run_seq')}`
    : '';
  sql(
    daemon,
    `PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; BEGIN;
    CREATE TEMP TABLE copies AS SELECT value AS n FROM generate_series(1, ${copies});
    CREATE TEMP TABLE last AS SELECT (SELECT max(seq) FROM jobs) AS jobs, max(seq) AS runs FROM runs;
    CREATE TEMP TABLE original_jobs AS SELECT * FROM jobs;
    CREATE TEMP TABLE original_runs AS SELECT * FROM runs;
    CREATE TEMP TABLE original_job_meta AS SELECT * FROM job_meta;
    ${jobs} ${meta} ${runs} ${documents} COMMIT;`,
  );
  await daemon.start();
}
