// The agent for other systems: ./dev test builds it, and this runs it where it can.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { conform, oddCorpus, withOneBuffer } from '../support/conformance.js';
import { ROOT, assertAllDone, scratch } from '../support/daemon.js';
import { TINY, startAgent, startHub } from '../support/lab.js';

const CROSS = path.join(ROOT, 'build/cross');

/** Gives the hub, and the names of the native strategies that the agent lacks. */
async function conformNatively(t, options, adapt) {
  const hub = await startHub(t);
  const flags = [...(options.flags ?? []), '--corpus', `odd=${oddCorpus(t)}`];
  await startAgent(t, hub, 'ant', { ...options, flags });
  const { runtimes, strategies } = await hub.get('catalog');
  const own = strategies.filter((one) => one.runtime === 'native' && one.workload !== 'command');
  await conform(
    hub,
    runtimes[0],
    own.filter(({ available }) => available),
    { adapt },
  );
  const lacking = new Set(own.filter(({ available }) => !available).map(({ name }) => name));
  return { hub, lacking: [...lacking].sort() };
}

/** qemu 7 drops the alignment from the kernel's answer, which then reads as no direct I/O. */
function withoutDirect(one) {
  return {
    ...one,
    cache: one.cache && [one.cache].flat().map((mode) => mode.replace('direct', 'warm')),
  };
}

test('the agent for macOS compiles and links', () => {
  const directory = path.join(CROSS, 'macos');
  for (const name of ['benchd-agent', 'benchd-worker', 'benchd-go']) {
    const header = fs.readFileSync(path.join(directory, name)).toString('hex', 0, 8);
    assert.equal(header, 'cffaedfe0c000001', `${name} is a Mach-O file for arm64`);
  }
});

test('the layer that macOS shares conforms, and claims nothing that it cannot see', async (t) => {
  const program = path.join(CROSS, 'posix/benchd-agent');
  const { hub, lacking } = await conformNatively(t, { program });
  assert.deepEqual(lacking, ['aio', 'copy_file_range', 'io_uring', 'iocp', 'sendfile']);
  const { runtimes, strategies } = await hub.get('catalog');
  for (const runtime of runtimes.filter(({ name }) => ['node', 'go', 'python'].includes(name))) {
    const own = strategies.filter((one) => one.runtime === runtime.name && one.available);
    await conform(hub, runtime, own);
  }

  await startAgent(t, hub, 'bee');
  const spec = { ...TINY, workload: 'write', file_size: 4096, cache: 'direct' };
  const job = await hub.run({ ...spec, machines: ['ant', 'bee'] });
  assertAllDone(job);
  const [ant, bee] = ['ant', 'bee'].map((name) => job.runs.find((run) => run.machine === name));
  assert.deepEqual([ant.noise.other_cpu_cores, ant.counters.write_calls], [null, undefined]);
  assert.match(ant.noise.note, /cannot see/);
  const [row] = (await hub.get(`compare?base=run:${bee.id}&other=run:${ant.id}`)).rows;
  assert.match(row.note, /\bos\b.*each system has its own means for cache "direct"/);
  assert.equal((await hub.run({ ...TINY, platform: 'linux' })).machine, 'bee');
});

test('the agent for arm64 conforms under qemu', async (t) => {
  const directory = path.join(CROSS, 'arm64');
  const qemu = ['qemu-aarch64-static', '-L', path.join(CROSS, 'libraries/arm64')];
  // Without a handler in the kernel, one emulated program cannot start another by itself.
  const worker = path.join(scratch(t), 'worker');
  fs.writeFileSync(worker, `#!/bin/sh\nexec ${qemu.join(' ')} ${directory}/benchd-worker "$@"\n`, {
    mode: 0o755,
  });
  const program = path.join(directory, 'benchd-agent');
  const { hub, lacking } = await conformNatively(
    t,
    {
      wrapper: qemu,
      program,
      flags: ['--worker', worker],
    },
    (one, turn) => withoutDirect(withOneBuffer(one, turn)),
  );
  assert.deepEqual(lacking, ['aio', 'io_uring', 'iocp'], 'qemu emulates no queue');
  const { description } = await hub.get('machines/ant');
  assert.deepEqual([description.os, description.architecture], ['linux', 'aarch64']);
});
