// Builds elements. Strings only ever become text nodes, so nothing from a user is read as markup.

import { withQuery } from '../lib/address.js';
import { moment } from '../lib/format.js';

/** @typedef {Node | string | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */

const FOCUSABLE = 'a, button, input, select, textarea, summary, [tabindex]';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  append(node, children);
  return node;
}

/** @param {Element} node @param {Child[]} children */
function append(node, children) {
  for (const child of children.flat(2)) if (child) node.append(child);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children @returns {SVGElement} */
export function shape(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  append(node, children);
  return node;
}

/** @param {Element} node @returns {string} what tells a control from its neighbours */
function identityOf(node) {
  const name = node.id || node.getAttribute('href') || node.getAttribute('name');
  return `${node.tagName} ${name ?? node.ariaLabel ?? node.textContent}`;
}

/** What the user opened or scrolled stays so when it is drawn again.
 * @param {Element} node @returns {() => void} restores it */
function notePlaces(node) {
  const summaries = () => [...node.querySelectorAll('summary')];
  const scrollers = () => [...node.querySelectorAll('.scroller')];
  const opened = summaries().flatMap((one) => (one.matches('[open] > *') ? one.textContent : []));
  const offsets = new Map(
    scrollers().map((one) => [one.ariaLabel, { left: one.scrollLeft, top: one.scrollTop }]),
  );
  return () => {
    for (const one of summaries())
      if (opened.includes(one.textContent)) one.parentElement?.setAttribute('open', '');
    for (const one of scrollers()) {
      const offset = offsets.get(one.ariaLabel);
      if (offset?.left || offset?.top) one.scrollTo(offset);
    }
  };
}

/** Keyboard focus moves on to the same control among the new children, or else stays near. @param {Element} node @param {Child[]} children */
export function fill(node, ...children) {
  const active = document.activeElement;
  const focused = active && active !== node && node.contains(active) && identityOf(active);
  const restorePlaces = notePlaces(node);
  node.replaceChildren();
  append(node, children);
  restorePlaces();
  const controls = focused ? [...node.querySelectorAll(FOCUSABLE)] : [];
  const heir = controls.find((control) => identityOf(control) === focused);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  if (focused && document.activeElement === document.body && node instanceof HTMLElement) {
    node.tabIndex = -1;
    node.focus({ preventScroll: true });
  }
}

/** @param {string} className @param {Child[]} children */
export function div(className, ...children) {
  return element('div', { className }, ...children);
}

/** @param {string} className @param {Child[]} children */
export function span(className, ...children) {
  return element('span', { className }, ...children);
}

/** @param {Child[]} children */
export function muted(...children) {
  return element('p', { className: 'muted' }, ...children);
}

/** @param {string} href @param {Child[]} children */
export function link(href, ...children) {
  return element('a', { href }, ...children);
}

/** To another site. Only an http or https address becomes a link. @param {string | null | undefined} href @param {Leaf} content */
export function webLink(href, content) {
  return href && /^https?:\/\//i.test(href)
    ? element('a', { href, rel: 'noreferrer' }, content)
    : content;
}

/** @param {string} href @param {string} label @param {string} [style] */
export function linkButton(href, label, style = '') {
  return element('a', { href, className: `button ${style}` }, label);
}

/** @param {string} label @param {(event: MouseEvent) => unknown} onclick @param {Partial<HTMLButtonElement>} [more] */
export function button(label, onclick, more) {
  return element('button', { type: 'button', onclick, ...more }, label);
}

/** @param {Child} title @param {Child} summary @param {Child[]} actions */
export function pageHead(title, summary, ...actions) {
  const text = div('', element('h1', {}, title), summary && div('summary', summary));
  return div('page-head', text, div('actions', ...actions));
}

/** @param {string | [string, Child]} heading a title, or one with controls beside it @param {Child[]} children */
export function panel(heading, ...children) {
  const [title, aside] = Array.isArray(heading) ? heading : [heading];
  const head = div('panel-head', element('h2', {}, title), aside && div('actions', aside));
  return element('section', { className: 'panel' }, head, ...children);
}

/** The sentence that a result begins with. @param {Child[]} children */
export function answer(...children) {
  return element('p', { className: 'answer' }, ...children);
}

/** In place of a whole view. @param {Child[]} children */
export function notice(...children) {
  return element('section', { className: 'panel notice' }, ...children);
}

/** In place of a panel's content. @param {Child[]} children */
export function empty(...children) {
  return element('p', { className: 'empty' }, ...children);
}

/** @param {string} state @param {string} [text] */
export function badge(state, text = state.replaceAll('_', ' ')) {
  return span(`badge ${state}`, text);
}

/** @param {string | null} time */
export function timeOf(time) {
  return time ? element('time', { dateTime: time, title: time }, moment(time)) : '–';
}

/** @param {Child[]} lines */
export function remarks(lines) {
  const items = [...new Set(lines)].filter(Boolean).map((line) => element('li', {}, line));
  return items.length > 0 && element('ul', { className: 'remarks' }, items);
}

/** @param {[string, Child][]} pairs those without a value are left out */
export function facts(pairs) {
  const rows = pairs.filter(([, value]) => value);
  return element(
    'dl',
    { className: 'facts' },
    rows.map(([name, value]) => [element('dt', {}, name), element('dd', {}, value)]),
  );
}

/** Puts a choice into the address, without a new entry in the browser's history.
 * @param {URLSearchParams} query @param {import('../lib/address.js').Parameters} changes */
export function remember(query, changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  const path = location.hash.split('?')[0] || '#/';
  history.replaceState(null, '', withQuery(path, Object.fromEntries(query)));
}
