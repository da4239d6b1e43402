// From a request to its result. Bun's and Deno's runners start here too.
'use strict';

const availability = require('./availability');
const harness = require('./harness');
const protocol = require('./protocol');

/**
 * @typedef {object} Host
 * @property {string} kind
 * @property {Record<string, string | undefined>} versions its own is under its kind
 * @property {string} folder may hold further strategies
 * @property {() => void} collectGarbage
 */

/** @param {Host} host @param {object} result @param {Record<string, string>} [libraries] */
function finish(host, result, libraries) {
  const versions = Object.assign({}, host.versions, libraries);
  const about = { event: 'result', kind: host.kind, version: versions[host.kind], versions };
  protocol.send(Object.assign(about, result));
  process.exit(0);
}

/** @param {Host} host */
function start(host) {
  process.on('uncaughtException', protocol.failWith);
  process.on('unhandledRejection', protocol.failWith);
  process.on('beforeExit', () =>
    protocol.fail('failed', 'verification failed: the work never ended')
  );

  const request = protocol.readRequest();
  if (request.mode === 'describe') finish(host, { unavailable: availability.listObstacles() });

  const settings = request.case;
  const file = availability.locate(host.folder, settings.workload, settings.strategy);
  const obstacle = file
    ? availability.obstacle(settings.workload, settings.strategy)
    : `this runner has no strategy ${settings.strategy} for ${settings.workload}`;
  if (obstacle) protocol.fail('unsupported', obstacle);
  const workload = require(`./${settings.workload}`).create(request, file);
  harness.run(host, request, workload, (result) =>
    finish(host, result, availability.libraryVersions(settings.strategy))
  );
}

module.exports = { start };
