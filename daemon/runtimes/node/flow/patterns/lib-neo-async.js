// A waterfall of callbacks in neo-async.
'use strict';

const neoAsync = require('neo-async');
const waterfall = require('./shared/waterfall');

module.exports = waterfall(neoAsync);
