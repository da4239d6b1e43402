// One job: its progress while it runs, then its results.

import { ApiError, events, get, post } from '../api.js';
import { timeBar } from '../components/bar.js';
import { claimsPanel } from '../components/claims.js';
import { element, fill, panel, remarks, stateLabel } from '../components/dom.js';
import { progressBar } from '../components/progress.js';
import { table } from '../components/table.js';
import { duration, moment, rate, size } from '../lib/format.js';
import { rankedGroups } from '../lib/ranking.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Run} Run */

/** @param {Run} run @returns {string} */
function interval({ time_ns: { ci_low: low, ci_high: high } }) {
  return low === null ? '–' : `${duration(low)} to ${duration(high)}`;
}

/** @param {Run[]} group @returns {HTMLElement} */
function results(group) {
  const longest = Math.max(...group.map((run) => Math.max(0, ...run.samples_ns)));
  /** @type {import('../components/table.js').Column<Run>[]} */
  const columns = [
    { heading: 'Case', cell: (run) => run.title },
    {
      heading: 'Time (shorter is better)',
      cell: (run) => (run.state === 'done' ? timeBar(run, longest) : stateLabel(run.state)),
    },
    { heading: 'Median', cell: (run) => duration(run.time_ns.median), number: true },
    { heading: '95% interval', cell: interval, number: true },
    { heading: 'Throughput', cell: (run) => rate(run.bytes_per_second), number: true },
    { heading: 'Peak memory', cell: (run) => size(run.peak_rss_bytes), number: true },
    { heading: 'Samples', cell: (run) => String(run.samples_ns.length), number: true },
  ];
  const series = [...new Set(group.map((run) => run.series_id))];
  const said = group.flatMap((run) =>
    [run.error, ...run.warnings].filter(Boolean).map((text) => `${run.title}: ${text}`),
  );
  return panel(
    element('h2', {}, group[0].work),
    table(columns, group),
    remarks(said),
    element(
      'p',
      {},
      element('a', { href: `#/history?series=${series.join(',')}` }, 'History of these cases'),
    ),
  );
}

/** @param {Run} run @returns {string[]} */
function conditionsOf({ conditions: { cpu, cores, kernel, disk } }) {
  const machine = `${cpu ?? 'Unknown processor'}, ${cores} cores, Linux ${kernel}`;
  return disk
    ? [machine, `${disk.file_system} on ${disk.device}, mounted at ${disk.mount}`]
    : [machine];
}

/** @param {HTMLElement} root @param {Job} job @param {HTMLElement[]} body */
function show(root, job, body) {
  const facts = [job.machine, job.platform, moment(job.created_at)].filter(Boolean);
  fill(
    root,
    element('h1', {}, job.title),
    element('p', { className: 'muted' }, stateLabel(job.state), ` · ${facts.join(' · ')}`),
    job.runs.length === 0 && job.error && element('p', { className: 'problem' }, job.error),
    ...body,
    panel(
      element('h2', {}, 'Spec and conditions'),
      element('pre', {}, JSON.stringify(job.spec)),
      remarks([...job.runs.flatMap(conditionsOf), ...job.notes]),
    ),
  );
}

/** @param {import('../types.js').Screen} screen @param {Job} job @returns {Promise<Job>} the job at its end */
async function follow({ root, signal }, job) {
  const bar = element('div', {}, progressBar(job.progress));
  const problem = element('span', { className: 'problem', role: 'alert' });
  const cancel = () =>
    post(`jobs/${job.id}/cancel`, signal).catch((error) => fill(problem, error.message));
  const live = panel(
    bar,
    element('p', {}, element('button', { onclick: cancel }, 'Cancel'), ' ', problem),
  );
  show(root, job, [live]);
  for await (const { name, data } of events(`jobs/${job.id}/events`, signal)) {
    if (name === 'end') return data;
    if (data.state !== job.state) show(root, Object.assign(job, { state: data.state }), [live]);
    fill(bar, progressBar(data.progress));
  }
  throw new ApiError(0, 'benchd stopped before the job ended.');
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount(screen) {
  /** @type {Job} */
  let job = await get(`jobs/${encodeURIComponent(screen.id)}`, screen.signal);
  if (job.progress.phase !== 'finished') job = await follow(screen, job);
  const claims = job.claims.length ? [claimsPanel(job.claims)] : [];
  show(screen.root, job, [...claims, ...rankedGroups(job.runs).map(results)]);
}
