// Kefir streams joined with flatMap.
'use strict';

const Kefir = require('kefir');
const flatMapChain = require('./shared/flat-map');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  /** @param {number} value */
  const wait = (value) => Kefir.fromNodeCallback(service.wait.bind(null, value));

  /** @param {number} value */
  const step = (value) => wait(service.work(value));
  /** @param {Error} error */
  const undo = (error) =>
    Kefir.fromNodeCallback(service.rollback).flatMap(() => Kefir.constantError(error));
  const chain = flatMapChain((value) => Kefir.constant(value), step);

  return (id, done) => {
    chain(id, service.steps)
      .flatMapErrors(undo)
      .observe((/** @type {number} */ value) => done(null, value), done);
  };
};
