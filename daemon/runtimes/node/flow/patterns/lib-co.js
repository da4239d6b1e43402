// A generator that yields native promises, run by co.
'use strict';

const co = require('co');
const promisify = require('./shared/promisify');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  const wait = promisify(Promise, service.wait);
  const rollback = promisify(Promise, service.rollback);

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

  const run = co.wrap(flow);
  return (id, done) => {
    run(id).then((/** @type {number} */ value) => done(null, value), done);
  };
};
