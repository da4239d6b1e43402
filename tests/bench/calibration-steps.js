// Change points in the real daemon, which gets seeded histories one job at a time.

import {
  allChanges,
  importJob,
  jobOfStep,
  levels,
  manySeries,
  noisy,
  seededNormal,
} from '../support/made-up-series.js';
import { median } from './ratios.js';

const SERIES = 400;
const NOISE = 0.02;
const LONG_SERIES = 3000;

const percent = (count) => `${((100 * count) / SERIES).toFixed(1)}%`;

/** Gives every change that was ever listed, by id. `look` sees the list after each job. */
async function feed(daemon, machine, series, look = () => {}) {
  const seen = new Map();
  for (let job = 0; job < series.S0.length; job++) {
    await importJob(daemon, series, job, { machine });
    const changes = await allChanges(daemon, `machine=${machine}`);
    for (const change of changes) seen.set(change.id, change);
    look(job, changes);
  }
  return seen;
}

async function flatSeries(daemon, normal, correlation) {
  const series = manySeries(SERIES, () => noisy(normal, levels([200, 1000]), NOISE, correlation));
  const seen = await feed(daemon, `flat-${correlation}`, series);
  const alarmed = new Set([...seen.values()].map(({ name }) => name));
  console.log(
    `${SERIES} flat series of 200 jobs, correlation ${correlation}: ${percent(alarmed.size)} ever have a change point`,
  );
}

async function steppedSeries(daemon, normal, correlation) {
  const placeOf = (i) => 20 + (i % 80);
  const series = manySeries(SERIES, (i) => {
    const after = 1000 * Math.exp((i < SERIES / 2 ? 5 : -5) * NOISE);
    const values = levels([placeOf(i), 1000], [120 - placeOf(i), after]);
    return noisy(normal, values, NOISE, correlation);
  });
  let timely = 0;
  const seen = await feed(daemon, `steps-${correlation}`, series, (job, changes) => {
    timely += changes.filter((change) => {
      const place = placeOf(Number(/\d+$/.exec(change.name)[0]));
      return job === place + 4 && jobOfStep(change) === place;
    }).length;
  });
  console.log(
    `${SERIES} steps of 5 deviations, correlation ${correlation}: ${percent(timely)} on the right run by their fifth job; ${(seen.size / SERIES).toFixed(2)} ids each`,
  );
}

async function costOfAJob(daemon, normal) {
  const series = manySeries(10, () => noisy(normal, levels([LONG_SERIES, 1000]), NOISE));
  const times = [];
  for (let job = 0; job < LONG_SERIES; job++) {
    const start = performance.now();
    await importJob(daemon, series, job, { machine: 'long' });
    times.push(performance.now() - start);
  }
  for (const length of [50, 300, LONG_SERIES]) {
    const time = median(times.slice(length - 40, length)).toFixed(1);
    console.log(`adding a job to 10 series of ${length} jobs: ${time} ms`);
  }
}

export async function run(daemon) {
  const normal = seededNormal(process.env.BENCHD_SEED ?? 20000);
  for (const correlation of [0, 0.5]) {
    await flatSeries(daemon, normal, correlation);
    await steppedSeries(daemon, normal, correlation);
  }
  await costOfAJob(daemon, normal);
}
