// Saves a chart as a PNG. Most charts mix SVG with text in HTML, so the browser is asked to draw a
// copy of the whole panel.

import { saveFile } from '../api.js';
import { action } from './controls.js';
import { div, element, panel, shape } from './dom.js';

const SHARPNESS = 2;

/** @param {HTMLElement} node @param {number} copyWidth @returns {HTMLElement} */
function copyOf(node, copyWidth) {
  const copy = /** @type {HTMLElement} */ (node.cloneNode(true));
  const canvases = node.querySelectorAll('canvas');
  // A copy of a canvas is blank.
  copy.querySelectorAll('canvas').forEach((blank, i) => {
    const { clientWidth: width, clientHeight: height } = canvases[i];
    blank.replaceWith(element('img', { src: canvases[i].toDataURL(), width, height }));
  });
  copy.classList.add('as-image');
  copy.style.width = `${copyWidth}px`;
  return copy;
}

/** @param {HTMLElement} node a panel */
async function saveImage(node) {
  // The image also has the columns that are scrolled out of sight.
  const unseen = [...node.querySelectorAll('.scroller')].map(
    (one) => one.scrollWidth - one.clientWidth,
  );
  const [width, height] = [node.offsetWidth + Math.max(0, ...unseen), node.offsetHeight];
  const rules = [...document.styleSheets].flatMap(({ cssRules }) => [...cssRules]);
  // As wide as the window, so that the same media queries apply.
  const size = {
    width: innerWidth,
    height: (height * innerWidth) / width,
    viewBox: `0 0 ${width} ${height}`,
  };
  const drawing = shape(
    'svg',
    { ...size, 'data-theme': document.documentElement.dataset.theme ?? 'light' },
    shape('style', {}, rules.map((rule) => rule.cssText).join('\n')),
    shape(
      'foreignObject',
      { width, height },
      element('body', {}, div('view', copyOf(node, width))),
    ),
  );
  const markup = new XMLSerializer().serializeToString(drawing);
  const image = element('img', { src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(width * SHARPNESS, height * SHARPNESS);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const title = node.querySelector('h2')?.textContent?.match(/[\p{L}\p{N}]+/gu) ?? ['chart'];
  saveFile(await canvas.convertToBlob(), `${title.join('-').toLowerCase().slice(0, 80)}.png`);
}

/** A panel with a button that saves it.
 * @param {string | [string, import('./dom.js').Child]} heading @param {import('./dom.js').Child[]} children */
export function chartPanel(heading, ...children) {
  const [title, aside] = Array.isArray(heading) ? heading : [heading];
  const save = action('Save image', () => saveImage(node), { harmless: true, className: 'small' });
  const node = panel([title, div('actions', aside, save)], ...children);
  return node;
}
