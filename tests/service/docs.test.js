// Runs each block of the docs that uses curl, as it is written, against a daemon of the test's own.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { shell } from '../support/commands.js';
import { ROOT, scratch, startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { FIXTURES } from '../support/fixtures.js';
import { feed, goText } from '../support/made-up.js';
import { PRINTS_COST, manifest, newRepository, startWithProject } from '../support/repository.js';

const PAGES = [
  'README.md',
  ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`),
];

function blocksOf(page) {
  const text = page.endsWith('.md') ? fs.readFileSync(path.join(ROOT, page), 'utf8') : '';
  return [...text.matchAll(/```sh\n([^]*?)```/g)].map(([, block]) => block);
}

/** A page that makes tokens and a certificate gets a daemon with them. */
async function startFor(t, blocks, cwd) {
  if (blocks.some((block) => /"command"|\/bisect/.test(block))) {
    const repository = newRepository(t, { ...manifest({ parse: PRINTS_COST }), cost: '100000' });
    repository.branch('my-change', { cost: '103000' });
    fs.cpSync(repository.directory, cwd, { recursive: true });
    await shell('git update-ref refs/remotes/origin/main main; git checkout -q my-change', { cwd });
    return startWithProject(t, repository);
  }
  // The scripted worker makes no files for a metadata case, and no timeline for a timed one.
  if (blocks.some((block) => /"metadata"|"duration"|time_based/.test(block))) return startDaemon(t);
  const script = { sync: around(1e6), async: around(2e6) };
  const setUp = blocks.find((block) => block.includes('openssl req'));
  if (!setUp) return startFake(t, script);
  await shell(setUp.replace(/^\S*benchd .*/m, ''), { cwd });
  const files = [
    '--token-file',
    `${cwd}/tokens`,
    '--tls-cert',
    `${cwd}/hub.crt`,
    '--tls-key',
    `${cwd}/hub.key`,
  ];
  return startFake(t, script, { flags: [...files, '--name', 'ant'] });
}

async function idOfAChange(daemon) {
  const add = feed(daemon, { machine: 'ant' });
  for (let job = 0; job < 12; job++) await add(goText({ Get: [(job < 8 ? 1000 : 2000) + job] }));
  return (await daemon.get('changes')).items[0].id;
}

async function fillInIds(daemon, block) {
  if (block.includes('/changes/ID'))
    block = block.replaceAll('/changes/ID', `/changes/${await idOfAChange(daemon)}`);
  if (!/\b(RUN_|SERIES_)?ID\b/.test(block)) return block;
  const job = await daemon.run({ file_size: 1, strategy: ['sync', 'async'], samples: 6 });
  const again = await daemon.run(job.spec);
  const ids = { ID: [job.id, again.id], RUN_ID: job.runs.map((run) => run.id) };
  return block
    .replaceAll('SERIES_ID', job.runs[0].series_id)
    .replace(/\b(RUN_)?ID\b/g, (mark) => ids[mark].reverse()[1]);
}

for (const page of PAGES) {
  const blocks = blocksOf(page);
  const examples = blocks.filter((block) => /\b(curl|api) /.test(block));
  if (!examples.length) continue;
  test(`the curl examples of ${page} work`, async (t) => {
    const cwd = scratch(t);
    fs.copyFileSync(`${FIXTURES}/imports/fio.json`, `${cwd}/fio.json`);
    const daemon = await startFor(t, blocks, cwd);
    const toDaemon = `--noproxy '*' --connect-to ::${new URL(daemon.url).host}`;
    // A whole experiment takes minutes, and later examples would queue behind it, so it is a dry run.
    // So is a test of the reader's own drive, which is scaled down to fit the default target.
    const script = (await fillInIds(daemon, examples.join('')))
      .replace(/^\.\/dev .*/gm, '')
      .replace(/wait=\d+(?=.*(gzip-site|runtimes|nvme))/g, 'dry_run=1')
      .replace('--size=1g', '--size=8m')
      .replaceAll('"target": "nvme"', '"scale": 0.01');
    const output = await shell(
      `curl() { command curl -sS --fail-with-body ${toDaemon} "$@"; }\n${script}`,
      { cwd },
    );
    assert.doesNotMatch(output, /^Job .*: failed/m);
  });
}
