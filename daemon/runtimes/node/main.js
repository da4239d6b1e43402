// The Node.js runner: takes one sample of one case, as docs/worker-protocol.md describes.
//
// This file, those that it always loads and flow/ keep to the syntax of Node.js 6; the other
// workloads to that of Node.js 10.
'use strict';

const own = process.versions;

require('./runner').start({
  // Bun can stand in for `node`. The daemon then starts it again, with its own runner.
  kind: own.bun ? 'bun' : 'node',
  versions: { node: own.node, v8: own.v8, libuv: own.uv, zlib: own.zlib },
  folder: __dirname,
  collectGarbage: require('./usage').collectInV8,
});
