// A writer, which is given more only when it has taken the last chunk.
'use strict';

const { withAwait } = require('../../node/lanes');
const { syncLater } = require('../../node/output');

/** @type {import('../../node/write').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const writer = Bun.file(batch.path(operation)).writer();
    for (const chunk of batch.chunks(operation)) await writer.write(chunk);
    await writer.end();
    if (batch.syncsFiles) await syncLater(batch.path(operation));
    batch.count(batch.size(operation));
  });
