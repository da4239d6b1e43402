// Read streams. fs.createReadStream allocates every chunk itself, so `reuse` needs a stream of its own.
'use strict';

const fs = require('fs');
const { Readable } = require('stream');
const { withCallbacks } = require('../../lanes');
const { Transfer } = require('../transfer');

/** @typedef {(error?: Error | null) => void} Callback */

// Node.js refuses a larger high-water mark.
const LARGEST_CHUNK = 2 ** 30;

/** Emits the length of each read. With no room to read ahead, the buffer is consumed before it is
 * filled again.
 * @param {number} fd @param {Transfer} transfer @returns {Readable} */
function refillingStream(fd, transfer) {
  return new Readable({
    objectMode: true,
    highWaterMark: 0,
    read() {
      if (!transfer.next()) return void this.push(null);
      fs.read(fd, transfer.buffer, 0, transfer.length, null, (error, length) =>
        error ? this.destroy(error) : this.push(length)
      );
    },
  });
}

/** @type {import('..').Strategy} */
module.exports = (reading, load) => {
  /** @param {number} operation @param {number} lane @param {Callback} callback */
  function streamFile(operation, lane, callback) {
    const transfer = new Transfer(reading, operation, lane);
    const chunkSize = reading.chunkSize === Infinity ? transfer.file.size || 1 : reading.chunkSize;
    const options = reading.usesWholeFileCall
      ? {}
      : { highWaterMark: Math.min(chunkSize, LARGEST_CHUNK) };
    fs.createReadStream(transfer.file.path, options)
      .on('data', (chunk) => transfer.tookChunk(/** @type {Buffer} */ (chunk)))
      .on('error', callback)
      .on('close', () => {
        transfer.end();
        callback();
      });
  }

  /** @param {number} operation @param {number} lane @param {Callback} callback */
  function streamIntoOneBuffer(operation, lane, callback) {
    const transfer = new Transfer(reading, operation, lane);
    fs.open(transfer.file.path, 'r', (error, fd) => {
      if (error) return callback(error);
      refillingStream(fd, transfer)
        .on('data', (length) => transfer.took(length))
        .on('error', callback)
        .on('end', () => {
          transfer.end();
          fs.close(fd, callback);
        });
    });
  }

  return withCallbacks(load, reading.reused ? streamIntoOneBuffer : streamFile);
};
