// A refusal names a field that the user can find in the spec, or has to add to it.

import assert from 'node:assert/strict';
import test from 'node:test';
import { BAD_SPECS } from '../releases/inputs.js';
import { startDaemon } from '../support/daemon.js';

const HUGE = '900TiB';
const range = (count) => Array.from({ length: count }, (_, i) => i + 1);

const FIELDS = [
  [{ workload: 'write', file_size: HUGE }, 'file_size'],
  [{ workload: 'write', file_sizes: [HUGE] }, 'file_sizes'],
  [{ workload: 'metadata', file_size: HUGE }, 'file_size'],
  [{ file_size: HUGE }, 'file_size'],
  [{ file_size: '1KiB', passes: 1e8 }, 'file_size'],
  [{ file_size: 1, cases: [{ file_size: HUGE }] }, 'cases[0].file_size'],
  [{ file_size: 1, cases: [{}, { total_size: '1GiB' }] }, 'cases[1].total_size'],
  [{ file_size: 1, copies: range(40), passes: range(50) }, 'passes'],
  [{ file_size: 1, cache: 'direct', runtime: 'node' }, 'cache'],
  [{ file_size: 1, cases: [{ huge_pages: true }, { file_size: HUGE }] }, 'cases[0].huge_pages'],
  [{ workload: 'mixed', file_size: 1, runtime: 'node' }, 'runtime'],
  [{ workload: 'write', file_size: 1, buffer: 'concat' }, 'buffer'],
  [{ workload: 'flow', io_delay: '1500us' }, 'io_delay'],
  [{ workload: 'gzip' }, 'workload'],
  [{ workload: 'gzip', passes: 2 }, 'passes'],
  [{ preset: 'disk' }, 'preset'],
  [{ preset: 'disk', scale: 2 }, 'scale'],
];

/** The words with which a refusal asks for a field that is missing. */
const NEEDED = {
  file_sizes: /needs files; add/,
  base: /A claim needs/,
  case: /A claim needs/,
  min_ratio: /A claim needs/,
};

test('each refusal names a field that the spec has or needs', async (t) => {
  const flags = ['--quota', '64KiB'];
  const daemon = await startDaemon(t, { flags });
  const refusalOf = async (body) => (await daemon.request('POST', 'jobs?dry_run=1', { body })).body;
  for (const [spec, field] of FIELDS)
    assert.equal((await refusalOf(spec)).field, field, JSON.stringify(spec));

  let checked = 0;
  for (const spec of BAD_SPECS.filter((each) => typeof each === 'object')) {
    const { field, detail } = await refusalOf(spec);
    if (!field) continue;
    const steps = field.match(/[^.[\]]+/g);
    // One value may stand for a list of one.
    const step = (value, key) => (key === '0' && !Array.isArray(value) ? value : value?.[key]);
    const isGiven = steps.reduce(step, spec) !== undefined;
    assert.ok(isGiven || NEEDED[steps.at(-1)]?.test(detail), `${field}: ${JSON.stringify(spec)}`);
    checked++;
  }
  assert.ok(checked > 100);
});
