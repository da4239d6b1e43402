// RxJS 4 observables joined with flatMap.
'use strict';

const Rx = require('rx');
const flatMapChain = require('./shared/flat-map');

/** @type {import('../service').Pattern} */
module.exports = (service) => {
  const wait = Rx.Observable.fromNodeCallback(service.wait);
  const rollback = Rx.Observable.fromNodeCallback(service.rollback);

  /** @param {number} value */
  const step = (value) => wait(service.work(value));
  /** @param {Error} error */
  const undo = (error) => rollback().flatMap(() => Rx.Observable.throw(error));
  const chain = flatMapChain((value) => Rx.Observable.just(value), step);

  return (id, done) => {
    chain(id, service.steps)
      .catch(undo)
      .subscribe((/** @type {number} */ value) => done(null, value), done);
  };
};
