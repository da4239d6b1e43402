// The check that holds the layers of docs/architecture.md.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { ROOT, scratch } from '../support/daemon.js';

const check = (...folder) =>
  spawnSync(path.join(ROOT, 'daemon/check-includes.sh'), folder, { encoding: 'utf8' });

test('the sources keep to their layers', () => {
  const { status, stdout } = check();
  assert.deepEqual([status, stdout], [0, '']);
});

test('each kind of breach is named with its file and line', (t) => {
  const breaches = [
    ['store', '#include "hub/lab.h"', 'store/ may not include hub/'],
    ['agent', '#include "store/store.h"', 'agent/ may not include store/'],
    ['new', '#include "base/text.h"', 'new/ may not include base/'],
    ['analysis', '#include <jansson.h>', 'analysis/ may not use jansson.h'],
    ['hub', '#include "store/db.h"', 'hub/ may not use store/db.h'],
    ['spec', '#include "workloads/gzip/workload.h"', 'workloads/gzip/workload.h is private'],
    ['runner', '#include <sys/prctl.h>', 'only os/ may use sys/prctl.h'],
    ['runner', 'open("/proc/self/io", O_RDONLY);', 'only os/ may know this path'],
  ];
  for (const [folder, line, complaint] of breaches) {
    const tree = scratch(t);
    fs.mkdirSync(path.join(tree, folder));
    fs.writeFileSync(path.join(tree, folder, 'file.c'), `#include <stdio.h>\n${line}\n`);
    const { status, stdout } = check(tree);
    assert.notEqual(status, 0);
    assert.ok(stdout.startsWith(`${folder}/file.c:2: ${complaint}`), stdout);
  }
});
