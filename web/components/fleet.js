// The machines that are unlike the rest, and where every machine lies.

import { capitalised, counted, named, range, times, words } from '../lib/format.js';
import { formatFor, metricLabel, metricWords, stepSize, verdictWords } from '../lib/metrics.js';
import { extent, spanScale } from '../lib/scales.js';
import { select } from './controls.js';
import { badge, div, element, facts, fill, link, muted, panel, remember, span } from './dom.js';
import { chartPanel } from './image.js';
import { machineLink } from './lists.js';
import { ruler, strip } from './strip.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Fleet} Fleet */
/** @typedef {import('../types.js').FleetCase} FleetCase */
/** @typedef {import('../types.js').Outlier} Outlier */

const FINDINGS_SHOWN = 3;
const NAMES_SHOWN = 6;
const CASES_SHOWN = 20;

/** @param {Outlier} outlier */
function finding(outlier) {
  const { name, metric, ratio, verdict, median, fleet_median: usual } = outlier;
  const format = formatFor(outlier.unit);
  const interval = range(outlier.ratio_ci, times);
  return div(
    '',
    div(
      'spread',
      link(`#/runs/${outlier.run_id}`, name),
      badge(verdict, `${stepSize(ratio)}, ${verdictWords(verdict)}`),
    ),
    div(
      'fine',
      `${metricLabel(metric)} ${format(median)}, and ${format(usual)} on the others${interval && ` (${interval})`}`,
    ),
  );
}

/** @param {Outlier[]} own all of one machine */
function outlierCard(own) {
  /** @type {import('../types.js').Differences} */
  const conditions = Object.assign({}, ...own.map((outlier) => outlier.conditions));
  /** @type {[string, HTMLElement[]][]} */
  const pairs = Object.entries(conditions).map(([key, { from, to }]) => [
    capitalised(words(key)),
    [div('', named(key, to)), div('fine', `the others: ${named(key, from)}`)],
  ]);
  const rest = own.slice(FINDINGS_SHOWN);
  return element(
    'li',
    { className: 'card' },
    element('h3', {}, machineLink(own[0].machine)),
    own.slice(0, FINDINGS_SHOWN).map(finding),
    rest.length > 0 &&
      element('details', {}, element('summary', {}, `${rest.length} more`), rest.map(finding)),
    pairs.length
      ? [element('strong', {}, 'What sets it apart'), facts(pairs)]
      : muted('No recorded condition sets it apart.'),
  );
}

/** @param {Fleet} fleet @param {import('./dom.js').Child} actions @param {import('./dom.js').Child} caveats */
export function outliersPanel({ outliers, machine_count: total }, actions, caveats) {
  const machines = [...new Set(outliers.map(({ machine }) => machine))];
  const cards = machines.map((name) =>
    outlierCard(outliers.filter(({ machine }) => machine === name)),
  );
  const title = machines.length
    ? `${machines.length} of ${counted(total, 'machine')} ${machines.length > 1 ? 'stand' : 'stands'} out`
    : `No outlier was found among ${counted(total, 'machine')}`;
  return panel(
    [title, actions],
    cards.length > 0 && element('ul', { className: 'cards outliers' }, cards),
    caveats,
  );
}

/** @param {Fleet} fleet @param {FleetCase} one @returns {string} */
function caseName(fleet, { name, label, metric }) {
  return [name, label, metric !== fleet.metric && metricWords(metric)].filter(Boolean).join(', ');
}

/** @param {FleetCase} one @returns {string[]} */
function oddMachines({ machines }) {
  return machines.flatMap(({ machine, outlier }) => (outlier ? machine : []));
}

/** @param {Fleet} fleet @param {FleetCase} one */
function spreadLine(fleet, one) {
  const ratios = (/** @type {boolean} */ odd) =>
    one.machines.flatMap(({ ratio, outlier }) => (outlier === odd && ratio != null ? ratio : []));
  const scale = spanScale(...extent([0.9, 1.1, ...ratios(false), ...ratios(true)]), 7);
  const pen = strip(scale);
  pen.dots('samples', ratios(false));
  pen.tick('median', 1);
  pen.dots('outlier', ratios(true));
  const odd = oddMachines(one);
  const spread = one.spread_percent == null ? '' : `, spread ${one.spread_percent.toFixed(1)}%`;
  return element(
    'li',
    {},
    div(
      '',
      div('', caseName(fleet, one)),
      div(
        'fine',
        `${counted(one.machines.length, 'machine')}, median ${formatFor(one.unit)(one.median)}${spread}`,
      ),
      div(
        'fine',
        `${capitalised(one.better)} is better.`,
        odd.length > 0 &&
          ` Outliers: ${odd.slice(0, NAMES_SHOWN).join(', ')}${odd.length > NAMES_SHOWN ? ' and more' : ''}.`,
      ),
    ),
    div('plot', pen.node, ruler(scale, times)),
  );
}

/** Cases with outliers come first. @param {Fleet} fleet @returns {FleetCase[]} */
function casesOf({ cases }) {
  return [...cases].sort((a, b) => oddMachines(b).length - oddMachines(a).length);
}

/** @param {Fleet} fleet */
export function spreadPanel(fleet) {
  const lines = casesOf(fleet)
    .slice(0, CASES_SHOWN)
    .map((one) => spreadLine(fleet, one));
  const key = div(
    'key',
    span('sample', 'machine'),
    span('outlier', 'outlier'),
    span('median', 'median of the others'),
  );
  return chartPanel(
    ['How the machines spread', key],
    element('ol', { className: 'spreads' }, lines),
    fleet.cases.length > CASES_SHOWN &&
      muted(`These are ${CASES_SHOWN} of ${fleet.cases.length}. The table below has every case.`),
  );
}

/** @param {Fleet} fleet @param {URLSearchParams} query */
export function membersPanel(fleet, query) {
  const cases = casesOf(fleet);
  const names = cases.map((one) => caseName(fleet, one));
  const chosen = () => Math.max(0, names.indexOf(query.get('case') ?? ''));
  const area = div('');
  const draw = () => {
    const { machines, unit, better } = cases[chosen()];
    /** @type {import('./table.js').Column<FleetCase['machines'][0]>[]} */
    const columns = [
      {
        heading: 'Machine',
        order: ({ machine }) => machine,
        cell: ({ machine }) => machineLink(machine),
        style: 'name',
      },
      {
        heading: 'Verdict',
        unseen: true,
        cell: ({ outlier }) => outlier && badge('unclear', 'outlier'),
      },
      {
        heading: 'Median',
        order: ({ median }) => median,
        cell: (row) => link(`#/runs/${row.run_id}`, formatFor(unit)(row.median)),
        style: 'number',
      },
      {
        heading: 'Against the others',
        order: ({ ratio }) => ratio,
        cell: ({ ratio }) => times(ratio),
        style: 'number',
      },
    ];
    const rows = better === 'lower' ? [...machines].reverse() : machines;
    fill(area, table('Machines', columns, rows, { query }));
  };
  const choose = (/** @type {string} */ name) => {
    remember(query, { case: name });
    draw();
  };
  draw();
  const controls = div('filters', select('Case', names, names[chosen()], choose));
  return panel('Every machine, worst first', controls, area);
}
