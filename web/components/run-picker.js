// The runs that a history chart shows, as a list from which bad ones can be deleted together.

import { send } from '../api.js';
import { counted } from '../lib/format.js';
import { action, checkbox, select, toast } from './controls.js';
import { button, div, empty, fill, link, muted, timeOf } from './dom.js';
import { commitLink } from './origin.js';
import { table } from './table.js';

/** @typedef {import('./history-chart.js').Sample & {label: string}} Row */

const MOST_LISTED = 200;
/** @type {Record<string, (a: Row, b: Row) => number>} */
const ORDERS = {
  'Newest first': (a, b) => b.at - a.at,
  'Highest first': (a, b) => b.value - a.value,
  'Lowest first': (a, b) => a.value - b.value,
};

/** @param {() => Promise<void>} onDeleted @returns its element, and a function to give it rows */
export function runPicker(onDeleted) {
  const node = div('');
  let order = Object.keys(ORDERS)[0];
  /** @type {Set<string>} */
  let picked = new Set();

  /** @param {Row[]} all @param {(value: number) => string} format @param {boolean} thinned */
  const show = (all, format, thinned) => {
    const rows = [...all].sort(ORDERS[order]).slice(0, MOST_LISTED);
    // Only what can be seen can be deleted.
    picked = new Set(rows.map(({ run }) => run).filter((id) => picked.has(id)));
    const redraw = () => show(all, format, thinned);
    const pick = (/** @type {Row[]} */ some, /** @type {boolean} */ wanted) => {
      for (const { run } of some) picked[wanted ? 'add' : 'delete'](run);
      redraw();
    };
    const remove = async () => {
      await send('POST', 'runs/delete', { ids: [...picked] });
      toast(`Deleted ${counted(picked.size, 'run')}.`);
      await onDeleted();
    };
    const everything = picked.size === rows.length;
    const tools = div(
      'filters',
      select('Order', Object.keys(ORDERS), order, (chosen) => {
        order = chosen;
        redraw();
      }),
      button(everything ? 'Select none' : 'Select all listed', () => pick(rows, !everything), {
        name: 'all',
      }),
      action(`Delete ${counted(picked.size, 'run')}`, remove, {
        question: `Delete ${counted(picked.size, 'run')} for good?`,
        className: 'danger',
        disabled: !picked.size,
      }),
    );
    const box = (/** @type {Row} */ row) =>
      checkbox(
        { name: row.run, checked: picked.has(row.run), ariaLabel: `Select run ${row.run}` },
        (wanted) => pick([row], wanted),
      );
    /** @type {import('./table.js').Column<Row>[]} */
    const columns = [
      { heading: 'Select', unseen: true, cell: box, style: 'narrow' },
      {
        heading: 'Run',
        cell: (row) => link(`#/runs/${row.run}`, timeOf(new Date(row.at).toISOString())),
      },
      { heading: 'Series', cell: (row) => row.label },
      { heading: 'Median', cell: (row) => format(row.value), style: 'number' },
    ];
    if (rows.some(({ commit }) => commit))
      columns.splice(2, 0, {
        heading: 'Commit',
        cell: ({ commit, url }) => commit && commitLink(commit, url),
      });
    const list = table('Runs', columns, rows, { whole: true });
    list.classList.add('tall');
    const rest =
      all.length > rows.length &&
      muted(`The first ${MOST_LISTED} are listed. Zoom in to reach others.`);
    fill(
      node,
      rows.length
        ? [
            thinned &&
              muted(
                'There are too many to list, so these are only the highest and lowest of each stretch. Zoom in for every run.',
              ),
            tools,
            list,
            !thinned && rest,
          ]
        : empty('No runs in this period.'),
    );
  };
  return { node, show };
}
