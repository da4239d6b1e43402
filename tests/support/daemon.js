// Starts the real daemon on loopback, on a free port, in a directory of its own.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { replyChecker } from './openapi.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BUILD = process.env.BENCHD_BUILD ?? path.join(ROOT, 'build');

// By program, since a release has a description of its own.
const checkers = {};
const cleanups = new WeakMap();

/** Like `t.after`, but last in, first out, and a failure does not skip the rest. */
export function defer(t, cleanup) {
  if (!cleanups.has(t)) {
    cleanups.set(t, []);
    t.after(async () => {
      const failures = [];
      for (const step of cleanups.get(t).reverse()) {
        await Promise.resolve()
          .then(step)
          .catch((error) => failures.push(error));
      }
      if (failures.length) throw failures[0];
    });
  }
  cleanups.get(t).push(cleanup);
}

/** Under the build directory by default, because /tmp may be in memory. */
export function scratch(t, parent = path.join(BUILD, 'scratch')) {
  fs.mkdirSync(parent, { recursive: true });
  const directory = fs.mkdtempSync(path.join(parent, 'benchd-'));
  defer(t, () => fs.rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export async function until(what, check, seconds = 30) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(10)) {
    const value = await check();
    if (value) return value;
  }
  assert.fail(`timed out waiting until ${what}`);
}

export class Daemon {
  constructor(
    directory,
    { flags = [], env = {}, wrapper = [], program = path.join(BUILD, 'benchd') },
  ) {
    this.directory = directory;
    this.state = path.join(directory, 'state');
    this.files = path.join(this.state, 'default', 'benchd-files');
    this.command = [
      ...wrapper,
      program,
      ...['--listen', '127.0.0.1:0', '--state-dir', this.state, '--name', 'testbed'],
      ...['--host-lock', path.join(directory, 'host')],
      ...flags,
    ];
    this.env = { ...process.env, ...env };
  }

  async start() {
    this.log = '';
    this.process = spawn(this.command[0], this.command.slice(1), { env: this.env });
    this.process.stderr.on('data', (text) => (this.log += text));
    this.closed = once(this.process, 'close');
    const [line] = await Promise.race([once(this.process.stdout, 'data'), this.closed]);
    this.url = /^(?:listening on|joined) (https?:\S+)( as .*)?\n$/.exec(line)?.[1];
    if (!this.url) {
      this.process = null;
      throw new Error(`benchd did not start (${line}): ${this.log}`);
    }
    return this;
  }

  /** A clean exit is part of every test: that is where the sanitizers report. */
  async stop(signal = 'SIGTERM') {
    const child = this.process;
    if (!child) return;
    this.process = null;
    child.kill(signal);
    const overdue = setTimeout(() => child.kill('SIGKILL'), 20000);
    const [status] = await this.closed;
    clearTimeout(overdue);
    if (signal === 'SIGKILL') return;
    // The test runner shows only a test's first failure, which a crash has usually caused.
    if (status !== 0) console.error(this.log);
    assert.equal(status, 0, this.log);
  }

  /** Resolves with the response as soon as its head is there. Targets start at the API's root. */
  open(method, target, { body, headers, agent = false } = {}) {
    const base = new URL(this.publicUrl ?? this.url);
    const prefix = base.pathname.replace(/\/$/, '');
    const where = prefix + (target.startsWith('/') ? target : `/api/v1/${target}`);
    headers ??= this.token && { Authorization: `Bearer ${this.token}` };
    const payload =
      typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    return new Promise((resolve, reject) => {
      (base.protocol === 'https:' ? https : http)
        .request(base, { method, path: where, headers, agent, ca: this.ca }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  async request(method, target, options) {
    const checkReply = (checkers[this.command[0]] ??= replyChecker(
      JSON.parse(await readAll(await this.open('GET', 'openapi.json'))),
      this.command[0].includes('/build/releases/'),
    ));
    const response = await this.open(method, target, options);
    const text = await readAll(response);
    if (!target.startsWith('/') && method !== 'HEAD') {
      checkReply(method, target, { status: response.statusCode, headers: response.headers, text });
    }
    const isJson = /[/+]json/.test(response.headers['content-type'] ?? '') && text;
    return {
      status: response.statusCode,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : text,
    };
  }

  async expect(status, method, target, options) {
    const reply = await this.request(method, target, options);
    assert.equal(reply.status, status, reply.text);
    return reply.body;
  }

  get(target) {
    return this.expect(200, 'GET', target);
  }

  submit(spec) {
    return this.expect(201, 'POST', 'jobs', { body: spec });
  }

  refuse(spec) {
    return this.expect(422, 'POST', 'jobs', { body: spec });
  }

  async finish({ id }, seconds = 240) {
    const job = await this.get(`jobs/${id}?wait=${seconds}`);
    assert.equal(job.progress.phase, 'finished');
    return job;
  }

  async run(spec, seconds) {
    return this.finish(await this.submit(spec), seconds);
  }

  cancel({ id }) {
    return this.expect(200, 'POST', `jobs/${id}/cancel`);
  }

  change(target, body) {
    return this.expect(200, 'PATCH', target, { body });
  }

  reach({ id }, check) {
    return until(`job ${id} meets ${check}`, async () => {
      const job = await this.get(`jobs/${id}`);
      return check(job.progress) && job;
    });
  }
}

export async function readAll(response) {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) text += piece;
  return text;
}

export async function startDaemon(t, options = {}) {
  const daemon = new Daemon(options.directory ?? scratch(t), options);
  defer(t, () => daemon.stop());
  return daemon.start();
}

export function assertAllDone(job) {
  assert.ok(job.runs.length > 0);
  for (const run of job.runs) {
    assert.equal(run.state, 'done', `${run.name}: ${run.error}`);
    assert.equal(run.verified, true);
  }
}

export function isAlive(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The ids of the processes that work in the directory or below it. */
export function processesIn(directory) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(directory);
    } catch {
      return false;
    }
  });
}
