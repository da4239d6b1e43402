// The steps that were found in any series, and the alerts that told of them.

import { get, list, send } from '../api.js';
import { redrawable } from '../components/area.js';
import { alertItem, changeItem } from '../components/changes.js';
import { action, input, metricMenu, select } from '../components/controls.js';
import { div, empty, fill, pageHead, panel, remember } from '../components/dom.js';
import { itemList, machineMenu } from '../components/lists.js';
import { originFilters } from '../components/origin.js';
import { pageLinks } from '../components/pages.js';
import { withQuery } from '../lib/address.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Change} Change */

const FILTERS = ['machine', 'project', 'branch', 'commit', 'metric', 'state', 'q'];

/** One cause, such as a new kernel, makes a step in many series. @param {Change[]} changes */
function markAllButton(changes) {
  const open = changes.filter(({ state }) => state === 'open');
  const mark = async () => {
    for (const { id } of open) await send('POST', `changes/${id}/acknowledge`);
  };
  return (
    open.length > 1 &&
    action(`Mark these ${open.length} as seen`, mark, { className: 'small', name: 'mark all' })
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {[import('../types.js').Catalog, Change[], import('../types.js').Machine[]]} */
  const [{ branches }, latest, machines] = await Promise.all([
    get('catalog', signal),
    list('changes?metric=all&limit=500', signal),
    list('machines?limit=1000', signal),
  ]);
  const area = div('halves tops');
  const follow = (/** @type {AbortSignal} */ own) => {
    const filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
    const { machine, project, branch, metric } = filters;
    const cursor = query.get('cursor');
    const path = withQuery('changes', { ...filters, metric: metric ?? 'all', cursor, limit: 30 });
    const isChosen = (/** @type {Change} */ change) =>
      (!machine || change.machine === machine) &&
      (!project || change.project === project) &&
      (!branch || change.branch === branch);
    return keepShowing(
      own,
      () => Promise.all([get(path, own), list('alerts?kind=change_points&limit=50', own)]),
      ([{ items, next }, all]) => {
        // An alert shows only its first few lines, so the chosen steps come first.
        const alerts = all
          .filter(({ changes }) => changes.some(isChosen))
          .map((alert) => ({
            ...alert,
            changes: [...alert.changes].sort((a, b) => Number(isChosen(b)) - Number(isChosen(a))),
            together: alert.together?.filter(
              (/** @type {import('../types.js').JointChange} */ joint) =>
                !machine || joint.machine === machine,
            ),
          }));
        fill(
          area,
          panel(
            ['Steps', markAllButton(items)],
            items.length ? itemList(items.map(changeItem)) : empty('No step matches.'),
            pageLinks('#/changes', filters, cursor, next),
          ),
          panel(
            'Recent alerts',
            alerts.length
              ? itemList(alerts.map(alertItem), 'the alerts')
              : empty('None has been raised lately.'),
          ),
        );
      },
    );
  };
  const draw = redrawable(area, 'The changes could not be loaded', follow, signal);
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
    machineMenu(machines, query.get('machine'), filterBy('machine')),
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
