// A job's curves over what it swept, and its cases' time against their memory.

import { capitalised, duration, named, rate, size, words } from '../lib/format.js';
import { extent } from '../lib/scales.js';
import { findSweeps } from '../lib/sweeps.js';
import { select } from './controls.js';
import { div, fill, panel, remember } from './dom.js';
import { plot } from './plot.js';

/** @typedef {import('../types.js').Run} Run */

const TIME = { label: 'Median time', format: duration, log: true, binary: false };

/** @param {number[]} values @returns {boolean} */
function isWide(values) {
  const [least, most] = extent(values);
  return most / least > 8;
}

/** @param {Run} run @param {number} x @param {boolean} asRate @returns {import('./plot.js').Dot} */
function dotOf(run, x, asRate) {
  const [y, low, high] = ['median', 'ci_low', 'ci_high'].map((name) => {
    const time = run.time_ns[name];
    return time && asRate ? ((run.bytes ?? 0) * 1e9) / time : time;
  });
  const text = `${run.name}: ${(asRate ? rate : duration)(y)}`;
  return { x, y: y ?? 0, low, high, text, href: `#/runs/${run.id}` };
}

/** @param {import('../lib/sweeps.js').Sweep} sweep @param {AbortSignal} signal */
function sweepPanel({ setting, context, curves }, signal) {
  const asRate = curves.every(({ points }) => points.every(({ run }) => run.bytes));
  const lines = curves.map(({ label, points }) => ({
    label,
    dots: points.map(({ x, run }) => dotOf(run, x, asRate)),
  }));
  const subject = setting === 'file_sizes' ? 'file size' : words(setting);
  const format = (/** @type {number} */ value) => named(setting, value);
  const across = { label: capitalised(subject), format, log: setting !== 'level', binary: true };
  const log = isWide(lines.flatMap(({ dots }) => dots.map((dot) => dot.y)));
  const perSecond = (/** @type {number} */ value) => `${size(value)}/s`;
  const up = asRate
    ? { label: 'Throughput', format: perSecond, log, binary: true }
    : { ...TIME, log };
  const title = `${asRate ? 'Throughput' : 'Time'} by ${subject}${context && `: ${context}`}`;
  return panel(title, plot(lines, across, up, signal));
}

/** @param {Run[]} runs @param {URLSearchParams} query @param {AbortSignal} signal */
function memoryPanel(runs, query, signal) {
  const measured = runs.filter((run) => run.state === 'done' && run.peak_rss_bytes);
  const ofWork = (/** @type {string} */ work) => measured.filter((run) => run.work === work);
  const works = [...new Set(measured.map((run) => run.work))].filter((work) => ofWork(work)[1]);
  if (!works.length) return null;
  const area = div('');
  const show = (/** @type {string} */ work) => {
    const dots = ofWork(work).map((run) => {
      const dot = dotOf(run, run.peak_rss_bytes ?? 0, false);
      return { ...dot, label: run.title, text: `${dot.text}, ${size(dot.x)}` };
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
  return panel(['Time against memory', works.length > 1 && choice], area);
}

/** @param {Run[]} runs @param {URLSearchParams} query @param {AbortSignal} signal */
export function jobCharts(runs, query, signal) {
  const sweeps = findSweeps(runs).map((sweep) => sweepPanel(sweep, signal));
  const memory = memoryPanel(runs, query, signal);
  return (sweeps.length > 0 || memory) && div('chart-grid', sweeps, memory);
}
