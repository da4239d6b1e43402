// Series over time. The address holds the filters, the ticked series and the period.

import { get, list } from '../api.js';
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
import { originFilters } from '../components/origin.js';
import { showSeries } from '../components/series-panel.js';
import { splitList, withQuery } from '../lib/address.js';
import { duration } from '../lib/format.js';
import { formatFor } from '../lib/metrics.js';
import { whenRunsChange } from '../live.js';

/** @typedef {import('../types.js').Series} Series */

const FILTERS = ['machine', 'platform', 'strategy', 'q', 'project', 'branch'];
const MOST_LISTED = 500;
const CHOSEN_AT_FIRST = 3;

/** @param {string | null} time @returns {string} its local day, as a date field wants it */
function dayOf(time) {
  const date = new Date(time ?? NaN);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
}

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
  const key = (/** @type {Series} */ series) =>
    `${chosen().includes(series.id) ? 'a' : 'b'} ${series.name} ${series.machine}`;
  const items = [...all]
    .sort((a, b) => key(a).localeCompare(key(b), undefined, { numeric: true }))
    .map(({ id, name, machine, platform, project, branch, latest_median_ns: took, latest }) => {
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
        element('label', {}, box, div('', div('', name), div('fine', detail))),
      );
    });
  return items.length
    ? element('ul', { className: 'choices' }, items)
    : empty('No series matches.');
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {[import('../types.js').Catalog, import('../types.js').Machine[], Series[], import('../types.js').Change[]]} */
  const [catalog, machines, newest, changes] = await Promise.all([
    get('catalog', signal),
    list('machines?limit=1000', signal),
    list(`series?limit=${MOST_LISTED}`, signal),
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
  const [chartArea, listArea, period] = [div('stack'), div(''), div('filters')];
  const metrics = div('contents');
  const drawMetrics = (/** @type {string[]} */ names, shown = query.get('metric')) =>
    fill(metrics, metricMenu(['time', ...names], shown, setting('metric')));
  const chosen = () => splitList(query.get('series')).filter((id) => id !== 'none');

  let drawing = new AbortController();
  signal.addEventListener('abort', () => drawing.abort());
  const drawChart = async () => {
    drawing.abort();
    const own = (drawing = new AbortController());
    await showSeries(
      chartArea,
      chosen(),
      query,
      { onPeriod: drawPeriod, onMetrics: drawMetrics, reload: drawChart },
      own.signal,
    ).catch((error) => {
      if (!own.signal.aborted)
        fill(
          chartArea,
          panel(
            'The chart could not be loaded',
            muted(error.message),
            button('Try again', drawChart),
          ),
        );
    });
  };
  const choose = (/** @type {string[]} */ ids) => {
    remember(query, { series: ids.join(',') || 'none' });
    return drawChart();
  };
  const drawList = async () => {
    const filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
    const { items, next } = await get(
      withQuery('series', { ...filters, limit: MOST_LISTED }),
      signal,
    );
    const drawn = query.has('series')
      ? drawChart()
      : choose(
          mostTelling(
            items,
            changes.flatMap(({ metric, series_id: id }) =>
              metric === (query.get('metric') ?? 'time') ? id : [],
            ),
          ),
        );
    const clear = () => {
      choose([]);
      drawList();
    };
    fill(
      listArea,
      panel(
        ['Series', button('Clear', clear, { className: 'small' })],
        seriesList(items, chosen, choose),
        next && muted(`These are the newest ${MOST_LISTED}. The filters find others.`),
      ),
    );
    await drawn;
  };

  const setting = (/** @type {string} */ name) => (/** @type {string | false} */ value) => {
    remember(query, { [name]: value, ...(FILTERS.includes(name) && { series: null }) });
    return FILTERS.includes(name) ? drawList() : drawChart();
  };
  const drawPeriod = () => {
    const day = (
      /** @type {string} */ label,
      /** @type {string} */ name,
      /** @type {string} */ time,
    ) =>
      input(label, { type: 'date', value: dayOf(query.get(name)) }, (value) =>
        setting(name)(value && new Date(`${value}T${time}`).toISOString()),
      );
    fill(period, day('From', 'from', '00:00'), day('To', 'to', '23:59:59.999'));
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
  drawPeriod();
  drawMetrics([]);
  const filters = div(
    'filters',
    metrics,
    originFilters(catalog.branches, query, () => {
      remember(query, { series: null });
      drawList();
    }),
    menu(
      'Machine',
      machines.map(({ name }) => name),
    ),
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
    period,
    chip('Log scale', query.has('log'), (wanted) => setting('log')(wanted && '1')),
  );
  fill(root, pageHead('History', null), filters, div('with-aside', chartArea, listArea));
  await drawList();
  // Not while someone is looking closely, or picking runs.
  whenRunsChange(
    signal,
    () => query.has('to') || chartArea.querySelector(':hover, :focus, td :checked') || drawChart(),
  );
}
