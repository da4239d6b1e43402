// A chain of Vow promises.
'use strict';

const vow = require('vow');
const chain = require('./shared/chain');
const promisify = require('./shared/promisify');

module.exports = chain({
  resolve: (value) => vow.resolve(value),
  promisify: (fn) => promisify(vow.Promise, fn),
  toCallback: (promise, done) =>
    promise.done((/** @type {number} */ value) => done(null, value), done),
});
