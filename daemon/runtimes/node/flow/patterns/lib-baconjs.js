// Bacon.js streams joined with flatMap.
'use strict';

const Bacon = require('baconjs');
const flatMapChain = require('./shared/flat-map');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  /** @param {number} value */
  const step = (value) => Bacon.fromNodeCallback(service.wait, service.work(value));
  /** @param {Error} error */
  const undo = (error) =>
    Bacon.fromNodeCallback(service.rollback).flatMap(() => new Bacon.Error(error));
  const chain = flatMapChain((value) => Bacon.once(value), step);

  return (id, done) => {
    const stream = chain(id, service.steps).flatMapError(undo);
    stream.onValue((/** @type {number} */ value) => done(null, value));
    stream.onError(done);
  };
};
