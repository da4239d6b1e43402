// A job's curves over what it swept, and its cases' time against their memory.

import { capitalised, duration, named, size, words } from '../lib/format.js';
import { extent } from '../lib/scales.js';
import { formatFor, isBinary, metricLabel, unitOf } from '../lib/metrics.js';
import { findSweeps } from '../lib/sweeps.js';
import { select } from './controls.js';
import { div, fill, remarks, remember } from './dom.js';
import { chartPanel } from './image.js';
import { plot } from './plot.js';

/** @typedef {import('../types.js').Run} Run */

const TIME = { label: 'Median time', format: duration, log: true, binary: false };

/** @param {number[]} values @returns {boolean} */
function isWide(values) {
  const [least, most] = extent(values);
  return least > 0 && most / least > 8;
}

/** @param {Run} run @param {number} x @param {string} metric @returns {import('./plot.js').Dot[]} none if the run lacks it */
function metricDots(run, x, metric) {
  const { median: y, ci_low: low, ci_high: high, unit } = run.metrics[metric] ?? {};
  if (y == null) return [];
  return [
    { x, y, low, high, text: `${run.name}: ${formatFor(unit)(y)}`, href: `#/runs/${run.id}` },
  ];
}

/** @param {import('../lib/sweeps.js').Sweep} sweep @param {string | null} chosen a metric @param {AbortSignal} signal */
function sweepPanel({ setting, context, curves, offAxis }, chosen, signal) {
  const runs = curves.flatMap(({ points }) => points.map(({ run }) => run));
  // Across sizes a rate says more than a time, so it is the default.
  const asRate = runs.every((run) => run.metrics.bandwidth);
  const metric = chosen ?? (asRate ? 'bandwidth' : 'time');
  const lines = curves
    .map(({ label, points }) => ({
      label,
      dots: points.flatMap(({ x, run }) => metricDots(run, x, metric)),
    }))
    .filter(({ dots }) => dots.length);
  if (!lines.length) return null;
  const subject = setting === 'file_sizes' ? 'file size' : words(setting);
  const format = (/** @type {number} */ value) => named(setting, value);
  const across = { label: capitalised(subject), format, log: setting !== 'level', binary: true };
  const log = isWide(lines.flatMap(({ dots }) => dots.map((dot) => dot.y)));
  const label = !chosen && asRate ? 'Throughput' : metricLabel(metric);
  const unit = unitOf(runs, metric);
  const up = { label, format: formatFor(unit, true), log, binary: isBinary(unit) };
  return chartPanel(
    `${label} by ${subject}${context && `: ${context}`}`,
    plot(lines, across, up, signal),
    remarks(
      offAxis.flatMap((run) =>
        metricDots(run, 0, metric).map(
          ({ y }) =>
            `${capitalised(subject)} ${named(setting, run.case[setting])} has no place on this axis. ${run.title} has ${formatFor(unit)(y)}.`,
        ),
      ),
    ),
  );
}

/** @param {Run[]} runs @param {URLSearchParams} query @param {AbortSignal} signal */
function memoryPanel(runs, query, signal) {
  const measured = runs.filter(
    (run) => run.state === 'done' && run.peak_rss_bytes && run.metrics.time,
  );
  const ofWork = (/** @type {string} */ work) => measured.filter((run) => run.work === work);
  const works = [...new Set(measured.map((run) => run.work))].filter((work) => ofWork(work)[1]);
  if (!works.length) return null;
  const area = div('');
  const show = (/** @type {string} */ work) => {
    const dots = ofWork(work).flatMap((run) => {
      const own = metricDots(run, run.peak_rss_bytes ?? 0, 'time');
      return own.map((dot) => ({ ...dot, label: run.title, text: `${dot.text}, ${size(dot.x)}` }));
    });
    const log = isWide(dots.map((dot) => dot.x));
    const across = { label: 'Peak memory', format: size, log, binary: true };
    const up = { ...TIME, log: isWide(dots.map((dot) => dot.y)) };
    fill(area, plot([{ label: '', dots }], across, up, signal));
  };
  const chosen = works.find((work) => work === query.get('work')) ?? works[0];
  show(chosen);
  const choice = select('Work', works, chosen, (work) => {
    remember(query, { work });
    show(work);
  });
  return chartPanel(['Time against memory', works.length > 1 && choice], area);
}

/** @param {Run[]} runs @param {URLSearchParams} query @param {AbortSignal} signal */
export function jobCharts(runs, query, signal) {
  const sweeps = findSweeps(runs).flatMap(
    (sweep) => sweepPanel(sweep, query.get('metric'), signal) ?? [],
  );
  const memory = memoryPanel(runs, query, signal);
  return (sweeps.length > 0 || memory) && div('chart-grid', sweeps, memory);
}
