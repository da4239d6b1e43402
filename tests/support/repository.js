// Git repositories with a benchd.json, for the tests and benchmarks of a project's own code.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { scratch, startDaemon } from './daemon.js';

const FIRST_DATE = Date.parse('2026-01-01T00:00:00Z') / 1000;

export class Repository {
  constructor(directory) {
    this.directory = directory;
    this.date = FIRST_DATE;
    this.git('init', '--quiet', '--initial-branch=main');
  }

  git(...args) {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    for (const role of ['AUTHOR', 'COMMITTER']) {
      env[`GIT_${role}_NAME`] = 'test';
      env[`GIT_${role}_EMAIL`] = 'test@example.org';
      env[`GIT_${role}_DATE`] = `${this.date} +0000`;
    }
    return execFileSync('git', args, { cwd: this.directory, env, encoding: 'utf8' }).trim();
  }

  /** An object is written as JSON. Commits are an hour apart. Gives the new one's id. */
  commit(files, subject = 'A change') {
    for (const [name, content] of Object.entries(files)) {
      const isJson = content.constructor === Object;
      fs.writeFileSync(path.join(this.directory, name), isJson ? JSON.stringify(content) : content);
    }
    this.date += 3600;
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', subject);
    return this.git('rev-parse', 'HEAD');
  }

  /** One commit on a new branch from main. */
  branch(name, files, subject) {
    this.git('checkout', '--quiet', '-b', name);
    const id = this.commit(files, subject);
    this.git('checkout', '--quiet', 'main');
    return id;
  }
}

/** A benchmark that is text is its `run` command. */
export function manifest(benchmarks, build) {
  const entries = Object.entries(benchmarks).map(([name, one]) => [
    name,
    typeof one === 'string' ? { run: one } : one,
  ]);
  return { 'benchd.json': { build, benchmarks: Object.fromEntries(entries) } };
}

export function newRepository(t, files) {
  const repository = new Repository(scratch(t));
  repository.first = repository.commit(files, 'The start');
  return repository;
}

/** The sandbox shows only the system's programs, and this Node.js may lie elsewhere. */
export const NODE_IN_SANDBOX = ['--sandbox-path', path.resolve(process.execPath, '../..')];

export function startWithProject(t, repository, { flags = [], ...options } = {}) {
  const project = ['--project', `app=${repository.directory}`];
  return startDaemon(t, { ...options, flags: [...project, ...flags] });
}

export const command = (more) => ({ workload: 'command', project: 'app', samples: 1, ...more });

/** Prints the nanoseconds in the file `cost`, plus up to 255, so a busy machine changes no verdict. */
export const PRINTS_COST = {
  run: 'echo "BenchmarkWork 1 $(($(cat cost) + $(od -An -N1 -tu1 /dev/urandom))) ns/op"',
  prints: 'results',
};

/** Commits after the first, one for each cost. A null does not build. Gives all ids, the first too. */
export function costHistory(t, [first, ...costs]) {
  const files = { ...manifest({ work: PRINTS_COST }, 'test -s cost'), cost: String(first) };
  const repository = newRepository(t, files);
  const later = costs.map((cost, i) =>
    repository.commit({ cost: String(cost ?? '') }, `Step ${i + 1}`),
  );
  return Object.assign(repository, { ids: [repository.first, ...later] });
}
