// The `read` workload.
'use strict';

const { listFiles } = require('../content');
const { planLanes } = require('../lanes');
const { Reading } = require('./transfer');

/** @typedef {(reading: Reading, load: import('../lanes').Load) => import('../lanes').Iteration} Strategy */

/** @param {import('../protocol').Request} request @param {string} strategy its file
 * @returns {import('../harness').Workload} */
function create(request, strategy) {
  const files = listFiles(request.file_groups);
  const load = planLanes(request, files.length * request.case.passes);
  const reading = new Reading(request, files, load.lanes);
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    iterate: require(strategy)(reading, load),
    settle(counts) {
      counts.bytes += reading.bytes;
      counts.operations += reading.operations;
      reading.bytes = reading.operations = 0;
      reading.held = [];
    },
  };
}

module.exports = { create };
