// Histories that mix branches, and what a move must make of them.

import { goText, seeded } from './made-up.js';

export const FROM_META = { project: 'app', branch_from_meta: 'branch', commit_from_meta: 'commit' };

/** Each job's branch and level. The main line never changes. */
export const MIXED = Array.from({ length: 26 }, (_, i) =>
  [15, 17, 18, 19].includes(i) ? ['pr-1', 1400] : ['main', 1000],
);

const START = Date.now() - 86400e3;

export const move = (daemon, query = '') =>
  daemon.expect(200, 'POST', `jobs/move?${query}`, { body: FROM_META });

/** A job's number is its commit, and fixes its time and its noise. `prefix` is "meta." or empty. */
export async function importHistory(daemon, jobs, prefix, parameters = {}, from = 0) {
  const replies = [];
  for (const [i, [branch, level, counters]] of [...jobs.entries()].slice(from)) {
    const random = seeded(i + 1);
    const samples = random.samples(random.near(level, 0.01)).map((time) => [time, counters]);
    const query = new URLSearchParams({
      machine: 'ci',
      time: new Date(START + i * 1000).toISOString(),
      [`${prefix}branch`]: branch,
      [`${prefix}commit`]: i,
      ...parameters,
    });
    const body = goText({ Get: samples });
    replies.push(await daemon.expect(201, 'POST', `imports?${query}`, { body }));
  }
  return replies;
}

/** What a daemon says of its history, without the ids. */
export async function historyOf(daemon) {
  const series = {};
  for (const { id, project, branch } of (await daemon.get('series')).items) {
    const { points, change_points: steps } = await daemon.get(`series/${id}`);
    series[`${project} ${branch}`] = [points.map((p) => [p.time, p.value, p.commit]), steps];
  }
  const { items } = await daemon.get('jobs');
  return {
    series,
    jobs: items.map((job) => [job.project, job.branch, job.commit, job.notes]),
    changes: (await daemon.get('changes?metric=all')).items,
    alerts: (await daemon.get('alerts')).items,
  };
}
