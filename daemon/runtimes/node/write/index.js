// The `write` workload: a new file for each operation, from data that is in memory already.
'use strict';

const fs = require('fs');
const { listFiles } = require('../content');
const { planLanes } = require('../lanes');
const { Done, emptyDirectory, randomData } = require('../output');
const { fail } = require('../protocol');

/** @typedef {(batch: Batch, load: import('../lanes').Load) => import('../lanes').Iteration} Strategy */

// Node.js refuses to write 2 GiB in one call, and Linux cuts a little less short.
const LARGEST_CHUNK = 2 ** 30;
// For a strategy that has no `chunk_size`, and still needs chunks.
const USUAL_CHUNK = 65536;

class Batch extends Done {
  /** @param {import('../protocol').Request} request */
  constructor(request) {
    super();
    const { chunk_size: chunkSize, fsync, strategy } = request.case;
    this.sizes = listFiles(request.file_groups).map((file) => file.size);
    this.directory = request.output_directory;
    this.syncsFiles = fsync === 'file';
    this.syncsChunks = fsync === 'chunk';
    const streams = /stream/.test(strategy);
    this.usesWholeFileCall = (!chunkSize || chunkSize === 'auto') && !streams && !this.syncsChunks;
    const largest = this.sizes.reduce((most, size) => Math.max(most, size), 1);
    const unasked = streams && chunkSize !== 'whole' ? USUAL_CHUNK : largest;
    const asked = typeof chunkSize === 'number' ? chunkSize : unasked;
    this.chunkSize = this.usesWholeFileCall ? largest : Math.min(asked, largest, LARGEST_CHUNK);
    this.view = randomData(this.chunkSize);
  }

  /** @param {number} operation @returns {string} */
  path(operation) {
    return `${this.directory}/${operation}`;
  }

  /** @param {number} operation @returns {number} */
  size(operation) {
    return this.sizes[operation % this.sizes.length];
  }

  /** For a whole-file call. @param {number} operation @returns {Buffer} */
  data(operation) {
    return this.view(operation, this.size(operation));
  }

  /** @param {number} operation @returns {Generator<Buffer>} */
  *chunks(operation) {
    let number = operation;
    for (let left = this.size(operation); left > 0; left -= this.chunkSize)
      yield this.view(number++, Math.min(left, this.chunkSize));
  }
}

/** @param {Batch} batch @param {number} operation @returns {boolean} */
function holdsItsData(batch, operation) {
  const fd = fs.openSync(batch.path(operation), 'r');
  const found = Buffer.allocUnsafe(2 ** 16);
  let same = true;
  for (const chunk of batch.chunks(operation)) {
    for (let at = 0; same && at < chunk.length; at += found.length) {
      const expected = chunk.subarray(at, at + found.length);
      same = expected.equals(found.subarray(0, fs.readSync(fd, found, 0, expected.length, null)));
    }
  }
  fs.closeSync(fd);
  return same;
}

/** @param {import('../protocol').Request} request @param {string} strategy its file
 * @returns {import('../harness').Workload} */
function create(request, strategy) {
  const batch = new Batch(request);
  const load = planLanes(request, batch.sizes.length * request.case.passes);
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    reset: () => emptyDirectory(batch.directory),
    iterate: require(strategy)(batch, load),
    settle(counts) {
      for (let operation = 0; operation < load.operations; operation++) {
        const isRight =
          fs.statSync(batch.path(operation)).size === batch.size(operation) &&
          (request.mode !== 'check' || holdsItsData(batch, operation));
        if (!isRight)
          fail('failed', `verification failed: ${batch.path(operation)} is not what was written`);
      }
      batch.moveTo(counts);
    },
  };
}

module.exports = { create };
