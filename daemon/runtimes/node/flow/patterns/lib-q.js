// A chain of Q promises.
'use strict';

const Q = require('q');
const chain = require('./shared/chain');

module.exports = chain({
  resolve: (value) => Q(value),
  promisify: (fn) => Q.denodeify(fn),
  toCallback: (promise, done) => promise.nodeify(done),
});
