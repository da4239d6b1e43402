// A flame graph, with callers above what they call. With a base, its colours show the difference.

import { boxesUnder } from '../lib/flames.js';
import { percentChange, percentage } from '../lib/format.js';
import { button, div, element, fill, span } from './dom.js';

/** @typedef {import('../lib/flames.js').Frame} Frame */

const ROW_REM = 1.5;
/** Sampling alone moves a frame by less than this share of itself, or of the whole. */
const NOISE = { own: 0.1, whole: 0.01 };

/** @param {Frame} frame @returns {string} */
function styleOf({ share, before }) {
  const change = Math.abs(share - before) / Math.max(share, before);
  if (change < NOISE.own || Math.abs(share - before) < NOISE.whole) return '';
  return `${share > before ? 'slower' : 'faster'} depth-${change > 0.5 ? 3 : change > 0.25 ? 2 : 1}`;
}

/** @param {Frame} root */
export function flameGraph(root) {
  const compared = root.before > 0;
  const [area, tools] = [div('flames'), div('actions')];
  const help = 'Width is time on the processor. Click a function to enlarge it.';
  const detail = element('p', { className: 'fine', ariaLive: 'polite' }, help);
  const describe = (/** @type {Frame} */ { name, share, before }) => {
    const change = before ? `${percentChange(share / before)} against the base` : 'new';
    return `${name}: ${percentage(share)} of the time${compared ? `, ${change}` : ''}`;
  };
  const draw = (/** @type {Frame} */ top) => {
    const boxes = boxesUnder(top);
    area.style.height = `${(Math.max(0, ...boxes.map(({ depth }) => depth)) + 1) * ROW_REM}rem`;
    fill(
      area,
      boxes.map(({ frame, depth, left, width }) => {
        const tell = () => (detail.textContent = describe(frame));
        const node = button(frame.name, () => draw(frame), {
          className: compared ? styleOf(frame) : '',
          title: describe(frame),
          onfocus: tell,
          onpointerenter: tell,
        });
        Object.assign(node.style, {
          top: `${depth * ROW_REM}rem`,
          left: `${left * 100}%`,
          width: `${width * 100}%`,
        });
        return node;
      }),
    );
    fill(
      tools,
      compared && div('key', span('slower', 'takes longer'), span('faster', 'takes less')),
      top !== root && button('Show all', () => draw(root), { className: 'small' }),
    );
  };
  draw(root);
  return div('stack', tools, div('scroller tall', area), detail);
}
