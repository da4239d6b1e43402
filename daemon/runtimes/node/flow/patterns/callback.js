// Plain Node.js callbacks.
'use strict';

/** @type {import('../service').Pattern} */
module.exports = (service) => (id, done) => {
  let remaining = service.steps;

  /** @type {import('../service').Callback} */
  function next(error, value) {
    if (error) return service.rollback(() => done(error));
    if (remaining-- === 0) return done(null, value);
    service.wait(service.work(/** @type {number} */ (value)), next);
  }

  next(null, id);
};
