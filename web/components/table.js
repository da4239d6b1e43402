import { button, div, element, fill, remember } from './dom.js';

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
    return sign * (a < b ? -1 : Number(a > b));
  });
}

/**
 * With a `query`, the order is kept in the address.
 * @template Row @param {string} label @param {Column<Row>[]} columns @param {Row[]} rows
 * @param {URLSearchParams} [query] @returns {HTMLElement}
 */
export function table(label, columns, rows, query) {
  const node = element('table');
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
  const lineOf = (/** @type {Row} */ row) =>
    element(
      'tr',
      {},
      columns.map(({ cell, style = '' }) => element('td', { className: style }, cell(row))),
    );
  const draw = () => {
    const by = columns.find(signOf);
    fill(
      node,
      element('thead', {}, element('tr', {}, columns.map(headingOf))),
      element('tbody', {}, (by ? sorted(rows, by, signOf(by)) : rows).map(lineOf)),
    );
  };
  draw();
  return scroller(label, node);
}
