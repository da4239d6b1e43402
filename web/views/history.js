// Median time over the calendar, for the series that are ticked. The address holds the choice.

import { get } from '../api.js';
import { drawHistory } from '../components/chart.js';
import { element, fill, panel, remarks } from '../components/dom.js';
import { table } from '../components/table.js';
import { duration, moment } from '../lib/format.js';

/** @typedef {import('../types.js').Series} Series */

const CHOSEN_AT_FIRST = 3;
const MOST_LISTED = 1000;

/** @param {Series} series @returns {string} */
function labelOf({ name, machine, platform }) {
  return `${name} on ${machine}${platform ? ` (${platform})` : ''}`;
}

/** @param {Series[]} all @returns {string[]} */
function mostRecent(all) {
  return all
    .filter((series) => series.latest_at)
    .sort((a, b) => String(b.latest_at).localeCompare(String(a.latest_at)))
    .slice(0, CHOSEN_AT_FIRST)
    .map((series) => series.id);
}

/** @param {HTMLElement} area @param {string[]} ids @param {AbortSignal} signal @returns {Promise<void>} */
async function draw(area, ids, signal) {
  /** @type {import('../types.js').History[]} */
  const histories = await Promise.all(
    ids.map((id) => get(`series/${encodeURIComponent(id)}`, signal)),
  );
  const lines = histories
    .filter(({ points }) => points.length)
    .map((history) => ({ label: labelOf(history), points: history.points }));
  const omissions = histories
    .filter((history) => history.runs_left_out)
    .map(
      (history) =>
        `${labelOf(history)}: not charted are ${history.runs_left_out} of its runs, which were unfinished, shared or in the wrong cache state`,
    );
  const chart = element('div', { className: 'chart' });
  fill(area, lines.length ? chart : 'Tick a series that has a finished run.', remarks(omissions));
  if (lines.length) drawHistory(chart, lines, signal);
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {import('../types.js').Page<Series>} */
  const page = await get(`series?limit=${MOST_LISTED}`, signal);
  const chosen = new Set(query.get('series')?.split(',').filter(Boolean) ?? mostRecent(page.items));
  const area = element('div');
  let drawing = new AbortController();
  signal.addEventListener('abort', () => drawing.abort());

  const redraw = () => {
    drawing.abort();
    const own = (drawing = new AbortController());
    return draw(area, [...chosen], own.signal).catch((error) => {
      if (!own.signal.aborted) fill(area, element('p', { className: 'problem' }, error.message));
    });
  };
  const choice = (/** @type {Series} */ { id, name }) => {
    const onchange = () => {
      if (!chosen.delete(id)) chosen.add(id);
      history.replaceState(null, '', `#/history?series=${[...chosen].join(',')}`);
      redraw();
    };
    return element(
      'label',
      {},
      element('input', { type: 'checkbox', checked: chosen.has(id), onchange }),
      ` ${name}`,
    );
  };
  /** @type {import('../components/table.js').Column<Series>[]} */
  const columns = [
    { heading: 'Series', cell: choice },
    { heading: 'Machine', cell: (series) => series.machine },
    { heading: 'Platform', cell: (series) => series.platform },
    { heading: 'Latest median', cell: (series) => duration(series.latest_median_ns), number: true },
    { heading: 'Measured', cell: (series) => moment(series.latest_at), number: true },
  ];
  fill(
    root,
    element('h1', {}, 'History'),
    panel(element('h2', {}, 'Median time per iteration'), area),
    page.items.length > 0 && panel(table(columns, page.items)),
    page.next &&
      element(
        'p',
        { className: 'muted' },
        `These are the newest ${MOST_LISTED} series. A job links to its own.`,
      ),
  );
  await redraw();
}
