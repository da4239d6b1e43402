// A blocking call for each file.
'use strict';

const fs = require('fs');
const { inTurn } = require('../../lanes');
const { syncNow } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (batch, load) =>
  inTurn(load, (operation) => {
    const [from, to] = [batch.source(operation), batch.destination(operation)];
    fs.copyFileSync(from, to);
    if (batch.syncs) syncNow(to);
    batch.count(operation);
  });
