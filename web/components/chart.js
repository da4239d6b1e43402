// The one place that knows uPlot.

import { duration, moment } from '../lib/format.js';
import uPlot from '../vendor/uplot/uPlot.esm.js';

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00'];
const HEIGHT = 340;

/** @typedef {{label: string, points: import('../types.js').Point[]}} Line */

/** @param {Line} line @param {number} index @returns {uPlot.Series} */
function seriesOptions(line, index) {
  const colour = COLOURS[index % COLOURS.length];
  return {
    label: line.label,
    stroke: colour,
    width: 2,
    dash: index < COLOURS.length ? undefined : [6, 4],
    spanGaps: true,
    points: { show: line.points.length <= 200 || undefined, size: 7, fill: colour },
    value: (_, value) => duration(value),
  };
}

/** Pads the range, which also gives a single point something to stand in.
 * @param {uPlot} _ @param {number} min @param {number} max @returns {uPlot.Range.MinMax} */
function timeRange(_, min, max) {
  const padding = (max - min) * 0.03 || 30;
  return [min - padding, max + padding];
}

/**
 * Draws median time against the calendar. `container` must be in the document.
 * @param {HTMLElement} container @param {Line[]} lines @param {AbortSignal} signal
 */
export function drawHistory(container, lines, signal) {
  const style = getComputedStyle(container);
  const rule = { stroke: style.getPropertyValue('--line'), width: 1 };
  const axis = { stroke: style.getPropertyValue('--muted'), grid: rule, ticks: rule };
  const data = uPlot.join(
    lines.map(({ points }) => [
      points.map((point) => Date.parse(point.time) / 1000),
      points.map((point) => point.median_ns),
    ]),
  );
  const chart = new uPlot(
    {
      width: container.clientWidth,
      height: HEIGHT,
      scales: { x: { range: timeRange }, y: { range: (_, __, max) => [0, max * 1.1] } },
      axes: [axis, { ...axis, size: 70, values: (_, ticks) => ticks.map(duration) }],
      series: [
        { label: 'Time', value: (_, value) => moment(value && value * 1000) },
        ...lines.map(seriesOptions),
      ],
    },
    data,
    container,
  );
  const resizing = new ResizeObserver(() =>
    chart.setSize({ width: container.clientWidth, height: HEIGHT }),
  );
  resizing.observe(container);
  signal.addEventListener('abort', () => {
    resizing.disconnect();
    chart.destroy();
  });
}
