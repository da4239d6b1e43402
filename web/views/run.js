// One run: its samples, its settings and the machine as it was.

import { get, send } from '../api.js';
import { action, metricMenu } from '../components/controls.js';
import {
  badge,
  div,
  facts,
  fill,
  link,
  linkButton,
  pageHead,
  panel,
  remember,
  timeOf,
} from '../components/dom.js';
import { FIGURES, counterColumns, warningsPanel } from '../components/figures.js';
import { machineLink } from '../components/lists.js';
import { distributionPanel, rateCurvePanel, timelinePanel } from '../components/load-charts.js';
import { originTags } from '../components/origin.js';
import { runStrip, scaleFor } from '../components/ranking.js';
import { ruler } from '../components/strip.js';
import { table } from '../components/table.js';
import { formAddress, withQuery } from '../lib/address.js';
import { capitalised, named, range, words } from '../lib/format.js';
import { formatFor, metricLabel, metricsOf } from '../lib/metrics.js';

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
    const main = run.timeline ? 'bandwidth' : names[0];
    const metric = names.find((name) => name === query.get('metric')) ?? main;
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
      panel(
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

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, id, query, signal }) {
  /** @type {Run} */
  const run = await get(`runs/${encodeURIComponent(id)}`, signal);
  const remove = async () => {
    await send('DELETE', `runs/${run.id}`);
    location.hash = `#/jobs/${run.job_id}`;
  };
  /** @type {import('../types.js').Job | undefined} */
  const job = run.case?.rate && (await get(`jobs/${run.job_id}`, signal));
  const curve = job?.rate_curves?.find(({ points }) => points.some((one) => one.run_id === run.id));
  const charts = [distributionPanel(run, signal), curve && rateCurvePanel(curve, false, signal)];
  const measured = metricsOf([run]).length > 0;
  const { disk, versions, ...machine } = run.conditions;
  fill(
    root,
    pageHead(
      run.name,
      [badge(run.state), machineLink(run.machine), timeOf(run.started_at), ...originTags(run)],
      linkButton(`#/jobs/${run.job_id}`, 'Its job'),
      linkButton(`#/history?series=${run.series_id}`, 'History'),
      run.case && linkButton(formAddress(run.case), 'Edit a copy'),
      action('Delete', remove, { question: 'Delete this run for good?', className: 'danger' }),
    ),
    measured && medianPanel(run, query),
    warningsPanel([run]),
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
      run.case && panel('Settings', namedFacts(run.case)),
      run.chosen && panel('What tuned chose', namedFacts(run.chosen)),
      panel('The machine then', namedFacts(machine)),
      disk && panel('The disk', namedFacts(disk)),
      versions && panel('Versions', namedFacts(versions)),
    ),
  );
}
