// One job: its progress, and then what it found.

import { get, list, send } from '../api.js';
import { redrawable } from '../components/area.js';
import { pinPanel } from '../components/baselines.js';
import { bisectionPanel } from '../components/bisection.js';
import { claimsPanels } from '../components/claims.js';
import { outputPanel, revisionsPanels } from '../components/code.js';
import { action, curlBox, exportButtons, metricMenu, startJob } from '../components/controls.js';
import {
  answer,
  div,
  element,
  fill,
  link,
  linkButton,
  pageHead,
  panel,
  remarks,
  remember,
  span,
  timeOf,
} from '../components/dom.js';
import { explanationPanel, functionsPanel } from '../components/explanation.js';
import { figuresPanel, warningsPanel } from '../components/figures.js';
import { jobCharts } from '../components/job-charts.js';
import {
  cancelButton,
  hardwareOf,
  itemList,
  jobBadge,
  machineLink,
  placeOf,
} from '../components/lists.js';
import { rateCurvePanel, timelinePanel, totalPanel } from '../components/load-charts.js';
import { matrixPanels } from '../components/matrix.js';
import { branchesOf, originTags } from '../components/origin.js';
import { isActive, progressBar } from '../components/progress.js';
import { rankings } from '../components/rankings.js';
import { formAddress, withQuery } from '../lib/address.js';
import { counted, withUnits } from '../lib/format.js';
import { metricsOf } from '../lib/metrics.js';
import { rerunRequest } from '../lib/spec.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Job} Job */

const MOST_SERIES = 14;
const USUAL_MAIN_LINES = ['main', 'master'];

/** @param {Job} job @param {string | null} metric @param {string | undefined} base a selector */
function actionsFor(job, metric, base) {
  const { project } = job;
  const [path, body] = rerunRequest(job);
  const remove = async () => {
    await send('DELETE', `jobs/${job.id}`);
    location.hash = '#/jobs';
  };
  const allSeries = [...new Set(job.runs.map((run) => run.series_id))];
  const series = allSeries.slice(0, MOST_SERIES).join(',');
  const question = `Delete the job "${job.title}" and its ${counted(job.runs.length, 'run')} for good?`;
  const downloads = exportButtons(withQuery(`jobs/${job.id}`, { metric }), `job-${job.id}`, {
    className: '',
  });
  return [
    series &&
      linkButton(
        withQuery('#/history', { series, metric }),
        allSeries.length > MOST_SERIES ? `History of the first ${MOST_SERIES}` : 'History',
      ),
    series &&
      linkButton(withQuery('#/compare', { columns: `job:${job.id}`, project, metric }), 'Compare'),
    series &&
      linkButton(
        withQuery('#/gate', { project, base, other: `job:${job.id}`, metric }),
        'Gate this job',
      ),
    job.children.length > 2 &&
      linkButton(withQuery('#/fleet', { job: job.id, metric }), 'Find outliers'),
    ...(job.runs.length ? downloads : []),
    !job.source && action('Run again', () => startJob(path, body)),
    !job.source &&
      job.case_count > 0 &&
      linkButton(formAddress(path === 'jobs' ? body : job.spec), 'Edit a copy'),
    !isActive(job) && !job.parent && action('Delete', remove, { question, className: 'danger' }),
  ];
}

/** @param {Job} job */
function summaryOf(job) {
  const conditions = job.children.length > 1 ? null : job.runs[0]?.conditions;
  const disk = conditions?.disk;
  return [
    jobBadge(job),
    job.machine ? machineLink(job.machine) : job.children.length > 0 && span('', placeOf(job)),
    job.platform && span('tag', job.platform),
    ...originTags(job),
    job.source && span('', `imported from ${job.source}`),
    timeOf(job.source ? job.started_at : job.created_at),
    conditions && span('', hardwareOf(conditions)),
    disk && span('', `${disk.file_system ?? 'no file system'} on ${disk.model ?? disk.device}`),
    ...Object.entries(job.meta ?? {}).map(([key, value]) => span('tag', `${key}: ${value}`)),
    job.parent && link(`#/jobs/${job.parent}`, 'Part of a job on several machines'),
  ];
}

/** @param {Job} job */
function specPanel(job) {
  const [path, body] = rerunRequest(job);
  return panel('Spec', curlBox(`${path}?wait=600&format=text`, body), remarks(job.notes));
}

