// fio's job files and command lines mean here what they mean to fio.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { ROOT, assertAllDone, scratch, startDaemon } from '../support/daemon.js';

const EXAMPLES = path.join(ROOT, 'build/fio-examples/usr/share/doc/fio/examples');

async function start(t, flags = []) {
  const daemon = await startDaemon(t, { flags });
  const post = (status, body, query) =>
    daemon.expect(status, 'POST', `jobs?from=fio&${query}`, { body });
  return {
    daemon,
    dry: (body, query = '') => post(200, body, `dry_run=1&${query}`),
    run: (body, query = '') => post(201, body, `wait=120&${query}`),
    refuse: (body, status = 422) => post(status, body, 'dry_run=1'),
  };
}

/** Undefined stands for a setting that must not be there. */
function assertHas(settings, expected, message) {
  const shown = Object.fromEntries(Object.keys(expected).map((name) => [name, settings[name]]));
  assert.deepEqual(shown, expected, message);
}

// prettier-ignore
const MEANINGS = [
  ['', { workload: 'read', strategy: 'sync', chunk_size: '4KiB', access: 'sequential', cache: 'cold', warmup: 0, file_size: '1MiB' }],
  ['--bs=4KiB --size=1MiB', { chunk_size: '4KB', file_size: '1MB' }],
  ['--bs=4KiB --size=1m --kb_base=1000', { chunk_size: '4KiB', file_size: '1MB' }],
  ['--blocksize=0x2000 --size=2MB', { chunk_size: '8KiB', file_size: '2MiB' }],
  ['--rw=write --bs=8k,32k', { chunk_size: '32KiB', fsync: 'none', preallocate: true, cache: 'warm', overwrite: undefined }],
  ['--readwrite=randwrite --overwrite=1 --end_fsync=1', { overwrite: true, fsync: 'file', access: 'random' }],
  ['--rw=write --fdatasync=8 --fallocate=none', { fsync: 'chunk', sync_call: 'fdatasync', sync_every: 8, preallocate: undefined }],
  ['--rw=write --sync=1', { sync_call: 'o_sync' }],
  ['--rw=write --sync=dsync', { sync_call: 'o_dsync' }],
  ['--rw=rw --rwmixread=10 --rwmixwrite=30', { workload: 'mixed', read_percent: 70, access: 'sequential' }],
  ['--direct=0 --buffered=0', { cache: 'direct' }],
  ['--invalidate=0', { cache: 'warm' }],
  ['--iodepth=32', { strategy: 'sync', concurrency: undefined }],
  ['--ioengine=libaio --iodepth=32', { strategy: 'aio', concurrency: 32 }],
  ['--numjobs=4 --nrfiles=2', { submitters: 4, copies: 8, file_size: '512KiB', passes: undefined }],
  ['--numjobs=4 --filename=a', { submitters: 4, copies: undefined, file_size: '1MiB', passes: 4 }],
  ['--numjobs=4 --filename=a --offset_increment=1m', { file_size: '4MiB', passes: undefined }],
  ['--loops=2 --io_size=3m', { passes: 6 }],
  ['--runtime=2m', { duration: '2m', max_passes: 1 }],
  ['--runtime=30 --time_based --ramp_time=500ms', { duration: '30s', max_passes: undefined, warmup: '500ms' }],
  ['--rate_iops=100 --numjobs=2', { rate: 200 }],
  ['--rate=1m', { rate: '1MiB/s' }],
  ['--rw=randrw --rate_iops=300,100', { rate: 400, read_percent: 75 }],
  ['--rw=randread --norandommap', { distribution: 'uniform' }],
  ['--rw=randread --random_distribution=zipf:1.2', { distribution: 'zipf:1.2' }],
  ['--bssplit=4k/50:1k/:32k/', { chunk_mix: { '4KiB': 50, '1KiB': 25, '32KiB': 25 } }],
  ['--bsrange=12k-4k', { chunk_mix: { '4KiB': 1, '8KiB': 1, '12KiB': 1 } }],
  ['--verify=0 --offset=0 --thread --group_report --output-format json', { workload: 'read' }],
];

test("options have fio's units, defaults and aliases", async (t) => {
  const { dry } = await start(t);
  for (const [options, expected] of MEANINGS) {
    const { spec, cases } = await dry(`fio --name=test --size=1m ${options}`);
    assertHas(spec.cases[0], expected, options);
    assert.equal(cases[0].unsupported, null, options);
    assert.equal(spec.samples, 1);
  }
});

