// A chain of promises from the deferred library.
'use strict';

const deferred = require('deferred');
const chain = require('./shared/chain');

module.exports = chain({
  resolve: (value) => deferred(value),
  promisify: (fn) => deferred.promisify(fn),
  toCallback: (promise, done) => promise.cb(done),
});
