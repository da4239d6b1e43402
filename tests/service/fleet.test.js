// The machine that is unlike the others.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { feed, goText, seeded } from '../support/made-up.js';

test('a fleet shows its odd machines, and what is different about them', async (t) => {
  const daemon = await startDaemon(t);
  const random = seeded(4);
  const fleetOf = (platform, count, odd = {}) => {
    const texts = Array.from({ length: count }, (_, i) => {
      const { factor = 1, ...headings } = odd[i] ?? {};
      const results = {
        Get: random.samples(random.near(1000, 0.02) * factor),
        Put: random.samples(random.near(5000, 0.02)),
      };
      // Half of the fleet has one architecture and half another, so that sets no machine apart.
      return goText(results, {
        machine: `${platform}${i}`,
        goarch: i % 2 ? 'amd64' : 'arm64',
        ...headings,
      });
    });
    return feed(daemon, { platform })(texts.join(''));
  };
  const job = await fleetOf('rack', 200, {
    17: { factor: 1.2, cpu: 'Model <B>' },
    90: { factor: 0.6 },
  });
  const fleet = await daemon.get('compare/fleet?platform=rack');
  assert.deepEqual(
    fleet.outliers.map(({ machine, name, metric, verdict, conditions }) => [
      machine,
      name,
      metric,
      verdict,
      conditions,
    ]),
    [
      ['rack90', 'BenchmarkGet', 'time', 'faster', {}],
      ['rack17', 'BenchmarkGet', 'time', 'slower', { cpu: { from: 'Model A', to: 'Model <B>' } }],
    ],
  );
  assert.ok(
    Math.abs(fleet.outliers[1].ratio - 1.2) < 0.06 &&
      Math.abs(fleet.cases[0].spread_percent - 2) < 0.5,
  );
  assert.deepEqual([fleet.machine_count, fleet.cases[1].machines.length], [200, 200]);
  assert.deepEqual(
    (await daemon.get(`compare/fleet?job=${job.id}&metric=all`)).outliers,
    fleet.outliers,
  );
  assert.match(
    await daemon.get('compare/fleet?platform=rack&format=md'),
    /2 of 200[^]*rack17 .* cpu from Model A to Model \\<B\\>/,
  );
  assert.equal(
    (await daemon.get('compare/fleet?platform=rack&format=csv')).match(/,true,/g).length,
    2,
  );

  await fleetOf('even', 200);
  assert.deepEqual((await daemon.get('compare/fleet?platform=even')).outliers, []);
  await fleetOf('few', 4, { 2: { factor: 1.6 } });
  assert.deepEqual(
    (await daemon.get('compare/fleet?platform=few')).outliers.map(({ machine }) => machine),
    ['few2'],
  );
  await fleetOf('pair', 2, { 1: { factor: 3 } });
  const pair = await daemon.get('compare/fleet?platform=pair');
  assert.deepEqual(pair.outliers, []);
  assert.match(pair.notes[0], /too few to judge/);

  await daemon.expect(400, 'GET', 'compare/fleet');
  await daemon.expect(404, 'GET', 'compare/fleet?platform=none');
});
