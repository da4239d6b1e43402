import { progressText } from '../lib/format.js';
import { element } from './dom.js';

/** @param {import('../types.js').Progress} progress @returns {HTMLElement} */
export function progressBar(progress) {
  const value = progress.to_write_bytes ? progress.written_bytes : progress.samples_done;
  const max = progress.to_write_bytes || progress.samples_total || 1;
  return element(
    'div',
    { className: 'progress' },
    element('progress', { max, value, ariaLabel: 'Progress' }),
    progressText(progress),
  );
}
