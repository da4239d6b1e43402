import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import test from 'node:test';
import zlib from 'node:zlib';
import { Validator } from '@seriousme/openapi-schema-validator';
import { attempt, benchd, shell } from '../support/commands.js';
import { BUILD, ROOT, scratch, startDaemon, until } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { SAVED_FORMS, importFile, timings } from '../support/fixtures.js';
import { TINY, TOKENS, writeTokens } from '../support/lab.js';
import { makeCertificates } from '../support/tls.js';

const operationsOf = ({ paths }) =>
  Object.entries(paths).flatMap(([route, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      route,
      method: method.toUpperCase(),
      ...operation,
    })),
  );

test('the description is valid OpenAPI 3.1, and has every route of the daemon', async (t) => {
  const daemon = await startDaemon(t);
  const description = await daemon.get('openapi.json');
  const validator = new Validator();
  assert.deepEqual(await validator.validate(structuredClone(description)), { valid: true });
  assert.equal(validator.version, '3.1');
  const operations = operationsOf(description);
  assert.equal(new Set(operations.map((one) => one.operationId)).size, operations.length);
  const table = fs.readFileSync(path.join(ROOT, 'daemon/api/route_table.c'), 'utf8');
  assert.deepEqual(
    operations.map(({ method, route }) => `${method} ${route.replace('{id}', 'ID')}`).sort(),
    [...table.matchAll(/\{"([A-Z]+)", "(.+?)"/g)]
      .map(([, method, route]) => `${method} ${route}`)
      .sort(),
  );
  for (const [, reference] of JSON.stringify(description).matchAll(/"\$ref":"#\/(.+?)"/g)) {
    assert.ok(
      reference.split('/').reduce((part, key) => part?.[key], description),
      reference,
    );
  }
});

test('every route gives each role what it may have and no more, and names its methods', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--token-file', writeTokens(t)] });
  const operations = operationsOf(await daemon.get('openapi.json'));
  const holders = { read: ['looker', 'changer'], write: ['changer'], agent: ['joiner'], run: [] };
  const open = ['/health', '/access', '/openapi.json'];
  for (const { method, route, security } of operations) {
    // Said anew here, so that a slip in the table of routes cannot vouch for itself.
    const changing = route === '/bisect' ? 'run' : 'write';
    const role = route.startsWith('/agent/') ? 'agent' : method === 'GET' ? 'read' : changing;
    assert.deepEqual(security, open.includes(route) ? [] : [{ token: [role] }], route);
    const target = route.slice(1).replace('{id}', 'x');
    for (const token of [null, 'wrong', 'looker', 'changer', 'joiner']) {
      const headers = token ? { Authorization: `Bearer ${token}` } : {};
      const allowed = open.includes(route) || holders[role].includes(token);
      for (const verb of method === 'GET' ? ['GET', 'HEAD'] : [method]) {
        const { statusCode: status, socket } = await daemon.open(verb, target, { headers });
        socket.destroy();
        const refusal = TOKENS.includes(` ${token}\n`) ? 403 : 401;
        assert.ok(
          allowed ? status < 500 && ![401, 403, 405].includes(status) : status === refusal,
          `${verb} ${route} with ${token}: ${status}`,
        );
      }
    }
    const { status, headers } = await daemon.request('TRACE', target);
    assert.ok(status === 405 && headers.allow.split(', ').includes(method), route);
  }
  await daemon.expect(401, 'GET', '/metrics');
});

