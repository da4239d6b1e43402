// Times contestants side by side, in a new random order each round.

import { randomInt } from 'node:crypto';

const RESAMPLES = 4000;

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** `contestants` are functions that each give one time. Returns their lists of times. */
export async function interleave(contestants, rounds) {
  const times = contestants.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const left = [...contestants.keys()]; left.length;) {
      const [index] = left.splice(randomInt(left.length), 1);
      times[index].push(await contestants[index]());
    }
  }
  return times;
}

/** The ratio of the medians, with a 95% interval from resampling whole rounds. */
export function ratioOf(times, baseTimes) {
  const ratios = Array.from({ length: RESAMPLES }, () => {
    const rounds = times.map(() => randomInt(times.length));
    return (
      median(rounds.map((round) => times[round])) / median(rounds.map((round) => baseTimes[round]))
    );
  }).sort((a, b) => a - b);
  const [low, high] = [0.025, 0.975].map((share) => ratios[Math.floor(share * RESAMPLES)]);
  return { ratio: median(times) / median(baseTimes), low, high };
}

export function showRatio({ ratio, low, high }) {
  return `${ratio.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
}

export function describeRatio(times, baseTimes) {
  return showRatio(ratioOf(times, baseTimes));
}

/** Milliseconds. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