test('a job moves the bytes that fio itself moves', async (t) => {
  const { run } = await start(t);
  for (const options of [
    '--rw=read --size=1MiB --bs=4KiB --loops=2',
    '--rw=randwrite --size=256k --numjobs=3 --ioengine=libaio --iodepth=4 --direct=1',
    '--rw=randrw --size=256k --numjobs=2 --filename=shared --runtime=30',
    '--rw=write --size=128k --io_size=512k --fdatasync=16',
    '--rw=read --filesize=64k --nrfiles=3 --ioengine=mmap',
  ]) {
    const words = `--name=test --group_reporting --output-format=json ${options}`.split(' ');
    const output = execFileSync('fio', words, { cwd: scratch(t), encoding: 'utf8' });
    const [{ read, write }] = JSON.parse(output.slice(output.indexOf('{'))).jobs;
    const job = await run(`fio ${words.join(' ')}`);
    assertAllDone(job);
    assert.equal(job.runs[0].bytes, read.io_bytes + write.io_bytes, options);
  }
});

test('[global] holds for what follows it, and jobs run at once up to a stonewall', async (t) => {
  const { dry, run } = await start(t);
  const file = `
    ; a comment
    [global]
    size = 256k
    bs=8k ; another
    filename=one
    [a]
    [b]
    rw=write
    [global]
    bs=16k
    [c]
    stonewall
    [c]
    wait_for_previous=1
    [e]`;
  const { spec } = await dry(file);
  assert.deepEqual(
    spec.cases.map(({ label, chunk_size: chunk, alongside }) => [label, chunk, alongside]),
    [
      ['a', '8KiB', 'b'],
      ['b', '8KiB', 'a'],
      ['c', '16KiB', undefined],
      ['c 4', '16KiB', 'e'],
      ['e', '16KiB', 'c 4'],
    ],
  );
  assert.equal(spec.cases[1].overwrite, true);
  const saved = file.replaceAll('\n', '\r\n');
  for (const body of [
    saved,
    `\ufeff${saved}`,
    Buffer.from(`\ufeff${saved}`, 'utf16le'),
    file.trim().replaceAll(' ', '\u00a0'),
  ])
    assert.deepEqual((await dry(body)).spec, spec);
  const job = await run(file, 'samples=2&name=mine&meta.rack=7');
  assertAllDone(job);
  assert.deepEqual([job.name, job.meta, job.runs[0].samples_ns.length], ['mine', { rack: '7' }, 2]);
});

test('a command may be pasted from a terminal, a script or a web page', async (t) => {
  const { dry } = await start(t);
  const { spec } = await dry('fio --name=t --rw=randread --size=1m');
  for (const body of [
    '$ sudo ./fio --rw=randread --size=1m --name t | tee log',
    '# fio -name=t -rw=randread -size=1m > out.txt 2>&1',
    '[root@host ~]# fio --name="t" \\\n> --rw=randread \\ \r\n  --size=1m # quick',
    'fio –name=“t” –rw=randread –size=1m',
    'fio --name=t\n  --rw=randread\n  --size=1m\n',
    'fio --name=t \\--rw=randread \\  --size=1m',
    'sudo apt-get install fio -y\nDIR=/mnt/x; mkdir $DIR && fio --name=t --directory=$DIR --rw=randread --size=1m',
    '--name=t --rw=randread --size=1m',
  ])
    assert.deepEqual((await dry(body)).spec, spec, body);
  const two = await dry('fio --name=a --size=1m --bs=8k\nfio --name=b --size=2m');
  assert.deepEqual(
    two.spec.cases.map((one) => [one.chunk_size, one.alongside]),
    [
      ['8KiB', undefined],
      ['4KiB', undefined],
    ],
  );
});

