// Series over time. The address holds the filters, the ticked series and the period.

import { get, list } from '../api.js';
import { redrawable } from '../components/area.js';
import { checkbox, chip, input, metricMenu, select, toggled } from '../components/controls.js';
import {
  button,
  div,
  element,
  empty,
  fill,
  linkButton,
  muted,
  notice,
  pageHead,
  panel,
  remember,
} from '../components/dom.js';
import { machineMenu } from '../components/lists.js';
import { originFilters } from '../components/origin.js';
import { periodFields } from '../components/period.js';
import { runPicker } from '../components/run-picker.js';
import { showSeries } from '../components/series-panel.js';
import { scroller } from '../components/table.js';
import { splitList, withQuery } from '../lib/address.js';
import { duration, inNameOrder, withUnits } from '../lib/format.js';
import { formatFor } from '../lib/metrics.js';
import { whenRunsChange } from '../live.js';

/** @typedef {import('../types.js').Series} Series */

const FILTERS = ['machine', 'platform', 'strategy', 'q', 'project', 'branch'];
const PAGE = 500;
const FEWEST_POINTS = 10;
const CHOSEN_AT_FIRST = 3;

/** Those with a new step, else those measured last. @param {Series[]} all @param {string[]} stepped ids @returns {string[]} */
function mostTelling(all, stepped) {
  const changed = all.filter(({ id }) => stepped.includes(id));
  return (changed.length ? changed : all)
    .filter((series) => series.latest_at)
    .sort((a, b) => String(b.latest_at).localeCompare(String(a.latest_at)))
    .slice(0, CHOSEN_AT_FIRST)
    .map((series) => series.id);
}

/** @param {Series[]} all @param {() => string[]} chosen @param {(ids: string[]) => void} onChoose */
function seriesList(all, chosen, onChoose) {
  const items = all.map(
    ({ id, name, machine, platform, project, branch, latest_median_ns: took, latest }) => {
      const box = checkbox({ name: id, checked: chosen().includes(id) }, (wanted) =>
        onChoose(toggled(chosen(), id, wanted)),
      );
      const last = latest
        ? `last ${formatFor(latest.unit)(latest.median)}`
        : took && `last took ${duration(took)}`;
      const detail = [machine, platform, project, branch, last].filter(Boolean).join(' · ');
      return element(
        'li',
        {},
        element('label', {}, box, div('', div('', withUnits(name)), div('fine', detail))),
      );
    },
  );
  return items.length
    ? scroller('Series', element('ul', { className: 'choices' }, items))
    : empty('No series matches.');
}

