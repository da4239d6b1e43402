// The steps that were found in any series, and the alerts that told of them.

import { get, list } from '../api.js';
import { alertItem, changeItem } from '../components/changes.js';
import { input, metricMenu, select } from '../components/controls.js';
import { div, empty, fill, linkButton, pageHead, panel, remember } from '../components/dom.js';
import { itemList } from '../components/lists.js';
import { originFilters } from '../components/origin.js';
import { withQuery } from '../lib/address.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Change} Change */

const FILTERS = ['project', 'branch', 'commit', 'metric', 'state', 'q'];
const ALERTS_SHOWN = 5;

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {[import('../types.js').Catalog, Change[]]} */
  const [{ branches }, latest] = await Promise.all([
    get('catalog', signal),
    list('changes?metric=all&limit=500', signal),
  ]);
  const area = div('halves tops');
  let listing = new AbortController();
  signal.addEventListener('abort', () => listing.abort());
  const draw = () => {
    listing.abort();
    const { signal: own } = (listing = new AbortController());
    const filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
    const { project, branch, metric } = filters;
    const cursor = query.get('cursor');
    const path = withQuery('changes', { ...filters, metric: metric ?? 'all', cursor, limit: 30 });
    const isChosen = (/** @type {Change} */ change) =>
      (!project || change.project === project) && (!branch || change.branch === branch);
    return keepShowing(
      own,
      () => Promise.all([get(path, own), list('alerts?kind=change_points&limit=50', own)]),
      ([{ items, next }, all]) => {
        const alerts = all.filter(({ changes }) => changes.some(isChosen)).slice(0, ALERTS_SHOWN);
        fill(
          area,
          panel(
            'Steps',
            items.length ? itemList(items.map(changeItem)) : empty('No step matches.'),
            div(
              'actions pager',
              cursor && linkButton(withQuery('#/changes', filters), 'Newest'),
              next && linkButton(withQuery('#/changes', { ...filters, cursor: next }), 'Older'),
            ),
          ),
          panel(
            'Recent alerts',
            alerts.length ? itemList(alerts.map(alertItem)) : empty('None has been raised lately.'),
          ),
        );
      },
    ).catch((error) => own.aborted || fill(area, empty(error.message)));
  };
  const redraw = () => {
    remember(query, { cursor: null });
    draw();
  };
  const filterBy = (/** @type {string} */ name) => (/** @type {string} */ value) => {
    remember(query, { [name]: value.trim() });
    redraw();
  };
  const search = (
    /** @type {string} */ label,
    /** @type {string} */ name,
    /** @type {string} */ placeholder,
  ) => input(label, { type: 'search', value: query.get(name) ?? '', placeholder }, filterBy(name));
  await draw();
  const controls = div(
    'filters',
    originFilters(branches, query, redraw),
    metricMenu(
      ['all', ...latest.map(({ metric }) => metric)],
      query.get('metric') ?? 'all',
      filterBy('metric'),
    ),
    select(
      'State',
      [['', 'any'], 'open', ['acknowledged', 'seen']],
      query.get('state'),
      filterBy('state'),
    ),
    search('First bad commit', 'commit', 'Its start will do'),
    search('Search', 'q', 'Part of a name'),
  );
  fill(root, pageHead('Changes', 'Lasting steps in the history of a series.'), controls, area);
}
