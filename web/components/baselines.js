// Jobs that are pinned under a name, within their project.

import { send } from '../api.js';
import { withQuery } from '../lib/address.js';
import { action, labelled, toast } from './controls.js';
import { div, element, empty, link, muted, panel, timeOf } from './dom.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Baseline} Baseline */

/** @param {string} name @param {string | null | undefined} project @returns {string} */
function pathOf(name, project) {
  return withQuery(`baselines/${encodeURIComponent(name)}`, { project });
}

/** @param {import('../types.js').Job} job */
export function pinPanel({ id, project }) {
  const box = element('input', { name: 'baseline', placeholder: 'release', autocomplete: 'off' });
  const pin = async () => {
    const name = box.value.trim();
    if (!name) throw new Error('Give the baseline a name.');
    if (name.includes('/')) throw new Error("A baseline's name cannot have a slash.");
    await send('PUT', pathOf(name, project), { job: id });
    toast(`This job is now the baseline ${name}.`);
  };
  return panel(
    'Pin as a baseline',
    muted(
      `Later jobs can be compared with it by name. It replaces a baseline of that name${project ? ` in the project ${project}` : ''}.`,
    ),
    div('filters', labelled('Baseline name', box), action('Pin', pin)),
  );
}

/** @param {Baseline[]} baselines @param {() => Promise<void>} onRemoved */
export function baselinesPanel(baselines, onRemoved) {
  const unpin = (/** @type {Baseline} */ { name, project }) =>
    action('Unpin', () => send('DELETE', pathOf(name, project)).then(onRemoved), {
      question: `Unpin the baseline ${name}? Its job stays.`,
      className: 'small danger',
      ariaLabel: `Unpin ${name}${project ? ` of ${project}` : ''}`,
    });
  /** @type {import('./table.js').Column<Baseline>[]} */
  const columns = [
    {
      heading: 'Baseline',
      cell: ({ name, job_id: job }) => link(`#/jobs/${job}`, name),
      style: 'name',
    },
    { heading: 'Project', cell: ({ project }) => project ?? '–' },
    { heading: 'Job', cell: ({ title }) => title, style: 'minor' },
    { heading: 'Pinned', cell: (baseline) => timeOf(baseline.pinned_at), style: 'number minor' },
    { heading: 'Actions', unseen: true, cell: unpin, style: 'number' },
  ];
  return panel(
    'Baselines',
    baselines.length
      ? table('Baselines', columns, baselines)
      : empty("There are none. A job's page can pin it."),
  );
}
