// Bun's own call for a whole file.
'use strict';

const { withAwait } = require('../../node/lanes');
const { syncLater } = require('../../node/output');

/** @type {import('../../node/write').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const data = batch.data(operation);
    await Bun.write(batch.path(operation), data);
    if (batch.syncsFiles) await syncLater(batch.path(operation));
    batch.count(data.length);
  });
