// Blocking calls, one file after another.
'use strict';

const fs = require('fs');
const { inTurn } = require('../../lanes');
const { Transfer } = require('../transfer');

/** @type {import('..').Strategy} */
module.exports = (reading, load) => {
  /** @param {number} operation */
  function readFile(operation) {
    reading.tookWhole(operation, fs.readFileSync(reading.file(operation).path, reading.encoding));
  }

  /** @param {number} operation @param {number} lane */
  function readChunks(operation, lane) {
    const transfer = new Transfer(reading, operation, lane);
    const fd = fs.openSync(transfer.file.path, 'r');
    while (transfer.next()) {
      transfer.took(fs.readSync(fd, transfer.buffer, transfer.offset, transfer.length, null));
    }
    fs.closeSync(fd);
    transfer.end();
  }

  return inTurn(load, reading.usesWholeFileCall ? readFile : readChunks);
};
