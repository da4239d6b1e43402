// Machines, jobs, branches or commits side by side. The first of the address's columns is the base.

import { get, list } from '../api.js';
import { redrawable } from '../components/area.js';
import { chip, exportButtons, input, metricMenu, select, toggled } from '../components/controls.js';
import {
  answer,
  button,
  div,
  empty,
  fill,
  linkButton,
  pageHead,
  panel,
  remember,
} from '../components/dom.js';
import { placeOf } from '../components/lists.js';
import { matrixPanels } from '../components/matrix.js';
import { branchesOf, projectMenu } from '../components/origin.js';
import { paged } from '../components/pages.js';
import { joinList, splitList, withQuery } from '../lib/address.js';
import { inNameOrder, moment, shortCommit } from '../lib/format.js';
import { whenRunsChange } from '../live.js';

/** @typedef {import('../types.js').Job} Job */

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
const JOBS_OFFERED = 100;

/** An import is known by when it was measured. @param {Job} job @returns {string} */
function jobLabel(job) {
  const what = job.source ? `${job.title} (from ${job.source})` : job.title;
  const when = moment(job.source ? job.started_at : job.created_at);
  return `${what} on ${placeOf(job)}, ${when} (${job.id})`;
}

/** @typedef {{q?: string, commit?: string, cursor?: string}} Search */
/** @typedef {{choices: [string, string][], older: Search[]}} FoundJobs */

/** One page of each search, and the searches that go on from there.
 * @param {string | null} project @param {Search[]} searches @param {AbortSignal} signal @returns {Promise<FoundJobs>} */
async function findJobs(project, searches, signal) {
  const filters = { project, state: 'done', parent: 'none', limit: JOBS_OFFERED };
  /** @type {{items: Job[], next: string | null}[]} */
  const pages = await Promise.all(
    searches.map((search) => get(withQuery('jobs', { ...filters, ...search }), signal)),
  );
  const older = pages.flatMap(({ next }, i) => (next ? { ...searches[i], cursor: next } : []));
  /** @type {[string, string][]} */
  const choices = [];
  for (const job of pages.flatMap(({ items }) => items)) {
    const { id, commit, branch } = job;
    if (job.case_count) choices.push([`job:${id}`, jobLabel(job)]);
    if (commit)
      choices.push([`commit:${commit}`, shortCommit(commit) + (branch ? ` (${branch})` : '')]);
  }
  return { choices, older };
}

/** @param {import('../types.js').Catalog} catalog @param {string | null} project @param {AbortSignal} signal
 * @returns {Promise<Map<string, string>>} from selector to label */
async function loadChoices({ branches, platforms }, project, signal) {
  /** @type {[import('../types.js').Machine[], import('../types.js').Series[], import('../types.js').Baseline[]]} */
  const [machines, series, baselines] = await Promise.all([
    list('machines?limit=1000', signal),
    list(withQuery('series', { project, limit: 1000 }), signal),
    list(withQuery('baselines', { project, limit: 1000 }), signal),
  ]);
  const choices = new Map();
  // Those with results come first, so that the base has some.
  const measured = new Set(series.flatMap((one) => (one.latest_at ? one.machine : [])));
  const names = machines.map((machine) => machine.name).sort(inNameOrder);
  for (const name of names.sort((a, b) => Number(measured.has(b)) - Number(measured.has(a))))
    choices.set(`machine:${name}`, name);
  for (const tag of [...platforms, ...series.flatMap(({ platform }) => platform ?? [])].sort())
    choices.set(`platform:${tag}`, tag);
  for (const name of branchesOf(branches, project)) choices.set(`branch:${name}`, name);
  for (const { name } of baselines) choices.set(`baseline:${name}`, name);
  return choices;
}

