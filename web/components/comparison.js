// Two sides case by case, and what a gate makes of them.

import { capitalised, counted, range, times } from '../lib/format.js';
import { formatFor, metricLabel, moveText, verdictWords } from '../lib/metrics.js';
import { badge, div, element, empty, link, muted, panel, remarks, span } from './dom.js';
import { originTags } from './origin.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Comparison} Comparison */
/** @typedef {import('../types.js').ComparedRow} Row */
/** @typedef {(row: Row) => HTMLElement | null} RowActions */

const REASONS_SHOWN = 8;
const URGENCY = ['faster', 'slower'];

/** @param {string} heading @param {string[]} texts */
function reasons(heading, texts) {
  const rest = texts.slice(REASONS_SHOWN);
  return (
    texts.length > 0 && [
      element('h3', {}, heading),
      remarks(texts.slice(0, REASONS_SHOWN)),
      rest.length > 0 &&
        element('details', {}, element('summary', {}, `${rest.length} more`), remarks(rest)),
    ]
  );
}

/** @param {import('../types.js').Gate} gate */
export function gatePanel({ outcome, percent, passed, failures, doubts, skipped }) {
  const [title, meaning] = {
    pass: ['The gate passes', `The data rule out a loss of more than ${percent}%.`],
    fail: ['The gate fails', `A case is worse by more than ${percent}%, or no longer works.`],
    inconclusive: [
      'The gate is inconclusive',
      `The data neither show nor rule out a loss of more than ${percent}%.`,
    ],
  }[outcome];
  const open = doubts.map(({ text }) => text);
  const status = passed
    ? 'A script gets the status 200, and goes on.'
    : 'A script gets the status 409, and stops.';
  const node = panel(
    [title, badge(outcome)],
    element('p', { className: 'headline' }, meaning, ' ', span('muted', status)),
    reasons(
      'Why it stops',
      failures.filter((text) => !open.includes(text)),
    ),
    reasons('What is open, and what would settle it', open),
    reasons('Not judged', skipped),
  );
  node.classList.add('gate', outcome);
  return node;
}

/** @param {'base' | 'other'} side @returns {import('./table.js').Column<Row>} */
function sideColumn(side) {
  return {
    heading: capitalised(side),
    cell: (row) => link(`#/runs/${row[side].run_id}`, formatFor(row.unit)(row[side].median)),
    style: 'number minor',
  };
}

/** @param {Comparison} comparison @param {RowActions} actionsOf @returns {import('./table.js').Column<Row>[]} */
function columnsFor({ rows, metric }, actionsOf) {
  const machines = new Set(rows.map(({ other }) => other.machine));
  return [
    {
      heading: 'Case',
      order: ({ name }) => name,
      cell: (row) => [
        link(
          `#/runs/${row.other.run_id}`,
          row.name,
          machines.size > 1 && ` on ${row.other.machine}`,
        ),
        row.metric !== metric && span('tag', metricLabel(row.metric)),
        div('fine', row.note),
        row.also_changed?.[0] &&
          div('fine', `Also changed: ${row.also_changed.map(moveText).join(', ')}`),
        actionsOf(row),
      ],
      style: 'name',
    },
    sideColumn('base'),
    sideColumn('other'),
    {
      heading: 'Ratio',
      order: ({ ratio }) => ratio,
      cell: (row) => [
        div('ratio', row.base.median === 0 && row.other.median ? 'up from 0' : times(row.ratio)),
        div('fine', range(row.ratio_ci, times)),
      ],
      style: 'number',
    },
    {
      heading: 'Verdict',
      order: ({ verdict }) => verdict,
      cell: ({ verdict = '', provisional, base, other }) => [
        base.median == null || other.median == null
          ? badge('not_recorded')
          : badge(verdict, verdictWords(verdict)),
        provisional && div('fine', 'provisional'),
      ],
    },
  ];
}

/** @param {Comparison} comparison @param {URLSearchParams} query @param {import('./dom.js').Child} actions @param {RowActions} [actionsOf] */
export function comparisonPanel(comparison, query, actions, actionsOf = () => null) {
  const { metric, rows, notes, not_done: unfinished } = comparison;
  const urgency = (/** @type {Row} */ row) => URGENCY.indexOf(row.verdict ?? '');
  const worstFirst = [...rows].sort((a, b) => urgency(b) - urgency(a));
  const sides = /** @type {const} */ (['base', 'other']).map((side) => {
    const tags = originTags(comparison[side]);
    return tags.some(Boolean) && div('summary', `${capitalised(side)}:`, tags);
  });
  const mean = comparison.geomean_ratio;
  return panel(
    [`${metricLabel(metric)}, the other over the base`, actions],
    sides,
    rows.length
      ? table('Cases', columnsFor(comparison, actionsOf), worstFirst, { query })
      : empty('The two sides have no finished case in common.'),
    mean != null &&
      rows.length > 1 &&
      muted(`The geometric mean of ${counted(rows.length, 'case')} is ${times(mean)}.`),
    remarks(notes),
    reasons('Only in the base', comparison.only_in_base),
    reasons('Only in the other', comparison.only_in_other),
    reasons(
      'Not done',
      unfinished.map(({ name, side, state }) => `${name} in the ${side}: ${state}`),
    ),
  );
}
