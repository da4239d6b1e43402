// The `copy` workload: each file to a new one. The daemon checks the copies.
'use strict';

const { listFiles } = require('../content');
const { planLanes } = require('../lanes');
const { Done, emptyDirectory } = require('../output');

/**
 * @typedef {object} Batch
 * @property {(operation: number) => string} source
 * @property {(operation: number) => string} destination
 * @property {(operation: number) => void} count ends an operation
 * @property {boolean} syncs
 * @property {{highWaterMark?: number}} streamOptions
 */

/** @typedef {(batch: Batch, load: import('../lanes').Load) => import('../lanes').Iteration} Strategy */

// Node.js refuses a larger high-water mark.
const LARGEST_CHUNK = 2 ** 30;

/** @param {import('../protocol').Request} request @param {string} strategy its file
 * @returns {import('../harness').Workload} */
function create(request, strategy) {
  const { chunk_size: chunkSize, fsync, passes } = request.case;
  const files = listFiles(request.file_groups);
  const largest = files.reduce((most, file) => Math.max(most, file.size), 1);
  const highWaterMark = Math.min(Number(chunkSize) || largest, largest, LARGEST_CHUNK);
  const load = planLanes(request, files.length * passes);
  const done = new Done();

  /** @type {Batch} */
  const batch = {
    source: (operation) => files[operation % files.length].path,
    destination: (operation) => `${request.output_directory}/${operation}`,
    count: (operation) => done.count(files[operation % files.length].size),
    syncs: fsync === 'file',
    streamOptions: chunkSize === 'auto' ? {} : { highWaterMark },
  };
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    reset: () => emptyDirectory(request.output_directory),
    iterate: require(strategy)(batch, load),
    settle: (counts) => done.moveTo(counts),
  };
}

module.exports = { create };
