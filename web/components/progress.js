// Progress bars that follow the lab's stream without their view being drawn again.

import { progressText } from '../lib/format.js';
import { lab } from '../live.js';
import { div, element, span } from './dom.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Progress} Progress */

/** @type {WeakMap<Element, () => void>} */
const updaters = new WeakMap();

lab.addEventListener('progress', () => {
  for (const node of document.querySelectorAll('.progress')) updaters.get(node)?.();
});

/** A parent's is the sum of its parts', unless all that are left wait. @param {Job} job @returns {Progress} */
function latest(job) {
  const parts = (job.parts ?? []).map(latest);
  if (!parts.length || job.state === 'queued') {
    return (job.state === 'running' && lab.progress[job.id]) || job.progress;
  }
  const open = job.parts.filter(isActive);
  if (open.length && open.every(({ state }) => state === 'queued')) {
    const rest = open.length > 1 ? `, and ${open.length - 1} more` : '';
    return { ...open[0].progress, waits_for: (open[0].progress.waits_for ?? 'a machine') + rest };
  }
  return {
    phase: 'sampling',
    samples_done: parts.reduce((sum, part) => sum + part.samples_done, 0),
    samples_total: parts.reduce((sum, part) => sum + part.samples_total, 0),
  };
}

/** @param {Job} job @returns {HTMLElement} */
export function progressBar(job) {
  const bar = element('progress', { ariaLabel: 'Progress', max: 1 });
  const text = span('muted');
  const update = () => {
    const progress = latest(job);
    bar.value = progress.to_write_bytes
      ? (progress.written_bytes ?? 0) / progress.to_write_bytes
      : progress.samples_done / (progress.samples_total || 1);
    text.textContent = progressText(progress);
  };
  const node = div('progress', bar, text);
  updaters.set(node, update);
  update();
  return node;
}

/** @param {Job} job @returns {boolean} */
export function isActive(job) {
  return job.state === 'queued' || job.state === 'running';
}
