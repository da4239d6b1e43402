// The parts of the dashboard that need no browser.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import { joinList, splitList, withQuery } from '../../web/lib/address.js';
import { duration, named, rate, round, size, times } from '../../web/lib/format.js';
import { linearScale, logScale } from '../../web/lib/scales.js';
import { curlCommand, textFrom, valueFrom } from '../../web/lib/spec.js';
import { findSweeps } from '../../web/lib/sweeps.js';

test('the page gives every number its unit, and a dash for none', () => {
  assert.deepEqual(
    [duration(1234567), duration(0), size(2 ** 20), rate(104857600), duration(null), times(0.004)],
    ['1.23 ms', '0 ns', '1.00 MiB', '100 MiB/s', '–', '0.004×'],
  );
  assert.deepEqual(
    [named('file_sizes', [4096, 1536]), named('pool_size', 4), round('100 ms'), round('10.0 ms')],
    ['4 KiB + 1.5 KiB', '4', '100 ms', '10 ms'],
  );
});

test('an address keeps names with commas and backslashes whole', () => {
  const names = ['machine:a,b', 'machine:c\\', 'platform:d&e'];
  const address = withQuery('#/compare', { columns: joinList(names), metric: '' });
  const query = new URLSearchParams(address.split('?')[1]);
  assert.deepEqual([splitList(query.get('columns')), query.has('metric')], [names, false]);
});

test('a scale holds its values and has round ticks', () => {
  assert.deepEqual(linearScale(47, 5).ticks, [0, 10, 20, 30, 40]);
  for (const [min, max] of [
    [1, 1],
    [3, 4],
    [12, 9e9],
  ]) {
    const { share, ticks } = logScale(min, max, 5);
    assert.ok(share(min) > 0 && share(max) < 1 && ticks.length > 0 && ticks.length <= 6);
  }
});

test('a field splits at commas, but never within what may be one number', () => {
  const sweep = { type: 'size', scope: 'case' };
  for (const [setting, text, value] of [
    [sweep, '1,2,4,unbounded', [1, 2, 4, 'unbounded']],
    [sweep, '4k,64k, 1 MiB', ['4k', '64k', '1 MiB']],
    [sweep, '1,5GB', '1,5GB'],
    [sweep, '262,144', '262,144'],
    [sweep, '262, 144', [262, 144]],
    [{ type: 'sizes' }, '1k, 2k; 3k', [['1k', '2k'], ['3k']]],
    [{ type: 'text' }, 'a, 1.10', 'a, 1.10'],
    [sweep, ' ', undefined],
  ]) {
    assert.deepEqual(valueFrom(setting, text), value);
    assert.deepEqual(valueFrom(setting, textFrom(setting, value)), value);
  }
});

test('a shell reads the curl command back as it was meant', () => {
  const body = { name: `it's $HOME "and" \\ \`more\`` };
  const script = `curl() { printf %s "$3"; }; ${curlCommand('http://h/?a&b', body, false)}`;
  assert.deepEqual(JSON.parse(execFileSync('sh', ['-c', script])), body);
});

test('only runs that differ in one setting form a curve', () => {
  const run = (strategy, concurrency, more, state = 'done') => ({
    state,
    bytes: 8,
    case: { strategy, concurrency, file_sizes: [8], ...more },
  });
  const runs = [
    ...[4, 1].map((lanes) => run('async', lanes)),
    ...[1, 2].map((lanes) => run('threads', lanes)),
    run('async', 8, {}, 'oom'),
    run('async', 2, { buffer: 'free' }),
  ];
  const [sweep, ...others] = findSweeps(runs);
  assert.deepEqual([sweep.setting, others], ['concurrency', []]);
  assert.deepEqual(
    sweep.curves.map(({ label, points }) => `${label} ${points.map(({ x }) => x)}`),
    ['async 1,4', 'threads 1,2'],
  );
});
