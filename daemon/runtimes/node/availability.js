// What this Node.js can run, decided without loading a library.
'use strict';

const fs = require('fs');
const path = require('path');

const MAJOR = parseInt(process.versions.node, 10);

/** @type {Record<string, string>} */
const FOLDERS = {
  read: 'read/strategies',
  write: 'write/strategies',
  copy: 'copy/strategies',
  gzip: 'gzip/strategies',
  flow: 'flow/patterns',
  metadata: 'metadata/strategies',
};

/** @param {string} workload @returns {string[]} */
function strategiesOf(workload) {
  return fs
    .readdirSync(path.join(__dirname, FOLDERS[workload]))
    .filter((name) => name.endsWith('.js'))
    .map((name) => name.slice(0, -3));
}

/** @param {string} own the runtime's folder @param {string} workload @param {string} strategy
 * @returns {string | undefined} the strategy's file */
function locate(own, workload, strategy) {
  const files = [path.join(__dirname, FOLDERS[workload] || ''), path.join(own, workload)].map(
    (folder) => path.join(folder, `${strategy}.js`)
  );
  return FOLDERS[workload] && files.find((file) => fs.existsSync(file));
}

/** @param {string} strategy @returns {string | null} the npm package that it needs */
function libraryOf(strategy) {
  const match = /^lib-(.+?)(-generators|-callbacks)?$/.exec(strategy);
  return match && match[1];
}

/** Only our own copy counts: one found further up the tree would not be the pinned version.
 * @param {string} library @returns {string} */
function manifestOf(library) {
  return path.join(__dirname, 'node_modules', library, 'package.json');
}

/** @param {string} workload @param {string} strategy @returns {string | null} */
function obstacle(workload, strategy) {
  const oldest = workload !== 'flow' ? 10 : strategy === 'async' ? 8 : 6;
  if (MAJOR < oldest) {
    return `${workload} ${strategy} needs Node.js ${oldest} or later, and this is ${process.versions.node}; add a newer one with --runtime NAME=PATH`;
  }
  const library = libraryOf(strategy);
  if (library && !fs.existsSync(manifestOf(library))) {
    return `the npm package ${library} is not installed; run: npm ci --ignore-scripts --prefix ${__dirname}`;
  }
  return null;
}

/** @returns {{workload: string, strategy: string, reason: string}[]} */
function listObstacles() {
  const found = [];
  for (const workload of Object.keys(FOLDERS)) {
    for (const strategy of strategiesOf(workload)) {
      const reason = obstacle(workload, strategy);
      if (reason) found.push({ workload, strategy, reason });
    }
  }
  return found;
}

/** @param {string} strategy @returns {Record<string, string>} */
function libraryVersions(strategy) {
  const library = libraryOf(strategy);
  return library
    ? { [library]: JSON.parse(fs.readFileSync(manifestOf(library), 'utf8')).version }
    : {};
}

module.exports = { libraryVersions, listObstacles, locate, obstacle };
