// One file in one pass. Strategies only make the calls; where the bytes go, what happens to them
// afterwards and the proof that all arrived are decided here.
'use strict';

const { StringDecoder } = require('string_decoder');
const { fail } = require('../protocol');
const content = require('../content');

// The most that Linux moves in one read.
const LARGEST_READ = 2147479552;

/** What the transfers of one case share. */
class Reading {
  /** @param {import('../protocol').Request} request @param {import('../content').File[]} files @param {number} lanes */
  constructor(request, files, lanes) {
    const { buffer, chunk_size: chunkSize, encoding } = request.case;
    this.files = files;
    this.checking = request.mode === 'check';
    this.text = encoding === 'utf8';
    this.keeps = buffer === 'keep' || buffer === 'concat';
    this.joins = buffer.startsWith('concat');
    this.usesWholeFileCall = chunkSize === 'auto';
    /** For the whole-file call, which decodes by itself unless pieces are to be joined first.
     * @type {BufferEncoding | null} */
    this.encoding = this.text && !this.joins ? 'utf8' : null;
    this.chunkSize = typeof chunkSize === 'number' ? chunkSize : Infinity;

    const largest = files.reduce((most, file) => Math.max(most, file.size), 1);
    this.reused =
      buffer === 'reuse'
        ? Array.from({ length: lanes }, () => Buffer.alloc(Math.min(this.chunkSize, largest), 1))
        : null;
    /** @type {(Buffer | string)[]} */
    this.held = [];
    this.bytes = 0;
    this.operations = 0;
  }

  /** @param {number} operation @returns {import('../content').File} */
  file(operation) {
    return this.files[operation % this.files.length];
  }

  /** @param {import('../content').File} file @param {number} offset @param {Buffer | string} data */
  check(file, offset, data) {
    if (!content.matches(file, this.text, offset, data)) {
      fail(
        'failed',
        `verification failed: ${file.path} is not what was written, from byte ${offset} on`
      );
    }
  }

  /** @param {import('../content').File} file @param {Buffer | string | null} data null when none is left @param {number} length */
  complete(file, data, length) {
    if (length !== file.size)
      fail(
        'failed',
        `verification failed: ${length} bytes of ${file.path} arrived, not ${file.size}`
      );
    if (data !== null) {
      if (this.text && typeof data !== 'string') data = data.toString('utf8');
      if (this.checking) this.check(file, 0, data);
      if (this.keeps) this.held.push(data);
    }
    this.bytes += length;
    this.operations++;
  }

  /** Takes what a whole-file call gave. @param {number} operation @param {Buffer | string} data */
  tookWhole(operation, data) {
    const joined = this.joins ? Buffer.concat([/** @type {Buffer} */ (data)]) : data;
    this.complete(this.file(operation), joined, data.length);
  }
}

/** For reads that the strategy makes itself: `while (transfer.next())`, read `length` bytes at
 * `position` into `buffer` at `offset`, and call `took`. */
class Transfer {
  /** @param {Reading} reading @param {number} operation @param {number} lane */
  constructor(reading, operation, lane) {
    this.reading = reading;
    this.file = reading.file(operation);
    this.position = 0;
    this.offset = 0;
    this.length = 0;
    /** @type {Buffer[] | null} */
    this.pieces = reading.joins ? [] : null;
    this.decoder = reading.reused && reading.text ? new StringDecoder('utf8') : null;
    this.buffer = reading.reused
      ? reading.reused[lane]
      : Buffer.allocUnsafe(reading.joins ? 0 : this.file.size);
  }

  /** @returns {boolean} false at the end of the file */
  next() {
    const { chunkSize, checking, reused } = this.reading;
    this.length = Math.min(chunkSize, this.file.size - this.position, LARGEST_READ);
    if (this.length === 0) return false;
    if (this.pieces) this.buffer = Buffer.allocUnsafe(this.length);
    else if (!reused) this.offset = this.position;
    // Stale memory must not pass for a read.
    if (checking) this.buffer.fill(0xff, this.offset, this.offset + this.length);
    return true;
  }

  /** @param {number} length */
  took(length) {
    if (length === 0)
      fail(
        'failed',
        `${this.file.path} is no longer ${this.file.size} bytes long: something changed it`
      );
    if (this.pieces || this.decoder || this.reading.checking) {
      this.consume(this.buffer.subarray(this.offset, this.offset + length));
    }
    this.position += length;
  }

  /** Takes a chunk that a stream allocated. @param {Buffer} chunk */
  tookChunk(chunk) {
    if (!this.pieces) chunk.copy(this.buffer, this.position);
    this.consume(chunk);
    this.position += chunk.length;
  }

  /** @param {Buffer} chunk */
  consume(chunk) {
    const data = this.decoder ? this.decoder.write(chunk) : chunk;
    if (this.reading.checking) this.reading.check(this.file, this.position, data);
    if (this.pieces) this.pieces.push(chunk);
  }

  end() {
    const whole = this.pieces
      ? Buffer.concat(this.pieces)
      : this.reading.reused
        ? null
        : this.buffer;
    this.reading.complete(this.file, whole, this.position);
  }
}

/** A view, and no copy. @param {Uint8Array} bytes @returns {Buffer} */
function asBuffer(bytes) {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

module.exports = { Reading, Transfer, asBuffer };
