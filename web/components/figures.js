// A job's numbers in a table, and what to know before believing them.

import {
  capitalised,
  count,
  counted,
  duration,
  named,
  rate,
  size,
  words,
  withUnits,
} from '../lib/format.js';
import { formatFor, isTimedPerMiB, metricLabel, unitOf } from '../lib/metrics.js';
import { chip } from './controls.js';
import { badge, div, element, fill, link, panel, remember } from './dom.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('./table.js').Column<Run>} Column */

/** @param {string} heading @param {(run: Run) => number | null | undefined} order @param {(value: number) => string} format @returns {Column} */
function figure(heading, order, format) {
  const cell = (/** @type {Run} */ run) => {
    const value = order(run);
    return value == null ? '–' : format(value);
  };
  return { heading, order, cell, style: 'number' };
}

/** @param {Run[]} runs @param {Run} run @returns {string} */
export function nameAmong(runs, run) {
  return run.work === run.title || runs.every(({ work }) => work === run.work)
    ? run.title
    : `${withUnits(run.work)}: ${run.title}`;
}

const samples = (/** @type {number} */ value) => counted(value, 'sample');

export const FIGURES = [
  figure('Median', (run) => (isTimedPerMiB(run) ? null : run.time_ns.median), duration),
  figure('Time per MiB', (run) => (isTimedPerMiB(run) ? run.time_ns.median : null), duration),
  figure(
    'Margin',
    (run) => run.margin_of_error_percent,
    (value) => `±${value.toFixed(1)}%`,
  ),
  figure('Fastest', (run) => run.time_ns.min, duration),
  figure('Slowest', (run) => run.time_ns.max, duration),
  figure('Throughput', (run) => run.bytes_per_second || null, rate),
  figure(
    'I/O rate',
    (run) => (run.case?.access === 'sequential' ? null : run.io_operations_per_second),
    (value) => `${count(value)} IOPS`,
  ),
  ...['p50', 'p99', 'p999', 'max'].map((name) =>
    figure(`Latency ${name}`, (run) => run.latency_ns?.[name], duration),
  ),
  figure('Sync latency p99', (run) => run.sync_latency_ns?.p99, duration),
  ...['p99', 'max'].map((name) =>
    figure(`Loop delay ${name}`, (run) => run.loop_delay_ns?.[name], duration),
  ),
  figure('Depth at the drive', (run) => run.device_queue_depth, count),
  figure('Output', (run) => run.output_bytes, size),
  figure('Peak memory', (run) => run.peak_rss_bytes, size),
  figure('Memory growth', (run) => run.rss_growth_bytes, size),
  figure('Taken', (run) => run.samples_dropped?.count ?? (run.samples_ns.length || null), samples),
];

/** @param {Run[]} runs @returns {Column[]} */
export function counterColumns(runs) {
  const names = [...new Set(runs.flatMap((run) => Object.keys(run.counters ?? {})))];
  return names.map((name) => {
    const unit = runs.map((run) => run.counter_units?.[name]?.unit).find((one) => one != null);
    return figure(
      capitalised(words(name)),
      (run) => run.counters?.[name],
      unit != null
        ? formatFor(unit)
        : (value) =>
            /_(ns|bytes|bytes_per_second)$/.test(name) ? named(name, value) : count(value),
    );
  });
}

/** @param {Run[]} runs @param {string} metric @returns {Column} */
function metricColumn(runs, metric) {
  const order = (/** @type {Run} */ run) => run.metrics?.[metric]?.median;
  return figure(`${metricLabel(metric)}, median`, order, formatFor(unitOf(runs, metric)));
}

/** The main metric of a run that has no time. @param {Run} run */
function resultOf(run) {
  return run.source && run.time_ns.median == null ? Object.values(run.metrics ?? {})[0] : undefined;
}

/** Each run has its own unit here. @type {Column} */
const RESULT = {
  heading: 'Result',
  order: (run) => resultOf(run)?.median,
  cell: (run) => formatFor(resultOf(run)?.unit ?? '')(resultOf(run)?.median),
  style: 'number',
};

/** @param {Run[]} runs @param {URLSearchParams} query @param {string} [metric] it gets the first column */
export function figuresPanel(runs, query, metric = 'time') {
  const figures = [metric === 'time' ? RESULT : metricColumn(runs, metric), ...FIGURES];
  const area = div('');
  const nameOf = (/** @type {Run} */ run) => nameAmong(runs, run);
  /** @type {Column} */
  const first = {
    heading: 'Case',
    order: nameOf,
    cell: (run) => [
      link(`#/runs/${run.id}`, nameOf(run)),
      run.state !== 'done' && badge(run.state),
    ],
    style: 'name pinned',
  };
  const show = () => {
    const columns = query.has('counters') ? counterColumns(runs) : figures;
    const filled = columns.filter((column) => runs.some((run) => column.order?.(run) != null));
    fill(area, table('Figures', [first, ...filled], runs, { query }));
  };
  const switcher = chip('Counters per iteration', query.has('counters'), (wanted) => {
    remember(query, { counters: wanted && 1 });
    show();
  });
  show();
  return panel(['Figures', switcher], area);
}

/** Warnings of one kind are folded under the first, each with its own words. @param {Run[]} runs */
export function warningsPanel(runs) {
  /** @type {Map<string, HTMLElement[]>} */
  const kinds = new Map();
  for (const run of runs) {
    for (const text of [run.error && `${run.state}: ${run.error}`, ...run.warnings]) {
      if (!text) continue;
      const key =
        run.error && text.endsWith(run.error)
          ? run.state
          : text.replace(/[\d.]+( ?[KMG]?i?B| ?[nµm]?s\b)?|s\b/g, '');
      const subject = runs.length > 1 && [link(`#/runs/${run.id}`, nameAmong(runs, run)), ': '];
      kinds.set(key, [
        ...(kinds.get(key) ?? []),
        element('p', {}, subject, subject ? text : capitalised(text), '.'),
      ]);
    }
  }
  const items = [...kinds.values()].map(([first, ...others]) => {
    const summary = element('summary', { className: 'fine' }, `${others.length} more of this kind`);
    return element('li', {}, first, others.length > 0 && element('details', {}, summary, others));
  });
  if (!items.length) return null;
  const node = panel(
    'Before you trust these numbers',
    element('ul', { className: 'remarks' }, items),
  );
  node.classList.add('warning');
  return node;
}
