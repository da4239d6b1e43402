// Deno's own call for a copy.
'use strict';

const { withAwait } = require('../../node/lanes');
const { syncLater } = require('../../node/output');

/** @type {import('../../node/copy').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const [from, to] = [batch.source(operation), batch.destination(operation)];
    await Deno.copyFile(from, to);
    if (batch.syncs) await syncLater(to);
    batch.count(operation);
  });
