// fs.promises with async and await.
'use strict';

const fs = require('fs').promises;
const { withAwait } = require('../../lanes');
const { syncLater } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const [from, to] = [batch.source(operation), batch.destination(operation)];
    await fs.copyFile(from, to);
    if (batch.syncs) await syncLater(to);
    batch.count(operation);
  });
