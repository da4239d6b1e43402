// One job: its progress, and then what it found.

import { download, get, list, send } from '../api.js';
import { pinPanel } from '../components/baselines.js';
import { claimsPanels } from '../components/claims.js';
import {
  action,
  checkbox,
  curlBox,
  metricMenu,
  select,
  toast,
  toggled,
} from '../components/controls.js';
import {
  badge,
  button,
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
import { explanationPanel } from '../components/explanation.js';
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
import { rankingChart } from '../components/ranking.js';
import { formAddress, splitList, withQuery } from '../lib/address.js';
import { counted } from '../lib/format.js';
import { metricLabel, metricsOf } from '../lib/metrics.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Run} Run */

const MOST_SERIES = 14;
const USUAL_MAIN_LINES = ['main', 'master'];
const DOWNLOADS = { csv: 'CSV', md: 'Markdown' };

/** @param {string} path @param {unknown} body */
async function start(path, body) {
  location.hash = `#/jobs/${(await send('POST', path, body)).id}`;
}

/** A child has its parent's spec, which is for all the machines. @param {Job} job */
function specOf(job) {
  return job.parent ? { ...job.spec, machines: [job.machine] } : job.spec;
}

/** @param {Job} job @param {string | null} metric @param {string | undefined} base a selector */
function actionsFor(job, metric, base) {
  const spec = specOf(job);
  const { inquiry, project } = job;
  const rerun = () =>
    inquiry
      ? start('explain', { base: inquiry.base, other: inquiry.other, name: job.title })
      : start('jobs', spec);
  const remove = async () => {
    await send('DELETE', `jobs/${job.id}`);
    location.hash = '#/jobs';
  };
  const allSeries = [...new Set(job.runs.map((run) => run.series_id))];
  const series = allSeries.slice(0, MOST_SERIES).join(',');
  const question = `Delete this job and its ${counted(job.runs.length, 'run')} for good?`;
  const downloads = Object.entries(DOWNLOADS).map(([format, label]) =>
    action(
      label,
      () => download(withQuery(`jobs/${job.id}`, { format, metric }), `job-${job.id}.${format}`),
      {
        ariaLabel: `Download as ${label}`,
      },
    ),
  );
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
    !job.source && action('Run again', rerun),
    !job.source && job.case_count > 0 && linkButton(formAddress(spec), 'Edit a copy'),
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
function partsPanel({ parts, runs }) {
  const items = parts.map((part) => {
    const warned = runs.filter((run) => run.job_id === part.id && run.warnings.length).length;
    const remark = part.error ?? (warned > 0 && `${counted(warned, 'case')} with warnings`);
    const detail = isActive(part) ? progressBar(part) : div('muted', remark);
    return element(
      'li',
      {},
      badge(part.state),
      div('grow', link(`#/jobs/${part.id}`, `Results on ${part.machine}`), detail),
    );
  });
  return panel('Machines', itemList(items));
}

/** The rankings, with a bar from which to ask why two of their cases differ. @param {Job} job @param {URLSearchParams} query */
function rankings({ runs, ranking: all, source }, query) {
  // Another tool's benchmarks mostly each do their own work, and a ranking of one says nothing.
  const ranking = all.filter(({ rows }) => !source || rows.length > 1);
  const area = div('stack');
  const bar = div('why');
  const picked = () =>
    splitList(query.get('pick')).flatMap((id) => runs.find((run) => run.id === id) ?? []);
  const pick = (/** @type {Run[]} */ chosen) => {
    remember(query, {
      pick: chosen
        .slice(-2)
        .map((run) => run.id)
        .join(','),
    });
    draw();
  };
  const picker = (/** @type {Run} */ run) =>
    source
      ? null
      : checkbox(
          { name: run.id, checked: picked().includes(run), ariaLabel: `Pick ${run.title}` },
          (wanted) => pick(toggled(picked(), run, wanted)),
        );
  const rescale = (/** @type {string} */ scale) => {
    remember(query, { scale });
    draw();
  };
  const draw = () => {
    const scale = query.get('scale');
    const tools = [
      div(
        'key minor',
        ranking[0]?.metric === 'time' && span('sample', 'sample'),
        span('median', 'median'),
        span('interval', '95% interval'),
      ),
      select('Scale', [['', 'automatic'], 'linear', 'log'], scale, rescale),
    ];
    fill(
      area,
      ranking.map((group, i) =>
        panel(
          [
            group.metric === 'time' ? group.work : `${group.work}: ${metricLabel(group.metric)}`,
            !i && tools,
          ],
          rankingChart(runs, group, scale, picker),
        ),
      ),
    );

    const [base, other] = picked().sort(
      (a, b) => (a.time_ns.median ?? 0) - (b.time_ns.median ?? 0),
    );
    const question = other
      ? `Measure which settings make ${other.title} differ from ${base.title}.`
      : base
        ? 'Tick a second case.'
        : 'Tick two cases to find out why they differ.';
    const explain = () =>
      start('explain', {
        base: base.id,
        other: other.id,
        name: `Why ${other.title} differs from ${base.title}`.slice(0, 200),
      });
    bar.classList.toggle('active', Boolean(base));
    fill(
      bar,
      element('span', { role: 'status' }, question),
      div(
        'actions',
        base && button('Clear', () => pick([])),
        action('Why?', explain, { className: 'primary', disabled: !other }),
      ),
    );
  };
  draw();
  const explicable = !source && runs.filter((run) => run.state === 'done').length > 1;
  return ranking.length > 0 && div('stack', area, explicable && bar);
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
      ...(totals ?? []),
      ...(curves ?? []),
      matrix?.columns[0] && matrixPanels(matrix),
      partsPanel(job),
      judged,
    ];
  if (!runs.length) return [explanationPanel(job)];
  const charts = jobCharts(runs, query, signal);
  // With many kinds of work, the curves say more than the rankings.
  const curvesFirst = job.ranking.length > 3 && !claims.length;
  return [
    explanationPanel(job),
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
  /** @type {Job | null} */
  let known = null;
  /** @returns {Promise<Job>} */
  const load = async () => {
    const metric = query.get('metric');
    if (known && !isActive(known)) return known;
    const job = await get(withQuery(`jobs/${encodeURIComponent(id)}`, { metric }), signal);
    return metric === query.get('metric') ? (known = job) : load();
  };
  const setMetric = (/** @type {string} */ metric) => {
    remember(query, { metric });
    known = null;
    load().then(show, (error) => signal.aborted || toast(error.message, true));
  };
  const show = (/** @type {Job} */ job) =>
    fill(
      root,
      pageHead(job.title, summaryOf(job), actionsFor(job, query.get('metric'), baseOf(job))),
      job.runs.length > 0 &&
        div(
          'filters',
          metricMenu(
            metricsOf(job.runs),
            query.get('metric') ?? job.ranking[0]?.metric ?? null,
            setMetric,
          ),
        ),
      isActive(job) &&
        panel(
          [job.state === 'queued' ? 'In the queue' : 'Running', cancelButton(job)],
          progressBar(job),
        ),
      job.error &&
        !job.runs.length &&
        panel(`The job is ${job.state}`, element('p', { className: 'problem' }, job.error)),
      results(job, presets, query, signal),
      job.state === 'done' && job.runs.length > 0 && pinPanel(job),
      job.source
        ? job.notes.length > 0 && panel('About the import', remarks(job.notes))
        : !job.inquiry &&
            panel('Spec', curlBox('jobs?wait=600&format=text', specOf(job)), remarks(job.notes)),
    );
  await keepShowing(signal, load, show);
}
