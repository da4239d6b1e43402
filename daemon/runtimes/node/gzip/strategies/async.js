// fs.promises and a promisified zlib.gzip, with async and await.
'use strict';

const fs = require('fs').promises;
const gzip = require('util').promisify(require('zlib').gzip);
const { withAwait } = require('../../lanes');

/** @type {import('..').Strategy} */
module.exports = (batch, load) =>
  withAwait(load, async (operation) => {
    const data = await fs.readFile(batch.source(operation));
    await fs.writeFile(batch.destination(operation), await gzip(data, batch.options));
    batch.count(data.length);
  });
