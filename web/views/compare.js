// Machines, platforms or jobs side by side. The first of the address's columns is the base.

import { download, get, list } from '../api.js';
import { action, chip, select, toggled } from '../components/controls.js';
import { div, empty, fill, pageHead, panel, remember } from '../components/dom.js';
import { placeOf } from '../components/lists.js';
import { matrixPanels } from '../components/matrix.js';
import { joinList, splitList, withQuery } from '../lib/address.js';
import { METRICS, metricNamed, moment } from '../lib/format.js';
import { whenRunsChange } from '../live.js';

const KINDS = { machine: 'Machines', platform: 'Platforms', job: 'Jobs' };
const CHOSEN_AT_FIRST = 6;

/** @param {AbortSignal} signal @returns {Promise<Map<string, string>>} from selector to label */
async function loadChoices(signal) {
  /** @type {[import('../types.js').Machine[], import('../types.js').Series[], import('../types.js').Job[]]} */
  const [machines, series, jobs] = await Promise.all([
    list('machines?limit=1000', signal),
    list('series?limit=1000', signal),
    list('jobs?state=done&parent=none&limit=100', signal),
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
  return choices;
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const choices = await loadChoices(signal);
  const [controls, result] = [div(''), div('')];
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
      return fill(result, panel('Nothing chosen', empty(text)));
    }
    const path = withQuery('compare/matrix', {
      columns: query.get('columns'),
      metric: metricNamed(query.get('metric')),
    });
    const exporter = (/** @type {string} */ label, /** @type {string} */ format) =>
      action(label, () => download(`${path}&format=${format}`, `comparison.${format}`), {
        harmless: true,
        className: 'small',
      });
    const content = await get(path, signal).then(
      (matrix) =>
        matrixPanels(matrix, [exporter('Export CSV', 'csv'), exporter('Export Markdown', 'md')]),
      (error) => panel('These could not be compared', empty(error.message)),
    );
    if (own === turn) fill(result, content);
  };
  const choose = (/** @type {string[]} */ chosen, of = kind()) => {
    remember(query, { columns: joinList(chosen), kind: !chosen.length && of });
    drawControls();
    return drawResult();
  };
  const chooseKind = (/** @type {string} */ of) =>
    choose(of === 'job' ? [] : offered(of).slice(0, CHOSEN_AT_FIRST), of);

  const drawControls = () => {
    const jobs = kind() === 'job';
    const shown = new Set([...(jobs ? [] : offered(kind())), ...columns()]);
    const chips = [...shown].map((key) =>
      chip(option(key)[1], columns().includes(key), (wanted) =>
        choose(toggled(columns(), key, wanted)),
      ),
    );
    const unchosen = offered('job').filter((key) => !shown.has(key));
    const setMetric = (/** @type {string} */ metric) => {
      remember(query, { metric });
      drawResult();
    };
    const menus = div(
      'filters',
      select('Compare', Object.entries(KINDS), kind(), chooseKind),
      jobs &&
        select('Add a job', [['', 'choose…'], ...unchosen.map(option)], '', (key) =>
          choose([...columns(), key]),
        ),
      columns().length > 1 &&
        select('Base', columns().map(option), columns()[0], (key) =>
          choose([key, ...toggled(columns(), key, false)]),
        ),
      select(
        'Metric',
        Object.entries(METRICS).map(([name, { label }]) => [name, label]),
        metricNamed(query.get('metric')),
        setMetric,
      ),
    );
    fill(controls, div('stack', menus, div('chips', chips)));
  };

  await (query.has('columns') || query.has('kind') ? choose(columns()) : chooseKind('machine'));
  whenRunsChange(signal, drawResult);
  const summary = 'Case by case. A machine or a platform stands for its latest usable run of each.';
  fill(root, pageHead('Compare', summary), controls, result);
}
