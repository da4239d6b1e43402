// One run: its samples, its settings and the machine as it was.

import { get, send } from '../api.js';
import { action } from '../components/controls.js';
import { badge, div, facts, fill, linkButton, pageHead, panel, timeOf } from '../components/dom.js';
import { FIGURES, counterColumns, warningsPanel } from '../components/figures.js';
import { machineLink } from '../components/lists.js';
import { scaleFor, timeStrip } from '../components/ranking.js';
import { ruler } from '../components/strip.js';
import { formAddress } from '../lib/address.js';
import { capitalised, duration, named, range, words } from '../lib/format.js';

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

/** @param {Run} run */
function samplesPanel(run) {
  const scale = scaleFor([run], 'linear');
  const { median, ci_low: low, ci_high: high } = run.time_ns;
  const interval = range([low, high], duration);
  return panel(
    `Median ${duration(median)}${interval && `, 95% interval ${interval}`}`,
    div('lone-strip', timeStrip(run, scale, true), ruler(scale, duration)),
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, id, signal }) {
  /** @type {Run} */
  const run = await get(`runs/${encodeURIComponent(id)}`, signal);
  const remove = async () => {
    await send('DELETE', `runs/${run.id}`);
    location.hash = `#/jobs/${run.job_id}`;
  };
  const { disk, versions, ...machine } = run.conditions;
  fill(
    root,
    pageHead(
      run.name,
      [badge(run.state), machineLink(run.machine), timeOf(run.started_at)],
      linkButton(`#/jobs/${run.job_id}`, 'Its job'),
      linkButton(`#/history?series=${run.series_id}`, 'History'),
      run.case && linkButton(formAddress(run.case), 'Edit a copy'),
      action('Delete', remove, { question: 'Delete this run for good?', className: 'danger' }),
    ),
    run.samples_ns.length > 0 && samplesPanel(run),
    warningsPanel([run]),
    div(
      'columns',
      panel('Figures', figureFacts(run, FIGURES)),
      panel('Counters per iteration', figureFacts(run, counterColumns([run]))),
      run.case && panel('Settings', namedFacts(run.case)),
      run.chosen && panel('What tuned chose', namedFacts(run.chosen)),
      panel('The machine then', namedFacts(machine)),
      disk && panel('The disk', namedFacts(disk)),
      versions && panel('Versions', namedFacts(versions)),
    ),
  );
}
