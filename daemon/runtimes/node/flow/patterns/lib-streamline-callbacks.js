// Sequential code that streamline compiles to callbacks.
'use strict';

const streamline = require('streamline');
const compile = require('./shared/streamline');

module.exports = compile(streamline, 'callbacks');
