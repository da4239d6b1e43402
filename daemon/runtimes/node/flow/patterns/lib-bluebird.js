// A chain of Bluebird promises.
'use strict';

const Bluebird = require('bluebird');
const chain = require('./shared/chain');

module.exports = chain({
  resolve: (value) => Bluebird.resolve(value),
  promisify: (fn) => Bluebird.promisify(fn),
  toCallback: (promise, done) => promise.asCallback(done),
});
