// One side against another, as a merge gate would judge them.

import { get, getJudged, list } from '../api.js';
import { redrawable } from '../components/area.js';
import { baselinesPanel } from '../components/baselines.js';
import { comparisonPanel, gatePanel } from '../components/comparison.js';
import { chip, exportButtons, input, metricMenu } from '../components/controls.js';
import { answer, div, element, empty, fill, pageHead, panel, remember } from '../components/dom.js';
import { branchesOf, projectMenu } from '../components/origin.js';
import { withQuery } from '../lib/address.js';
import { whenRunsChange } from '../live.js';

/** @typedef {import('../types.js').Baseline} Baseline */

const USUAL_PERCENT = '5';
const SELECTORS =
  'branch:NAME, commit:ID, baseline:NAME, job:ID, run:ID, machine:NAME or platform:TAG';

/** @param {import('../types.js').Branch[]} branches @param {string | null} project @param {Baseline[]} baselines
 * @param {import('../types.js').Job[]} jobs @returns {HTMLElement[]} */
function suggestions(branches, project, baselines, jobs) {
  const pairs = [
    ...branchesOf(branches, project).map((name) => [`branch:${name}`, '']),
    ...baselines.map(({ name, title }) => [`baseline:${name}`, title]),
    ...jobs.flatMap(({ commit, branch }) => (commit ? [[`commit:${commit}`, branch ?? '']] : [])),
    ...jobs.map(({ id, title }) => [`job:${id}`, title]),
  ];
  const labels = new Map(pairs.map(([value, label]) => [value, label]));
  return [...labels].map(([value, label]) => element('option', { value, label }));
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {import('../types.js').Catalog} */
  const { branches } = await get('catalog', signal);
  const [metrics, result, pinned] = [div('contents'), div('stack'), div('')];
  const offered = element('datalist', { id: 'selectors' });

  const loadProject = async (/** @type {AbortSignal} */ own) => {
    const project = query.get('project');
    const [baselines, jobs] = await Promise.all([
      list(withQuery('baselines', { project, limit: 1000 }), own),
      list(withQuery('jobs', { project, state: 'done', parent: 'none', limit: 50 }), own),
    ]);
    fill(offered, suggestions(branches, project, baselines, jobs));
    fill(pinned, baselinesPanel(baselines, drawProject));
  };
  const drawProject = redrawable(pinned, 'The baselines could not be loaded', loadProject, signal);

  const load = async (/** @type {AbortSignal} */ own) => {
    const given = Object.fromEntries(
      ['project', 'base', 'other', 'metric', 'strict', 'any_processors'].map((name) => [
        name,
        query.get(name),
      ]),
    );
    if (!given.base || !given.other)
      return fill(result, panel('Choose two sides', empty(`Each side is ${SELECTORS}.`)));
    const path = withQuery('compare', {
      ...given,
      gate_percent: query.get('gate_percent') ?? USUAL_PERCENT,
    });
    /** @type {import('../types.js').Comparison} */
    const comparison = await getJudged(path, own);
    drawMetrics(comparison.metrics, comparison.metric);
    fill(
      result,
      answer(comparison.answer),
      gatePanel(comparison.gate),
      comparisonPanel(comparison, query, exportButtons(path, 'comparison')),
    );
  };
  const drawResult = redrawable(result, 'These could not be compared', load, signal);
  const drawMetrics = (/** @type {string[]} */ names, shown = query.get('metric')) =>
    fill(metrics, metricMenu([...names, 'all'], shown, setting('metric')));
  const setting = (/** @type {string} */ name) => (/** @type {string | false} */ value) => {
    remember(query, { [name]: value && value.trim() });
    drawResult();
  };
  const side = (/** @type {string} */ label, /** @type {string} */ placeholder) => {
    const name = label.toLowerCase();
    const node = input(
      label,
      { value: query.get(name) ?? '', placeholder, spellcheck: false },
      setting(name),
    );
    node.querySelector('input')?.setAttribute('list', offered.id);
    return node;
  };

  const controls = div(
    'filters',
    projectMenu(branches, query.get('project'), 'not given', (project) => {
      setting('project')(project);
      drawProject();
    }),
    side('Base', 'branch:main'),
    side('Other', 'branch:my-change'),
    metrics,
    input(
      'Allowed loss, %',
      { value: query.get('gate_percent') ?? USUAL_PERCENT, inputMode: 'decimal', size: 6 },
      setting('gate_percent'),
    ),
    chip('Stop when inconclusive', query.has('strict'), (wanted) =>
      setting('strict')(wanted && '1'),
    ),
    chip('Pair any number of processors', query.has('any_processors'), (wanted) =>
      setting('any_processors')(wanted && '1'),
    ),
    offered,
  );
  drawMetrics(['time']);
  await Promise.all([drawProject(), drawResult()]);
  whenRunsChange(signal, drawResult);
  fill(
    root,
    pageHead('Gate', 'Is the other side worse than the base by more than you allow?'),
    controls,
    result,
    pinned,
  );
}
