// A write stream, which is given more only when it has drained.
'use strict';

const fs = require('fs');
const { withAwait } = require('../../lanes');
const { syncLater } = require('../../output');
const { failWith } = require('../../protocol');

/** @type {import('..').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const stream = fs.createWriteStream(batch.path(operation)).on('error', failWith);
    for (const chunk of batch.chunks(operation)) {
      if (!stream.write(chunk))
        await new Promise((resolve) => stream.once('drain', () => resolve(0)));
    }
    await new Promise((resolve) => stream.on('close', () => resolve(0)).end());
    if (batch.syncsFiles) await syncLater(batch.path(operation));
    batch.count(stream.bytesWritten);
  });
