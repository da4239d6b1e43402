// Cases by machines or jobs, coloured by their ratio to the first column.

import { capitalised, counted, named, range, times, words } from '../lib/format.js';
import { formatFor } from '../lib/metrics.js';
import { badge, div, element, empty, facts, link, muted, panel, remarks, span } from './dom.js';
import { scroller } from './table.js';

/** @typedef {import('../types.js').Matrix} Matrix */
/** @typedef {import('../types.js').Cell} Cell */

/** These follow from the others, or go without saying. */
const IMPLIED = ['machine', 'chosen'];

/** @param {Cell} cell @returns {string} */
function styleOf({ verdict, ratio, provisional }) {
  if (verdict !== 'faster' && verdict !== 'slower') return verdict ? 'unclear' : '';
  const factor = Math.exp(Math.abs(Math.log(ratio ?? Infinity)));
  const depth = factor > 2 ? 3 : factor > 1.25 ? 2 : 1;
  return `${verdict} depth-${depth}${provisional ? ' provisional' : ''}`;
}

/** @param {Cell} cell @param {string} better @returns {string} */
function verdictOf({ verdict = '', provisional }, better) {
  const clear = verdict === 'faster' || verdict === 'slower';
  const rose = (verdict === 'faster') === (better === 'higher');
  const arrow = clear ? (rose ? '▲ more' : '▼ less') : words(verdict);
  return arrow + (clear && provisional ? ', provisional' : '');
}

/** @param {Cell | null} cell @param {Matrix} matrix */
function cellOf(cell, { unit, better }) {
  const format = formatFor(unit);
  if (!cell) return element('td', { className: 'fine' }, 'not run');
  const figures = cell.verdict
    ? [
        div('ratio', times(cell.ratio)),
        div('fine', span('minor', `${format(cell.median)} · `), verdictOf(cell, better)),
      ]
    : div('', format(cell.median));
  const content = cell.state === 'done' ? figures : badge(cell.state);
  const title = cell.ratio_ci ? `95% interval: ${range(cell.ratio_ci, times)}` : '';
  return element('td', { className: styleOf(cell), title }, link(`#/runs/${cell.run_id}`, content));
}

/** @param {Matrix} matrix @param {Matrix['rows']} rows */
function grid(matrix, rows) {
  const { columns } = matrix;
  const heading = (/** @type {import('./dom.js').Child} */ content, scope = 'col') =>
    element('th', { scope }, content);
  const names = columns.map(({ name }, i) => heading([name, !i && span('tag', 'base')]));
  const lines = rows.map(({ name, label, cells }) =>
    element(
      'tr',
      {},
      heading([div('', name), div('fine', label)], 'row'),
      cells.map((cell) => cellOf(cell, matrix)),
    ),
  );
  const means = columns.map(({ geomean_ratio: mean, shared_cases: shared }) =>
    element(
      'td',
      {},
      shared > 0 && [div('ratio', times(mean)), div('fine', counted(shared, 'case'))],
    ),
  );
  const foot = element('tr', {}, heading('Geometric mean of the shared cases', 'row'), means);
  return scroller(
    'Cases by columns',
    element(
      'table',
      { className: 'matrix' },
      element('thead', {}, element('tr', {}, heading('Case'), names)),
      element('tbody', {}, lines),
      rows.some((row) => row.cells.some((cell) => cell?.verdict)) && element('tfoot', {}, foot),
    ),
  );
}

/** @param {Matrix} matrix */
function differences({ columns }) {
  const compared = columns.filter((column) => column.shared_cases);
  if (!compared.length) return empty('No case was measured both here and in the base.');
  return compared.map(({ name, conditions, geomean_ratio: mean }) => {
    const telling = Object.entries(conditions).filter(([key]) => !IMPLIED.includes(key));
    /** @type {[string, HTMLElement[]][]} */
    const pairs = telling.map(([key, { from, to }]) => [
      capitalised(words(key)),
      [div('', named(key, to)), div('fine', `base: ${named(key, from)}`)],
    ]);
    return div(
      'card',
      div('spread', element('h3', {}, name), span('muted', `${times(mean)} overall`)),
      telling.length ? facts(pairs) : muted('None of the recorded conditions differ.'),
      telling.length > 1 && div('fine', 'Several differ, so a gap cannot be put down to any one.'),
    );
  });
}

/** @param {Matrix} matrix @param {import('./dom.js').Child} [actions] */
export function matrixPanels(matrix, actions) {
  const { columns, rows } = matrix;
  const isShared = (/** @type {Matrix['rows'][0]} */ { cells }) =>
    cells.filter(Boolean).length >= Math.min(2, columns.length);
  const [shared, lonely] = [rows.filter(isShared), rows.filter((row) => !isShared(row))];
  const provisional = rows.some((row) => row.cells.some((cell) => cell?.provisional));
  const [good, bad] = matrix.better === 'higher' ? ['more', 'less'] : ['less', 'more'];
  const key = div(
    'key',
    span('faster', `better: ${good} than the base`),
    span('unclear', 'no clear difference'),
    span('slower', `worse: ${bad} than the base`),
    provisional &&
      span(
        'provisional',
        'provisional: drift is not ruled out until each case has run in five more jobs',
      ),
  );
  const nothing = rows.length
    ? 'They have no case in common. Run one job on all of them.'
    : 'Nothing has been measured here yet.';
  const rest = element(
    'summary',
    {},
    `${counted(lonely.length, 'case')} measured on one side only`,
  );
  return div(
    'with-aside',
    panel(
      [columns.length > 1 ? `Ratio to ${columns[0].name}` : columns[0].name, actions],
      shared.length ? [grid(matrix, shared), columns.length > 1 && key] : empty(nothing),
      remarks(matrix.notes ?? []),
      lonely.length > 0 && element('details', {}, rest, grid(matrix, lonely)),
    ),
    columns.length > 1 && panel('What differs from the base', differences(matrix)),
  );
}
