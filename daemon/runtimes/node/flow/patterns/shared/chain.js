// The chain of `then` calls that is the same in every promise library.
'use strict';

/** @typedef {import('../../service').Callback} Callback */

/**
 * @typedef {object} Library
 * @property {(value: number) => PromiseLike<number>} resolve
 * @property {(fn: Function) => (value?: number) => PromiseLike<number>} promisify
 * @property {(promise: any, done: Callback) => void} [toCallback] the library's own bridge, if any
 */

/** @param {PromiseLike<number>} promise @param {Callback} done */
function thenCallback(promise, done) {
  promise.then((value) => done(null, value), done);
}

/** @param {Library} library @returns {import('../../service').Pattern} */
module.exports = (library) => (service) => {
  const wait = library.promisify(service.wait);
  const rollback = library.promisify(service.rollback);
  const toCallback = library.toCallback || thenCallback;

  /** @param {number} value */
  const step = (value) => wait(service.work(value));
  /** @param {Error} error */
  const undo = (error) =>
    rollback().then(() => {
      throw error;
    });

  return (id, done) => {
    let promise = library.resolve(id);
    for (let i = 0; i < service.steps; i++) promise = promise.then(step);
    toCallback(promise.then(undefined, undo), done);
  };
};
