// One run: its samples, its settings and the machine as it was.

import { get, send } from '../api.js';
import { codePanel, outputPanel } from '../components/code.js';
import { action, metricMenu } from '../components/controls.js';
import {
  answer,
  badge,
  div,
  facts,
  fill,
  link,
  linkButton,
  pageHead,
  panel,
  remarks,
  remember,
  timeOf,
} from '../components/dom.js';
import { FIGURES, counterColumns, warningsPanel } from '../components/figures.js';
import { chartPanel } from '../components/image.js';
import { machineLink } from '../components/lists.js';
import { distributionPanel, rateCurvePanel, timelinePanel } from '../components/load-charts.js';
import { originTags } from '../components/origin.js';
import { profilePanel } from '../components/profile.js';
import { runStrip, scaleFor } from '../components/ranking.js';
import { sourceButton } from '../components/source.js';
import { ruler } from '../components/strip.js';
import { table } from '../components/table.js';
import { formAddress, withQuery } from '../lib/address.js';
import { capitalised, named, range, withUnits, words } from '../lib/format.js';
import { formatFor, isTimedPerMiB, metricLabel, metricWords, metricsOf } from '../lib/metrics.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Run} Run */

/** @param {import('../types.js').Settings | null} values */
function namedFacts(values) {
  const given = Object.entries(values ?? {}).filter(([, value]) => value != null);
  return facts(given.map(([name, value]) => [capitalised(words(name)), named(name, value)]));
}

/** @param {Run} run @param {import('../components/table.js').Column<Run>[]} columns */
function figureFacts(run, columns) {
  const known = columns.filter((column) => column.order?.(run) != null);
  return facts(known.map((column) => [column.heading, column.cell(run)]));
}

/** @param {Run} run @param {URLSearchParams} query */
function medianPanel(run, query) {
  const area = div('');
  const names = metricsOf([run]);
  const draw = () => {
    const metric = names.find((name) => name === query.get('metric')) ?? mainMetric(run) ?? '';
    const { median, ci_low: low, ci_high: high, unit } = run.metrics[metric];
    const format = formatFor(unit);
    const scale = scaleFor([run], metric, 'linear');
    const interval = range([low, high], format);
    const menu = metricMenu(names, metric, (name) => {
      remember(query, { metric: name });
      draw();
    });
    fill(
      area,
      chartPanel(
        [`Median ${format(median)}${interval && `, 95% interval ${interval}`}`, menu],
        div('lone-strip', runStrip(run, metric, scale, true), ruler(scale, formatFor(unit, true))),
      ),
    );
  };
  draw();
  return area;
}

/** @param {Run} run */
function metricsPanel({ metrics, series_id: series }) {
  /** @type {import('../components/table.js').Column<[string, import('../types.js').Estimate]>[]} */
  const columns = [
    {
      heading: 'Name',
      cell: ([metric]) => link(withQuery('#/history', { series, metric }), metricLabel(metric)),
      style: 'name',
    },
    { heading: 'Median', cell: ([, { unit, median }]) => formatFor(unit)(median), style: 'number' },
    {
      heading: '95% interval',
      cell: ([, one]) => range([one.ci_low, one.ci_high], formatFor(one.unit)) || '–',
      style: 'number minor',
    },
    { heading: 'Better', cell: ([, { better }]) => better },
  ];
  return panel('Metrics', table('All that it recorded', columns, Object.entries(metrics)));
}

/** @param {Run} run @returns {string | undefined} */
function mainMetric(run) {
  return run.timeline ? 'bandwidth' : metricsOf([run])[0];
}

/** @param {Run} run @returns {string} */
function answerOf(run) {
  const metric = mainMetric(run);
  if (run.state !== 'done' || !metric)
    return `This run has no result: ${run.error ?? `its state is ${words(run.state)}`}`;
  const { median, unit } = run.metrics[metric];
  const margin = run.margin_of_error_percent;
  const doubt = margin == null ? '' : `, give or take ${margin.toFixed(1)}%`;
  const per = metric === 'time' && isTimedPerMiB(run) ? ' per MiB' : '';
  return `Its median ${metricWords(metric)} is ${formatFor(unit)(median)}${per}${doubt}.`;
}

/** @param {import('../types.js').Screen} screen @param {Run} run @param {import('../types.js').Job | undefined} job */
function show({ root, query, signal }, run, job) {
  const remove = async () => {
    await send('DELETE', `runs/${run.id}`);
    location.hash = `#/jobs/${run.job_id}`;
  };
  const copy = { ...run.case, project: run.code?.project, machines: [run.machine] };
  const question = `Delete the run "${run.name}" for good?`;
  const curve = job?.rate_curves?.find(({ points }) => points.some((one) => one.run_id === run.id));
  const charts = [distributionPanel(run, signal), curve && rateCurvePanel(curve, false, signal)];
  const measured = metricsOf([run]).length > 0;
  const { disk, versions, ...machine } = run.conditions;
  fill(
    root,
    pageHead(
      withUnits(run.name),
      [badge(run.state), machineLink(run.machine), timeOf(run.started_at), ...originTags(run)],
      linkButton(`#/jobs/${run.job_id}`, 'Its job'),
      linkButton(`#/history?series=${run.series_id}`, 'History'),
      sourceButton(run),
      run.case && linkButton(formAddress(copy), 'Edit a copy'),
      action('Delete', remove, { question, className: 'danger' }),
    ),
    answer(answerOf(run)),
    measured && medianPanel(run, query),
    warningsPanel([run]),
    run.unmeasured &&
      panel(
        'Not measured on this system',
        remarks(run.unmeasured.map((line) => `${capitalised(line)}.`)),
      ),
    outputPanel([run]),
    profilePanel(run, Boolean(job?.settings.profile), signal),
    timelinePanel([run], signal),
    charts.some(Boolean) && div('chart-grid', charts),
    measured && metricsPanel(run),
    div(
      'columns',
      panel('Figures', figureFacts(run, FIGURES)),
      panel(
        run.timeline
          ? 'Counters per sample'
          : run.time_ns.median == null
            ? 'Counters'
            : 'Counters per iteration',
        figureFacts(run, counterColumns([run])),
      ),
      codePanel(run),
      run.case && panel('Settings', namedFacts(run.case)),
      run.chosen && panel('What tuned chose', namedFacts(run.chosen)),
      panel('The machine then', namedFacts(machine)),
      disk && panel('The disk', namedFacts(disk)),
      versions && panel('Versions', namedFacts(versions)),
    ),
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export function mount(screen) {
  const { id, signal } = screen;
  const loadRun = () => get(`runs/${encodeURIComponent(id)}`, signal);
  const load = async () => {
    const run = await loadRun();
    const job = (run.case?.rate || run.result) && (await get(`jobs/${run.job_id}`, signal));
    return { run, job };
  };
  return keepShowing(signal, load, ({ run, job }) => show(screen, run, job), {
    // Only the job is costly to load.
    seemsCurrent: async ({ run, job }) =>
      Boolean(job) && JSON.stringify(await loadRun()) === JSON.stringify(run),
  });
}
