// The slow service that a flow talks to, with the callback interface that libraries wrap.
//
// An execution starts from its id. For each of `steps` steps it calls `wait` with `work(value)` and
// takes the answer as the next value, so no step can start before the one before has ended. It ends
// with `done(null, value)`. After an error it calls `rollback`, waits for that, and ends with
// `done(error)`.
'use strict';

/** @typedef {(error: Error | null, value?: number) => void} Callback */

/**
 * The functions may be passed around unbound.
 * @typedef {object} Service
 * @property {number} steps may be 0
 * @property {(value: number) => number} work a little synchronous work
 * @property {(value: number, callback: Callback) => void} wait
 * @property {(callback: Callback) => void} rollback
 */

/** @typedef {(id: number, done: Callback) => void} Execution */

/** A pattern module's export. It runs once, off the clock.
 * @typedef {(service: Service) => Execution} Pattern */

/** @param {number} value @returns {number} below 2^30, which no Node.js has to box */
function work(value) {
  return (Math.imul(value, 1103515245) + 12345) & 0x3fffffff;
}

/** @param {number} id @param {number} steps @returns {number} what the execution must end with */
function finalValue(id, steps) {
  let value = id;
  for (let step = 0; step < steps; step++) value = work(value) ^ 1;
  return value;
}

/**
 * @param {number} steps @param {number} delayMs
 * @returns {{service: Service, ledger: {steps: number, rollbacks: number, failOn: number}}}
 *   `failOn` is the value for which `wait` fails
 */
function createService(steps, delayMs) {
  const ledger = { steps: 0, rollbacks: 0, failOn: -1 };

  /** @param {Callback} callback @param {number} value */
  function answer(callback, value) {
    if (value === ledger.failOn) return callback(new Error('the service failed, as asked'));
    ledger.steps++;
    callback(null, value ^ 1);
  }

  /** @type {Service['wait']} */
  const wait = delayMs
    ? (value, callback) => void setTimeout(answer, delayMs, callback, value)
    : (value, callback) => void setImmediate(answer, callback, value);

  /** @param {Callback} callback */
  function rollback(callback) {
    setTimeout(() => {
      ledger.rollbacks++;
      callback(null);
    }, delayMs);
  }

  return { service: { steps, work, wait, rollback }, ledger };
}

module.exports = { createService, finalValue, work };
