// A pipeline of a read stream, a gzip stream and a write stream.
'use strict';

const fs = require('fs');
const { pipeline } = require('stream');
const zlib = require('zlib');
const { withCallbacks } = require('../../lanes');

/** @type {import('..').Strategy} */
module.exports = (batch, load) => {
  const { chunkSize, largestFile } = batch;
  const options =
    chunkSize === 'auto' ? {} : { highWaterMark: chunkSize === 'whole' ? largestFile : chunkSize };
  return withCallbacks(load, (operation, _, callback) => {
    const source = fs.createReadStream(batch.source(operation), options);
    const destination = fs.createWriteStream(batch.destination(operation));
    // Old versions of pipeline call back before the file is closed.
    destination.on('close', () => {
      batch.count(source.bytesRead);
      callback();
    });
    pipeline(
      source,
      zlib.createGzip(batch.options),
      destination,
      (error) => error && callback(error)
    );
  });
};
