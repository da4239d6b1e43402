// One web stream piped into another.
'use strict';

const { withAwait } = require('../../node/lanes');
const { syncLater } = require('../../node/output');

/** @type {import('../../node/copy').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const [from, to] = [batch.source(operation), batch.destination(operation)];
    await (await Deno.open(from)).readable.pipeTo((await Deno.create(to)).writable);
    if (batch.syncs) await syncLater(to);
    batch.count(operation);
  });
