// Metrics as people read them. The API gives each one's unit, and which way is better.

import { capitalised, duration, percentChange, size, words } from './format.js';

/** @typedef {import('../types.js').Figure} Figure */

const COUNTER = 'counter:';
const LABELS = new Map([
  ['cpu', 'CPU time'],
  ['peak_rss', 'Peak memory'],
  ['rss_growth', 'Memory growth'],
  ['all', 'All metrics'],
]);

/** A counter keeps the name that its tool gave it. @param {string} name @returns {string} */
export function metricLabel(name) {
  if (name.includes(',')) return name.split(',').map(metricLabel).join(', ');
  if (name.startsWith(COUNTER)) return name.slice(COUNTER.length);
  return (
    LABELS.get(name) ?? capitalised(words(name).replace('iops', 'IOPS').replace('p999', 'p99.9'))
  );
}

/** For the middle of a sentence. @param {string} name @returns {string} */
export function metricWords(name) {
  const label = metricLabel(name);
  return name.startsWith(COUNTER)
    ? label
    : label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());
}

/** @param {number} value @param {boolean} brief @returns {string} */
function amount(value, brief) {
  if (Math.abs(value) < 1000) return value.toLocaleString('en', { maximumSignificantDigits: 3 });
  return value.toLocaleString(
    'en',
    brief ? { notation: 'compact', maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** `brief` suits an axis, which has no room for a counter's unit.
 * @param {string} unit @param {boolean} [brief] @returns {(value: Figure | undefined) => string} */
export function formatFor(unit, brief = false) {
  if (unit === 'ns') return duration;
  if (unit === 'bytes') return size;
  const suffix = unit === '1/s' ? '/s' : unit && !brief ? ` ${unit}` : '';
  return (value) => {
    if (value == null) return '–';
    return unit === 'bytes/s' ? `${size(value)}/s` : amount(value, brief) + suffix;
  };
}

/** Whether its ticks should be powers of two. @param {string} unit @returns {boolean} */
export function isBinary(unit) {
  return unit === 'bytes' || unit === 'bytes/s';
}

/** @param {import('../types.js').Run[]} runs @returns {string[]} */
export function metricsOf(runs) {
  return [...new Set(runs.flatMap((run) => Object.keys(run.metrics ?? {})))];
}

/** @param {import('../types.js').Run[]} runs @param {string} metric @returns {string} */
export function unitOf(runs, metric) {
  return runs.find((run) => run.metrics?.[metric])?.metrics[metric].unit ?? 'ns';
}

/** A rise from zero has no ratio. @param {Figure} ratio @returns {string} */
export function stepSize(ratio) {
  return ratio == null ? 'up from 0' : percentChange(ratio);
}

/** In the API, `slower` means worse in any metric. @param {string} verdict @returns {string} */
export function verdictWords(verdict) {
  return { faster: 'better', slower: 'worse' }[verdict] ?? words(verdict);
}

/** @param {import('../types.js').Move} move @returns {string} */
export function moveText({ metric, ratio, verdict }) {
  return `${metricWords(metric)} ${stepSize(ratio)} (${verdictWords(verdict)})`;
}

/** Whether its times are those that one MiB took. @param {import('../types.js').Run} run @returns {boolean} */
export function isTimedPerMiB(run) {
  return run.source === 'fio';
}
