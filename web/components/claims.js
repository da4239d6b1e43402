// What an experiment's authors claimed, beside what this machine did.

import { duration, named, range, times, words } from '../lib/format.js';
import { formatFor, metricWords } from '../lib/metrics.js';
import { extent, logScale } from '../lib/scales.js';
import { badge, div, element, panel, remarks, span } from './dom.js';
import { chartPanel } from './image.js';
import { ruler, strip } from './strip.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Claim} Claim */
/** @typedef {import('../types.js').Figure} Figure */
/** @typedef {import('../types.js').Preset} Preset */
/** @typedef {import('../types.js').Run} Run */

/** @param {Claim} claim */
function wording({ text, where, machine, base, metric, worst_case: worst, case: cases }) {
  const context = Object.entries(where).map(([name, is]) => `${words(name)} ${named(name, is)}`);
  const subject = Array.isArray(cases)
    ? `${worst ?? 'each'} (the worst of ${cases.length})`
    : cases;
  const ratio = `${metricWords(metric)} of ${subject} ÷ ${base}`;
  return [div('', text), div('fine', [machine, ratio, ...context].filter(Boolean).join('; '))];
}

/** @param {Figure | undefined} min @param {Figure | undefined} max @param {(value: Figure | undefined) => string} format @returns {string} */
function bounds(min, max, format) {
  if (min != null && max != null) return range([min, max], format);
  return min == null ? `at most ${format(max)}` : `at least ${format(min)}`;
}

/** @param {Claim} claim @param {import('../lib/scales.js').Scale} scale */
function drawing(claim, scale) {
  const pen = strip(scale);
  pen.bar('allowed', claim.min_ratio ?? 0, claim.max_ratio ?? Infinity);
  if (claim.published_ratio) pen.tick('published', claim.published_ratio);
  pen.interval(claim.ratio_ci);
  if (claim.ratio) pen.dots('measured', [claim.ratio]);
  return pen.node;
}

/** @param {Preset | undefined} preset @param {Run[]} runs */
function publishedTimes(preset, runs) {
  const sources = (preset?.published ?? []).filter((source) => source.time_ms);
  const rows = runs.filter((run) => sources.some((source) => source.time_ms?.[run.label ?? '']));
  const theirs = sources.map(({ setting, time_ms: time = {} }) => ({
    heading: setting,
    style: 'number',
    cell: (/** @type {Run} */ run) =>
      [time[run.label ?? ''] ?? []]
        .flat()
        .map((ms) => duration(ms * 1e6))
        .join(' to ') || '–',
  }));
  if (!rows.length) return null;
  const here = (/** @type {Run} */ run) =>
    run.state === 'done' ? duration(run.time_ns.median) : run.state;
  return element(
    'details',
    {},
    element('summary', {}, 'Published times, from other machines'),
    table(
      'Published times',
      [
        { heading: 'Case', cell: (run) => run.title },
        { heading: 'Here', cell: here, style: 'number' },
        ...theirs,
      ],
      rows,
    ),
    remarks(preset?.notes ?? []),
  );
}

/** @param {Claim[]} limits */
function limitsPanel(limits) {
  const subject = (/** @type {Claim} */ { text, machine, worst_case: worst, note }) => [
    div('', text),
    div('fine', [machine, worst && `the worst case is ${worst}`, note].filter(Boolean).join('; ')),
  ];
  const measured = (/** @type {Claim} */ { unit = '', value, value_ci: interval }) => [
    div('', formatFor(unit)(value)),
    div('fine', range(interval, formatFor(unit))),
  ];
  /** @type {import('./table.js').Column<Claim>[]} */
  const columns = [
    { heading: 'Limit', cell: subject, style: 'name' },
    { heading: 'Verdict', cell: ({ verdict }) => badge(verdict) },
    { heading: 'Measured', cell: measured, style: 'number' },
    {
      heading: 'Holds if',
      cell: ({ unit = '', min, max }) => bounds(min, max, formatFor(unit)),
      style: 'number',
    },
  ];
  return panel('Limits', table('Limits', columns, limits, { style: 'stacked' }));
}

/** @param {Claim[]} claims @param {Preset | undefined} preset @param {Run[]} runs */
function ratiosPanel(claims, preset, runs) {
  const figures = claims
    .flatMap((claim) => [claim.ratio, claim.published_ratio, claim.min_ratio, claim.max_ratio])
    .map(Number);
  const scale = logScale(...extent([1, ...figures.filter((figure) => figure > 0)]), 4);
  /** @type {import('./table.js').Column<Claim>[]} */
  const columns = [
    { heading: 'Claim', cell: wording, style: 'name' },
    { heading: 'Verdict', cell: (claim) => badge(claim.verdict) },
    {
      heading: 'Measured',
      cell: (claim) => [div('', times(claim.ratio)), div('fine', range(claim.ratio_ci, times))],
      style: 'number',
    },
    {
      heading: 'Published',
      cell: (claim) => times(claim.published_ratio),
      style: 'number',
    },
    {
      heading: 'Holds if',
      cell: (claim) => bounds(claim.min_ratio, claim.max_ratio, times),
      style: 'number',
    },
    {
      heading: 'Ratio, on a log scale',
      cell: (claim) => [drawing(claim, scale), ruler(scale, times)],
      style: 'drawing minor',
    },
  ];
  const key = div(
    'key minor',
    span('measured', 'measured'),
    span('published', 'published'),
    span('allowed', 'where the claim holds'),
  );
  return chartPanel(
    ['Claims', key],
    table('Claims', columns, claims, { style: 'stacked' }),
    publishedTimes(preset, runs),
  );
}

/** A claim without a base is a limit. @param {Claim[]} claims @param {Preset | undefined} preset @param {Run[]} runs */
export function claimsPanels(claims, preset, runs) {
  const [limits, ratios] = [claims.filter(({ base }) => !base), claims.filter(({ base }) => base)];
  return div(
    'stack',
    limits.length > 0 && limitsPanel(limits),
    ratios.length > 0 && ratiosPanel(ratios, preset, runs),
  );
}
