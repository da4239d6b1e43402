// A chain of when.js promises.
'use strict';

const when = require('when');
const whenNode = require('when/node');
const chain = require('./shared/chain');

// `bindCallback` calls back from a timer, which adds one to each execution.
module.exports = chain({
  resolve: (value) => when(value),
  promisify: (fn) => whenNode.lift(fn),
  toCallback: (promise, done) => whenNode.bindCallback(promise, done),
});
