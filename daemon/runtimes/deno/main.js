// Deno's runner is that of Node.js, with the further strategies of this folder.
'use strict';

require('../node/runner').start({
  kind: 'deno',
  versions: { deno: Deno.version.deno, v8: Deno.version.v8 },
  folder: __dirname,
  collectGarbage: require('../node/usage').collectInV8,
});
