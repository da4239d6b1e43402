// The `gzip` workload: each file to a .gz of its own. The daemon checks the output.
'use strict';

const { planLanes } = require('../lanes');
const { Done, emptyDirectory } = require('../output');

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

/** @param {import('../protocol').Request} request @param {string} strategy its file
 * @returns {import('../harness').Workload} */
function create(request, strategy) {
  /** @type {{path: string, size: number}[]} */
  const files = request.files;
  const directory = request.output_directory;
  const load = planLanes(request, files.length * request.case.passes);
  const done = new Done();

  /** @type {Batch} */
  const batch = {
    source: (operation) => files[operation % files.length].path,
    destination: (operation) => `${directory}/${operation}.gz`,
    count: (bytesRead) => done.count(bytesRead),
    options: { level: request.case.level },
    chunkSize: request.case.chunk_size,
    largestFile: files.reduce((most, file) => Math.max(most, file.size), 1),
  };
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    reset: () => emptyDirectory(directory),
    iterate: require(strategy)(batch, load),
    settle: (counts) => done.moveTo(counts),
  };
}

module.exports = { create };
