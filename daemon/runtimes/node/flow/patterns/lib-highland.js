// Highland streams joined with flatMap.
'use strict';

const highland = require('highland');
const flatMapChain = require('./shared/flat-map');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  const wait = highland.wrapCallback(service.wait);
  const rollback = highland.wrapCallback(service.rollback);

  /** @param {number} value */
  const step = (value) => wait(service.work(value));
  const chain = flatMapChain((value) => highland.of(value), step);

  return (id, done) => {
    chain(id, service.steps).toCallback(
      (/** @type {Error | null} */ error, /** @type {number} */ value) => {
        if (error) return rollback().done(() => done(error));
        done(null, value);
      }
    );
  };
};
