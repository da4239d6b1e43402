// A chain of then/promise promises.
'use strict';

const ThenPromise = require('promise');
const chain = require('./shared/chain');

module.exports = chain({
  resolve: (value) => ThenPromise.resolve(value),
  promisify: (fn) => ThenPromise.denodeify(fn),
  toCallback: (promise, done) => promise.nodeify(done),
});
