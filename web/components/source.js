// The code that was timed, as the daemon cuts it out of its runners.

import { get } from '../api.js';
import { button, div, element, muted } from './dom.js';
import { toast } from './controls.js';

/** @typedef {{file: string, line: number, code: string}} Excerpt */

/** @param {import('../types.js').Run} run */
async function showSource(run) {
  /** @type {{summary: string, excerpts: Excerpt[]}} */
  const { summary, excerpts } = await get(`catalog/source?run=${run.id}`);
  const dialog = element('dialog', { className: 'source', ariaLabel: `The code of ${run.name}` });
  const close = button('Close', () => dialog.close());
  const parts = excerpts.map(({ file, line, code }) =>
    div('', div('fine', `${file}, line ${line}`), div('code', element('pre', {}, code))),
  );
  const head = div('panel-head', element('h2', {}, run.name), close);
  dialog.append(div('stack', head, muted(summary.replaceAll('`', '')), parts));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** Only benchd's own workloads have any. @param {import('../types.js').Run} run @param {string} [className] */
export function sourceButton(run, className = '') {
  const show = () => showSource(run).catch((error) => toast(error.message, true));
  const more = { className, ariaLabel: `Show the code of ${run.title}` };
  return run.case && !run.code && run.state === 'done' && button('Code', show, more);
}
