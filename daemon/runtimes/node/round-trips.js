// Counts calls sent through libuv's pool. The hooks are slow, so only the check uses them.
'use strict';

/** @returns {() => number | undefined} stops counting and gives the count, where it can be had */
function countRoundTrips() {
  if (parseInt(process.versions.node, 10) < 10) return () => undefined;
  const zlibStreams = new Set();
  let count = 0;
  const hook = require('async_hooks').createHook({
    init(id, type) {
      if (type === 'ZLIB') zlibStreams.add(id);
      else if (/^FSREQ|^FILEHANDLECLOSEREQ$/.test(type)) count++;
    },
    // One zlib stream makes many trips, each ending in a callback.
    before(id) {
      if (zlibStreams.has(id)) count++;
    },
  });
  hook.enable();
  return () => {
    hook.disable();
    return count;
  };
}

module.exports = { countRoundTrips };
