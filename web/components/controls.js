// Inputs, and buttons that change something.

import { access, download, send } from '../api.js';
import { metricLabel } from '../lib/metrics.js';
import { curlCommand } from '../lib/spec.js';
import { button, div, element, span } from './dom.js';

const TOAST_MS = 8000;
const TYPING_PAUSE_MS = 250;
const EXPORTS = { html: 'Report', csv: 'CSV', md: 'Markdown' };

/** @param {string} message @param {boolean} [bad] */
export function toast(message, bad) {
  document.querySelector('.toast')?.remove();
  const node = element('p', { className: bad ? 'toast bad' : 'toast', role: 'alert' }, message);
  document.body.append(node);
  setTimeout(() => node.remove(), TOAST_MS);
}

/** @param {string} question @param {string} yes @returns {Promise<boolean>} */
export function confirmed(question, yes) {
  const dialog = element('dialog', { ariaLabel: question }, element('p', {}, question));
  dialog.append(
    div(
      'actions',
      button('Keep', () => dialog.close()),
      button(yes, () => dialog.close('yes'), { className: 'danger' }),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    }),
  );
}

/**
 * A button for a request that needs the role `write`, unless it is `harmless`.
 * @param {string} label @param {() => Promise<unknown>} work
 * @param {{question?: string, harmless?: boolean} & Partial<HTMLButtonElement>} [options]
 */
export function action(label, work, { question, harmless, ...more } = {}) {
  const allowed = harmless || access.write;
  const onclick = async (/** @type {MouseEvent} */ event) => {
    // The second click of a double click may land on a button that has been drawn anew.
    if (event.detail > 1) return;
    if (node.ariaBusy || (question && !(await confirmed(question, label)))) return;
    node.ariaBusy = 'true';
    await work().catch((error) => toast(error.message, true));
    node.ariaBusy = null;
  };
  const node = button(label, onclick, more);
  if (!allowed) Object.assign(node, { disabled: true, title: 'This token may only read.' });
  return node;
}

/** Submits a job, and goes to its page. @param {string} path @param {unknown} body */
export async function startJob(path, body) {
  location.hash = `#/jobs/${(await send('POST', path, body)).id}`;
}

/** @param {string} label @param {HTMLElement} control */
export function labelled(label, control) {
  return element('label', { className: 'labelled' }, span('', label), control);
}

/**
 * @param {string} label @param {(string | [string, string])[]} options values, or [value, text]
 * @param {string | null} value @param {(value: string) => void} onChange
 */
export function select(label, options, value, onChange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (value && !pairs.some(([key]) => key === value)) pairs.push([value, value]);
  const node = element(
    'select',
    { name: label, ariaLabel: label, onchange: () => onChange(node.value) },
    pairs.map(([key, text]) => element('option', { value: key, selected: key === value }, text)),
  );
  return labelled(label, node);
}

/** @param {string[]} names @param {string | null} chosen null for time @param {(name: string) => void} onChange */
export function metricMenu(names, chosen, onChange) {
  const value = chosen ?? 'time';
  const all = new Set([...names, value]);
  return select(
    'Metric',
    [...all].map((name) => [name, metricLabel(name)]),
    value,
    onChange,
  );
}

/** @param {string} path @param {string} name of the file, without its ending
 * @param {{className?: string}} [options] */
export function exportButtons(path, name, { className = 'small' } = {}) {
  return Object.entries(EXPORTS).map(([format, label]) => {
    const address = `${path}${path.includes('?') ? '&' : '?'}format=${format}`;
    return action(label, () => download(address, `${name}.${format}`), {
      harmless: true,
      className,
      ariaLabel: `Download as ${label}`,
    });
  });
}

/** A search box reports a pause in the typing, and any other only a finished value.
 * @param {string} label @param {Partial<HTMLInputElement>} properties @param {(value: string) => void} onChange */
export function input(label, properties, onChange) {
  let reported = properties.value ?? '';
  let typing = 0;
  const report = () => {
    if (node.value !== reported && node.isConnected) onChange((reported = node.value));
  };
  const oninput = () => {
    clearTimeout(typing);
    if (node.type === 'search') typing = setTimeout(report, TYPING_PAUSE_MS);
  };
  const node = element('input', { name: label, ...properties, oninput, onchange: report });
  return labelled(label, node);
}

/** @param {Partial<HTMLInputElement>} properties @param {(checked: boolean) => void} onChange */
export function checkbox(properties, onChange) {
  const onchange = () => onChange(node.checked);
  const node = element('input', { type: 'checkbox', ...properties, onchange });
  return node;
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} onChange @param {Partial<HTMLInputElement>} [more] */
export function chip(label, checked, onChange, more) {
  const box = checkbox({ name: label, checked, ...more }, onChange);
  return element('label', { className: 'chip', title: more?.title ?? '' }, box, label);
}

/** @template Item @param {Item[]} list @param {Item} item @param {boolean} wanted @returns {Item[]} */
export function toggled(list, item, wanted) {
  const others = list.filter((other) => other !== item);
  return wanted ? [...others, item] : others;
}

/** @param {string} path under the API @param {unknown} body */
export function curlBox(path, body) {
  const text = curlCommand(new URL(`api/v1/${path}`, location.href).href, body, access.tokens);
  const code = element('code', {}, text);
  const copy = async () => {
    getSelection()?.selectAllChildren(code);
    // A lab's plain HTTP has no clipboard API.
    await (navigator.clipboard?.writeText(text) ?? document.execCommand('copy'));
    toast('Copied.');
  };
  const copyButton = action('Copy', copy, { harmless: true, className: 'small' });
  return div('code', element('pre', {}, code), copyButton);
}
