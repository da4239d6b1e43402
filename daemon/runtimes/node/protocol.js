// The runner's end of docs/worker-protocol.md. It uses the descriptors directly, since touching
// process.stdin or process.stdout would make them non-blocking.
'use strict';

const fs = require('fs');

const VERSION = 1;

/** @typedef {Record<string, any>} Settings */
/** @typedef {{case: Settings} & Record<string, any>} Request */

/** @returns {string} */
function readLine() {
  const pieces = [];
  for (;;) {
    const block = Buffer.alloc(65536);
    const length = fs.readSync(0, block, 0, block.length, null);
    pieces.push(block.slice(0, length));
    if (length === 0 || block[length - 1] === 10) return Buffer.concat(pieces).toString();
  }
}

/** @param {object} event */
function send(event) {
  fs.writeSync(1, `${JSON.stringify(event)}\n`);
}

/** @param {'failed' | 'unsupported' | 'oom'} state @param {string} message @returns {never} */
function fail(state, message) {
  send({ event: 'error', state, message: message.slice(0, 1000) });
  process.exit(1);
}

/** @param {any} error whatever was thrown @returns {never} */
function failWith(error) {
  const message = String((error && error.message) || error);
  const code = error && error.code;
  if (code === 'EMFILE') {
    const limit = /open files +(\d+)/.exec(LIMITS);
    fail(
      'failed',
      `past the descriptor limit of ${limit ? limit[1] : 'allowed'} open files; lower concurrency, ` +
        'or raise the limit (ulimit -Hn, LimitNOFILE)'
    );
  }
  if (code === 'ENOMEM' || /allocation failed|Failed to allocate/i.test(message))
    fail('oom', message);
  const tooLarge =
    /TOO_LARGE|TOO_LONG/.test(code) ||
    /Invalid (typed array|array buffer|string) length|"size" is (out of range|invalid)|invalid for option "size"/.test(
      message
    );
  fail(
    tooLarge ? 'unsupported' : 'failed',
    tooLarge ? `too large for this runtime: ${message}` : message
  );
}

// Read now: when the limit is reached, no descriptor is left to read it with.
const LIMITS = require('./usage').readOwn('limits');

/** @returns {Request} */
function readRequest() {
  const request = JSON.parse(readLine());
  if (request.protocol !== VERSION)
    fail('failed', `expected a request of worker protocol ${VERSION}`);
  return request;
}

/** Says that the timed part is next, and waits until the daemon has prepared the cache. */
function pause() {
  send({ event: 'ready' });
  readLine();
}

module.exports = { fail, failWith, pause, readRequest, send };
