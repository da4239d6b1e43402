import assert from 'node:assert/strict';
import test from 'node:test';
import { duration, rate, size } from '../../web/lib/format.js';
import { rankedGroups } from '../../web/lib/ranking.js';

test('the page gives every number its unit, and a dash for none', () => {
  assert.deepEqual(
    [duration(1234567), duration(0), size(2 ** 20), rate(104857600), duration(null), rate(null)],
    ['1.23 ms', '0 ns', '1.00 MiB', '100 MiB/s', '–', '–'],
  );
});

test('the page ranks only finished runs of the same work', () => {
  const run = (id, work, median, state = 'done') => ({ id, work, state, time_ns: { median } });
  const groups = rankedGroups([
    run('a', 'x', 9),
    run('b', 'y', 1),
    run('c', 'x', 1, 'oom'),
    run('d', 'x', 5),
  ]);
  assert.deepEqual(
    groups.map((group) => group.map(({ id }) => id).join('')),
    ['dac', 'b'],
  );
});
