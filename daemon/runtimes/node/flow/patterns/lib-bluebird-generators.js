// A generator that yields Bluebird promises, run as a Bluebird coroutine.
'use strict';

const Bluebird = require('bluebird');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  const wait = Bluebird.promisify(service.wait);
  const rollback = Bluebird.promisify(service.rollback);

  /** @param {number} id @returns {Generator<unknown, number, number>} */
  function* flow(id) {
    let value = id;
    try {
      for (let i = 0; i < service.steps; i++) value = yield wait(service.work(value));
    } catch (error) {
      yield rollback();
      throw error;
    }
    return value;
  }

  const run = Bluebird.coroutine(flow);
  return (id, done) => {
    run(id).asCallback(done);
  };
};
