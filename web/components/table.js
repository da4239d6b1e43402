import { inNameOrder } from '../lib/format.js';
import { button, div, element, fill, remember } from './dom.js';
import { paged } from './pages.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => import('./dom.js').Child} cell
 * @property {(row: Row) => string | number | null | undefined} [order] makes it sortable
 * @property {string} [style] classes: `number`; `minor` for one that a phone does without
 * @property {boolean} [unseen] the heading is only for screen readers
 */

/** Wide content scrolls inside it, by keyboard too. @param {string} label @param {HTMLElement} content */
export function scroller(label, content) {
  return Object.assign(div('scroller', content), { tabIndex: 0, role: 'group', ariaLabel: label });
}

/** Rows without a value come last either way. @template Row @param {Row[]} rows @param {Column<Row>} column @param {number} sign */
function sorted(rows, { order }, sign) {
  return [...rows].sort((first, second) => {
    const [a, b] = [order?.(first), order?.(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    if (typeof a === 'string' && typeof b === 'string') return sign * inNameOrder(a, b);
    return sign * (a < b ? -1 : Number(a > b));
  });
}

/**
 * @typedef {object} Options
 * @property {URLSearchParams} [query] keeps the order in the address
 * @property {boolean} [whole] no search and pages, since its caller has them
 * @property {string} [style] `stacked` puts a row's cells below its name on a phone
 */

/** @template Row @param {string} label @param {Column<Row>[]} columns @param {Row[]} rows @param {Options} [options] @returns {HTMLElement} */
export function table(label, columns, rows, { query, whole, style: className = '' } = {}) {
  const area = div('pages');
  let sort = query?.get('sort') ?? '';
  const signOf = (/** @type {Column<Row>} */ { heading }) =>
    sort === heading ? 1 : sort === `-${heading}` ? -1 : 0;

  const headingOf = (/** @type {Column<Row>} */ column) => {
    const { heading, order, style = '', unseen } = column;
    const resort = () => {
      sort = signOf(column) > 0 ? `-${heading}` : heading;
      if (query) remember(query, { sort });
      draw();
    };
    const ariaSort = signOf(column) ? (signOf(column) > 0 ? 'ascending' : 'descending') : null;
    const text = element('span', { className: unseen ? 'unseen' : '' }, heading);
    const content = order ? button(heading, resort) : text;
    return element('th', { scope: 'col', className: style, ariaSort }, content);
  };
  const cellsOf = (/** @type {Row} */ row) =>
    columns.map(({ cell, heading, unseen, style = '' }) => {
      const node = element('td', { className: style }, cell(row));
      if (!unseen) node.dataset.heading = heading;
      return node;
    });
  const textOf = (/** @type {Row} */ row) =>
    cellsOf(row)
      .map((cell) => cell.textContent)
      .join(' ');
  const gridOf = (/** @type {Row[]} */ some) => {
    const head = element('thead', {}, element('tr', {}, columns.map(headingOf)));
    const lines = some.map((row) => element('tr', {}, cellsOf(row)));
    return scroller(label, element('table', { className }, head, element('tbody', {}, lines)));
  };
  const draw = () => {
    const by = columns.find(signOf);
    const ordered = by ? sorted(rows, by, signOf(by)) : rows;
    fill(area, whole ? gridOf(ordered) : paged(label.toLowerCase(), ordered, textOf, gridOf));
  };
  draw();
  return area;
}