/** @param {string[]} sides @param {URLSearchParams} query @returns {string} */
function gateAddress([base, other], query) {
  return withQuery('#/gate', { project: query.get('project'), base, other });
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const catalog = await get('catalog', signal);
  const { branches } = catalog;
  const [choices, newest] = await Promise.all([
    loadChoices(catalog, query.get('project'), signal),
    findJobs(query.get('project'), [{}], signal),
  ]);
  for (const [key, label] of newest.choices) choices.set(key, label);
  const [controls, metrics, result] = [div(''), div('contents'), div('stack')];
  const columns = () => splitList(query.get('columns'));
  const kind = () => columns()[0]?.split(':')[0] ?? query.get('kind') ?? 'machine';
  const offered = (/** @type {string} */ of) =>
    [...choices.keys()].filter((key) => key.startsWith(`${of}:`));
  /** @type {(key: string) => [string, string]} */
  const option = (key) => [key, choices.get(key) ?? key];

  const load = async (/** @type {AbortSignal} */ own) => {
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
    /** @type {import('../types.js').Matrix} */
    const matrix = await get(path, own);
    drawMetrics(matrix.metrics, Boolean(matrix.notes?.length), matrix.metric);
    fill(result, answer(matrix.answer), matrixPanels(matrix, exportButtons(path, 'comparison')));
  };
  const drawResult = redrawable(result, 'These could not be compared', load, signal);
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

  let sought = '';
  let found = newest;
  let wantsMore = false;
  const adder = div('contents');
  const loadAdder = async (/** @type {AbortSignal} */ own) => {
    const ofJobs = kind() !== 'branch';
    if (ofJobs && wantsMore) {
      const more = await findJobs(query.get('project'), found.older, own);
      found = { choices: [...found.choices, ...more.choices], older: more.older };
      wantsMore = false;
      for (const [key, label] of more.choices) choices.set(key, label);
    }
    const matches = ofJobs
      ? [...new Map(found.choices).keys()].filter((key) => key.startsWith(`${kind()}:`))
      : offered('branch').filter((key) => option(key)[1].includes(sought));
    const keys = matches.filter((key) => !columns().includes(key));
    const first = keys.length ? 'choose…' : 'none was found';
    const offerOlder = () => {
      wantsMore = true;
      drawAdder();
    };
    fill(
      adder,
      select(`Add a ${kind()}`, [['', first], ...keys.map(option)], '', (key) =>
        choose([...columns(), key]),
      ),
      ofJobs && found.older.length > 0 && button('Offer older ones', offerOlder),
    );
  };
  const drawAdder = redrawable(adder, 'The search failed', loadAdder, signal);
  const search = input('Search', { type: 'search', placeholder: 'A name or a commit' }, (text) => {
    sought = text.trim();
    found = sought ? { choices: [], older: [{ q: sought }, { commit: sought }] } : newest;
    wantsMore = Boolean(sought);
    drawAdder();
  });

  const drawControls = () => {
    const many = FROM_A_MENU.includes(kind());
    const shown = new Set([...(many ? [] : offered(kind())), ...columns()]);
    const chips = [...shown].map((key) =>
      chip(option(key)[1], columns().includes(key), (wanted) =>
        choose(toggled(columns(), key, wanted)),
      ),
    );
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
      many && [search, adder],
      columns().length > 1 &&
        select('Base', columns().map(option), columns()[0], (key) =>
          choose([key, ...toggled(columns(), key, false)]),
        ),
      metrics,
      // Gate has a row for each case and machine, so it also takes sides too wide for a matrix.
      many && columns().length === 2 && linkButton(gateAddress(columns(), query), 'Open in Gate'),
    );
    fill(
      controls,
      div(
        'stack',
        menus,
        paged(
          'the choices',
          chips,
          (one) => one.textContent,
          (some) => div('chips', some),
        ),
      ),
    );
    if (many) drawAdder();
  };

  drawMetrics(['time']);
  await (query.has('columns') || query.has('kind') ? choose(columns()) : chooseKind('machine'));
  whenRunsChange(signal, drawResult);
  const summary = 'Case by case. A machine or a platform stands for its latest usable run of each.';
  fill(root, pageHead('Compare', summary), controls, result);
}
