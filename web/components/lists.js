// Jobs and machines as they appear in several views.

import { send } from '../api.js';
import { counted, inNameOrder, size, withUnits } from '../lib/format.js';
import { action, select } from './controls.js';
import { badge, div, element, link, span, timeOf } from './dom.js';
import { originTags } from './origin.js';
import { paged } from './pages.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Machine} Machine */

/** @param {string} name */
export function machineLink(name) {
  return link(`#/machines/${encodeURIComponent(name)}`, name);
}

/** @param {Machine[]} machines @param {string | null} chosen @param {(name: string) => void} onChange */
export function machineMenu(machines, chosen, onChange) {
  const names = new Set(machines.map(({ name }) => name).sort(inNameOrder));
  return select('Machine', [['', 'any'], ...names], chosen, onChange);
}

/** @param {Job} job @returns {string} */
export function placeOf(job) {
  if (job.machines && job.machines.length <= 2) return job.machines.join(', ');
  return job.children.length ? counted(job.children.length, 'machine') : (job.machine ?? '–');
}

/** @param {{state: string, partly_done?: boolean}} job */
export function jobBadge({ state, partly_done: partly }) {
  return partly ? badge('unclear', 'partly done') : badge(state);
}

/** @param {Job} job */
export function cancelButton(job) {
  return action('Cancel', () => send('POST', `jobs/${job.id}/cancel`), {
    className: 'small',
    name: job.id,
    ariaLabel: `Cancel ${job.title}`,
  });
}

/** @param {Job[]} jobs */
export function jobTable(jobs) {
  return table(
    'Jobs',
    [
      {
        heading: 'Job',
        cell: (job) => [
          link(`#/jobs/${job.id}`, withUnits(job.title)),
          div('origin fine', originTags(job)),
        ],
        style: 'name',
      },
      { heading: 'State', cell: jobBadge },
      { heading: 'Ran on', cell: placeOf },
      { heading: 'Platform', cell: (job) => job.platform ?? '–', style: 'minor' },
      { heading: 'Size', cell: (job) => counted(job.case_count, 'case'), style: 'number minor' },
      { heading: 'Submitted', cell: (job) => timeOf(job.created_at), style: 'number' },
    ],
    jobs,
    { whole: true, style: 'stacked' },
  );
}

/** @param {import('../types.js').Settings} description of a machine, or a run's conditions @returns {string} */
export function hardwareOf({ cpu, cores, cpu_quota: quota, memory_bytes: memory }) {
  return [
    cpu,
    cores && counted(cores, 'core'),
    quota && `CPU quota ${quota}`,
    memory && size(memory),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** @param {Machine} machine */
export function tagsOf(machine) {
  return machine.platforms.map((tag) => span('tag', tag));
}

/** @param {Machine} machine */
export function drainButton({ id, name, drained }) {
  const label = drained ? 'Resume' : 'Drain';
  return action(label, () => send('PATCH', `machines/${id}`, { drained: !drained }), {
    name: id,
    ariaLabel: `${label} ${name}`,
  });
}

/** With a label, a long list gets a search box and pages. @param {HTMLElement[]} items @param {string} [label] */
export function itemList(items, label) {
  const draw = (/** @type {HTMLElement[]} */ some) => element('ul', { className: 'items' }, some);
  return label ? paged(label, items, (item) => item.textContent, draw) : draw(items);
}
