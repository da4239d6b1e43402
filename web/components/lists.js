// Jobs and machines as they appear in several views.

import { send } from '../api.js';
import { counted, size } from '../lib/format.js';
import { action } from './controls.js';
import { badge, div, element, link, span, timeOf } from './dom.js';
import { originTags } from './origin.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Machine} Machine */

/** @param {string} name */
export function machineLink(name) {
  return link(`#/machines/${encodeURIComponent(name)}`, name);
}

/** @param {Job} job @returns {string} */
export function placeOf(job) {
  const listed = job.settings.machines;
  if (!job.parent && Array.isArray(listed) && listed.length <= 2) return listed.join(', ');
  return job.children.length ? counted(job.children.length, 'machine') : (job.machine ?? '–');
}

/** A job is done if any of it is, which alone would hide the rest. @param {Job} job */
export function jobBadge({ state, error, runs = [] }) {
  const short = error || runs.some((run) => run.state !== 'done');
  return state === 'done' && short ? badge('unclear', 'partly done') : badge(state);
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
        cell: (job) => [link(`#/jobs/${job.id}`, job.title), div('origin fine', originTags(job))],
        style: 'name',
      },
      { heading: 'State', cell: jobBadge },
      { heading: 'Ran on', cell: placeOf },
      { heading: 'Platform', cell: (job) => job.platform ?? '–', style: 'minor' },
      { heading: 'Size', cell: (job) => counted(job.case_count, 'case'), style: 'number minor' },
      { heading: 'Submitted', cell: (job) => timeOf(job.created_at), style: 'number minor' },
    ],
    jobs,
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

/** @param {HTMLElement[]} items */
export function itemList(items) {
  return element('ul', { className: 'items' }, items);
}
