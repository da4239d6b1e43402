// A web stream, which chooses its own chunks.
'use strict';

const { withAwait } = require('../../node/lanes');
const { Transfer, asBuffer } = require('../../node/read/transfer');

/** @type {import('../../node/read').Strategy} */
module.exports = (reading, load) =>
  withAwait(load, async (operation, lane) => {
    const transfer = new Transfer(reading, operation, lane);
    const stream = Bun.file(transfer.file.path).stream();
    for await (const chunk of stream) transfer.tookChunk(asBuffer(chunk));
    transfer.end();
  });
