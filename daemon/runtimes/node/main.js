// The Node.js runner: takes one sample of one case, as docs/worker-protocol.md describes.
//
// This file, those that it always loads and flow/ keep to the syntax of Node.js 6; read/ and gzip/
// to that of Node.js 10.
'use strict';

const availability = require('./availability');
const harness = require('./harness');
const protocol = require('./protocol');

/** @param {object} result @param {Record<string, string>} [libraries] */
function finish(result, libraries) {
  const own = process.versions;
  const versions = Object.assign(
    { node: own.node, v8: own.v8, libuv: own.uv, zlib: own.zlib },
    libraries
  );
  protocol.send(Object.assign({ event: 'result', version: own.node, versions }, result));
  process.exit(0);
}

process.on('uncaughtException', protocol.failWith);
process.on('unhandledRejection', protocol.failWith);
process.on('beforeExit', () =>
  protocol.fail('failed', 'verification failed: the work never ended')
);

const request = protocol.readRequest();
if (request.mode === 'describe') finish({ unavailable: availability.listObstacles() });

const obstacle = availability.obstacle(request.case.workload, request.case.strategy);
if (obstacle) protocol.fail('unsupported', obstacle);
const workload = require(`./${request.case.workload}`).create(request);
harness.run(request, workload, (result) =>
  finish(result, availability.libraryVersions(request.case.strategy))
);
