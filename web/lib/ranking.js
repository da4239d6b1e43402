// The order in which a job's runs are shown. Only runs that did the same work compete.

/** @typedef {import('../types.js').Run} Run */

/** @param {Run} run @returns {number} */
function rankKey(run) {
  return run.state === 'done' ? (run.time_ns.median ?? 0) : Number.MAX_VALUE;
}

/** @param {Run[]} runs @returns {Run[][]} groups in case order, each with its fastest run first */
export function rankedGroups(runs) {
  /** @type {Map<string, Run[]>} */
  const groups = new Map();
  for (const run of runs) groups.set(run.work, [...(groups.get(run.work) ?? []), run]);
  return [...groups.values()].map((group) => group.sort((a, b) => rankKey(a) - rankKey(b)));
}
