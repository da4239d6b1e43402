// A chain of lie promises.
'use strict';

const Lie = require('lie');
const chain = require('./shared/chain');
const promisify = require('./shared/promisify');

module.exports = chain({
  resolve: (value) => Lie.resolve(value),
  promisify: (fn) => promisify(Lie, fn),
});
