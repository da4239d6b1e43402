// The `metadata` workload. docs/worker-protocol.md says where its files lie. The daemon checks what
// is left on the disk, and this checks what `stat` and `list` return.
'use strict';

const fs = require('fs');
const { wholeContent } = require('../content');
const { planLanes } = require('../lanes');
const { Done, randomData } = require('../output');
const { fail } = require('../protocol');

/** @typedef {import('../content').File} File */
/** @typedef {(tree: Tree, load: import('../lanes').Load) => import('../lanes').Iteration} Strategy */

class Tree extends Done {
  /** @param {import('../protocol').Request} request */
  constructor(request) {
    super();
    const { operation, directories, file_sizes: sizes, copies, passes, fsync } = request.case;
    /** @type {'create' | 'stat' | 'list' | 'rename' | 'delete'} */
    this.operation = operation;
    this.onlyLooks = operation === 'stat' || operation === 'list';
    this.syncs = fsync === 'file';
    this.checking = request.mode === 'check';
    this.folders = Array.from(
      { length: directories },
      (_, i) => `${request.output_directory}/${i}`
    );
    const length = sizes.length * copies * (this.onlyLooks ? 1 : passes);
    /** @type {File[]} */
    this.files = Array.from({ length }, (_, index) => ({
      path: `${this.folders[index % directories]}/${index}`,
      size: sizes[Math.floor(index / copies) % sizes.length],
      index,
    }));
    this.view = randomData(this.files.reduce((most, file) => Math.max(most, file.size), 0));
    this.sumOfIndexes = 0;
  }

  /** @param {number} task @returns {File} */
  file(task) {
    return this.files[task % this.files.length];
  }

  /** @param {number} task @returns {string} */
  folder(task) {
    return this.folders[task % this.folders.length];
  }

  /** Working out the real content would cost more than writing it. @param {File} file @returns {Buffer} */
  data(file) {
    return this.checking ? wholeContent(file) : this.view(file.index, file.size);
  }

  /** @param {File} file @param {number} [size] as `stat` gave it */
  did(file, size = file.size) {
    if (size !== file.size)
      fail('failed', `verification failed: stat gave the wrong size for ${file.path}`);
    this.sumOfIndexes += file.index;
    this.count(this.operation === 'create' ? size : 0);
  }

  /** @param {string[]} names */
  listed(names) {
    for (const name of names) this.sumOfIndexes += Number(name);
    this.operations += names.length;
  }
}

/** @param {import('../protocol').Request} request @param {string} strategy its file
 * @returns {import('../harness').Workload} */
function create(request, strategy) {
  const tree = new Tree(request);
  const rounds = tree.onlyLooks ? request.case.passes : 1;
  const tasks = (tree.operation === 'list' ? tree.folders : tree.files).length * rounds;
  const load = planLanes(request, tasks);
  const make = (/** @type {File} */ file) => fs.writeFileSync(file.path, tree.data(file));
  /** @type {Record<string, (file: File) => void>} */
  const undoings = {
    create: (file) => fs.unlinkSync(file.path),
    rename: (file) => fs.renameSync(`${file.path}.renamed`, file.path),
    delete: make,
  };
  for (const folder of tree.folders) fs.mkdirSync(folder);
  if (tree.operation !== 'create') tree.files.forEach(make);
  let changed = false;
  return {
    concurrency: load.lanes,
    warnings: load.warnings,
    reset() {
      if (changed) tree.files.forEach(undoings[tree.operation]);
      changed = !tree.onlyLooks;
    },
    iterate: require(strategy)(tree, load),
    settle(counts) {
      if (tree.sumOfIndexes !== (rounds * tree.files.length * (tree.files.length - 1)) / 2)
        fail('failed', 'verification failed: some files were missed, or met twice');
      tree.sumOfIndexes = 0;
      counts.counters.io_operations = (counts.counters.io_operations || 0) + tree.operations;
      tree.moveTo(counts);
    },
  };
}

module.exports = { create };
