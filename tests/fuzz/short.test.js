import assert from 'node:assert/strict';
import test from 'node:test';
import { scratch } from '../support/daemon.js';
import { TARGETS, fuzz } from './run.js';

for (const target of TARGETS) {
  test(`a seeded pass of the ${target} fuzzer finds nothing`, async (t) => {
    const runs = target === 'export' ? 300 : 3000;
    assert.ok((await fuzz(target, scratch(t), ['-seed=1', `-runs=${runs}`])) >= runs);
  });
}
