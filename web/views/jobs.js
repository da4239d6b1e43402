// All jobs, a page at a time.

import { get, list, send } from '../api.js';
import { redrawable } from '../components/area.js';
import { action, confirmed, input, select, toast } from '../components/controls.js';
import { div, empty, fill, linkButton, pageHead, panel, remember } from '../components/dom.js';
import { jobTable, machineMenu } from '../components/lists.js';
import { originFilters } from '../components/origin.js';
import { pageLinks } from '../components/pages.js';
import { withQuery } from '../lib/address.js';
import { capitalised, counted } from '../lib/format.js';
import { keepShowing } from '../live.js';

const FILTERS = ['state', 'machine', 'q', 'schedule', 'project', 'branch', 'commit'];
const STATES = ['queued', 'running', 'done', 'failed', 'cancelled'];

/** @param {URLSearchParams} query */
const filtersIn = (query) => Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));

/** A dry run comes first, so that the question has the counts. @param {URLSearchParams} query */
function deletionPanel(query) {
  let before = '';
  const remove = async () => {
    const filters = { ...filtersIn(query), before };
    if (!Object.values(filters).some(Boolean))
      return toast('Choose a filter or a date first.', true);
    const trial = await send('POST', withQuery('jobs/delete', { ...filters, dry_run: '1' }));
    const amount = (/** @type {{jobs: number, runs: number}} */ { jobs, runs }) =>
      `${counted(jobs, 'job')} with ${counted(runs, 'run')}`;
    const notes = trial.notes
      .map((/** @type {string} */ note) => ` ${capitalised(note)}.`)
      .join('');
    if (!trial.jobs) return toast(`There is no job to delete.${notes}`);
    if (await confirmed(`Delete ${amount(trial)} for good?${notes}`, 'Delete'))
      toast(`Deleted ${amount(await send('POST', withQuery('jobs/delete', filters)))}.`);
  };
  return panel(
    'Delete the jobs that match the filters above',
    div(
      'filters',
      input('Ended before (UTC)', { type: 'date' }, (date) => (before = date)),
      action('Delete matching jobs', remove, { className: 'danger' }),
    ),
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const [machines, { branches }] = await Promise.all([
    list('machines?limit=1000', signal),
    get('catalog', signal),
  ]);
  const area = div('');
  const follow = (/** @type {AbortSignal} */ own) => {
    const filters = filtersIn(query);
    const cursor = query.get('cursor');
    const path = withQuery('jobs', { ...filters, cursor, parent: !filters.machine && 'none' });
    return keepShowing(
      own,
      () => get(path, own),
      ({ items, next }) =>
        fill(
          area,
          items.length ? jobTable(items) : empty('No job matches.'),
          pageLinks('#/jobs', filters, cursor, next),
        ),
    );
  };
  const drawList = redrawable(area, 'The jobs could not be loaded', follow, signal);
  const filterBy = (/** @type {string} */ name) => (/** @type {string} */ value) => {
    remember(query, { [name]: value, cursor: null });
    drawList();
  };
  await drawList();
  const [state, machine, q, schedule] = FILTERS.map((name) => query.get(name));
  const controls = div(
    'filters',
    input(
      'Search',
      { type: 'search', value: q ?? '', placeholder: 'Part of a name' },
      filterBy('q'),
    ),
    select('State', [['', 'any'], ...STATES], state, filterBy('state')),
    machineMenu(machines, machine, filterBy('machine')),
    originFilters(branches, query, () => {
      remember(query, { cursor: null });
      drawList();
    }),
    input(
      'Commit',
      { type: 'search', value: query.get('commit') ?? '', placeholder: 'Its start will do' },
      (text) => filterBy('commit')(text.trim()),
    ),
  );
  fill(
    root,
    pageHead('Jobs', null, linkButton('#/import', 'Import results')),
    panel(schedule ? 'Of one schedule, newest first' : 'Newest first', controls, area),
    deletionPanel(query),
  );
}
