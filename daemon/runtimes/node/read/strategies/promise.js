// fs.promises, chained with `then`.
'use strict';

const fs = require('fs').promises;
const { withPromises } = require('../../lanes');
const { Transfer } = require('../transfer');

/** @type {import('..').Strategy} */
module.exports = (reading, load) => {
  /** @param {number} operation @returns {Promise<void>} */
  function readFile(operation) {
    return fs
      .readFile(reading.file(operation).path, reading.encoding)
      .then((data) => reading.tookWhole(operation, data));
  }

  /** @param {import('fs').promises.FileHandle} handle @param {Transfer} transfer @returns {Promise<void>} */
  function readRest(handle, transfer) {
    if (!transfer.next()) return handle.close().then(() => transfer.end());
    return handle
      .read(transfer.buffer, transfer.offset, transfer.length, null)
      .then(({ bytesRead }) => {
        transfer.took(bytesRead);
        return readRest(handle, transfer);
      });
  }

  /** @param {number} operation @param {number} lane @returns {Promise<void>} */
  function readChunks(operation, lane) {
    return fs
      .open(reading.file(operation).path, 'r')
      .then((handle) => readRest(handle, new Transfer(reading, operation, lane)));
  }

  return withPromises(load, reading.usesWholeFileCall ? readFile : readChunks);
};
