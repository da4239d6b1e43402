// A chain of kew promises.
'use strict';

const kew = require('kew');
const chain = require('./shared/chain');

module.exports = chain({
  resolve: (value) => kew.resolve(value),
  promisify: (fn) => kew.bindPromise(fn, null),
  toCallback: (promise, done) =>
    promise.done((/** @type {number} */ value) => done(null, value), done),
});
