// Specs that repeat, and the alerts that the lab has raised.

import { get, list, send } from '../api.js';
import { alertItem } from '../components/changes.js';
import { action } from '../components/controls.js';
import {
  badge,
  div,
  element,
  empty,
  fill,
  link,
  linkButton,
  pageHead,
  panel,
  timeOf,
} from '../components/dom.js';
import { itemList, jobBadge } from '../components/lists.js';
import { pageLinks } from '../components/pages.js';
import { table } from '../components/table.js';
import { formAddress, withQuery } from '../lib/address.js';
import { counted } from '../lib/format.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Schedule} Schedule */

/** @param {Schedule} schedule @returns {string} */
function nameOf({ name, spec, id }) {
  return name ?? spec.name ?? spec.preset ?? id;
}

/** @param {Schedule} schedule */
function actionsFor(schedule) {
  const { id, state, spec, cron, interval, timezone } = schedule;
  const label = state === 'paused' ? 'Resume' : 'Pause';
  const name = nameOf(schedule);
  const timing = { cron, interval, timezone, title: schedule.name };
  return div(
    'actions',
    action(label, () => send('PATCH', `schedules/${id}`, { paused: state !== 'paused' }), {
      className: 'small',
      name: id,
      ariaLabel: `${label} ${name}`,
    }),
    linkButton(formAddress(spec, { ...timing, schedule: id }), 'Edit', 'small'),
    linkButton(formAddress(spec, timing), 'Copy', 'small'),
    action('Delete', () => send('DELETE', `schedules/${id}`), {
      question: `Delete the schedule ${name}? Its jobs stay.`,
      className: 'small danger',
      name: `delete ${id}`,
      ariaLabel: `Delete ${name}`,
    }),
  );
}

/** @type {import('../components/table.js').Column<Schedule>[]} */
const COLUMNS = [
  {
    heading: 'Schedule',
    cell: (schedule) => [
      link(`#/jobs?schedule=${schedule.id}`, nameOf(schedule)),
      schedule.error && div('problem', schedule.error),
    ],
    style: 'name',
  },
  { heading: 'State', cell: ({ state }) => badge(state) },
  {
    heading: 'Repeats',
    cell: ({ cron, timezone, interval }) =>
      cron ? [element('code', {}, cron), ` ${timezone}`] : `every ${interval}`,
  },
  {
    heading: 'Next',
    cell: ({ next_at: next, turns_skipped: skipped }) => [
      timeOf(next),
      skipped > 0 && div('fine', `${counted(skipped, 'turn')} skipped so far`),
    ],
  },
  {
    heading: 'Last job',
    cell: ({ last_job_id: id, last_job_state: state, last_job_partly_done: partly }) =>
      id ? link(`#/jobs/${id}`, jobBadge({ state, partly_done: partly })) : '–',
  },
  { heading: 'Actions', unseen: true, cell: actionsFor, style: 'number' },
];

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export function mount({ root, query, signal }) {
  const cursor = query.get('cursor');
  const create = formAddress({ preset: 'quick' }, { cron: '30 2 * * *' });
  return keepShowing(
    signal,
    () =>
      Promise.all([
        list('schedules?limit=1000', signal),
        get(withQuery('alerts', { limit: 200, cursor }), signal),
      ]),
    ([schedules, { items: alerts, next }]) =>
      fill(
        root,
        pageHead(
          'Schedules',
          'A job that repeats builds the history in which changes show.',
          linkButton(create, 'New schedule', 'primary'),
        ),
        panel(
          'All schedules',
          schedules.length
            ? table('Schedules', COLUMNS, schedules, { style: 'stacked' })
            : empty('There are none yet.'),
        ),
        panel(
          'Recent alerts',
          alerts.length
            ? itemList(alerts.map(alertItem), 'the alerts')
            : empty('None has been raised.'),
          pageLinks('#/schedules', {}, cursor, next, 'alerts'),
        ),
      ),
  );
}
