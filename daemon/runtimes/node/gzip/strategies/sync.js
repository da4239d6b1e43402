// Blocking calls, one file after another.
'use strict';

const fs = require('fs');
const zlib = require('zlib');
const { inTurn } = require('../../lanes');

/** @type {import('..').Strategy} */
module.exports = (batch, load) =>
  inTurn(load, (operation) => {
    const data = fs.readFileSync(batch.source(operation));
    fs.writeFileSync(batch.destination(operation), zlib.gzipSync(data, batch.options));
    batch.count(data.length);
  });
