// The `gzip` workload: each file to a .gz of its own. The daemon checks the output.
'use strict';

const fs = require('fs');
const { planLanes } = require('../lanes');

/**
 * @typedef {object} Batch
 * @property {(operation: number) => string} source
 * @property {(operation: number) => string} destination
 * @property {(bytesRead: number) => void} count ends an operation
 * @property {{level: number}} options
 * @property {number | 'whole' | 'auto'} chunkSize
 * @property {number} largestFile
 */

/** @typedef {(batch: Batch, load: import('../lanes').Load) => import('../lanes').Iteration} Strategy */

/** @param {import('../protocol').Request} request @returns {import('../harness').Workload} */
function create(request) {
  /** @type {{path: string, size: number}[]} */
  const files = request.files;
  const directory = request.output_directory;
  const load = planLanes(request, files.length * request.case.passes);
  let bytes = 0;
  let operations = 0;

  /** @type {Batch} */
  const batch = {
    source: (operation) => files[operation % files.length].path,
    destination: (operation) => `${directory}/${operation}.gz`,
    count(bytesRead) {
      bytes += bytesRead;
      operations++;
    },
    options: { level: request.case.level },
    chunkSize: request.case.chunk_size,
    largestFile: files.reduce((most, file) => Math.max(most, file.size), 1),
  };
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    reset: () => fs.readdirSync(directory).forEach((name) => fs.unlinkSync(`${directory}/${name}`)),
    iterate: require(`./strategies/${request.case.strategy}`)(batch, load),
    settle(counts) {
      counts.bytes += bytes;
      counts.operations += operations;
      bytes = operations = 0;
    },
  };
}

module.exports = { create };