test('what cannot be honoured is refused by name', async (t) => {
  const { daemon, refuse } = await start(t);
  for (const option of [
    ...[
      'verify=md5',
      'zero_buffers',
      'buffer_compress_percentage=50',
      'offset=1m',
      'thinktime=100',
    ],
    ...[
      'rw=trim',
      'rw=read:4k',
      'ioengine=rbd',
      'random_distribution=pareto:0.9',
      'rate_process=poisson',
    ],
    ...[
      'iodepht=4',
      'size=${SIZE}',
      'size=1.5g',
      'bs=4x',
      'io_size=1500k',
      'numjobs=0',
      'direct=2',
      'rwmixread=101',
    ],
  ]) {
    const { field, detail } = await refuse(`[job]\nsize=1m\n${option}`);
    assert.equal(field, option.split('=')[0], detail);
  }
  assert.equal((await refuse('[job]\ninclude /etc/passwd')).field, 'include');
  assert.equal((await refuse('[job]\nrw=read')).field, 'size');
  assert.equal((await refuse('fio --name=a --size=1m --rw=randrw --bs=4k,8k')).field, 'bs');
  assert.equal((await refuse('fio --name=a --size=1m --rw=write --readonly')).field, 'readonly');
  assert.match((await refuse('[global]size=1m[job]rw=read', 400)).detail, /--data-binary/);
  assert.match((await refuse('fio job.fio', 400)).detail, /send that file itself/);
  for (const body of ['', '{"file_size": 1}', '[global]\nsize=1m'])
    assert.match((await refuse(body, 400)).detail, /no fio job/);
  assert.match(
    (await refuse(`[job]\n${'thread\n'.repeat(100000)}`)).detail,
    /at most 10000 options/,
  );
  assert.match(
    (await daemon.expect(422, 'POST', 'jobs?samples=3', { body: {} })).detail,
    /only with from=fio/,
  );
});

test("a job's commands and paths are never obeyed, and it says so", async (t) => {
  const { run } = await start(t);
  const place = scratch(t);
  const job = await run(
    `[job]\nsize=64k\nrw=write\ndirectory=${place}\nfilename=${place}/data\nwrite_bw_log=${place}/log\nexec_prerun=touch ${place}/ran`,
  );
  assertAllDone(job);
  assert.deepEqual(fs.readdirSync(place), []);
  for (const name of ['directory', 'filename', 'write_bw_log', 'exec_prerun'])
    assert.ok(
      job.notes.some((note) => note.startsWith(name)),
      name,
    );
});

// The options that such guides use, with smaller sizes and times.
const GUIDES = [
  '--rw=write --ioengine=sync --fdatasync=1 --directory=test-data --size=100k --bs=2300 --name=etcd',
  '--name=cloud --directory=$D --numjobs=4 --size=2M --time_based --runtime=100ms --ramp_time=20ms --ioengine=libaio --direct=1 --verify=0 --bs=1M --iodepth=64 --rw=write --group_reporting=1 --iodepth_batch_submit=64 --iodepth_batch_complete_max=64',
  '--directory=/mnt/v --ioengine=psync --name cloud --direct=1 --rw=randwrite --bs=16k --size=256k --numjobs=16 --time_based --runtime=100ms --group_reporting --norandommap',
  '--filename=/dev/sdb --size=1MB --direct=1 --rw=randread --bs=4k --ioengine=libaio --iodepth=256 --runtime=100ms --numjobs=4 --time_based --group_reporting --name=cloud --eta-newline=1 --readonly',
  '--name=vps --ioengine=libaio --rw=randrw --rwmixread=50 --bs=64k --iodepth=64 --numjobs=2 --size=2M --runtime=30 --gtod_reduce=1 --direct=1 --filename=test.fio --group_reporting --minimal',
  '--name=vps --ioengine=posixaio --rw=randwrite --bs=4k --numjobs=1 --size=1m --iodepth=1 --runtime=100ms --time_based --end_fsync=1',
];

test("the guides' commands and fio's own examples run", async (t) => {
  const { run } = await start(t);
  for (const options of GUIDES) assertAllDone(await run(`sudo fio ${options}`));
  const names = fs
    .readdirSync(EXAMPLES)
    .filter((name) =>
      /^(fio-(rand|seq)-.*|ssd-test|aio-read|fixed-rate-submission|iometer-file-access-server)\.fio$/.test(
        name,
      ),
    );
  assert.equal(names.length, 10);
  for (const name of names) {
    const text = fs.readFileSync(path.join(EXAMPLES, name), 'utf8');
    assertAllDone(
      await run(text.replace(/^size=.*/m, 'size=1m').replace(/^runtime=.*/m, 'runtime=100ms')),
    );
  }
});
