// All jobs, a page at a time.

import { get, list } from '../api.js';
import { input, select } from '../components/controls.js';
import { div, empty, fill, linkButton, pageHead, panel } from '../components/dom.js';
import { jobTable } from '../components/lists.js';
import { withQuery } from '../lib/address.js';
import { keepShowing } from '../live.js';

const STATES = ['queued', 'running', 'done', 'failed', 'cancelled'];

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const [state, machine, q, schedule, cursor] = ['state', 'machine', 'q', 'schedule', 'cursor'].map(
    (name) => query.get(name),
  );
  const filters = { state, machine, q, schedule };
  const filterBy = (/** @type {string} */ name) => (/** @type {string} */ value) => {
    location.hash = withQuery('#/jobs', { ...filters, [name]: value });
  };
  const names = (await list('machines?limit=1000', signal)).map(({ name }) => name).sort();
  const area = div('');
  const path = withQuery('jobs', { ...filters, cursor, parent: !machine && 'none' });
  await keepShowing(
    signal,
    () => get(path, signal),
    ({ items, next }) =>
      fill(
        area,
        items.length ? jobTable(items) : empty('No job matches.'),
        div(
          'actions pager',
          cursor && linkButton(withQuery('#/jobs', filters), 'Newest'),
          next && linkButton(withQuery('#/jobs', { ...filters, cursor: next }), 'Older'),
        ),
      ),
  );
  const controls = div(
    'filters',
    input(
      'Search',
      { type: 'search', value: q ?? '', placeholder: 'Part of a name' },
      filterBy('q'),
    ),
    select('State', [['', 'any'], ...STATES], state, filterBy('state')),
    select('Machine', [['', 'any'], ...names], machine, filterBy('machine')),
  );
  fill(
    root,
    pageHead('Jobs', null),
    panel(schedule ? 'Of one schedule, newest first' : 'Newest first', controls, area),
  );
}
