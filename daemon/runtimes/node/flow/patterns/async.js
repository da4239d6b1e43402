// An async function that awaits native promises.
'use strict';

const util = require('util');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  const wait = util.promisify(service.wait);
  const rollback = util.promisify(service.rollback);

  /** @param {number} id */
  async function flow(id) {
    let value = id;
    try {
      for (let i = 0; i < service.steps; i++) {
        value = /** @type {number} */ (await wait(service.work(value)));
      }
    } catch (error) {
      await rollback();
      throw error;
    }
    return value;
  }

  return (id, done) => {
    flow(id).then((value) => done(null, value), done);
  };
};
