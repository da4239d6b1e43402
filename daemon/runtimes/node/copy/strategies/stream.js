// A pipeline from a read stream to a write stream.
'use strict';

const fs = require('fs');
const { withAwait } = require('../../lanes');
const { syncLater, pipeline } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const [from, to] = [batch.source(operation), batch.destination(operation)];
    await pipeline(fs.createReadStream(from, batch.streamOptions), fs.createWriteStream(to));
    if (batch.syncs) await syncLater(to);
    batch.count(operation);
  });
