// One run's time: the median as a bar, its interval as a line, each sample as a dot.

import { element } from './dom.js';

/** @param {import('../types.js').Run} run @param {number} longest nanoseconds at full width @returns {HTMLElement} */
export function timeBar(run, longest) {
  /** @param {string} className @param {number} from @param {number} [to] */
  const mark = (className, from, to) => {
    const node = element('span', { className });
    node.style.left = `${(from / longest) * 100}%`;
    if (to !== undefined) node.style.width = `${((to - from) / longest) * 100}%`;
    return node;
  };
  const { median, ci_low: low, ci_high: high } = run.time_ns;
  return element(
    'div',
    { className: 'bar', ariaHidden: 'true' },
    median !== null && mark('median', 0, median),
    low !== null && high !== null && mark('interval', low, high),
    ...run.samples_ns.map((sample) => mark('sample', sample)),
  );
}
