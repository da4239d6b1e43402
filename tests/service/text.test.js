// The rule for users' text, searches, and messages about many things.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TINY, startHub } from '../support/lab.js';
import { SimulatedAgent } from '../support/simulated-agent.js';

test('text', async (t) => {
  const hub = await startHub(t);
  const agent = new SimulatedAgent(hub, 'Ärger');
  await agent.join();
  const run = async (spec, more) => {
    const job = await hub.submit({ ...TINY, ...spec });
    await agent.deliver(await agent.claim(), 1000, more);
    return hub.finish(job);
  };
  const named = await run({ name: 'Ünï Запись', meta: { ' a key ': ' a value ' } });

  await t.test('with a control character is refused wherever it is stored', async () => {
    for (const text of ['a\nb', 'a\x1b[31m', 'a\x85b', 'a\x7f']) {
      const quoted = encodeURIComponent(text);
      const specs = [
        ...['name', 'platform', 'project', 'branch', 'commit'].map((key) => ({ [key]: text })),
        ...[{ meta: { [text]: 'v' } }, { meta: { k: text } }, { cases: [{ label: text }] }],
      ];
      for (const [method, target, body] of [
        ...specs.map((spec) => ['POST', 'jobs', { ...TINY, ...spec }]),
        ['POST', 'schedules', { name: text, interval: '1h', spec: TINY }],
        ['POST', `imports?meta.${quoted}=v`, 'BenchmarkA 1 5 ns/op\n'],
        ['POST', `imports?machine=${quoted}`, 'BenchmarkA 1 5 ns/op\n'],
        ['PUT', `baselines/${quoted}`, { job: named.id }],
        ['PATCH', `machines/${encodeURIComponent('Ärger')}`, { name: text }],
      ]) {
        const { detail } = await hub.expect(422, method, target, { body });
        assert.match(detail, /control character/, `${target} ${JSON.stringify(body)}`);
      }
    }
  });

  await t.test('is trimmed, and its length counts characters', async () => {
    assert.deepEqual(named.settings.meta, { 'a key': 'a value' });
    assert.match((await hub.refuse({ meta: { a: '1', 'a ': '2' } })).detail, /twice/);
    assert.match((await hub.refuse({ meta: { ' ': '1' } })).detail, /1 to 100 characters/);
    await hub.expect(200, 'POST', 'jobs?dry_run=1', {
      body: { ...TINY, meta: { ['ü'.repeat(100)]: 'v' } },
    });
    const pin = (status, name) =>
      hub.expect(status, 'PUT', `baselines/${encodeURI(name)}`, { body: { job: named.id } });
    await pin(200, 'Ü'.repeat(200));
    await pin(422, 'Ü'.repeat(201));
    await pin(422, ' ');
  });

  await t.test('is found in any case and with stray spaces', async () => {
    await hub.expect(201, 'POST', 'schedules', {
      body: { name: 'Éte', interval: '1h', spec: TINY },
    });
    await hub.expect(201, 'POST', 'imports?machine=x', { body: 'BenchmarkÖl 1 5 ns/op\n' });
    for (const [target, count] of [
      ...['ünï', 'ü', 'ÜN', ' ünï запись ', 'ЗАПИСЬ\u00a0'].map((q) => [`jobs?q=${q}`, 1]),
      ...['runs', 'series', 'jobs'].map((list) => [`${list}?q=öL `, 1]),
      ['machines?q= äRGER', 1],
      ['schedules?q=éTE ', 1],
      ['baselines?q=üü', 1],
      ['jobs?q=uni', 0],
    ]) {
      assert.equal((await hub.get(encodeURI(target))).items.length, count, target);
    }
  });

  await t.test('of a label finds its runs, their jobs and their series', async () => {
    const first = await run({
      cases: [{ label: 'Änderung' }, { label: 'old', strategy: 'async' }],
    });
    await run({ cases: [{ label: 'other' }] });
    const parent = await run({ cases: [{ label: 'ändern' }], machines: 'all' });
    const found = async (target, key) =>
      (await hub.get(encodeURI(target))).items.map((item) => item[key]);
    assert.deepEqual(await found('runs?q=ÄNDER ', 'label'), ['ändern', 'Änderung']);
    assert.deepEqual(await found('runs?q=änder&strategy=async', 'label'), []);
    assert.deepEqual(await found('jobs?q=änder', 'id'), [...parent.children, parent.id, first.id]);
    assert.deepEqual(await found('series?q=änder', 'id'), [first.runs[0].series_id]);
  });

  await t.test('about many cases or machines names a few and counts them', async () => {
    const cases = Array.from({ length: 100 }, (_, i) => ({ label: `case number ${i}` }));
    const job = await run({ cases }, { warnings: ['it was noisy'] });
    const text = await hub.get(`jobs/${job.id}?format=text`);
    assert.match(text, /^Warning for case number .{9,220} more \(100 in all\): it was noisy$/m);

    const names = Array.from({ length: 6 }, (_, i) => `${'x'.repeat(90)}${i}`);
    for (const name of names) await new SimulatedAgent(hub, name).join();
    const parent = await hub.submit({ ...TINY, machines: names });
    for (const name of names) await hub.change(`machines/${name}`, { drained: true });
    const { notes } = await hub.submit({ ...TINY, machines: 'all' });
    assert.match(notes.join(), /^(x+\d, ){2}and 4 more \(6 in all\) are drained/);
    for (const name of names) await hub.change(`machines/${name}`, { retired: true });
    const { error } = await hub.finish(parent, 30);
    assert.match(error, /^failed on (x+\d, ){2}and 4 more \(6 in all\)$/);
  });
});
