// The chart of the chosen series with their steps and runs. It holds a thinned outline of each, and
// fetches the detail of wherever the user stops.

import { get } from '../api.js';
import { withQuery } from '../lib/address.js';
import { capitalised, count, counted, moment, seriesLabel } from '../lib/format.js';
import {
  formatFor,
  isBinary,
  metricLabel,
  metricWords,
  stepSize,
  verdictWords,
} from '../lib/metrics.js';
import { extent } from '../lib/scales.js';
import { changeItem } from './changes.js';
import { toast } from './controls.js';
import {
  answer,
  button,
  div,
  element,
  empty,
  fill,
  link,
  panel,
  remarks,
  remember,
  span,
} from './dom.js';
import { chartPanel } from './image.js';
import { HistoryChart } from './history-chart.js';
import { itemList } from './lists.js';
import { seriesStyle } from './plot.js';

/** @typedef {import('../types.js').History} History */
/** @typedef {import('./history-chart.js').Span} Span */
/** @typedef {import('./history-chart.js').Sample} Sample */

const OUTLINE_POINTS = 1000;
const DETAIL_POINTS = 3000;
const SETTLE_MS = 200;
const NUDGE_MS = 0.001;

/** @param {History} history @returns {Sample[]} */
function samplesOf({ points }) {
  // The chart keeps one value per instant, so runs of the same time are moved slightly apart.
  let at = -Infinity;
  return points.flatMap(
    ({ time, value, ci_low: low, ci_high: high, run_id: run, commit, commit_url: url }) => {
      at = Math.max(Date.parse(time), at + NUDGE_MS);
      return value == null ? [] : { at, value, run, low, high, commit, url };
    },
  );
}

/** @param {URLSearchParams} query @param {Sample[]} samples @returns {Span} */
function spanOf(query, samples) {
  const [first, last] = extent(samples.map(({ at }) => at));
  const margin = last - first < 1 ? 60000 : (last - first) * 0.02;
  const from = Date.parse(query.get('from') ?? '') || first - margin;
  return [from, Math.max(from + 1000, Date.parse(query.get('to') ?? '') || last + margin)];
}

/** @param {History} history @returns {string[]} */
function caveats(history) {
  const label = seriesLabel(history);
  return [
    history.thinned
      ? `${label} has ${count(history.point_count)} runs. The highest and lowest of each stretch are drawn; zoom in for all.`
      : '',
    history.runs_left_out
      ? `${label}: ${counted(history.runs_left_out, 'run')} left out as unfinished, shared or in the wrong cache state.`
      : '',
  ];
}

/** @param {History[]} histories @param {import('../types.js').Change[]} changes newest first @param {string} metric @returns {string} */
function answerOf(histories, [latest, ...earlier], metric) {
  const runs = histories.reduce((sum, history) => sum + history.point_count, 0);
  if (!latest)
    return `No lasting step in ${metricWords(metric)} was found in ${counted(runs, 'run')}.`;
  const step = `${latest.name} on ${latest.machine} got ${verdictWords(latest.verdict)} (${stepSize(latest.ratio)}) on ${moment(latest.time)}`;
  return earlier.length ? `In the latest of ${earlier.length + 1} steps, ${step}.` : `${step}.`;
}

/** @param {HistoryChart} chart @param {() => void} showAll */
function zoomButtons(chart, showAll) {
  const small = (/** @type {string} */ ariaLabel) => ({
    className: 'small',
    ariaLabel,
    title: ariaLabel,
  });
  return [
    button('←', () => chart.pan(-0.3), small('Earlier')),
    button('→', () => chart.pan(0.3), small('Later')),
    button('+', () => chart.zoom(0.5), small('Zoom in')),
    button('−', () => chart.zoom(2), small('Zoom out')),
    button('All', showAll, small('All time')),
  ];
}

