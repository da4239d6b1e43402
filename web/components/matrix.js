// Cases by machines or jobs, coloured by their ratio to the base, which is usually the first column.

import { capitalised, counted, named, range, times, withUnits, words } from '../lib/format.js';
import { formatFor } from '../lib/metrics.js';
import { badge, div, element, empty, facts, link, muted, panel, remarks, span } from './dom.js';
import { chartPanel } from './image.js';
import { SHORT, paged } from './pages.js';
import { scroller } from './table.js';

/** @typedef {import('../types.js').Matrix} Matrix */
/** @typedef {import('../types.js').Cell} Cell */
/** @typedef {Matrix['columns'][0]} Column */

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
  if (cell.state === 'done' && cell.median == null)
    return element('td', { className: 'fine' }, link(`#/runs/${cell.run_id}`, 'not recorded'));
  const figures =
    cell.verdict && (cell.ratio != null || cell.verdict !== 'too_few_samples')
      ? [
          div('ratio', times(cell.ratio)),
          div('fine', span('minor', `${format(cell.median)} · `), verdictOf(cell, better)),
        ]
      : div('', format(cell.median));
  const content = cell.state === 'done' ? figures : badge(cell.state);
  const title = cell.ratio_ci ? `95% interval: ${range(cell.ratio_ci, times)}` : '';
  return element('td', { className: styleOf(cell), title }, link(`#/runs/${cell.run_id}`, content));
}

/** @param {Matrix} matrix @param {Column} column @returns {boolean} */
function isBase({ columns }, column) {
  return column === columns[0] || column.base === column.name;
}

/** @param {Matrix} matrix @param {Matrix['rows']} rows @param {Column[]} columns */
function grid(matrix, rows, columns) {
  const heading = (/** @type {import('./dom.js').Child} */ content, scope = 'col') =>
    element('th', { scope }, content);
  const names = columns.map((column) =>
    heading([
      column.name,
      isBase(matrix, column)
        ? span('tag', 'base')
        : column.base && div('fine', `against ${column.base}`),
    ]),
  );
  const lines = rows.map(({ name, label, cells }) =>
    element(
      'tr',
      {},
      heading([div('', withUnits(name)), div('fine', label)], 'row'),
      columns.map((column) => cellOf(cells[matrix.columns.indexOf(column)], matrix)),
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

/** Among many columns, those that differ most come first, and not on some later page.
 * @param {Matrix} matrix @returns {Column[]} all but the first */
function otherColumns({ columns, rows }) {
  const others = columns.slice(1);
  if (others.length <= SHORT) return others;
  const gapOf = (/** @type {Cell | null} */ cell) =>
    cell?.verdict === 'faster' || cell?.verdict === 'slower'
      ? Math.abs(Math.log(cell.ratio ?? 1))
      : 0;
  const gaps = new Map(
    columns.map((column, i) => [column, Math.max(0, ...rows.map(({ cells }) => gapOf(cells[i])))]),
  );
  return others.sort((a, b) => Number(gaps.get(b)) - Number(gaps.get(a)));
}

/** The first column is on every page. @param {Matrix} matrix @param {Matrix['rows']} rows @param {string} label */
function pagedGrid(matrix, rows, label) {
  const [first] = matrix.columns;
  return paged(
    label.replace('cases', 'columns'),
    otherColumns(matrix),
    ({ name }) => name,
    (columns) =>
      paged(
        label,
        rows,
        (row) => `${row.name} ${row.label ?? ''}`,
        (some) => grid(matrix, some, [first, ...columns]),
      ),
  );
}

/** @param {Matrix} matrix */
function differences(matrix) {
  const compared = otherColumns(matrix).filter((column) => column.shared_cases);
  if (!compared.length) return empty('No case was measured both here and in the base.');
  const cards = compared.map(({ name, conditions, geomean_ratio: mean }) => {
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
  return paged(
    'the differences',
    cards,
    (card) => card.textContent,
    (some) => some,
  );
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
  const base = columns.some((column) => column.base) ? 'the same machine' : columns[0].name;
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
    chartPanel(
      [columns.length > 1 ? `Ratio to ${base}` : columns[0].name, actions],
      shared.length
        ? [pagedGrid(matrix, shared, 'the cases'), columns.length > 1 && key]
        : empty(nothing),
      columns.length > SHORT + 1 &&
        div('fine', 'The columns with the largest clear differences come first.'),
      remarks(matrix.notes ?? []),
      lonely.length > 0 &&
        element('details', {}, rest, pagedGrid(matrix, lonely, 'the other cases')),
    ),
    columns.length > 1 && panel('What differs from the base', differences(matrix)),
  );
}
