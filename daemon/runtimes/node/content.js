// The test files, and what they hold; docs/worker-protocol.md defines it.
'use strict';

/** @typedef {{path: string, size: number, index: number}} File */

const WORDS_PER_BLOCK = 16384;
const words = new Int32Array(WORDS_PER_BLOCK);
const block = Buffer.from(words.buffer);
const BIG_ENDIAN = require('os').endianness() === 'BE';

/** @param {number} x @param {number} key @returns {number} */
function scramble(x, key) {
  x = (Math.imul(x ^ (x >>> 16), 0x7feb352d) + key) | 0;
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return x ^ (x >>> 16);
}

/** @param {number} value @returns {number} */
function high(value) {
  return Math.floor(value / 2 ** 32);
}

/** @param {File} file @param {boolean} text @param {number} offset @param {number} most
 * @returns {Buffer} the next bytes, perhaps fewer than `most`; valid until the next call */
function expectedAt(file, text, offset, most) {
  const first = Math.floor(offset / 4);
  const skip = offset % 4;
  const count = Math.min(WORDS_PER_BLOCK - (first % WORDS_PER_BLOCK), Math.ceil((skip + most) / 4));
  const sizeKey = scramble(file.size | 0, high(file.size) + 1);
  const key = (scramble(file.index + 1, sizeKey) + high(first)) | 0;
  const start = (first + sizeKey) | 0;
  const mask = text ? 0x3f3f3f3f : -1;
  const base = text ? 0x30303030 : 0;
  for (let i = 0; i < count; i++) words[i] = (scramble((start + i) | 0, key) & mask) + base;
  if (BIG_ENDIAN) block.swap32();
  return block.subarray(skip, Math.min(count * 4, skip + most));
}

/** @param {File} file @param {boolean} text @param {number} offset @param {Buffer | string} data
 * @returns {boolean} */
function matches(file, text, offset, data) {
  for (let done = 0; done < data.length;) {
    const expected = expectedAt(file, text, offset + done, data.length - done);
    const end = done + expected.length;
    const actual =
      typeof data === 'string' ? Buffer.from(data.slice(done, end)) : data.subarray(done, end);
    if (!expected.equals(actual)) return false;
    done = end;
  }
  return true;
}

/** @param {File} file @returns {Buffer} */
function wholeContent(file) {
  const whole = Buffer.allocUnsafe(file.size);
  for (let done = 0; done < file.size;)
    done += expectedAt(file, false, done, file.size - done).copy(whole, done);
  return whole;
}

/** @param {{directory: string, size: number, first: number, count: number}[]} groups
 * @returns {File[]} */
function listFiles(groups) {
  const files = [];
  for (const { directory, size, first, count } of groups) {
    for (let index = first; index < first + count; index++)
      files.push({ path: `${directory}/${index}`, size, index });
  }
  return files;
}

module.exports = { listFiles, matches, wholeContent };