/**
 * @param {HTMLElement} area in the document @param {string[]} ids @param {URLSearchParams} query
 * @param {{onPeriod: () => void, onMetrics: (names: string[], shown: string) => void, picker: ReturnType<typeof import('./run-picker.js').runPicker>}} owner @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function showSeries(area, ids, query, owner, signal) {
  let metric = query.get('metric') ?? '';
  const load = (
    /** @type {string} */ id,
    /** @type {import('../lib/address.js').Parameters} */ more,
  ) => get(withQuery(`series/${encodeURIComponent(id)}`, { metric, ...more }), signal);
  const gone = (/** @type {{status: number}} */ error) =>
    error.status === 404 ? null : Promise.reject(error);
  /** @type {History[]} */
  const histories = (
    await Promise.all(ids.map((id) => load(id, { points: OUTLINE_POINTS }).catch(gone)))
  ).filter(Boolean);
  // Each series came in its own main metric, and one chart can show only one.
  const mains = histories.map((history) => history.metric);
  metric ||= mains.includes('time') ? 'time' : (mains[0] ?? 'time');
  for (const [i, { id, metric: own }] of histories.entries())
    if (own !== metric && !query.has('metric'))
      histories[i] = await load(id, { points: OUTLINE_POINTS });
  owner.onMetrics(
    histories.flatMap((history) => history.metrics),
    metric,
  );
  const outlines = histories.map(samplesOf);
  if (!outlines.flat().length) {
    const why = ids.length
      ? `No run of these series has a figure for ${metricWords(metric)}.`
      : 'Tick one or more series to chart them.';
    return fill(area, panel(metricLabel(metric), empty(why)));
  }
  // Only a series that has a counter knows its unit.
  const { unit, better } = histories[outlines.findIndex((samples) => samples.length)];
  const format = formatFor(unit);
  const log = query.has('log') && outlines.flat().every(({ value }) => value > 0);

  const linesOf = (/** @type {Sample[][]} */ all) =>
    histories.map((history, i) => ({
      label: seriesLabel(history),
      samples: all[i],
      changes: history.change_points,
    }));
  const { picker } = owner;
  let turn = 0;
  const refine = async () => {
    const own = ++turn;
    const [from, to] = chart.span;
    // A screen's worth on either side, so that panning finds detail already there.
    const [start, end] = [Math.max(0, 2 * from - to), Math.max(0, 2 * to - from)];
    const period = { from: new Date(start).toISOString(), to: new Date(end).toISOString() };
    let thinned = false;
    const detailed = await Promise.all(
      histories.map(async (history, i) => {
        if (!history.thinned) return outlines[i];
        if (!query.has('from') && !query.has('to')) {
          thinned = true;
          return outlines[i];
        }
        const detail = await load(history.id, { ...period, points: DETAIL_POINTS });
        thinned ||= detail.thinned;
        const [before, after] = [
          outlines[i].filter(({ at }) => at < start),
          outlines[i].filter(({ at }) => at > end),
        ];
        return [...before, ...samplesOf(detail), ...after];
      }),
    );
    if (own !== turn) return;
    const lines = linesOf(detailed);
    chart.show(lines, chart.span);
    const inView = lines.flatMap(({ label, samples }) =>
      samples.filter(({ at }) => at >= from && at <= to).map((sample) => ({ ...sample, label })),
    );
    picker.show(inView, format, thinned);
  };
  let settling = 0;
  const onSpan = (/** @type {Span | null} */ period) => {
    if (!period) chart.show(linesOf(outlines), spanOf(new URLSearchParams(), outlines.flat()));
    turn++;
    clearTimeout(settling);
    settling = setTimeout(() => {
      if (signal.aborted) return;
      const [from, to] = period?.map((at) => new Date(at).toISOString()) ?? [];
      remember(query, { from, to });
      owner.onPeriod();
      refine().catch((error) => signal.aborted || toast(error.message, true));
    }, SETTLE_MS);
  };

  const canvas = element('div', {
    className: 'history-chart',
    tabIndex: 0,
    role: 'group',
    ariaLabel:
      'Chart. Arrow keys pan, plus and minus zoom, 0 shows everything. Its runs are listed below.',
  });
  const legend = histories.map((history, i) =>
    element('li', {}, span(`swatch ${seriesStyle(i)}`), seriesLabel(history)),
  );
  const changes = histories
    .flatMap((history) =>
      history.change_points.map((change) => ({
        ...change,
        name: history.name,
        machine: history.machine,
        series_id: history.id,
      })),
    )
    .sort((a, b) => b.time.localeCompare(a.time));
  const tools = div('actions');
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const help = `${capitalised(better)} is better. Bands are 95% intervals within each job. Drag to zoom, shift-drag to pan, click a point to open its run. Times are in ${zone}.`;
  fill(
    area,
    answer(answerOf(histories, changes, metric)),
    chartPanel(
      [`${metricLabel(metric)}, median per run`, tools],
      canvas,
      element('ul', { className: 'legend' }, legend),
      div('fine', help),
      remarks([
        ...histories.flatMap(caveats),
        query.has('log') && !log && 'A log scale cannot show 0, so this one is linear.',
      ]),
    ),
    panel(
      'Changes',
      changes.length
        ? itemList(changes.map(changeItem), 'the changes')
        : empty('No lasting step was found in these series.'),
    ),
    panel('Runs in view', picker.node),
  );
  const onOpen = (/** @type {Sample} */ { run }) => link(`#/runs/${run}`).click();
  const options = {
    format,
    tick: formatFor(unit, true),
    log,
    binary: isBinary(unit),
    onSpan,
    onOpen,
  };
  const chart = new HistoryChart(canvas, options, signal);
  fill(
    tools,
    zoomButtons(chart, () => onSpan(null)),
  );
  chart.show(linesOf(outlines), spanOf(query, outlines.flat()));
  await refine();
}
