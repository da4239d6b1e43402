// Why two cases differ: a waterfall from the one's time to the other's.

import { duration, named, range, times, words } from '../lib/format.js';
import { extent, linearScale } from '../lib/scales.js';
import { div, element, empty, link, muted, remarks, span } from './dom.js';
import { chartPanel } from './image.js';
import { growthPanel } from './profile.js';
import { ruler, strip } from './strip.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Effect} Effect */
/** @typedef {{label: import('./dom.js').Child, from: number, to: number, style: string, figure: string, fine: string}} Step */

const percent = (/** @type {number} */ share) => `${Math.round(share * 100)}%`;
const signed = (/** @type {number} */ ns) => `${ns < 0 ? '−' : '+'}${duration(Math.abs(ns))}`;

/** @param {Effect} effect */
function changeOf({ settings, from, to }) {
  return settings.map((name) =>
    div('', `${words(name)}: ${named(name, from[name])} → ${named(name, to[name])}`),
  );
}

/** @param {Effect[]} effects @param {number} base @param {number} other @returns {Step[]} */
function stepsBetween(effects, base, other) {
  let level = base;
  const steps = effects.map((effect) => {
    const change = effect.effect_ns ?? (effect.share ?? 0) * (other - base);
    const interval =
      effect.share_ci?.[0] === effect.share_ci?.[1] ? '' : range(effect.share_ci, percent);
    return {
      label: changeOf(effect),
      from: level,
      to: (level += change),
      style: change > 0 ? 'worse' : 'better',
      figure: `${percent(effect.share ?? 0)} of the gap`,
      fine: signed(change) + (interval && `, ${interval}`),
    };
  });
  const rest = other - level;
  if (Math.abs(rest) < 0.02 * Math.abs(other - base)) return steps;
  const figure = `${percent(rest / (other - base))} of the gap`;
  const label = [span('muted', 'not attributed')].map((text) => div('', text));
  return [...steps, { label, from: level, to: other, style: 'rest', figure, fine: signed(rest) }];
}

/** @param {Job} job */
function endsOf({ runs, inquiry }) {
  return ['base', 'other'].map((label) =>
    runs.find((run) => run.label === label && run.result === inquiry?.result),
  );
}

/** @param {Job} job @param {Effect[]} effects */
function waterfall(job, effects) {
  const ends = endsOf(job);
  const [base, other] = ends.map((run) => run?.time_ns.median);
  if (!base || !other || !effects.length) return null;
  const [first, last] = ends.map((run, i) => ({
    label: link(`#/runs/${run?.id}`, run?.name),
    from: 0,
    to: i ? other : base,
    style: '',
    figure: duration(i ? other : base),
    fine: i ? 'the other' : 'the base',
  }));
  const steps = [first, ...stepsBetween(effects, base, other), last];
  const scale = linearScale(extent(steps.map((step) => step.to))[1], 6);
  const lines = steps.map((step) => {
    const pen = strip(scale);
    pen.bar(`bar ${step.style}`, step.from, step.to);
    const figures = div('number', div('', step.figure), div('fine', step.fine));
    return element('li', {}, div('case', step.label), div('plot', pen.node), figures);
  });
  const foot = element(
    'li',
    { ariaHidden: 'true' },
    div('case'),
    div('plot', ruler(scale, duration)),
  );
  return element('ol', { className: 'waterfall' }, lines, foot);
}

/** @param {NonNullable<Job['gap']>} gap @returns {string} */
function gapText(gap) {
  if (gap.ratio == null) return 'The two cases could not both be measured.';
  const interval = range(gap.ratio_ci, times);
  const doubt = {
    no_clear_difference: ', which is no clear difference',
    too_few_samples: ', but there are too few samples to be sure',
  }[gap.verdict ?? ''];
  return `The other takes ${times(gap.ratio)} as long as the base${interval && ` (${interval})`}${doubt ?? ''}.`;
}

/** @param {Job} job */
export function explanationPanel(job) {
  const { gap, inquiry } = job;
  if (!gap || !inquiry) return null;
  const effects = job.explanation ?? [];
  const measured = effects.filter((effect) => effect.tested && effect.share != null);
  const originals = [
    link(`#/runs/${inquiry.base}`, 'Base'),
    link(`#/runs/${inquiry.other}`, 'Other'),
  ];
  return chartPanel(
    ['Why they differ', [span('muted', 'The runs asked about:'), ...originals]],
    element('p', { className: 'headline' }, gapText(gap)),
    gap.reproduced === false &&
      gap.ratio != null &&
      muted(
        `The original runs had a ratio of ${times(gap.original_ratio)}, which their settings do not reproduce.`,
      ),
    waterfall(job, measured),
    effects.length
      ? remarks(effects.map((effect) => effect.text))
      : gap.verdict === 'no_clear_difference' && empty('There is no gap to explain.'),
  );
}

/** @param {Job} job @param {AbortSignal} signal */
export function functionsPanel(job, signal) {
  const [base, other] = endsOf(job);
  const functions = job.explanation?.find((effect) => effect.functions)?.functions;
  return base && other && functions && growthPanel(base, other, functions, signal);
}
