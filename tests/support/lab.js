// A hub on a port that outlasts its restarts, and agents that join it.

import fs from 'node:fs';
import path from 'node:path';
import { scratch, startDaemon, until } from './daemon.js';
import { startFake } from './fake.js';
import { freePort } from './network.js';

export const TOKENS = 'read looker\nwrite changer\nagent joiner\n';
export const TINY = { file_size: 1, samples: 1, warmup: 0 };

export function writeTokens(t, content = TOKENS) {
  const file = path.join(scratch(t), 'tokens');
  fs.writeFileSync(file, content);
  return file;
}

/** It measures nothing itself, unless `flags` say otherwise or it has a `script`. */
export async function startHub(
  t,
  { flags = [], address = '127.0.0.1', port, script, ...options } = {},
) {
  const listen = ['--listen', `${address}:${port ?? (await freePort())}`, '--name', 'hub'];
  const hub = await (script
    ? startFake(t, script, { ...options, flags: [...listen, ...flags] })
    : startDaemon(t, { ...options, flags: [...listen, '--workers', '0', ...flags] }));
  if (flags.includes('--token-file')) hub.token = 'changer';
  hub.machineIs = (name, state) =>
    until(`${name} is ${state}`, async () => (await hub.get(`machines/${name}`)).state === state);
  return hub;
}

/** With a `script`, its worker is the fake one. */
export function startAgent(t, hub, name, { flags = [], script, ...options } = {}) {
  const all = { ...options, flags: ['--join', hub.publicUrl ?? hub.url, '--name', name, ...flags] };
  return script ? startFake(t, script, all) : startDaemon(t, all);
}

export function spooled(agent) {
  return fs.readdirSync(path.join(agent.state, 'results')).filter((name) => !/\.new$/.test(name));
}

/** A job that uses projects, metrics and limits. The first limit holds and the second cannot. */
export const WITH_LIMITS = {
  ...{ project: 'app', branch: 'pr-1', commit: '4f2a', samples: 6, warmup: 0 },
  ...{ workload: 'write', file_size: '64KiB', chunk_size: '16KiB', fsync: 'chunk', latency: true },
  expect: [
    { metric: 'latency_p50', max: '1m' },
    { metric: 'latency_p50', max: '1ns' },
  ],
};
