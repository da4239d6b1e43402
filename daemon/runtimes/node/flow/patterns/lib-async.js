// A waterfall of callbacks in the async library.
'use strict';

const async = require('async');
const waterfall = require('./shared/waterfall');

module.exports = waterfall(async);
