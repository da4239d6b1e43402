// The waterfall that is the same in async and neo-async.
'use strict';

/** @typedef {import('../../service').Callback} Callback */

/**
 * @typedef {object} Library
 * @property {(value: number) => Function} constant
 * @property {(tasks: Function[], callback: Callback) => void} waterfall
 */

/** @param {Library} library @returns {import('../../service').Pattern} */
module.exports = (library) => (service) => {
  /** @param {number} value @param {Callback} next */
  const step = (value, next) => service.wait(service.work(value), next);

  return (id, done) => {
    const tasks = [library.constant(id)];
    for (let i = 0; i < service.steps; i++) tasks.push(step);
    library.waterfall(tasks, (error, value) => {
      if (error) return service.rollback(() => done(error));
      done(null, value);
    });
  };
};
