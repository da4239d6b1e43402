// Where the processor's time went in one run, and which functions grew between two.

import { download, get, getText } from '../api.js';
import { callTree } from '../lib/flames.js';
import { capitalised, counted, duration, percentage } from '../lib/format.js';
import { action } from './controls.js';
import { div, element, empty, fill, muted, panel } from './dom.js';
import { chartPanel } from './image.js';
import { flameGraph } from './flame-graph.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('../types.js').GrownFunction} GrownFunction */
/** @typedef {{name: string, share: number, total_share: number}} FunctionShare */

const FUNCTIONS_SHOWN = 15;
const NAME = {
  heading: 'Function',
  cell: (/** @type {{name: string}} */ { name }) => element('code', {}, name),
  style: 'name',
};

const foldedPath = (/** @type {Run} */ { id }) => `runs/${id}/profile?format=folded`;

/** @param {Promise<import('./dom.js').Child>} content @param {AbortSignal} signal */
function later(content, signal) {
  const area = div('stack', empty('Loading…'));
  content.then(
    (nodes) => fill(area, nodes),
    (error) => signal.aborted || fill(area, empty(error.message)),
  );
  return area;
}

/** @param {Run} run @param {AbortSignal} signal */
async function profileOf(run, signal) {
  const [{ functions, samples, note }, folded] = await Promise.all([
    get(`runs/${run.id}/profile`, signal),
    getText(foldedPath(run), signal),
  ]);
  /** @type {import('./table.js').Column<FunctionShare>[]} */
  const columns = [
    NAME,
    { heading: 'Own time', cell: ({ share }) => percentage(share), style: 'number' },
    { heading: 'With its calls', cell: (one) => percentage(one.total_share), style: 'number' },
  ];
  return [
    muted(`From ${counted(samples, 'sample')}${note ? `; ${note}` : ''}.`),
    table('The busiest functions', columns, functions.slice(0, FUNCTIONS_SHOWN)),
    flameGraph(callTree(folded)),
  ];
}

/** @param {Run} run @param {boolean} wanted its job asked for a profile @param {AbortSignal} signal */
export function profilePanel(run, wanted, signal) {
  const title = 'Where the time goes';
  if (run.profile?.samples === 0)
    return panel(title, empty(`${capitalised(run.profile.note ?? 'there is no profile')}.`));
  // The results that one process printed share its profile, which only the first of them holds.
  if (!run.profile && !(wanted && run.result)) return null;
  const save = action('Folded stacks', () => download(foldedPath(run), `${run.id}.folded`), {
    harmless: true,
    className: 'small',
  });
  return chartPanel([title, save], later(profileOf(run, signal), signal));
}

/** A tool that prints results chooses how long it runs, so only its shares can be compared.
 * @param {Run} base @param {Run} other @returns {number} */
function timeRatio(base, other) {
  const [before, after] = [base, other].map(({ profile, metrics, counters }) =>
    profile?.has_kernel ? metrics.cpu?.median : counters.user_cpu_ns,
  );
  return before && after && !base.result ? after / before : 1;
}

/** @param {Run} base @param {Run} other @param {GrownFunction[]} functions @param {AbortSignal} signal */
export function growthPanel(base, other, functions, signal) {
  /** @type {import('./table.js').Column<GrownFunction>[]} */
  const columns = [
    NAME,
    { heading: 'Base', cell: (one) => duration(one.from_ns), style: 'number' },
    { heading: 'Other', cell: (one) => duration(one.to_ns), style: 'number' },
    { heading: 'Share of the growth', cell: ({ share }) => percentage(share), style: 'number' },
  ];
  const graph = Promise.all([other, base].map((run) => getText(foldedPath(run), signal))).then(
    ([after, before]) => flameGraph(callTree(after, before, timeRatio(base, other))),
  );
  return chartPanel(
    'The functions that grew',
    functions.length
      ? table('Functions, by their own time', columns, functions)
      : empty("No function clearly takes more of the processor's time."),
    later(graph, signal),
  );
}
