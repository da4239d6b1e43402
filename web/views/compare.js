// Machines, jobs, branches or commits side by side. The first of the address's columns is the base.

import { get, list } from '../api.js';
import { chip, exportButtons, metricMenu, select, toggled } from '../components/controls.js';
import { div, empty, fill, pageHead, panel, remember } from '../components/dom.js';
import { placeOf } from '../components/lists.js';
import { matrixPanels } from '../components/matrix.js';
import { branchesOf, projectMenu } from '../components/origin.js';
import { joinList, splitList, withQuery } from '../lib/address.js';
import { moment, shortCommit } from '../lib/format.js';
import { whenRunsChange } from '../live.js';

const KINDS = {
  machine: 'Machines',
  platform: 'Platforms',
  job: 'Jobs',
  branch: 'Branches',
  commit: 'Commits',
  baseline: 'Baselines',
};
/** There are too many of these to offer each as a chip. */
const FROM_A_MENU = ['job', 'branch', 'commit'];
const CHOSEN_AT_FIRST = 6;

/** @param {import('../types.js').Branch[]} branches @param {string | null} project @param {AbortSignal} signal
 * @returns {Promise<Map<string, string>>} from selector to label */
async function loadChoices(branches, project, signal) {
  /** @type {[import('../types.js').Machine[], import('../types.js').Series[], import('../types.js').Job[], import('../types.js').Baseline[]]} */
  const [machines, series, jobs, baselines] = await Promise.all([
    list('machines?limit=1000', signal),
    list(withQuery('series', { project, limit: 1000 }), signal),
    list(withQuery('jobs', { project, state: 'done', parent: 'none', limit: 100 }), signal),
    list(withQuery('baselines', { project, limit: 1000 }), signal),
  ]);
  const choices = new Map();
  // Those with results come first, so that the base has some.
  const measured = new Set(series.flatMap((one) => (one.latest_at ? one.machine : [])));
  const names = machines.map((machine) => machine.name).sort();
  for (const name of names.sort((a, b) => Number(measured.has(b)) - Number(measured.has(a))))
    choices.set(`machine:${name}`, name);
  for (const tag of series.flatMap(({ platform }) => platform ?? []).sort())
    choices.set(`platform:${tag}`, tag);
  for (const job of jobs.filter(({ case_count: cases }) => cases)) {
    choices.set(
      `job:${job.id}`,
      `${job.title} on ${placeOf(job)}, ${moment(job.created_at)} (${job.id})`,
    );
  }
  for (const name of branchesOf(branches, project)) choices.set(`branch:${name}`, name);
  for (const { commit, branch } of jobs)
    if (commit)
      choices.set(`commit:${commit}`, shortCommit(commit) + (branch ? ` (${branch})` : ''));
  for (const { name } of baselines) choices.set(`baseline:${name}`, name);
  return choices;
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const { branches } = await get('catalog', signal);
  const choices = await loadChoices(branches, query.get('project'), signal);
  const [controls, metrics, result] = [div(''), div('contents'), div('')];
  const columns = () => splitList(query.get('columns'));
  const kind = () => columns()[0]?.split(':')[0] ?? query.get('kind') ?? 'machine';
  const offered = (/** @type {string} */ of) =>
    [...choices.keys()].filter((key) => key.startsWith(`${of}:`));
  /** @type {(key: string) => [string, string]} */
  const option = (key) => [key, choices.get(key) ?? key];

  let turn = 0;
  const drawResult = async () => {
    const own = ++turn;
    if (!columns().length) {
      const none = !offered(kind()).length;
      const text = none
        ? `There is no ${kind()} with results yet.`
        : 'Choose what to compare. The first is the base.';
      drawMetrics([]);
      return fill(result, panel('Nothing chosen', empty(text)));
    }
    const path = withQuery('compare/matrix', {
      columns: query.get('columns'),
      project: query.get('project'),
      metric: query.get('metric'),
      any_processors: query.get('any_processors'),
    });
    const answer = await get(path, signal).catch((error) => error);
    if (own !== turn) return;
    drawMetrics(answer.metrics ?? [], Boolean(answer.notes?.length), answer.metric);
    fill(
      result,
      answer instanceof Error
        ? panel('These could not be compared', empty(answer.message))
        : matrixPanels(answer, exportButtons(path, 'comparison')),
    );
  };
  const drawMetrics = (
    /** @type {string[]} */ names,
    couldPairMore = false,
    shown = query.get('metric'),
  ) =>
    fill(
      metrics,
      metricMenu(names, shown, (metric) => {
        remember(query, { metric });
        drawResult();
      }),
      (couldPairMore || query.has('any_processors')) &&
        chip('Pair any number of processors', query.has('any_processors'), (wanted) => {
          remember(query, { any_processors: wanted && '1' });
          drawResult();
        }),
    );
  const choose = (/** @type {string[]} */ chosen, of = kind()) => {
    remember(query, { columns: joinList(chosen), kind: !chosen.length && of });
    drawControls();
    return drawResult();
  };
  const chooseKind = (/** @type {string} */ of) =>
    choose(FROM_A_MENU.includes(of) ? [] : offered(of).slice(0, CHOSEN_AT_FIRST), of);

  const drawControls = () => {
    const many = FROM_A_MENU.includes(kind());
    const shown = new Set([...(many ? [] : offered(kind())), ...columns()]);
    const chips = [...shown].map((key) =>
      chip(option(key)[1], columns().includes(key), (wanted) =>
        choose(toggled(columns(), key, wanted)),
      ),
    );
    const unchosen = offered(kind()).filter((key) => !shown.has(key));
    // What was chosen belongs to the project before, so the view starts afresh.
    const setProject = (/** @type {string} */ project) => {
      const of = ['machine', 'platform'].includes(kind())
        ? { columns: query.get('columns') }
        : { kind: kind() };
      location.hash = withQuery('#/compare', { project, ...of, metric: query.get('metric') });
    };
    const menus = div(
      'filters',
      projectMenu(branches, query.get('project'), 'not given', setProject),
      select('Compare', Object.entries(KINDS), kind(), chooseKind),
      many &&
        select(`Add a ${kind()}`, [['', 'choose…'], ...unchosen.map(option)], '', (key) =>
          choose([...columns(), key]),
        ),
      columns().length > 1 &&
        select('Base', columns().map(option), columns()[0], (key) =>
          choose([key, ...toggled(columns(), key, false)]),
        ),
      metrics,
    );
    fill(controls, div('stack', menus, div('chips', chips)));
  };

  await (query.has('columns') || query.has('kind') ? choose(columns()) : chooseKind('machine'));
  whenRunsChange(signal, drawResult);
  const summary = 'Case by case. A machine or a platform stands for its latest usable run of each.';
  fill(root, pageHead('Compare', summary), controls, result);
}
