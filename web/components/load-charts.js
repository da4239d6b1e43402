// What timed, paced and grouped work shows: timelines, latencies, the curve against load, and totals.

import { count, duration, range, rate, size } from '../lib/format.js';
import { formatFor } from '../lib/metrics.js';
import { select } from './controls.js';
import { div, element, fill, link, muted, panel, remarks } from './dom.js';
import { chartPanel } from './image.js';
import { plot } from './plot.js';
import { table } from './table.js';
import { SERIES_COLOURS } from './theme.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('./plot.js').Axis} Axis */

const LATENCY = { label: 'Latency', format: duration, log: true, binary: false };
const IOPS = { label: 'IOPS', format: formatFor('', true), log: false, binary: false };
/** @type {Record<keyof import('../types.js').TimelinePoint, Axis>} */
const TIMELINE_AXES = {
  bandwidth: { label: 'Bandwidth', format: formatFor('bytes/s'), log: false, binary: true },
  iops: IOPS,
  latency_p99: { ...LATENCY, label: 'Latency p99' },
  latency_max: { ...LATENCY, label: 'Longest latency' },
};

/** @param {Run} run @param {keyof typeof TIMELINE_AXES} figure @returns {import('./plot.js').Dot[]} */
function timelineDots({ timeline }, figure) {
  return (timeline?.points ?? []).flatMap((point, i) => {
    const y = point[figure];
    return y == null ? [] : { x: (i + 0.5) * (timeline?.interval_ns ?? 0), y, href: '', text: '' };
  });
}

/** @param {Run} run @returns {string[]} */
function courseOf({ title, cliff, steady_state: steady }) {
  const fall =
    cliff &&
    `${title} fell to ${Math.round(cliff.ratio * 100)}% after ${size(cliff.after_bytes)}, at the dashed line.`;
  const settled =
    steady &&
    `${title} ${steady.reached ? 'reached a' : 'did not reach a'} steady state in ${steady.rounds} rounds.`;
  return [fall ?? '', settled ?? ''];
}

/** @param {Run[]} runs @param {AbortSignal} signal */
export function timelinePanel(runs, signal) {
  const timed = runs.filter((run) => run.timeline?.points[1]);
  const shown = timed.slice(0, SERIES_COLOURS);
  if (!shown.length) return null;
  const area = div('');
  const draw = (/** @type {string} */ name) => {
    const figure = /** @type {keyof typeof TIMELINE_AXES} */ (name);
    const lines = shown.map((run) => ({
      label: shown.length > 1 ? run.title : '',
      dots: timelineDots(run, figure),
      plain: true,
      markAt: run.cliff?.after_ns,
    }));
    const format = (/** @type {number} */ value) => (value ? duration(value) : '0');
    const across = {
      label: 'Time, with the samples one after another',
      format,
      log: false,
      binary: false,
    };
    fill(area, plot(lines, across, TIMELINE_AXES[figure], signal));
  };
  draw('bandwidth');
  /** @type {[string, string][]} */
  const choices = Object.entries(TIMELINE_AXES).map(([name, { label }]) => [name, label]);
  const title =
    timed.length > shown.length ? `Timelines of the first ${shown.length} cases` : 'Timeline';
  return chartPanel(
    [title, select('Figure', choices, 'bandwidth', draw)],
    area,
    remarks(shown.flatMap(courseOf)),
  );
}

/** Counts are on a log scale too, or the tail could not be seen. @param {Run} run @param {AbortSignal} signal */
export function distributionPanel(run, signal) {
  const kinds = { chunks: run.latency_distribution, syncs: run.sync_latency_distribution };
  const lines = Object.entries(kinds).flatMap(([label, bins]) => {
    const dots = (bins ?? []).map(({ from_ns: from, to_ns: to, count: y }) => {
      return {
        x: Math.sqrt(from * to),
        y,
        href: '',
        text: `${count(y)} from ${range([from, to], duration)}`,
      };
    });
    return dots.length ? { label, dots, stems: true } : [];
  });
  const up = { label: 'How many', format: formatFor('', true), log: true, binary: false };
  return lines.length > 0 && chartPanel('Latency distribution', plot(lines, LATENCY, up, signal));
}

/** @param {string | number} asked */
const rateText = (asked) => (typeof asked === 'number' ? `${count(asked)} a second` : asked);

/** @param {import('../types.js').RateCurve} curve @param {boolean} namesMachine @param {AbortSignal} signal */
export function rateCurvePanel(
  { name, machine, points, sustainable_rate: highest },
  namesMachine,
  signal,
) {
  const lines = /** @type {const} */ (['p50', 'p99']).map((label) => ({
    label,
    dots: points.flatMap((point) => {
      const y = point[`latency_${label}`];
      const text = `${rateText(point.rate)}: ${duration(y)}${point.kept_up ? '' : ', not kept up'}`;
      return y == null ? [] : { x: point.iops, y, text, href: `#/runs/${point.run_id}` };
    }),
  }));
  const verdict = highest
    ? ['The highest sustainable rate is ', element('strong', {}, rateText(highest)), '.']
    : 'None of these rates was sustained.';
  return chartPanel(
    `Latency against load${namesMachine ? ` on ${machine}` : ''}`,
    element('p', { className: 'headline' }, verdict),
    plot(
      lines.filter(({ dots }) => dots.length),
      { ...IOPS, label: 'IOPS reached' },
      LATENCY,
      signal,
    ),
    muted(name),
  );
}

/** @param {import('../types.js').Total} total */
export function totalPanel({
  name,
  label,
  title,
  metrics,
  latency_ns: latency,
  clients,
  ...total
}) {
  const { bandwidth, iops } = metrics;
  const interval = range([bandwidth?.ci_low, bandwidth?.ci_high], rate);
  const figures = [
    bandwidth && `${rate(bandwidth.median)}${interval && ` (${interval})`}`,
    iops && `${count(iops.median)} IOPS`,
    latency?.p99 && `p99 ${duration(latency.p99)}`,
  ];
  /** @type {import('./table.js').Column<(typeof clients)[number]>[]} */
  const columns = [
    { heading: 'Machine', cell: (one) => link(`#/runs/${one.run_id}`, one.machine), style: 'name' },
    {
      heading: 'Share',
      cell: ({ share }) => (share == null ? '–' : `${(share * 100).toFixed(1)}%`),
      style: 'number',
    },
    { heading: 'Bandwidth', cell: (one) => rate(one.bandwidth), style: 'number' },
    { heading: 'Latency p99', cell: (one) => duration(one.latency_p99), style: 'number' },
  ];
  return panel(
    `Together: ${label ? title : name}`,
    element(
      'p',
      { className: 'headline' },
      element('strong', {}, figures.filter(Boolean).join(', ')),
    ),
    table('Each machine', columns, clients),
    remarks([
      `The machines began each sample within ${duration(total.start_spread_ns)} of each other.`,
      ...total.warnings,
    ]),
  );
}
