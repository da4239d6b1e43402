// Runs as points on two axes, joined into curves or labelled one by one.

import { round } from '../lib/format.js';
import { extent, linearScale, logScale } from '../lib/scales.js';
import { div, element, fill, shape } from './dom.js';
import { SERIES_COLOURS } from './theme.js';

/** @typedef {{x: number, y: number, low?: number | null, high?: number | null, href: string, text: string, label?: string}} Dot */
/** A `plain` line has no markers. `stems` stand on the axis in place of a curve. `markAt` is a place on the axis.
 * @typedef {{label: string, dots: Dot[], plain?: boolean, stems?: boolean, markAt?: number}} Line */
/** @typedef {{label: string, format: (value: number) => string, log: boolean, binary: boolean}} Axis */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

const HEIGHT = 290;
const MARGIN = { left: 76, top: 26, right: 16, bottom: 44 };
const LETTER_WIDTH = 6.4;
/** Shapes repeat what the colours say. */
const MARKERS = [
  'm-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0',
  'm-3.6-3.6h7.2v7.2h-7.2z',
  'm0-5l5 8.5h-10z',
  'm0-5l5 5-5 5-5-5z',
  'm0 5l5-8.5h-10z',
  'm-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z',
  'm-4-5l9 5-9 5z',
];

/** @param {number} index @returns {string} */
export function seriesStyle(index) {
  return `series-${index % SERIES_COLOURS}`;
}

/** @param {Axis} axis @param {number[]} values @param {number} ticks */
function scaleOf({ log, binary }, values, ticks) {
  const [least, most] = extent(values);
  return log && least > 0
    ? logScale(least, most, ticks, binary)
    : linearScale(most * 1.08, ticks, binary);
}

/** The first place beside a point that is free; a label without one is left to the tooltip.
 * @param {string} text @param {number} x @param {number} y @param {Box[]} taken @param {number} width */
function placeLabel(text, x, y, taken, width) {
  const length = text.length * LETTER_WIDTH;
  const places = [0, -13, 13].flatMap((rise) =>
    [x + 8, x - 8 - length].map((left) => ({
      left,
      right: left + length,
      top: y + rise - 6,
      bottom: y + rise + 6,
    })),
  );
  const overlaps = (/** @type {Box} */ a, /** @type {Box} */ b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const free = places.find(
    (box) =>
      box.left > MARGIN.left && box.right < width && !taken.some((other) => overlaps(box, other)),
  );
  if (!free) return null;
  taken.push(free);
  return shape('text', { class: 'dot-label', x: free.left, y: free.bottom - 2 }, text);
}

/** @param {Line[]} lines @param {Axis} across @param {Axis} up @param {number} width */
function draw(lines, across, up, width) {
  const dots = lines.flatMap((line) => line.dots);
  const [right, bottom] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const xValues = dots.map((dot) => dot.x);
  const yValues = dots.flatMap((dot) => [dot.y, dot.low ?? dot.y, dot.high ?? dot.y]);
  const xScale = scaleOf(across, xValues, Math.max(3, Math.floor(width / 85)));
  const yScale = scaleOf(up, yValues, 6);
  const x = (/** @type {number} */ value) =>
    MARGIN.left + xScale.share(value) * (right - MARGIN.left);
  const y = (/** @type {number} */ value) => bottom - yScale.share(value) * (bottom - MARGIN.top);
  const text = (
    /** @type {string} */ content,
    /** @type {number[]} */ [left, top],
    anchor = 'middle',
  ) => shape('text', { x: left, y: top, 'text-anchor': anchor }, content);
  const title = (/** @type {Axis} */ axis) => axis.label + (axis.log ? ' (log scale)' : '');

  const grid = [
    ...xScale.ticks.map((tick) => `M${x(tick)} ${MARGIN.top}V${bottom}`),
    ...yScale.ticks.map((tick) => `M${MARGIN.left} ${y(tick)}H${right}`),
  ];
  const marks = lines.map(({ dots: own, plain, stems, markAt }, index) => {
    const points = own.map((dot) => `${x(dot.x)},${y(dot.y)}`).join(' ');
    const whiskers = own.map(
      (dot) => `M${x(dot.x)} ${stems ? bottom : y(dot.low ?? dot.y)}V${y(dot.high ?? dot.y)}`,
    );
    const markers = (plain ? [] : own).map((dot) => {
      const d = `M${x(dot.x)} ${y(dot.y)}${MARKERS[index % MARKERS.length]}`;
      const tip = shape('title', {}, dot.text);
      const marker = shape('path', { class: 'marker', d });
      return dot.href
        ? shape('a', { href: dot.href, tabindex: -1 }, tip, marker)
        : shape('g', {}, tip, marker);
    });
    const curve = !own[0]?.label && !stems && shape('polyline', { class: 'curve', points });
    const spread = shape('path', { class: 'whisker', d: whiskers.join('') });
    const mark =
      markAt != null &&
      shape('path', { class: 'curve mark', d: `M${x(markAt)} ${MARGIN.top}V${bottom}` });
    return shape('g', { class: seriesStyle(index) }, curve, spread, mark, markers);
  });
  const taken = dots.map((dot) => {
    return { left: x(dot.x) - 5, right: x(dot.x) + 5, top: y(dot.y) - 5, bottom: y(dot.y) + 5 };
  });
  return shape(
    'svg',
    { width, height: HEIGHT, role: 'group', 'aria-label': `${up.label} by ${across.label}` },
    shape('path', { class: 'grid', d: grid.join('') }),
    xScale.ticks.map((tick) => text(round(across.format(tick)), [x(tick), bottom + 16])),
    yScale.ticks.map((tick) => text(round(up.format(tick)), [MARGIN.left - 8, y(tick) + 4], 'end')),
    text(title(across), [(MARGIN.left + right) / 2, HEIGHT - 6]),
    text(title(up), [0, 12], 'start'),
    marks,
    dots.map((dot) => dot.label && placeLabel(dot.label, x(dot.x), y(dot.y), taken, width)),
  );
}

/** @param {Line[]} lines @param {Axis} across @param {Axis} up @param {AbortSignal} signal */
export function plot(lines, across, up, signal) {
  const area = div('xy-plot');
  let drawnWidth = 0;
  const resizing = new ResizeObserver(() => {
    if (area.clientWidth && area.clientWidth !== drawnWidth) {
      fill(area, draw(lines, across, up, (drawnWidth = area.clientWidth)));
    }
  });
  resizing.observe(area);
  signal.addEventListener('abort', () => resizing.disconnect());
  const entries = lines.map(({ label }, index) => {
    const marker = shape('path', { class: 'marker', d: `M6 6${MARKERS[index % MARKERS.length]}` });
    const box = { class: seriesStyle(index), width: 12, height: 12, 'aria-hidden': 'true' };
    return label && element('li', {}, shape('svg', box, marker), label);
  });
  return [area, element('ul', { className: 'legend' }, entries)];
}
