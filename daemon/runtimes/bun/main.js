// Bun's runner is that of Node.js, with the further strategies of this folder.
'use strict';

require('../node/runner').start({
  kind: 'bun',
  versions: { bun: Bun.version, webkit: process.versions.webkit },
  folder: __dirname,
  collectGarbage: () => Bun.gc(true),
});
