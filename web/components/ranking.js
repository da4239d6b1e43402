// The cases that did the same work, best first: median, interval and every sample of time.

import { capitalised, count, duration, range, rate, size, times } from '../lib/format.js';
import { formatFor, isBinary, unitOf } from '../lib/metrics.js';
import { extent, linearScale, logScale } from '../lib/scales.js';
import { badge, div, element, link, remarks, span } from './dom.js';
import { paged } from './pages.js';
import { sourceButton } from './source.js';
import { ruler, strip } from './strip.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('../types.js').Place} Place */

/** Past this ratio the fastest bars would vanish. */
const WIDEST_LINEAR = 25;

/** A run has its samples at hand only for time. @param {Run} run @param {string} metric */
function figuresOf(run, metric) {
  const {
    median = null,
    ci_low: low = null,
    ci_high: high = null,
  } = (metric === 'time' ? run.time_ns : run.metrics?.[metric]) ?? {};
  return { median, low, high, samples: metric === 'time' ? run.samples_ns : [] };
}

/** @param {Run[]} runs @param {string} metric @param {string | null} wanted `log`, `linear`, or null for whichever suits */
export function scaleFor(runs, metric, wanted) {
  const [least, most] = extent(
    runs
      .map((run) => figuresOf(run, metric))
      .flatMap(({ samples, median, high }) => samples.concat(median ?? [], high ?? [])),
  );
  const log = least > 0 && most > 0 && (wanted ? wanted === 'log' : most / least > WIDEST_LINEAR);
  const binary = isBinary(unitOf(runs, metric));
  return {
    log,
    ...(log ? logScale(least, most, 5, binary) : linearScale(most > 0 ? most : 1, 6, binary)),
  };
}

/** A bar's length means nothing on a log scale, so there the median is a tick.
 * @param {Run} run @param {string} metric @param {ReturnType<typeof scaleFor>} scale @param {boolean} leads */
export function runStrip(run, metric, scale, leads) {
  const { median, low, high, samples } = figuresOf(run, metric);
  const pen = strip(scale);
  if (median != null && !scale.log) pen.bar(leads ? 'bar leads' : 'bar', 0, median);
  pen.dots('samples', samples);
  pen.interval([low, high]);
  if (median != null) pen.tick('median', median);
  return pen.node;
}

/** @param {Place} place @param {number} index @param {import('../types.js').Ranking} ranking */
function standing(place, index, { rows, metric }) {
  const timed = metric === 'time';
  if (place.rank == null) return '';
  if (!index) return rows[1]?.verdict === 'slower' && span('muted', timed ? 'fastest' : 'best');
  const doubt = { no_clear_difference: 'no clear difference', too_few_samples: 'too few samples' }[
    place.verdict ?? ''
  ];
  return [
    div(
      doubt ? 'muted' : '',
      place.ratio != null && `${times(place.ratio)} as ${timed ? 'long' : 'much'}`,
    ),
    div('fine', doubt ?? range(place.ratio_ci, times)),
  ];
}

/** @param {import('../types.js').Ranking} ranking @param {string} jobAnswer it is not said twice */
function headline({ answer, rows: [, second] }, jobAnswer) {
  const caveat = second?.verdict === 'slower' && second.confounded && second.note;
  const sentence = second?.rank != null && answer !== jobAnswer && `${answer} `;
  return (
    (sentence || caveat) &&
    element(
      'p',
      { className: 'headline' },
      sentence,
      caveat && span('muted', `${capitalised(caveat)}.`),
    )
  );
}

/** @param {Run} run @param {string} metric */
function extras(run, metric) {
  if (run.state !== 'done') return null;
  const iops = run.io_operations_per_second ? `${count(run.io_operations_per_second)} IOPS` : '';
  if (run.timeline) return [div('', iops), div('fine', `p99 ${duration(run.latency_ns?.p99)}`)];
  if (metric !== 'time') return null;
  const delay = run.metrics.loop_delay_max?.median;
  return [
    div('', run.bytes_per_second ? rate(run.bytes_per_second) : iops),
    run.peak_rss_bytes != null && div('fine', `${size(run.peak_rss_bytes)} peak`),
    delay != null && div('fine', `${duration(delay)} delay`),
  ];
}

/**
 * @param {import('../types.js').Job} job @param {import('../types.js').Ranking} ranking
 * @param {string | null} wantedScale @param {(run: Run) => HTMLElement | null} picker
 */
export function rankingChart({ runs, answer }, ranking, wantedScale, picker) {
  const { rows, metric } = ranking;
  const ranked = rows.map((place) => runs[place.position]);
  const scale = scaleFor(ranked, metric, wantedScale);
  const unit = unitOf(ranked, metric);
  const format = formatFor(unit);
  const contested = rows.some(({ verdict }) => verdict === 'slower');
  const lines = rows.map((place, index) => {
    const run = runs[place.position];
    const { median, low, high } = figuresOf(run, metric);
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
        sourceButton(run, 'small plain'),
      ),
      div(
        'plot',
        median != null
          ? runStrip(run, metric, scale, contested && place.rank === 1)
          : span('fine', run.error ?? (run.state === 'done' && 'not recorded')),
      ),
      div('time number', div('', format(median)), div('fine', range([low, high], format))),
      div('standing number', standing(place, index, ranking)),
      div('extras number', extras(run, metric)),
    );
  });
  return [
    headline(ranking, answer),
    remarks(ranking.tradeoffs?.map((sentence) => `${sentence}.`) ?? []),
    paged(
      `the cases of ${ranking.work}`,
      lines,
      (line) => line.textContent,
      (some) => element('ol', { className: 'ranking' }, some),
    ),
    div(
      'ranking-foot',
      div('plot', ruler(scale, formatFor(unit, true))),
      scale.log && span('fine', 'log scale'),
    ),
  ];
}
