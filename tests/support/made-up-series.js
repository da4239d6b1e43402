// Seeded histories, and a way to import them one job at a time.

import { createHash } from 'node:crypto';
import { importFile } from './fixtures.js';

/** Gives a function that draws from the standard normal distribution. */
export function seededNormal(seed) {
  let count = 0;
  return () => {
    const bytes = createHash('sha256').update(`${seed} ${count++}`).digest();
    const [a, b] = [0, 4].map((offset) => (bytes.readUInt32LE(offset) + 1) / 2 ** 32);
    return Math.sqrt(-2 * Math.log(a)) * Math.cos(2 * Math.PI * b);
  };
}

/** `levels([20, 1000], [5, 1300])` is twenty times 1000, and then five times 1300. */
export const levels = (...parts) => parts.flatMap(([count, level]) => Array(count).fill(level));

export function noisy(normal, values, noise, correlation = 0) {
  let error = normal();
  return values.map((value) => {
    error = correlation * error + Math.sqrt(1 - correlation ** 2) * normal();
    return value * Math.exp(noise * error);
  });
}

export const manySeries = (count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`S${i}`, make(i)]));

const START = Date.now() - 6 * 24 * 3600 * 1000;

/** The time of a job. It is recent enough for alerts. */
export const timeOfJob = (job) => new Date(START + job * 30000).toISOString();
/** The number of the job that a step is on. */
export const jobOfStep = ({ time }) => Math.floor((Date.parse(time) - START) / 30000);

/** Imports one figure of each series as Go's text. A figure is ns/op, or else all of its line. */
export function importJob(daemon, series, job, parameters = {}) {
  const body = Object.entries(series)
    .map(([name, { [job]: figure }]) =>
      typeof figure === 'number'
        ? `Benchmark${name} 1000 ${figure.toFixed(3)} ns/op`
        : `Benchmark${name} 1000 ${figure}`,
    )
    .join('\n');
  const query = new URLSearchParams({ machine: 'lab', time: timeOfJob(job), ...parameters });
  return importFile(daemon, body, query.toString());
}

export async function allChanges(daemon, query = '') {
  const changes = [];
  for (let cursor = ''; ;) {
    const { items, next } = await daemon.get(`changes?limit=500${cursor}${query && `&${query}`}`);
    changes.push(...items);
    if (!next) return changes;
    cursor = `&cursor=${next}`;
  }
}
