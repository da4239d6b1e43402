// Blocking calls, one file after another.
'use strict';

const fs = require('fs');
const { inTurn } = require('../../lanes');
const { syncNow } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (batch, load) => {
  /** @param {number} operation */
  function writeFile(operation) {
    const data = batch.data(operation);
    fs.writeFileSync(batch.path(operation), data);
    if (batch.syncsFiles) syncNow(batch.path(operation));
    batch.count(data.length);
  }

  /** @param {number} operation */
  function writeChunks(operation) {
    const fd = fs.openSync(batch.path(operation), 'w');
    let written = 0;
    for (const chunk of batch.chunks(operation)) {
      written += fs.writeSync(fd, chunk);
      if (batch.syncsChunks) fs.fsyncSync(fd);
    }
    if (batch.syncsFiles) fs.fsyncSync(fd);
    fs.closeSync(fd);
    batch.count(written);
  }

  return inTurn(load, batch.usesWholeFileCall ? writeFile : writeChunks);
};
