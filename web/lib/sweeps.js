// Finds the numeric settings that a job swept, and the curves that its runs form over each.

import { named, words } from './format.js';

/** @typedef {import('../types.js').Run} Run */
/** @typedef {{label: string, points: {x: number, run: Run}[]}} Curve */
/** @typedef {{setting: string, context: string, curves: Curve[], offAxis: Run[]}} Sweep `offAxis` have a word for a value */

const SWEPT =
  'file_sizes concurrency chunk_size pool_size copies passes submitters executions level'.split(
    ' ',
  );
/** When a sweep has too many curves for one chart, these settings split it, in this order. */
const SPLITTERS = ['workload', 'cache', 'file_sizes', 'runtime', 'strategy'];
const MOST_CURVES = 7;

/** @param {Run} run @param {string} setting @returns {number | null} */
function positionOf(run, setting) {
  const [value, ...more] = [run.case?.[setting]].flat();
  return typeof value === 'number' && value > 0 && !more.length ? value : null;
}

/** @template Item @param {Item[]} items @param {(item: Item) => string} keyOf @returns {Item[][]} */
function grouped(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** Where each size has its own number of copies, those follow from the size. @param {Run[]} runs */
function ignoredForSizes(runs) {
  const bySize = grouped(runs, (run) => String(run.case.file_sizes));
  const follows = bySize.every((group) =>
    group.every((run) => run.case.copies === group[0].case.copies),
  );
  return follows ? ['file_sizes', 'copies'] : ['file_sizes'];
}

/** @param {Run} run @param {string[]} names @returns {string} */
function describe(run, names) {
  const plain = ['runtime', 'strategy', 'workload', 'cache', 'file_sizes'];
  return names
    .filter((name) => name in run.case)
    .map((name) => `${plain.includes(name) ? '' : `${words(name)} `}${named(name, run.case[name])}`)
    .join(', ');
}

/** Those with several values, unless the strategy alone decides them. @param {Run[]} runs @returns {string[]} */
function varying(runs) {
  const differs = (/** @type {Run[]} */ among, /** @type {string} */ name) =>
    new Set(among.map((run) => JSON.stringify(run.case[name])).filter(Boolean)).size > 1;
  const byStrategy = grouped(runs, (run) => `${run.case.runtime} ${run.case.strategy}`);
  return [...new Set(runs.flatMap((run) => Object.keys(run.case)))].filter((name) =>
    (SPLITTERS.includes(name) ? [runs] : byStrategy).some((among) => differs(among, name)),
  );
}

/** @param {Run[][]} lines @param {string[]} splitters @returns {Run[][][]} */
function split(lines, [splitter, ...rest]) {
  if (lines.length <= MOST_CURVES) return [lines];
  if (!splitter) return [lines.slice(0, MOST_CURVES), ...split(lines.slice(MOST_CURVES), [])];
  return grouped(lines, ([run]) => JSON.stringify(run.case[splitter])).flatMap((part) =>
    split(part, rest),
  );
}

/** @param {Run[]} runs @param {string} setting @returns {Sweep[]} */
function sweepsOver(runs, setting) {
  const placed = runs.filter((run) => run.state === 'done' && positionOf(run, setting));
  const ignored = setting === 'file_sizes' ? ignoredForSizes(placed) : [setting];
  const rest = (/** @type {Run} */ run) =>
    JSON.stringify(Object.entries(run.case).filter(([name]) => !ignored.includes(name)));
  const lines = grouped(placed, rest).filter(
    (line) =>
      line.length > 1 && new Set(line.map((r) => positionOf(r, setting))).size === line.length,
  );
  const telling = (/** @type {Run[][]} */ among) =>
    varying(among.map(([run]) => run)).filter((name) => !ignored.includes(name));
  const splitters = SPLITTERS.filter((name) => name !== setting);
  return split(lines, splitters)
    .filter((part) => part.length)
    .map((part) => {
      const within = telling(part);
      const between = telling(lines).filter((name) => !within.includes(name));
      const curves = part.map((line) => ({
        label: describe(line[0], within) || line[0].case.strategy,
        points: line
          .map((run) => ({ x: positionOf(run, setting) ?? 0, run }))
          .sort((a, b) => a.x - b.x),
      }));
      const kinds = new Set(part.map(([run]) => rest(run)));
      const offAxis = runs.filter(
        (run) => run.state === 'done' && run.case && !placed.includes(run) && kinds.has(rest(run)),
      );
      return { setting, context: describe(part[0][0], between), curves, offAxis };
    });
}

/** @param {Run[]} runs @returns {Sweep[]} */
export function findSweeps(runs) {
  return SWEPT.flatMap((setting) => sweepsOver(runs, setting));
}
