// Builds elements. Strings only ever become text nodes, so nothing from a user is read as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, ...children);
  return node;
}

/** @param {HTMLElement} node @param {Child[]} children */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
}

/** @param {Child[]} children @returns {HTMLElement} */
export function panel(...children) {
  return element('section', { className: 'panel' }, ...children);
}

/** @param {string} state @returns {HTMLElement} */
export function stateLabel(state) {
  return element('span', { className: `state ${state}` }, state.replaceAll('_', ' '));
}

/** @param {string[]} lines @returns {Child} */
export function remarks(lines) {
  const items = [...new Set(lines)].map((line) => element('li', {}, line));
  return items.length > 0 && element('ul', { className: 'remarks' }, ...items);
}
