// Change points and alerts, as items of a list.

import { send } from '../api.js';
import { withQuery } from '../lib/address.js';
import { changesText, counted, seriesLabel } from '../lib/format.js';
import { metricWords, moveText, stepSize, verdictWords } from '../lib/metrics.js';
import { action } from './controls.js';
import { badge, div, element, link, span, timeOf } from './dom.js';
import { stepCommits } from './origin.js';

/** @typedef {import('../types.js').Change} Change */
/** @typedef {import('../types.js').Alert} Alert */

const CHANGES_SHOWN = 3;

/** @param {Change} change */
function historyLink(change) {
  const { series_id: series, metric } = change;
  return link(
    withQuery('#/history', { series, metric: metric !== 'time' && metric }),
    seriesLabel(change),
  );
}

/** @param {Change} change */
export function changeItem(change) {
  const acknowledge = async () => {
    await send('POST', `changes/${change.id}/acknowledge`);
    seen.replaceWith(span('muted', 'Seen'));
  };
  const seen = action('Mark as seen', acknowledge, { className: 'small', name: change.id ?? '' });
  const cause = changesText(change.conditions) || 'no recorded condition changed';
  const what = `${verdictWords(change.verdict)} in ${metricWords(change.metric)}`;
  return element(
    'li',
    {},
    badge(change.verdict, stepSize(change.ratio)),
    div(
      'grow',
      historyLink(change),
      div(
        'muted',
        `It is ${what} since `,
        link(`#/runs/${change.run_id}`, timeOf(change.time)),
        `: ${cause}`,
      ),
      stepCommits(change),
    ),
    change.state === 'open' && seen,
  );
}

/** @param {import('../types.js').JointChange} joint */
function togetherLine({ machine, verdict, series_count: count, same_commit: same }) {
  const cause = same ? ' The commit is the same, which points to the machine.' : '';
  return div('', `${count} series on ${machine} got ${verdictWords(verdict)} together.${cause}`);
}

/** @param {Change} change */
function alertedChange(change) {
  const moves = [change, ...(change.also_changed ?? [])].map(moveText).join(', ');
  return div('alerted', div('muted', historyLink(change), `: ${moves}`), stepCommits(change));
}

/** @param {Alert} alert */
export function alertItem(alert) {
  const { kind, time, title, machine, error, job_id: job, changes = [], cases = [] } = alert;
  const text = {
    job_failed: `${title} failed`,
    change_points: `${title} confirmed ${counted(changes.length, 'change')}`,
    cases_lapsed: `${title} lost ${counted(cases.length, 'case')} that used to work`,
    schedule_refused: `${title} makes no jobs. ${error}`,
    machine_lost: `${machine} stopped answering`,
  }[kind];
  // Alerts stored before there were metrics are about time.
  const lines = changes.map((change) =>
    alertedChange({
      ...change,
      metric: change.metric ?? 'time',
      verdict: change.verdict ?? (Number(change.ratio) > 1 ? 'slower' : 'faster'),
    }),
  );
  const rest = lines.slice(CHANGES_SHOWN);
  return element(
    'li',
    {},
    div(
      'grow',
      job ? link(`#/jobs/${job}`, text) : text,
      alert.together?.map(togetherLine),
      lines.slice(0, CHANGES_SHOWN),
      rest.length > 0 &&
        element('details', {}, element('summary', {}, `${rest.length} more`), rest),
    ),
    div('muted', timeOf(time)),
  );
}
