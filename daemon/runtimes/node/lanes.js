// Runs operations with a limit on how many are in progress, in each of Node.js's three styles.
// A lane takes the next operation whenever its last one ends.
'use strict';

const { failWith } = require('./protocol');

/** @typedef {{operations: number, lanes: number}} Load */
/** @typedef {(done: () => void) => void} Iteration */

/** @param {import('./protocol').Request} request @param {number} operations
 * @returns {Load & {warnings: string[]}} */
function planLanes(request, operations) {
  const { concurrency = 1, pool_size: poolSize } = request.case;
  const lanes = concurrency === 'unbounded' ? operations : Math.min(concurrency, operations);
  const warnings = [];
  if (concurrency > operations) {
    warnings.push(
      `concurrency ${concurrency} is capped at ${operations} by the number of files; add copies or passes`
    );
  }
  if (poolSize && lanes > request.pool_size) {
    warnings.push(
      `${lanes} operations are in progress, but libuv's pool serves only ${request.pool_size} at a time; pool_size sets that, up to 1024`
    );
  }
  return { operations, lanes, warnings };
}

/** @param {Load} load @param {(operation: number, lane: number) => void} perform @returns {Iteration} */
function inTurn({ operations }, perform) {
  return (done) => {
    for (let operation = 0; operation < operations; operation++) perform(operation, 0);
    done();
  };
}

/** @param {Load} load
 * @param {(operation: number, lane: number, callback: (error?: Error | null) => void) => void} perform
 * @returns {Iteration} */
function withCallbacks({ operations, lanes }, perform) {
  return (done) => {
    let next = 0;
    let busy = lanes;
    for (let lane = 0; lane < lanes; lane++) {
      /** @param {Error | null} [error] */
      const proceed = (error) => {
        if (error) failWith(error);
        if (next < operations) perform(next++, lane, proceed);
        else if (--busy === 0) done();
      };
      proceed();
    }
  };
}

/** @param {Load} load @param {(operation: number, lane: number) => Promise<void>} perform @returns {Iteration} */
function withPromises({ operations, lanes }, perform) {
  return (done) => {
    let next = lanes;
    /** @param {number} operation @param {number} lane @returns {Promise<void>} */
    const chain = (operation, lane) =>
      next === operations
        ? perform(operation, lane)
        : perform(operation, lane).then(() =>
            next < operations ? chain(next++, lane) : undefined
          );
    Promise.all(Array.from({ length: lanes }, (_, lane) => chain(lane, lane))).then(done, failWith);
  };
}

/** @param {Load} load @param {(operation: number, lane: number) => Promise<void>} perform @returns {Iteration} */
function withAwait({ operations, lanes }, perform) {
  return (done) => {
    let next = 0;
    /** @param {unknown} _ @param {number} lane */
    const drain = async (_, lane) => {
      while (next < operations) await perform(next++, lane);
    };
    Promise.all(Array.from({ length: lanes }, drain)).then(done, failWith);
  };
}

module.exports = { inTurn, planLanes, withAwait, withCallbacks, withPromises };
