// The `read` workload.
'use strict';

const { planLanes } = require('../lanes');
const { Reading } = require('./transfer');

/** @typedef {(reading: Reading, load: import('../lanes').Load) => import('../lanes').Iteration} Strategy */

/** @param {{directory: string, size: number, first: number, count: number}[]} groups
 * @returns {import('./content').File[]} */
function listFiles(groups) {
  const files = [];
  for (const { directory, size, first, count } of groups) {
    for (let index = first; index < first + count; index++)
      files.push({ path: `${directory}/${index}`, size, index });
  }
  return files;
}

/** @param {import('../protocol').Request} request @returns {import('../harness').Workload} */
function create(request) {
  const files = listFiles(request.file_groups);
  const load = planLanes(request, files.length * request.case.passes);
  const reading = new Reading(request, files, load.lanes);
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    iterate: require(`./strategies/${request.case.strategy}`)(reading, load),
    settle(counts) {
      counts.bytes += reading.bytes;
      counts.operations += reading.operations;
      reading.bytes = reading.operations = 0;
      reading.held = [];
    },
  };
}

module.exports = { create };
