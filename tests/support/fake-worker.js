#!/usr/bin/env node
// A scripted worker, for exact statistics and for failures on cue. FAKE_WORKER names a directory
// with script.json (strategy to behaviour, or `costs` that add up by settings); each request is appended to requests.jsonl there.

import { spawn } from 'node:child_process';
import fs from 'node:fs';
import readline from 'node:readline';
import zlib from 'node:zlib';
import { setTimeout as sleep } from 'node:timers/promises';

const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const request = JSON.parse((await lines.next()).value);
const send = (event) => console.log(JSON.stringify(event));
const hang = () => sleep(120000);

function compress(fault) {
  const { files, output_directory: directory } = request;
  files.forEach(({ path }, i) => {
    const packed = zlib.gzipSync(
      fault === 'swap' ? fs.readFileSync(path).reverse() : fs.readFileSync(path),
    );
    const spoilt = {
      cut: packed.subarray(0, -1),
      append: Buffer.concat([packed, Buffer.from('junk')]),
    }[fault];
    if (fault !== 'omit') fs.writeFileSync(`${directory}/${i}.gz`, spoilt ?? packed);
  });
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  send({
    event: 'result',
    verified: true,
    iterations: 1,
    elapsed_ns: 1,
    bytes,
    operations: files.length,
  });
}

async function measure() {
  const log = `${process.env.FAKE_WORKER}/requests.jsonl`;
  const { strategy, passes, file_sizes: sizes = [0], copies = 1 } = request.case;
  const scripts = JSON.parse(fs.readFileSync(`${process.env.FAKE_WORKER}/script.json`));
  const script = scripts[strategy] ?? {};
  const sameCase = JSON.stringify({ mode: 'sample', case: request.case }).slice(0, -1);
  const earlier = fs
    .readFileSync(log, 'utf8')
    .split('\n')
    .filter((line) => line.startsWith(sameCase)).length;
  const helper = script.helper && spawn('sleep', ['120'], { stdio: 'ignore' });
  const entry = {
    mode: request.mode,
    case: request.case,
    strategy,
    pid: process.pid,
    helper: helper?.pid,
    request,
  };
  fs.appendFileSync(log, `${JSON.stringify({ ...entry, pool: process.env.UV_THREADPOOL_SIZE })}\n`);

  if (request.mode === 'sample' && earlier >= (script.after ?? 0)) {
    if (script.does === 'hang') await hang();
    if (script.does === 'exit') process.exit((console.error('gave up'), 3));
    if (script.does === 'rubbish') console.log('hello');
    if (script.does === 'flood')
      for (;;) await new Promise((done) => process.stdout.write('x'.repeat(65536), done));
    if (script.does === 'wait')
      while (!fs.existsSync(`${process.env.FAKE_WORKER}/go`)) await sleep(10);
  }
  if (request.pause && script.does !== 'hurry') {
    send({ event: 'ready' });
    await lines.next();
  }
  if (request.output_directory) return compress(script.does);
  const costs = scripts.costs?.filter(({ when }) =>
    Object.keys(when).every((name) => request.case[name] === when[name]),
  );
  const total = (name) => costs?.reduce((sum, cost) => sum + (cost[name] ?? 0), 0);
  const times = costs
    ? [0, 1, -1, 2, -2].map((step) => (total('ms') + step) * 1e6)
    : (script.times ?? [1e6]);
  send({
    event: 'result',
    verified: request.mode === 'check',
    iterations: 1,
    versions: { libuv: script.libuv ?? '1' },
    peak_rss_bytes: script.rss,
    counters: { pool_round_trips: total('trips'), storage_read_bytes: script.fromDisk?.[earlier] },
    elapsed_ns: times[earlier % times.length],
    bytes: sizes.reduce((sum, size) => sum + size) * copies * passes,
    operations: sizes.length * copies * passes,
  });
}

if (request.mode === 'describe') send({ event: 'result', version: 'fake' });
else await measure();
