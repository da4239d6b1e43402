// fs.promises with async and await.
'use strict';

const fs = require('fs').promises;
const { withAwait } = require('../../lanes');
const { syncLater } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (batch, load) => {
  /** @param {number} operation */
  async function writeFile(operation) {
    const data = batch.data(operation);
    await fs.writeFile(batch.path(operation), data);
    if (batch.syncsFiles) await syncLater(batch.path(operation));
    batch.count(data.length);
  }

  /** @param {number} operation */
  async function writeChunks(operation) {
    const handle = await fs.open(batch.path(operation), 'w');
    let written = 0;
    for (const chunk of batch.chunks(operation)) {
      written += (await handle.write(chunk)).bytesWritten;
      if (batch.syncsChunks) await handle.sync();
    }
    if (batch.syncsFiles) await handle.sync();
    await handle.close();
    batch.count(written);
  }

  return withAwait(load, batch.usesWholeFileCall ? writeFile : writeChunks);
};
