// The agent for Windows, under Wine. That shows that it works, and nothing about its speed.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { conform, oddCorpus, withOneBuffer } from '../support/conformance.js';
import { assertAllDone, scratch, until } from '../support/daemon.js';
import { TINY, spooled, startAgent, startHub, writeTokens } from '../support/lab.js';
import { makeCertificates } from '../support/tls.js';
import { onWindows, startWindowsAgent, startWine, wine } from '../support/wine.js';

const EXPERIMENTS = ['async-patterns', 'gzip-site', 'large-files', 'repeat-read', 'small-files'];
const ENDLESS = { ...TINY, file_size: '1MiB', chunk_size: '4KiB', duration: '10m' };

test('the agent for Windows', async (t) => {
  const folder = await startWine(t);
  const { ca, certificate, key } = makeCertificates(t);
  const tokens = writeTokens(t);
  const hub = await startHub(t, {
    flags: ['--tls-cert', certificate, '--tls-key', key, '--token-file', tokens, '--lease', '10s'],
  });
  hub.ca = fs.readFileSync(ca);
  const join = ['--join', hub.url, '--token-file', onWindows(tokens)];
  const trust = ['--ca-file', onWindows(path.join(folder, 'ca.pem'))];
  fs.copyFileSync(ca, path.join(folder, 'ca.pem'));
  const corpus = ['--corpus', `odd=${onWindows(oddCorpus(t))}`];
  const agent = await startWindowsAgent(t, folder, [
    ...join,
    ...trust,
    ...corpus,
    '--name',
    'wren',
  ]);
  const machine = await hub.get('machines/wren');
  const { runtimes, strategies } = await hub.get('catalog');
  const workers = () => agent.running('benchd-worker.exe');
  const startEndless = async () => {
    const job = await hub.submit(ENDLESS);
    await hub.reach(job, ({ phase }) => phase === 'sampling');
    await until('its worker runs', () => workers().length);
    return job;
  };

  await t.test('describes its machine, and keeps its key to itself', () => {
    const { os, architecture, emulator, antivirus, targets } = machine.description;
    assert.deepEqual([os, architecture, antivirus], ['windows', 'x86_64', 'none']);
    assert.match(emulator, /^Wine \d/);
    assert.ok(targets.default.file_system);
    const othersMayRead = (name) => fs.statSync(path.join(agent.state, name)).mode & 0o004;
    assert.ok(!othersMayRead('machine-key') && othersMayRead('machine-id'));
  });

  await t.test('refuses a hub that it does not trust', async (t) => {
    for (const flags of [[], ['--ca-file', onWindows(makeCertificates(t).ca)]])
      await assert.rejects(
        startWindowsAgent(t, folder, [...join, ...flags]),
        /cannot join .*--ca-file/,
      );
  });

  for (const name of ['native', 'node', 'go']) {
    await t.test(`${name} conforms`, async () => {
      const own = strategies.filter(
        (one) => one.runtime === name && one.workload !== 'command' && !/^lib-/.test(one.name),
      );
      const lacking = new Set(own.filter(({ available }) => !available).map((one) => one.name));
      assert.deepEqual(
        [...lacking].sort(),
        name === 'native' ? ['aio', 'copy_file_range', 'io_uring', 'sendfile'] : [],
      );
      await conform(
        hub,
        runtimes.find((runtime) => runtime.name === name),
        own.filter(({ available }) => available),
        { brief: name !== 'native', blind: true, adapt: withOneBuffer },
      );
    });
  }

  await t.test('several submitters share a file through their completion ports', async () => {
    const job = await hub.run({
      ...{ workload: 'mixed', file_size: '4MiB', chunk_size: '4KiB', access: 'random' },
      ...{ cache: 'direct', samples: 1, warmup: 0 },
      cases: [
        { strategy: 'iocp', concurrency: 8, submitters: 3, fsync: 'chunk', file_size: '1MiB' },
        { strategy: 'tuned', duration: '100ms' },
        { strategy: 'sync', cache: 'cold', duration: '100ms' },
      ],
    });
    const [ports, tuned, cold] = job.runs;
    assertAllDone({ runs: [ports, tuned] });
    assert.equal(ports.concurrency_reached, 24);
    assert.equal(tuned.chosen.mechanism, 'iocp');
    assert.equal(cold.state, 'unsupported');
    assert.match(cold.error, /cannot drop the cached pages of an open file/);
  });

  await t.test('runs the five experiments', async () => {
    for (const preset of EXPERIMENTS) {
      const { runs } = await hub.run({ preset, scale: 0.002, samples: 1, warmup: 0 });
      const isOptional = (run) => /^(lib-|io_uring)/.test(run.case.strategy);
      assertAllDone({ runs: runs.filter((run) => !isOptional(run)) });
      assert.ok(runs.some((run) => run.case.runtime === 'node' && run.state === 'done'));
    }
  });

  await t.test('holds a sample to its limits, and leaves no process', async () => {
    const slow = { ...TINY, workload: 'flow', executions: 1, steps: 100, io_delay: '1s' };
    assert.equal((await hub.run({ ...slow, timeout: '2s' })).runs[0].state, 'timeout');
    const large = { ...TINY, file_size: '1MiB', passes: 300, memory_limit: '100MiB' };
    assert.equal((await hub.run(large)).runs[0].state, 'oom');
    const job = await startEndless();
    await hub.cancel(job);
    assert.equal((await hub.finish(job)).state, 'cancelled');
    await until('its worker is gone', () => !workers().length);
  });

  await t.test('keeps a result while the hub is dead', async () => {
    const job = await hub.submit({ ...ENDLESS, duration: '2s' });
    await hub.reach(job, ({ phase }) => phase === 'sampling');
    await hub.stop('SIGKILL');
    await until('the result is kept', () => spooled(agent).length);
    await hub.start();
    assertAllDone(await hub.finish(job));
  });

  await t.test('takes its processes along when it is killed, and comes back', async () => {
    const job = await startEndless();
    await agent.stop('SIGKILL');
    await until('they are gone', () => !agent.running('benchd-').length);
    await agent.start();
    await until('the job runs again', () => workers().length);
    await hub.cancel(job);
    await hub.finish(job);
    assert.equal((await hub.get('machines/wren')).id, machine.id);
  });

  await t.test('is compared with Linux, and claims nothing that it cannot see', async (t) => {
    await startAgent(t, hub, 'ant', { flags: ['--token-file', tokens, '--ca-file', ca] });
    const spec = { ...TINY, workload: 'write', file_size: 4096, cache: 'direct' };
    const job = await hub.run({ ...spec, platform: 'windows' });
    const [[wren], [ant]] = [job.runs, (await hub.run({ ...spec, platform: 'linux' })).runs];
    assert.deepEqual([wren.cache.achieved, ant.cache.achieved], [null, true]);
    assert.deepEqual([wren.noise.steal_cores, ant.unmeasured], [null, undefined]);
    assert.ok(!('storage_write_bytes' in wren.counters || 'user_cpu_ns' in wren.counters));
    assert.match(wren.warnings.join(), /ran under Wine/);
    const text = await hub.get(`jobs/${job.id}?format=text`);
    for (const reason of [/the cache/, /bytes from storage/, /CPU time in steps/]) {
      assert.match(wren.unmeasured.join(), reason);
      assert.match(text, reason);
    }
    const [row] = (await hub.get(`compare?base=run:${ant.id}&other=run:${wren.id}`)).rows;
    assert.match(row.note, /\bos\b.*a sync is fsync on the one system and FlushFileBuffers/);
  });

  await t.test('runs as a service, from a file as Notepad saves it', async (t) => {
    const [config, log] = ['agent.conf', 'agent.log'].map((name) => path.join(folder, name));
    const lines = [
      ...[`join = ${hub.url}`, 'name = tern', 'ca-file = ca.pem'],
      ...[`token-file = "${onWindows(tokens)}"`, `state-dir = ${onWindows(scratch(t))}\\`],
    ];
    fs.writeFileSync(config, `\ufeff${lines.join('\r\n')}`, 'utf16le');
    const program = onWindows(path.join(folder, 'benchd-agent.exe'));
    const command = `"${program}" --service "${onWindows(log)}" --config "${onWindows(config)}"`;
    wine('sc', 'create', 'benchd-agent', 'binPath=', command);
    try {
      wine('sc', 'start', 'benchd-agent');
      await until('it has joined', () => /joined .* as tern/.test(fs.readFileSync(log, 'utf8')));
      assertAllDone(await hub.run({ ...TINY, machines: ['tern'] }));
      wine('sc', 'stop', 'benchd-agent');
      await until(
        'it has left',
        async () => (await hub.get('machines/tern')).state === 'offline',
        8,
      );
    } finally {
      wine('sc', 'delete', 'benchd-agent');
    }
  });
});
