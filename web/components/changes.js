// Change points and alerts, as items of a list.

import { access, get, send } from '../api.js';
import { withQuery } from '../lib/address.js';
import { changesText, counted, seriesLabel } from '../lib/format.js';
import { metricWords, moveText, stepSize, verdictWords } from '../lib/metrics.js';
import { bisectRequest } from '../lib/spec.js';
import { action, startJob } from './controls.js';
import { badge, div, element, fill, link, timeOf } from './dom.js';
import { stepCommits } from './origin.js';

/** @typedef {import('../types.js').Change} Change */
/** @typedef {import('../types.js').Alert} Alert */

const LINES_SHOWN = 3;

/** @param {Change} change */
function historyLink(change) {
  const { series_id: series, metric } = change;
  return link(
    withQuery('#/history', { series, metric: metric !== 'time' && metric }),
    seriesLabel(change),
  );
}

/** Only the steps of some metrics are stored and have an id. @param {Change} change */
function findButton(change) {
  const { id, last_good_commit: good, first_bad_commit: bad, metric, verdict } = change;
  const request = async () => {
    if (id) return { change: id };
    const run = await get(`runs/${change.run_id}`);
    return { ...bisectRequest(run), good, bad, metric, improvement: verdict === 'faster' };
  };
  const find = async () => startJob('bisect', await request());
  return (
    access.run &&
    change.name.startsWith('command ') &&
    good !== bad &&
    action('Find the commit', find, { className: 'small', name: `find ${change.run_id}` })
  );
}

/** @param {Change} change a stored one */
function seenControl(change) {
  const area = div('actions');
  const draw = () => {
    const open = change.state === 'open';
    const toggle = async () => {
      const reply = await send(open ? 'POST' : 'DELETE', `changes/${change.id}/acknowledge`);
      change.state = reply.state;
      draw();
    };
    const more = { className: 'small', name: change.id ?? '' };
    fill(
      area,
      !open && badge('seen', 'Seen'),
      action(open ? 'Mark as seen' : 'Undo', toggle, more),
    );
  };
  draw();
  return area;
}

/** @param {Change} change */
export function changeItem(change) {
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
    findButton(change),
    change.id && seenControl(change),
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

/** The rest are folded away. @param {HTMLElement[]} lines */
function firstFew(lines) {
  const rest = lines.slice(LINES_SHOWN);
  return [
    ...lines.slice(0, LINES_SHOWN),
    rest.length > 0 && element('details', {}, element('summary', {}, `${rest.length} more`), rest),
  ];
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
  return element(
    'li',
    {},
    div(
      'grow',
      job ? link(`#/jobs/${job}`, text) : text,
      firstFew(alert.together?.map(togetherLine) ?? []),
      firstFew(lines),
    ),
    div('muted', timeOf(time)),
  );
}
