// How often a gate or a fleet's verdict is wrong. Jobs arrive one at a time, and each is judged as it
// comes, from the second of its history on. BENCHD_SEED chooses other made-up figures.

import { feed, goText, seeded } from '../support/made-up.js';

const SEED = Number(process.env.BENCHD_SEED ?? 20000);
const GATE = { against: 'branch:main', gate_percent: 5 };
const JOBS_OF_A_HISTORY = 100;
const YOUNG_HISTORY = 20;
const PUSHES = 20;
const FLEETS = 200;

/** Each makes the source of one benchmark's level from job to job. */
const NOISES = {
  '0.5% noise': (random) => random.wandering(0.005, 0),
  '2% noise, correlation 0.5': (random) => random.wandering(0.02, 0.5),
  '4% noise': (random) => random.wandering(0.04, 0),
  'two levels 30% apart': (random) => () => random.near(random.uniform() < 0.3 ? 1.3 : 1, 0.005),
};

function shares(outcomes) {
  const share = (outcome) =>
    `${((100 * outcomes.filter((one) => one === outcome).length) / outcomes.length).toFixed(1)}% ${outcome}`;
  return `${['fail', 'inconclusive', 'pass'].map(share).join(', ')} of ${outcomes.length}`;
}

/** The first benchmark takes `factor` times as long. */
function suite(random, noise, count) {
  const levels = Array.from({ length: count }, () => NOISES[noise](random));
  return (factor = 1) =>
    goText(
      Object.fromEntries(
        levels.map((level, i) => [
          `B${i}`,
          random.samples(1000 * level() * (i ? 1 : factor), 10, 0.01),
        ]),
      ),
    );
}

async function tryHistories(daemon, noise, count, histories, branches) {
  const outcomes = { young: [], grown: [], first: [], last: [] };
  for (let history = 0; history < histories; history++) {
    const next = suite(seeded(SEED + 1000 * count + history), noise, count);
    const add = feed(daemon, { machine: 'seeded', project: `${noise} ${count} ${history}` });
    const judge = async (text, branch) =>
      (await add(text, { branch, ...GATE })).comparison.gate.outcome;
    await add(next(), { branch: 'main' });
    for (let job = 1; job < JOBS_OF_A_HISTORY; job++) {
      outcomes[job < YOUNG_HISTORY ? 'young' : 'grown'].push(await judge(next(), 'main'));
      if (job % Math.floor(JOBS_OF_A_HISTORY / (branches + 1))) continue;
      const branch = `worse-${job}`;
      outcomes.first.push(await judge(next(1.1), branch));
      for (let push = 2; push < PUSHES; push++) await add(next(1.1), { branch });
      outcomes.last.push(await judge(next(1.1), branch));
    }
  }
  console.log(`${noise}, ${count} benchmarks`);
  console.log(`  unchanged: ${shares([...outcomes.young, ...outcomes.grown])}`);
  console.log(`  unchanged, after ${YOUNG_HISTORY} jobs: ${shares(outcomes.grown)}`);
  console.log(`  10% worse, first push: ${shares(outcomes.first)}`);
  console.log(`  10% worse, push ${PUSHES}: ${shares(outcomes.last)}`);
}

export async function runSeeded(daemon) {
  for (const noise of Object.keys(NOISES)) {
    await tryHistories(daemon, noise, 1, 20, 9);
    await tryHistories(daemon, noise, 50, 4, 2);
  }
}

/** The same on real jobs of this machine, where eleven passes in place of ten are the loss. */
export async function runMeasured(daemon) {
  const work = { file_size: '1MiB', buffer: 'reuse', chunk_size: '256KiB', passes: 10 };
  const outcomes = { unchanged: [], worse: [] };
  const timesOf = async (passes) => {
    const { runs } = await daemon.run({ ...work, passes });
    return goText({ Read: runs[0].samples_ns });
  };
  // Other settings would make another series, so the samples are imported under one name.
  const add = feed(daemon, { machine: 'measured', project: 'measured' });
  const judge = async (passes, branch) =>
    (await add(await timesOf(passes), { branch, ...GATE })).comparison.gate.outcome;
  await judge(10, 'main');
  for (let job = 1; job < 2 * JOBS_OF_A_HISTORY; job++) {
    outcomes.unchanged.push(await judge(10, 'main'));
    if (job >= JOBS_OF_A_HISTORY)
      outcomes.worse.push(await judge(11, `worse-${Math.floor(job / PUSHES)}`));
  }
  console.log(`measured, unchanged: ${shares(outcomes.unchanged)}`);
  console.log(`measured, 10% more work, pushes 1 to ${PUSHES}: ${shares(outcomes.worse)}`);
}

export async function runFleets(daemon) {
  const add = feed(daemon, {});
  let right = 0;
  for (let fleet = 0; fleet < FLEETS; fleet++) {
    const random = seeded(SEED + fleet);
    const slow = `node${Math.floor(200 * random.uniform())}`;
    const texts = Array.from({ length: 200 }, (_, i) => {
      const level = random.near(1000, 0.02) * (slow === `node${i}` ? 1.2 : 1);
      return goText({ Get: random.samples(level, 10, 0.01) }, { machine: `node${i}` });
    });
    const { id } = await add(texts.join(''));
    const { outliers } = await daemon.get(`compare/fleet?job=${id}`);
    right += outliers.length === 1 && outliers[0].machine === slow;
  }
  console.log(`fleets of 200 in which the slow machine is the only outlier: ${right} of ${FLEETS}`);
}