test('the page and the replies have ETags, are compressed on request, and answer HEAD', async (t) => {
  const daemon = await startFake(t, {});
  await daemon.run({ ...TINY, passes: [1, 2, 3] });
  for (const target of ['/main.js', 'runs', 'runs?format=csv', 'export']) {
    const plain = await daemon.request('GET', target);
    const packed = await daemon.open('GET', target, {
      headers: { 'Accept-Encoding': 'br, gzip;q=0.5' },
    });
    assert.equal(packed.headers['content-encoding'], 'gzip', target);
    const timeless = (text) => String(text).replace(/"time":".*?"/, '');
    assert.equal(timeless(zlib.gunzipSync(await buffer(packed))), timeless(plain.text));
    const refused = await daemon.request('GET', target, {
      headers: { 'Accept-Encoding': 'gzip;q=0' },
    });
    assert.equal(refused.headers['content-encoding'], undefined);
    const head = await daemon.request('HEAD', target);
    assert.deepEqual(
      [head.status, head.text, head.headers['content-length'], head.headers.etag],
      [200, '', plain.headers['content-length'], plain.headers.etag],
    );
  }
  const revisit = async (target, etag) =>
    daemon.request('GET', target, { headers: { 'If-None-Match': `"x", ${etag}` } });
  const tags = {};
  for (const target of ['/', 'runs']) {
    tags[target] = (await daemon.request('GET', target)).headers.etag;
    const { status, text } = await revisit(target, tags[target]);
    assert.deepEqual([status, text], [304, '']);
  }
  for (const coding of ['gzip', 'identity']) {
    const headers = { 'Accept-Encoding': coding };
    const whole = (await daemon.open('GET', 'openapi.json', { headers })).resume().headers;
    headers['If-None-Match'] = whole.etag;
    const known = await daemon.request('GET', 'openapi.json', { headers });
    assert.deepEqual(
      [known.status, known.headers['content-length'], known.headers['content-encoding']],
      [304, whole['content-length'], undefined],
    );
  }
  await daemon.run(TINY);
  assert.equal((await revisit('runs', tags.runs)).status, 200);
});

test('metrics pass promtool, keep names as text, and list a bounded number of series', async (t) => {
  const daemon = await startFake(t, { stream: { does: 'hang' } });
  const lines = Array.from({ length: 1100 }, (_, i) => `BenchmarkN${i} 1 5 ns/op\n`);
  await importFile(daemon, lines.join(''), 'time=2026-01-01');
  await importFile(daemon, timings('a"} 1\nevil{x="\\', [0.25]), 'machine=ant');
  await daemon.submit({ ...TINY, strategy: 'stream' });
  await daemon.submit(TINY);
  await daemon.sampling();

  const { text, headers } = await daemon.request('GET', '/metrics');
  assert.match(headers['content-type'], /^text\/plain; version=0\.0\.4/);
  const checked = await attempt(
    path.join(ROOT, 'build/prometheus/usr/bin/promtool'),
    ['check', 'metrics'],
    { input: text },
  );
  assert.deepEqual(checked, { status: 0, stdout: '', stderr: '' });
  for (const line of [
    'jobs{state="queued"} 1',
    'jobs{state="running"} 1',
    'machines{state="busy"} 1',
    'machines{state="idle"} 0',
    'machine_up{machine="testbed"} 1',
    'series 1101',
  ]) {
    assert.ok(text.includes(`\nbenchd_${line}\n`), line);
  }
  const medians = text.match(/^benchd_series_median_seconds.*/gm);
  assert.equal(medians.length, 1000);
  assert.ok(
    medians[0].endsWith('name="a\\"} 1 evil{x=\\"\\\\",machine="ant",platform=""} 0.25'),
    medians[0],
  );
});

test('a dry run tells the disk writes that follow, and the time by earlier runs', async (t) => {
  const daemon = await startDaemon(t);
  const dry = (on, body) => on.expect(200, 'POST', 'jobs?dry_run=1', { body });
  const spec = { workload: 'write', file_size: '1MiB', copies: 2, samples: 3, warmup: 2 };
  const { disk_write_bytes: bytes, time_basis: basis } = await dry(daemon, spec);
  assert.deepEqual([bytes, basis], [2 ** 21 * (1 + 3 * 3), 'guess']);

  const slow = await startFake(t, { sync: around(2e9) });
  await slow.run({ file_size: 1, samples: 6 });
  const known = await dry(slow, { file_size: 1, samples: 10 });
  assert.deepEqual(
    [known.time_basis, Math.round(known.duration_ms / 1000)],
    ['history', 2 + 10 * 4],
  );
});

test('help, the manual page, the sample configuration and the docs know the same flags', async () => {
  const help = await benchd('--config', '/absent', '--help');
  assert.deepEqual([help.status, help.stderr], [0, '']);
  assert.match((await benchd('-V')).stdout, /^benchd \d+\.\d+\.\d+\n$/);
  const read = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8').replaceAll('\\-', '-');
  const flags = [...help.stdout.matchAll(/^ {2}--(\S+)/gm)].map(([, name]) => name);
  assert.ok(flags.length > 25);
  for (const flag of flags) {
    assert.ok(read('packaging/benchd.8.in').includes(`--${flag}`), flag);
    assert.ok(read('docs/running.md').includes(`--${flag}`), flag);
    if (/^(config|check-config|backup|self-test|help|version)$/.test(flag)) continue;
    assert.match(read('packaging/benchd.conf'), new RegExp(`^#?${flag} = `, 'm'));
  }
});