/** @param {Job} job */
function partsPanel({ parts, runs, settings }) {
  // Those that need attention come first.
  const ordered = [...parts].sort(
    (a, b) => Number(a.state === 'done') - Number(b.state === 'done'),
  );
  const items = ordered.map((part) => {
    const warned = runs.filter((run) => run.job_id === part.id && run.warnings.length).length;
    const remark = part.error ?? (warned > 0 && `${counted(warned, 'case')} with warnings`);
    const detail = isActive(part) ? progressBar(part) : div('muted', remark);
    const skip = () => send('POST', `jobs/${part.id}/cancel`);
    const more = { className: 'small', name: part.id };
    return element(
      'li',
      {},
      jobBadge(part),
      div('grow', link(`#/jobs/${part.id}`, `Results on ${part.machine}`), detail),
      part.state === 'queued' &&
        !settings.together &&
        action(`Finish without ${part.machine}`, skip, more),
    );
  });
  return panel('Machines', itemList(items, 'the machines'));
}

/** @param {Job} job @param {import('../types.js').Preset[]} presets @param {URLSearchParams} query @param {AbortSignal} signal */
function results(job, presets, query, signal) {
  const { runs, claims, matrix } = job;
  const several = job.parts.length > (runs.length ? 1 : 0);
  const preset = presets.find(({ name }) => name === job.settings.preset);
  const judged =
    claims.length > 0 && runs.length > 0 && claimsPanels(claims, preset, several ? [] : runs);
  const curves = job.rate_curves?.map((curve) => rateCurvePanel(curve, several, signal));
  const totals = job.totals?.map(totalPanel);
  if (several)
    return [
      !isActive(job) && revisionsPanels(job, query, signal),
      outputPanel(runs),
      ...(totals ?? []),
      ...(curves ?? []),
      matrix?.columns[0] && matrixPanels(matrix),
      partsPanel(job),
      judged,
    ];
  if (!runs.length) return [bisectionPanel(job), explanationPanel(job)];
  const charts = jobCharts(runs, query, signal);
  // With many kinds of work, the curves say more than the rankings.
  const curvesFirst = job.ranking.length > 3 && !claims.length;
  return [
    bisectionPanel(job),
    explanationPanel(job),
    functionsPanel(job, signal),
    revisionsPanels(job, query, signal),
    outputPanel(runs),
    judged,
    ...(curves ?? []),
    curvesFirst && charts,
    rankings(job, query),
    warningsPanel(runs),
    timelinePanel(runs, signal),
    !curvesFirst && charts,
    figuresPanel(runs, query, query.has('metric') ? job.ranking[0]?.metric : 'time'),
  ];
}

/** Asks for one run, since the whole job may have thousands to judge.
 * @param {Job} job @param {AbortSignal} signal @returns {Promise<boolean>} */
async function isFinishedAndKept(job, signal) {
  if (isActive(job) || !job.runs.length) return false;
  return (await list(withQuery('runs', { job: job.id, limit: 1 }), signal)).length > 0;
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, id, query, signal }) {
  /** @type {[import('../types.js').Preset[], import('../types.js').Catalog]} */
  const [presets, { branches }] = await Promise.all([
    list('presets', signal),
    get('catalog', signal),
  ]);
  const baseOf = (/** @type {Job} */ { project }) => {
    const main = branchesOf(branches, project ?? null).find((name) =>
      USUAL_MAIN_LINES.includes(name),
    );
    return main && `branch:${main}`;
  };
  const setMetric = (/** @type {string} */ metric) => {
    remember(query, { metric });
    redraw();
  };
  const show = (/** @type {Job} */ job, /** @type {AbortSignal} */ own) => {
    const metric = query.get('metric');
    const menu = metricMenu(
      metricsOf(job.runs),
      metric ?? job.ranking[0]?.metric ?? null,
      setMetric,
    );
    fill(
      root,
      pageHead(withUnits(job.title), summaryOf(job), actionsFor(job, metric, baseOf(job))),
      !isActive(job) && answer(withUnits(job.answer)),
      job.runs.length > 0 && div('filters', menu),
      isActive(job) &&
        panel(
          [job.state === 'queued' ? 'In the queue' : 'Running', cancelButton(job)],
          progressBar(job),
        ),
      job.error &&
        !job.runs.length &&
        !job.answer.includes(job.error) &&
        panel(`The job is ${job.state}`, element('p', { className: 'problem' }, job.error)),
      results(job, presets, query, own),
      job.state === 'done' && job.runs.length > 0 && pinPanel(job),
      job.source
        ? job.notes.length > 0 && panel('About the import', remarks(job.notes))
        : !job.inquiry && specPanel(job),
    );
  };
  const follow = (/** @type {AbortSignal} */ own) => {
    const path = withQuery(`jobs/${encodeURIComponent(id)}`, { metric: query.get('metric') });
    return keepShowing(
      own,
      () => get(path, own),
      (/** @type {Job} */ job) => show(job, own),
      {
        // A bisection's steps come with its progress, and change nothing that is stored.
        followsProgress: (job) => Boolean(job.bisection) && isActive(job),
        seemsCurrent: (job) => isFinishedAndKept(job, own),
      },
    );
  };
  const redraw = redrawable(root, 'The job could not be loaded', follow, signal, {
    wholeView: true,
  });
  await redraw();
}
