// fs.promises with async and await.
'use strict';

const fs = require('fs').promises;
const { withAwait } = require('../../lanes');
const { syncLater } = require('../../output');

/** @type {import('..').Strategy} */
module.exports = (tree, load) =>
  withAwait(load, async (task) => {
    const file = tree.file(task);
    switch (tree.operation) {
      case 'list':
        return tree.listed(await fs.readdir(tree.folder(task)));
      case 'stat':
        return tree.did(file, (await fs.stat(file.path)).size);
      case 'create':
        await fs.writeFile(file.path, tree.data(file));
        if (tree.syncs) await syncLater(file.path);
        break;
      case 'rename':
        await fs.rename(file.path, `${file.path}.renamed`);
        break;
      case 'delete':
        await fs.unlink(file.path);
    }
    tree.did(file);
  });
