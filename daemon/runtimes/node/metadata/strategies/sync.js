// Blocking calls by path, one after another.
'use strict';

const fs = require('fs');
const { inTurn } = require('../../lanes');
const { syncNow } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (tree, load) =>
  inTurn(load, (task) => {
    const file = tree.file(task);
    switch (tree.operation) {
      case 'list':
        return tree.listed(fs.readdirSync(tree.folder(task)));
      case 'stat':
        return tree.did(file, fs.statSync(file.path).size);
      case 'create':
        fs.writeFileSync(file.path, tree.data(file));
        if (tree.syncs) syncNow(file.path);
        break;
      case 'rename':
        fs.renameSync(file.path, `${file.path}.renamed`);
        break;
      case 'delete':
        fs.unlinkSync(file.path);
    }
    tree.did(file);
  });
