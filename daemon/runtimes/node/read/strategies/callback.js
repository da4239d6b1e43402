// The callback API of fs.
'use strict';

const fs = require('fs');
const { withCallbacks } = require('../../lanes');
const { Transfer } = require('../transfer');

/** @typedef {(error?: Error | null) => void} Callback */

/** @type {import('..').Strategy} */
module.exports = (reading, load) => {
  /** @param {number} operation @param {number} _ @param {Callback} callback */
  function readFile(operation, _, callback) {
    fs.readFile(reading.file(operation).path, reading.encoding, (error, data) => {
      if (!error) reading.tookWhole(operation, data);
      callback(error);
    });
  }

  /** @param {number} fd @param {Transfer} transfer @param {Callback} callback */
  function readRest(fd, transfer, callback) {
    if (!transfer.next()) {
      transfer.end();
      return fs.close(fd, callback);
    }
    fs.read(fd, transfer.buffer, transfer.offset, transfer.length, null, (error, length) => {
      if (error) return callback(error);
      transfer.took(length);
      readRest(fd, transfer, callback);
    });
  }

  /** @param {number} operation @param {number} lane @param {Callback} callback */
  function readChunks(operation, lane, callback) {
    fs.open(reading.file(operation).path, 'r', (error, fd) => {
      if (error) return callback(error);
      readRest(fd, new Transfer(reading, operation, lane), callback);
    });
  }

  return withCallbacks(load, reading.usesWholeFileCall ? readFile : readChunks);
};
