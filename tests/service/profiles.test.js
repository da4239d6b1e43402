// Profiles by the real perf, and the functions that an explanation names.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { shell } from '../support/commands.js';
import { assertAllDone, scratch, startDaemon } from '../support/daemon.js';
import { PLANTED, plantedRepository } from '../support/planted.js';
import { NODE_IN_SANDBOX, command, startWithProject } from '../support/repository.js';

const skip =
  process.getuid() !== 0 && !process.env.CI && 'perf may need rights that this user lacks';

for (const [language, program] of Object.entries(PLANTED)) {
  test(`an explanation names the function that grew in ${language}`, { skip }, async (t) => {
    const repository = plantedRepository(t, program);
    const daemon = await startWithProject(t, repository, { flags: NODE_IN_SANDBOX });
    const job = await daemon.run(command({ revision: ['main', 'slow'] }));
    assertAllDone(job);
    const body = { base: job.runs[0].id, other: job.runs[1].id, samples: 8 };
    const why = await daemon.finish(await daemon.expect(201, 'POST', 'explain', { body }));
    assert.equal(why.functions[0].name, program.slowFunction);
    assert.match(
      await daemon.get(`jobs/${why.id}?format=text`),
      /functions that grew: \S*checksum/,
    );
    const folded = await daemon.get(`runs/${why.runs[1].id}/profile?format=folded`);
    assert.match(folded, /^.+;\S*checksum \d+$/m);
  });
}

test("a built-in workload's profile has the kernel's functions", { skip }, async (t) => {
  const daemon = await startDaemon(t);
  const spec = { file_size: '16MiB', runtime: ['native', 'node', 'go'], samples: 2 };
  const job = await daemon.run({ ...spec, profile: true });
  assertAllDone(job);
  for (const run of job.runs) {
    assert.equal(run.samples_ns.length, 2);
    const { functions, has_kernel: kernel } = await daemon.get(`runs/${run.id}/profile`);
    assert.ok(kernel && functions.some(({ name }) => /filemap|copy_to_iter|rep_movs/.test(name)));
  }
});

test('without perf, the run stands and says what to install', async (t) => {
  const PATH = scratch(t);
  await shell(`ln -s $(command -v sh) '${PATH}'`);
  const daemon = await startDaemon(t, { env: { PATH } });
  for (const [profile, remedy] of [
    [true, /apt-get install linux-perf/],
    [false, /"profile": true/],
  ]) {
    const job = await daemon.run({ file_size: 1, samples: 1, profile });
    assertAllDone(job);
    assert.match(
      (await daemon.expect(404, 'GET', `runs/${job.runs[0].id}/profile`)).detail,
      remedy,
    );
  }
});

test('without the right to use perf, the run stands and says what to set', async (t) => {
  const folder = scratch(t);
  const refusal = 'Consider adjusting /proc/sys/kernel/perf_event_paranoid setting';
  fs.writeFileSync(`${folder}/perf`, `#!/bin/sh\necho '${refusal}' >&2\nexit 255\n`, {
    mode: 0o755,
  });
  const daemon = await startDaemon(t, { env: { PATH: `${folder}:${process.env.PATH}` } });
  const job = await daemon.run({ file_size: 1, samples: 1, profile: true });
  assertAllDone(job);
  const { detail } = await daemon.expect(404, 'GET', `runs/${job.runs[0].id}/profile`);
  assert.match(detail, /sysctl kernel.perf_event_paranoid=1/);
});
