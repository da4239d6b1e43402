import { element } from './dom.js';

/**
 * @template Row
 * @typedef {{heading: string, cell: (row: Row) => import('./dom.js').Child, number?: boolean}} Column
 */

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @returns {HTMLTableElement} */
export function table(columns, rows) {
  const styleOf = (/** @type {Column<Row>} */ column) => (column.number ? 'number' : '');
  const headings = columns.map((column) =>
    element('th', { scope: 'col', className: styleOf(column) }, column.heading),
  );
  const lines = rows.map((row) =>
    element(
      'tr',
      {},
      ...columns.map((column) => element('td', { className: styleOf(column) }, column.cell(row))),
    ),
  );
  return element(
    'table',
    {},
    element('thead', {}, element('tr', {}, ...headings)),
    element('tbody', {}, ...lines),
  );
}
