// Sequential code that streamline compiles to generators.
'use strict';

const streamline = require('streamline');
const compile = require('./shared/streamline');

module.exports = compile(streamline, 'generators');