test('--check-config finds mistakes, beside a running daemon, and writes nothing', async (t) => {
  const directory = scratch(t);
  const file = path.join(directory, 'benchd.conf');
  const check = (content, ...flags) => (
    fs.writeFileSync(file, content),
    benchd('--check-config', file, ...flags)
  );
  const daemon = await startDaemon(t);
  const sound = `state-dir = new\nListen = ${new URL(daemon.url).host}\nplatform = 試験\nname = "rack #2"\n`;
  for (const save of Object.values(SAVED_FORMS)) {
    assert.deepEqual(await check(save(sound)), {
      status: 0,
      stdout: 'the configuration is sound\n',
      stderr: '',
    });
  }
  assert.equal((await check(sound, '--state-dir', daemon.state)).status, 0);
  const [own, other] = [makeCertificates(t), makeCertificates(t)];
  const mistakes = {
    'quota = 1,5GB': /line 1: quota: "1,5GB" has a comma/,
    'workers = 1\n\nworkers = 2': /line 3: workers is also set in line 1/,
    'platform = ssd, x86': /line 1: "ssd, x86" is one tag/,
    'state-dir = here ; a remark': /line 1: .* is all the value/,
    'state-dir = $HOME/here': /line 1: .* only ~\/ is expanded/,
    'name = “lab”': /line 1: .* has its quotes/,
    'name = "a" # "b"': /line 1: put the comment/,
    'host-lock = absent/lock': /host-lock: cannot use/,
    'worker = .': /worker: cannot use .*Is a directory/,
    'platform = "ssd", "x86"': /line 1: .* is one tag/,
    '[hub]': /line 1: expected KEY = VALUE/,
    'listen = 0.0.0.0:1': /needs --token-file/,
    'target = a=absent': /target a: cannot use .*absent/,
    'runtime = n=benchd.conf': /runtime n: cannot use/,
    'token-file = benchd.conf': /line 1/,
    [`tls-cert = ${own.certificate}\ntls-key = ${other.key}`]: /tls-cert and tls-key/,
  };
  for (const [content, message] of Object.entries(mistakes)) {
    const { status, stderr } = await check(content);
    assert.notEqual(status, 0, content);
    assert.match(stderr, message);
  }
  assert.match(
    (await check(Buffer.from('# \xe9\nname = caf\xe9', 'latin1'))).stderr,
    /line 2: .*UTF-8/,
  );
  assert.deepEqual(fs.readdirSync(directory), ['benchd.conf']);

  fs.writeFileSync(file, SAVED_FORMS['UTF-16']('platform = 試験\nworkers = 1\nworkers = 3\n'));
  const started = await startDaemon(t, { flags: ['--config', file] });
  const { workers, platforms } = await started.get('machines/testbed');
  assert.deepEqual([workers, platforms], [3, ['試験']]);
  assert.match(started.log, /the later one counts/);
});

test('systemd hears when the daemon is ready, and journald gets priorities', async (t) => {
  const directory = scratch(t);
  const socket = `benchd-test-${process.pid}`;
  const listener = spawn('socat', ['-d', '-d', '-u', `ABSTRACT-RECV:${socket}`, '-']);
  t.after(() => listener.kill());
  let heard = '';
  listener.stdout.on('data', (text) => (heard += text));
  for await (const line of listener.stderr.iterator({ destroyOnReturn: false })) {
    if (/data transfer loop/.test(line)) break;
  }
  const daemon = await startDaemon(t, { env: { NOTIFY_SOCKET: `@${socket}` } });
  await until('it is ready', () => heard === 'READY=1');
  await daemon.stop();
  await until('it has stopped', () => heard === 'READY=1STOPPING=1');

  const log = await shell(
    `touch log; JOURNAL_STREAM=$(stat -c %d:%i log) '${BUILD}/benchd' $'--a\\nb' 2>log || cat log`,
    { cwd: directory },
  );
  assert.match(log, /^<3>"a b" is not an option[^\n]*\n$/);
});
