// Deno's own call for a whole file.
'use strict';

const { withAwait } = require('../../node/lanes');
const { asBuffer } = require('../../node/read/transfer');

/** @type {import('../../node/read').Strategy} */
module.exports = (reading, load) =>
  withAwait(load, async (operation) => {
    const { path } = reading.file(operation);
    const data = reading.encoding
      ? await Deno.readTextFile(path)
      : asBuffer(await Deno.readFile(path));
    reading.tookWhole(operation, data);
  });
