// fs.promises with async and await.
'use strict';

const fs = require('fs').promises;
const { withAwait } = require('../../lanes');
const { Transfer } = require('../transfer');

/** @type {import('..').Strategy} */
module.exports = (reading, load) => {
  /** @param {number} operation */
  async function readFile(operation) {
    reading.tookWhole(operation, await fs.readFile(reading.file(operation).path, reading.encoding));
  }

  /** @param {number} operation @param {number} lane */
  async function readChunks(operation, lane) {
    const handle = await fs.open(reading.file(operation).path, 'r');
    const transfer = new Transfer(reading, operation, lane);
    while (transfer.next()) {
      const { bytesRead } = await handle.read(
        transfer.buffer,
        transfer.offset,
        transfer.length,
        null
      );
      transfer.took(bytesRead);
    }
    await handle.close();
    transfer.end();
  }

  return withAwait(load, reading.usesWholeFileCall ? readFile : readChunks);
};
