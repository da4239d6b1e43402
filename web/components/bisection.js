// The search for the first bad commit: its answer, and each step on the way.

import { counted, range, times } from '../lib/format.js';
import { badge, div, element, muted, remarks, span } from './dom.js';
import { chartPanel } from './image.js';
import { commitLink } from './origin.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Bisection} Bisection */
/** @typedef {import('../types.js').BisectionStep} Step */

const TITLES = {
  running: 'Looking for the commit',
  found: 'The commit is found',
  no_gap: 'The gap did not come back',
  spread: 'The gap is spread over several commits',
  untestable: 'Commits that do not work are in the way',
  unsure: 'The noise hides the commit',
};
const KINDS = { ends: 'bad against good', probe: 'between', confirm: 'against its parent' };

/** Each tried commit at its place between good and bad. @param {Bisection} bisection */
function course({ steps, commit_count: count }) {
  const latest = new Map(steps.map(({ position, verdict }) => [position, verdict]));
  const marks = [[0, 'good'], ...latest].map(([position, verdict]) => {
    const mark = span(`mark ${verdict}`);
    mark.style.left = `${(Number(position) / count) * 100}%`;
    return mark;
  });
  const key = div('key', span('good', 'good'), span('bad', 'bad'), span('skipped', 'undecided'));
  return Object.assign(div('', div('course', marks), key), { ariaHidden: 'true' });
}

/** @param {Bisection} bisection @returns {import('./table.js').Column<Step>[]} */
function columnsFor({ commit_count: count }) {
  return [
    {
      heading: 'Commit',
      cell: (step) => [commitLink(step.commit), ' ', step.subject, div('fine', step.error)],
      style: 'name',
    },
    { heading: 'Place', cell: ({ position }) => `${position} of ${count}`, style: 'number minor' },
    { heading: 'Measured', cell: ({ kind }) => KINDS[kind], style: 'minor' },
    { heading: 'Rounds', cell: ({ rounds }) => String(rounds), style: 'number minor' },
    { heading: 'Ratio', cell: ({ ratio }) => times(ratio), style: 'number' },
    {
      heading: 'Verdict',
      cell: ({ verdict }) => (verdict === 'open' ? badge('running', 'measuring') : badge(verdict)),
    },
  ];
}

/** @param {import('../types.js').Job} job */
export function bisectionPanel({ bisection, state }) {
  if (!bisection) return null;
  const { outcome, commit, candidates, steps } = bisection;
  const stopped = outcome === 'running' && state !== 'queued' && state !== 'running';
  const interval = range(bisection.ratio_ci, times);
  return chartPanel(
    stopped ? 'The search was stopped' : TITLES[outcome],
    element(
      'p',
      { className: 'headline' },
      commit
        ? [
            commitLink(commit, bisection.commit_url),
            ` “${bisection.subject}” measures ${times(bisection.ratio)} its parent`,
            interval ? ` (${interval}).` : '.',
          ]
        : bisection.text,
    ),
    muted(
      `Tried ${bisection.commits_tried} of ${counted(bisection.commit_count + 1, 'commit')}, from `,
      commitLink(bisection.good),
      ' to ',
      commitLink(bisection.bad),
      '.',
    ),
    course(bisection),
    steps.length > 0 && table('Steps', columnsFor(bisection), steps),
    candidates.length > 0 &&
      element(
        'details',
        {},
        element('summary', {}, counted(candidates.length, 'candidate')),
        remarks(candidates.map((id) => commitLink(id))),
      ),
  );
}
