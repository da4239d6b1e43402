// The cases that did the same work, fastest first: median, interval and every sample.

import { count, duration, range, rate, size, times } from '../lib/format.js';
import { extent, linearScale, logScale } from '../lib/scales.js';
import { badge, div, element, link, muted, span } from './dom.js';
import { ruler, strip } from './strip.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('../types.js').Place} Place */

/** Past this ratio the fastest bars would vanish. */
const WIDEST_LINEAR = 25;

/** @param {Run[]} runs @param {string | null} wanted `log`, `linear`, or null for whichever suits */
export function scaleFor(runs, wanted) {
  const [least, most] = extent(
    runs.flatMap((run) => run.samples_ns.concat(run.time_ns.median ?? [])),
  );
  const log = least > 0 && most > 0 && (wanted ? wanted === 'log' : most / least > WIDEST_LINEAR);
  return { log, ...(log ? logScale(least, most, 5) : linearScale(most > 0 ? most : 1, 6)) };
}

/** A bar's length means nothing on a log scale, so there the median is a tick.
 * @param {Run} run @param {ReturnType<typeof scaleFor>} scale @param {boolean} leads */
export function timeStrip(run, scale, leads) {
  const { median, ci_low: low, ci_high: high } = run.time_ns;
  const pen = strip(scale);
  if (median != null && !scale.log) pen.bar(leads ? 'bar leads' : 'bar', 0, median);
  pen.dots('samples', run.samples_ns);
  pen.interval([low, high]);
  if (median != null) pen.tick('median', median);
  return pen.node;
}

/** @param {Place} place @param {number} index @param {Place[]} places */
function standing(place, index, places) {
  if (place.rank == null) return '';
  if (!index) return places[1]?.verdict === 'slower' && span('muted', 'fastest');
  const doubt = { no_clear_difference: 'no clear difference', too_few_samples: 'too few samples' }[
    place.verdict ?? ''
  ];
  return [
    div(doubt ? 'muted' : '', `${times(place.ratio)} as long`),
    div('fine', doubt ?? range(place.ratio_ci, times)),
  ];
}

/** @param {Run[]} runs @param {Place[]} places */
function headline(runs, places) {
  const [first, second] = places.map((place) => element('strong', {}, runs[place.position].title));
  const runnerUp = places[1];
  if (runnerUp?.rank == null) return null;
  if (runnerUp.verdict === 'too_few_samples') return muted('Too few samples to name a winner.');
  const sentence =
    runnerUp.verdict === 'slower'
      ? [first, ` is fastest: ${times(runnerUp.ratio)} faster than `, second, '.']
      : ['No clear difference between ', first, ' and ', second, '.'];
  const caveat = runnerUp.verdict === 'slower' && runnerUp.confounded && ` (${runnerUp.note})`;
  return element('p', { className: 'headline' }, sentence, span('muted', caveat));
}

/** @param {Run} run */
function extras(run) {
  if (run.state !== 'done') return null;
  const iops = run.io_operations_per_second ? `${count(run.io_operations_per_second)} IOPS` : '';
  return [
    div('', run.bytes_per_second ? rate(run.bytes_per_second) : iops),
    run.peak_rss_bytes != null && div('fine', `${size(run.peak_rss_bytes)} peak`),
  ];
}

/**
 * @param {Run[]} runs all of the job's @param {import('../types.js').Ranking} ranking
 * @param {string | null} wantedScale @param {(run: Run) => HTMLElement | null} picker
 */
export function rankingChart(runs, { rows }, wantedScale, picker) {
  const scale = scaleFor(
    rows.map((place) => runs[place.position]),
    wantedScale,
  );
  const contested = rows.some(({ verdict }) => verdict && verdict !== 'too_few_samples');
  const lines = rows.map((place, index) => {
    const run = runs[place.position];
    const { median, ci_low: low, ci_high: high } = run.time_ns;
    const warned = run.warnings.length > 0;
    return element(
      'li',
      {},
      div('pick', run.state === 'done' && picker(run)),
      div(
        'case',
        span('rank', place.rank == null || !contested ? '' : `#${place.rank}`),
        div(
          '',
          link(`#/runs/${run.id}`, run.title),
          warned && element('abbr', { className: 'warned', title: run.warnings.join('\n') }, '!'),
        ),
        run.state !== 'done' && badge(run.state),
      ),
      div(
        'plot',
        median != null
          ? timeStrip(run, scale, contested && place.rank === 1)
          : span('fine', run.error),
      ),
      div('time number', div('', duration(median)), div('fine', range([low, high], duration))),
      div('standing number', standing(place, index, rows)),
      div('extras number', extras(run)),
    );
  });
  return [
    headline(runs, rows),
    element('ol', { className: 'ranking' }, lines),
    div(
      'ranking-foot',
      div('plot', ruler(scale, duration)),
      scale.log && span('fine', 'log scale'),
    ),
  ];
}
