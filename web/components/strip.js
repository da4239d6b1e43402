// Marks along a horizontal scale, which stretch with their row.

import { round } from '../lib/format.js';
import { div, shape, span } from './dom.js';

/** @typedef {import('../lib/scales.js').Scale} Scale */

const WIDTH = 1000;

/** @param {Scale} scale @param {(value: number) => string} format */
export function ruler(scale, format) {
  const labels = scale.ticks.map((tick) => {
    const label = span('', round(format(tick)));
    label.style.left = `${scale.share(tick) * 100}%`;
    return label;
  });
  return Object.assign(div('ruler', labels), { ariaHidden: 'true' });
}

/** @param {Scale} scale @returns the drawing, and pens for it; heights run from 0 to 100 */
export function strip(scale) {
  const x = (/** @type {number} */ value) =>
    (Math.max(0, Math.min(1, scale.share(value))) * WIDTH).toFixed(1);
  const box = { viewBox: `0 0 ${WIDTH} 100`, preserveAspectRatio: 'none', 'aria-hidden': 'true' };
  const node = shape('svg', { class: 'strip', ...box });
  const draw = (/** @type {string} */ style, /** @type {string} */ d) =>
    node.append(shape('path', { class: style, d }));
  draw('grid', scale.ticks.map((tick) => `M${x(tick)} 0V100`).join(''));
  return {
    node,
    /** @param {string} style @param {number} from @param {number} to */
    bar: (style, from, to) => draw(style, `M${x(from)} 18H${x(to)}V82H${x(from)}Z`),
    /** @param {string} style @param {number} value */
    tick: (style, value) => draw(style, `M${x(value)} 12V88`),
    /** @param {(number | null)[] | null | undefined} ends */
    interval: (ends) => {
      const [low, high] = ends ?? [];
      if (low == null || high == null) return;
      draw('interval', `M${x(low)} 36V64M${x(low)} 50H${x(high)}M${x(high)} 36V64`);
    },
    /** They are spread over the height, so that equal ones stay apart. @param {string} style @param {number[]} values */
    dots: (style, values) => {
      const y = (/** @type {number} */ i) => Math.round(28 + ((0.5 + i * 0.618) % 1) * 44);
      draw(style, values.map((value, i) => `M${x(value)} ${y(i)}h0`).join(''));
    },
  };
}
