// Bun's own call for a whole file.
'use strict';

const { withAwait } = require('../../node/lanes');

/** @type {import('../../node/read').Strategy} */
module.exports = (reading, load) =>
  withAwait(load, async (operation) => {
    const file = Bun.file(reading.file(operation).path);
    const data = reading.encoding ? await file.text() : Buffer.from(await file.arrayBuffer());
    reading.tookWhole(operation, data);
  });
