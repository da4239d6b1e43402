// A chain of native promises.
'use strict';

const chain = require('./shared/chain');
const promisify = require('./shared/promisify');

module.exports = chain({
  resolve: (value) => Promise.resolve(value),
  promisify: (fn) => promisify(Promise, fn),
});
