// A chain of Davy promises.
'use strict';

const Davy = require('davy');
const chain = require('./shared/chain');
const promisify = require('./shared/promisify');

// In Davy 1.3.0, `resolve` throws on a plain value and `wrap` gives all calls the same promise.
module.exports = chain({
  resolve: (value) => new Davy((/** @type {Function} */ resolve) => resolve(value)),
  promisify: (fn) => promisify(Davy, fn),
});
