// A chain of RSVP promises.
'use strict';

const RSVP = require('rsvp');
const chain = require('./shared/chain');

module.exports = chain({
  resolve: (value) => RSVP.resolve(value),
  promisify: (fn) => RSVP.denodeify(fn),
});
