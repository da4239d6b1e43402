// A project's own code in a job: its revisions side by side, its commands and their failures.

import { access, getJudged } from '../api.js';
import { withQuery } from '../lib/address.js';
import { bisectRequest } from '../lib/spec.js';
import { redrawable } from './area.js';
import { comparisonPanel, gatePanel } from './comparison.js';
import { action, input, startJob } from './controls.js';
import { div, element, facts, fill, panel, remember } from './dom.js';
import { commitLink } from './origin.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('../types.js').Job} Job */

const USUAL_PERCENT = '5';

/** @param {string} text */
function preformatted(text) {
  return div('code', element('pre', {}, text));
}

/** One failed build fails all the benchmarks of its commit, so each output is shown once. @param {Run[]} runs */
export function outputPanel(runs) {
  const outputs = new Map(
    runs.flatMap((run) => (run.output ? [[run.output.join('\n'), run]] : [])),
  );
  return (
    outputs.size > 0 &&
    panel(
      'The end of the output',
      [...outputs].map(([text, { name, title }]) => [
        runs.length > 1 && element('h3', {}, `${name} at ${title}`),
        preformatted(text),
      ]),
    )
  );
}

/** @param {Run} run */
export function codePanel({ code, commit_url: url }) {
  if (!code) return null;
  const command = (/** @type {string | undefined} */ text) => text && element('code', {}, text);
  return panel(
    'The code',
    facts([
      ['Commit', [commitLink(code.commit.id, url), ' ', code.commit.subject]],
      ['Build', command(code.build)],
      ['Prepare', command(code.benchmark.prepare)],
      ['Run', command(code.benchmark.run)],
      ['Check', command(code.benchmark.check)],
    ]),
  );
}

/** What to ask next about a case that got worse. @param {Job} job @param {import('../types.js').ComparedRow} row */
function questions(job, row) {
  const [base, other] = [row.base, row.other].map((side) =>
    job.runs.find(({ id }) => id === side.run_id),
  );
  if (row.verdict !== 'slower' || !base?.code || !other || !access.run) return null;
  const ends = { good: base.code.commit.id, bad: other.commit, metric: row.metric };
  const ask = (/** @type {string} */ label, /** @type {string} */ path, body = {}) =>
    action(label, () => startJob(path, body), { className: 'small', name: `${path} ${other.id}` });
  return div(
    'actions',
    ask('Name the function', 'explain', { base: base.id, other: other.id }),
    ask('Find the commit', 'bisect', { ...bisectRequest(other), ...ends }),
  );
}

/** Each revision against the first, as a gate would judge them. @param {Job} job @param {URLSearchParams} query @param {AbortSignal} signal */
export function revisionsPanels(job, query, signal) {
  if (!job.comparison || job.inquiry || job.bisection) return null;
  const verdict = div('');
  const allowed = () => query.get('gate_percent') ?? USUAL_PERCENT;
  const draw = async (/** @type {AbortSignal} */ own) => {
    const asked = { metric: query.get('metric'), gate_percent: allowed() };
    const { comparison } = await getJudged(withQuery(`jobs/${job.id}`, asked), own);
    fill(verdict, gatePanel(comparison.gate));
  };
  const judge = redrawable(verdict, 'The gate', draw, signal);
  const limit = input(
    'Allowed loss, %',
    { value: allowed(), inputMode: 'decimal', size: 6 },
    (value) => {
      remember(query, { gate_percent: value.trim() });
      judge();
    },
  );
  judge();
  return div(
    'stack',
    verdict,
    comparisonPanel(job.comparison, query, limit, (row) => questions(job, row)),
  );
}
