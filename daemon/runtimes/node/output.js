// What the workloads that make files share.
'use strict';

const fs = require('fs');

const SPARE_BYTES = 2 ** 20;
// A multiple of a cache line, and of no page.
const STRIDE = 4096 + 64;
const FILLED_AT_ONCE = 2 ** 24;

/** Random bytes, made off the clock. Each number gets another view of them, so that a file system
 * finds little to compress or to share.
 * @param {number} longest @returns {(number: number, length: number) => Buffer} */
function randomData(longest) {
  const data = Buffer.allocUnsafe(longest + SPARE_BYTES);
  for (let at = 0; at < data.length; at += FILLED_AT_ONCE)
    require('crypto').randomFillSync(data.subarray(at, at + FILLED_AT_ONCE));
  return (number, length) => {
    const start = (number * STRIDE) % SPARE_BYTES;
    return data.subarray(start, start + length);
  };
}

/** @param {string} directory */
function emptyDirectory(directory) {
  for (const name of fs.readdirSync(directory)) fs.unlinkSync(`${directory}/${name}`);
}

/** For calls that hide their descriptor. @param {string} path */
function syncNow(path) {
  const fd = fs.openSync(path, 'r+');
  fs.fsyncSync(fd);
  fs.closeSync(fd);
}

/** @param {string} path */
async function syncLater(path) {
  const handle = await fs.promises.open(path, 'r+');
  await handle.sync();
  await handle.close();
}

/** The bytes and operations since the last iteration was settled. */
class Done {
  constructor() {
    this.bytes = 0;
    this.operations = 0;
  }

  /** Ends an operation. @param {number} bytes */
  count(bytes) {
    this.bytes += bytes;
    this.operations++;
  }

  /** @param {import('./harness').Counts} counts */
  moveTo(counts) {
    counts.bytes += this.bytes;
    counts.operations += this.operations;
    this.bytes = this.operations = 0;
  }
}

/** Node.js 10 calls back before a stream's file is closed.
 * @param {NodeJS.ReadableStream} source @param {fs.WriteStream} destination @returns {Promise<void>} */
function pipeline(source, destination) {
  return new Promise((resolve, reject) => {
    destination.on('close', resolve);
    require('stream').pipeline(source, destination, (error) => error && reject(error));
  });
}

module.exports = { Done, emptyDirectory, pipeline, randomData, syncLater, syncNow };