/** @param {URLSearchParams} query @param {number} pages @param {AbortSignal} signal @returns {Promise<{items: Series[], next: string | null}>} */
async function matchingSeries(query, pages, signal) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
  const found = { items: /** @type {Series[]} */ ([]), next: null };
  do {
    const page = await get(
      withQuery('series', { ...filters, limit: PAGE, cursor: found.next }),
      signal,
    );
    found.items.push(...page.items);
    found.next = page.next;
  } while (found.next && --pages);
  return found;
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {[import('../types.js').Catalog, import('../types.js').Machine[], Series[], import('../types.js').Change[]]} */
  const [catalog, machines, newest, changes] = await Promise.all([
    get('catalog', signal),
    list('machines?limit=1000', signal),
    list(`series?limit=${PAGE}`, signal),
    list('changes?state=open&metric=all', signal),
  ]);
  if (!newest.length) {
    const text = muted('Each time a case runs on a machine, its series gains a point here.');
    return fill(
      root,
      notice(
        element('h1', {}, 'No history yet'),
        text,
        linkButton('#/new', 'Run a job', 'primary'),
      ),
    );
  }
  const [chartArea, listArea, metrics] = [div('stack'), div(''), div('contents')];
  const drawMetrics = (/** @type {string[]} */ names, shown = query.get('metric')) =>
    fill(metrics, metricMenu(['time', ...names], shown, setting('metric')));
  const chosen = () => splitList(query.get('series')).filter((id) => id !== 'none');
  const period = periodFields(query, () => drawChart());
  const picker = runPicker(() => drawAll());
  const owner = { onPeriod: period.draw, onMetrics: drawMetrics, picker };
  const drawChart = redrawable(
    chartArea,
    'The chart could not be loaded',
    (own) => showSeries(chartArea, chosen(), query, owner, own),
    signal,
  );
  // The user's ticks outlast a filter. Those that the page made for them follow it.
  let ticked = query.has('series');
  const choose = (/** @type {string[]} */ ids) => {
    ticked = true;
    remember(query, { series: ids.join(',') || 'none' });
    return drawChart();
  };
  /** @type {string[]} they stay at the top until a filter changes */
  let first = [];
  let pages = 1;
  const loadList = async (/** @type {AbortSignal} */ own) => {
    const { items, next } = await matchingSeries(query, pages, own);
    if (!query.has('series')) {
      const stepped = changes.filter(({ metric }) => metric === (query.get('metric') ?? 'time'));
      const ids = mostTelling(
        items,
        stepped.map((change) => change.series_id),
      );
      remember(query, { series: ids.join(',') || 'none' });
    }
    if (!first.length) first = chosen();
    const unlisted = chosen().filter((id) => !items.some((series) => series.id === id));
    const others = await Promise.all(
      unlisted.map((id) =>
        get(`series/${encodeURIComponent(id)}?points=${FEWEST_POINTS}`, own).catch(() => []),
      ),
    );
    const key = (/** @type {Series} */ { id, name, machine }) =>
      `${first.includes(id) ? 'a' : 'b'} ${name} ${machine}`;
    const all = [...items, ...others.flat()].sort((a, b) => inNameOrder(key(a), key(b)));
    const clear = () => Promise.all([choose([]), drawList()]);
    const more = () => {
      pages++;
      drawList();
    };
    own.throwIfAborted();
    fill(
      listArea,
      panel(
        ['Series', button('Clear', clear, { className: 'small' })],
        seriesList(all, chosen, choose),
        next && button(`Show ${PAGE} more`, more),
      ),
    );
  };
  const drawList = redrawable(listArea, 'The series could not be loaded', loadList, signal);
  /** @returns {Promise<void>} */
  const drawAll = async () => {
    chartArea.ariaBusy = 'true';
    await drawList();
    await drawChart();
  };
  const refilter = () => {
    if (!ticked) remember(query, { series: null });
    [first, pages] = [[], 1];
    return drawAll();
  };
  const setting = (/** @type {string} */ name) => (/** @type {string | false} */ value) => {
    remember(query, { [name]: value });
    return FILTERS.includes(name) ? refilter() : drawChart();
  };
  const menu = (/** @type {string} */ label, /** @type {string[]} */ values) => {
    const name = label.toLowerCase();
    return select(
      label,
      [['', 'any'], ...[...new Set(values)].sort()],
      query.get(name),
      setting(name),
    );
  };
  drawMetrics([]);
  const filters = div(
    'filters',
    metrics,
    originFilters(catalog.branches, query, refilter),
    machineMenu(machines, query.get('machine'), setting('machine')),
    menu('Platform', [...catalog.platforms, ...newest.flatMap(({ platform }) => platform ?? [])]),
    menu(
      'Strategy',
      catalog.strategies.map(({ name }) => name),
    ),
    input(
      'Search',
      { type: 'search', value: query.get('q') ?? '', placeholder: 'Part of a name' },
      setting('q'),
    ),
    period.node,
    chip('Log scale', query.has('log'), (wanted) => setting('log')(wanted && '1')),
  );
  fill(root, pageHead('History', null), filters, div('with-aside', chartArea, listArea));
  await drawAll();
  // Not while someone is looking closely, or picking runs.
  whenRunsChange(
    signal,
    () => query.has('to') || chartArea.querySelector(':hover, :focus, td :checked') || drawAll(),
  );
}
