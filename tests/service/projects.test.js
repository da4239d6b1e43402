// Projects, branches and commits: their series, baselines, selectors and the one-line gate.

import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { around, startFake } from '../support/fake.js';
import { feed, goText, seeded } from '../support/made-up.js';

const GATE = { against: 'branch:main', gate_percent: 5 };
const random = seeded(5);
const at = (level, noise = 0.005, name = 'Get') =>
  goText({ [name]: random.samples(random.near(level, noise)) });

test('each project and branch has its own series, and is gated against its main line', async (t) => {
  const daemon = await startDaemon(t, {
    flags: [
      '--commit-url',
      'app=https://git.example/app?id={commit}',
      '--main-branch',
      'lib=trunk',
    ],
  });
  const app = feed(daemon, { machine: 'ci', project: 'app' });

  await t.test(
    'the first job is stored, and a gate says that it has nothing to compare with',
    async () => {
      const first = await app(at(1000), { branch: 'main', commit: 'c1', ...GATE });
      assert.deepEqual(
        [first.status, first.state, first.comparison.gate.outcome],
        [409, 'done', 'inconclusive'],
      );
      assert.match(
        first.comparison.gate.failures[0],
        /"main" has no other results in the project "app"/,
      );
    },
  );

  await t.test('a pull request stays out of the main series, and fails on every push', async () => {
    for (let i = 2; i <= 12; i++) await app(at(1000), { branch: 'main', commit: `c${i}` });
    await feed(daemon, { machine: 'ci', project: 'other' })(at(9000), { branch: 'main' });
    for (let push = 1; push <= 8; push++) {
      const { status, comparison } = await app(at(1100), {
        branch: 'pr-1',
        commit: `p${push}`,
        ...GATE,
      });
      assert.deepEqual(
        [status, comparison.gate.outcome, comparison.rows[0].provisional, comparison.base.commit],
        [409, 'fail', false, 'c12'],
      );
    }
    const [main, ...more] = (await daemon.get('series?project=app&branch=main')).items;
    const { points, change_points: steps } = await daemon.get(`series/${main.id}`);
    assert.deepEqual(
      [more, points.length, steps, (await daemon.get('alerts')).items],
      [[], 12, [], []],
    );
    assert.deepEqual(
      [points[1].project, points[1].branch, points[1].commit, points[1].commit_url],
      ['app', 'main', 'c2', 'https://git.example/app?id=c2'],
    );
    const count = async (query) => (await daemon.get(query)).items.length;
    for (const list of ['jobs', 'runs'])
      assert.deepEqual(
        [
          await count(`${list}?project=other`),
          await count(`${list}?branch=pr-1`),
          await count(`${list}?commit=c1`),
          await count(`${list}?commit=p`),
        ],
        [1, 8, 1, 8],
      );
  });

  await t.test('the Markdown is ready for a pull request, and keeps names as text', async () => {
    const { status, text } = await app(at(1000), {
      branch: 'fix/[a](b)',
      commit: 'a b)',
      format: 'md',
      ...GATE,
    });
    assert.equal(status, 201);
    assert.match(text, /^## Gate passed: nothing is worse by more than 5%\n\n\| case /);
    assert.ok(
      text.includes('- Other: fix/\\[a\\](b) at [a b)](<https://git.example/app?id=a%20b%29>)'),
      text,
    );

    const big = feed(daemon, { machine: 'ci', project: 'big' });
    const suite = (last) =>
      goText(
        Object.fromEntries(
          Array.from({ length: 600 }, (_, i) => [
            `B${i}`,
            random.samples(i < 599 ? 1000 : last, 6),
          ]),
        ),
      );
    await big(suite(1000));
    const long = await big(suite(2000), { branch: 'pr', format: 'md', ...GATE });
    assert.ok(long.text.length < 65536);
    assert.match(long.text, /\|\n\| BenchmarkB599 .* slower[^]*And 550 more rows/);
  });

  await t.test('selectors name branches and commits within a project', async () => {
    const sides = async (query) => {
      const { base, other } = await daemon.get(`compare?${query}`);
      return [base.commit, other.commit];
    };
    assert.deepEqual(await sides('project=app&base=branch:main&other=branch:pr-1'), ['c12', 'p8']);
    assert.deepEqual(await sides('project=app&base=commit:c1&other=commit:a'), ['c1', 'a b)']);
    assert.deepEqual(await sides('project=app&base=machine:ci&other=commit:p3'), ['c12', 'p3']);
    const [job] = (await daemon.get('jobs?commit=p2')).items;
    assert.deepEqual(await sides(`base=branch:main&other=job:${job.id}`), ['c12', 'p2']);
    assert.match(
      (await daemon.expect(422, 'GET', 'compare?project=app&base=commit:p&other=commit:c1')).detail,
      /Both p1 and p2/,
    );
    assert.match(
      (await daemon.expect(404, 'GET', 'compare?base=branch:main&other=branch:pr-1')).detail,
      /project=/,
    );
    await daemon.expect(404, 'GET', 'compare?project=other&base=branch:main&other=commit:c1');
  });

  await t.test('a new branch is judged by the noise of its main line', async () => {
    const lib = feed(daemon, { machine: 'ci', project: 'lib' });
    for (let i = 0; i < 20; i++)
      await lib(at([1000, 1150, 900, 1080, 950][i % 5]), { branch: 'trunk' });
    await lib(at(1000), { branch: 'a' });
    const { comparison } = await lib(at(1120), {
      branch: 'b',
      against: 'branch:a',
      gate_percent: 5,
    });
    assert.deepEqual(
      [comparison.gate.outcome, comparison.rows[0].provisional],
      ['inconclusive', false],
    );
  });

  await t.test('only the same suite is the base, and a case that it lost is missing', async () => {
    const add = feed(daemon, { project: 'suites' });
    const suite = (...names) => names.map((name) => at(1000, 0, name)).join('');
    await add(suite('A', 'B', 'Old'), { branch: 'main', machine: 'rented-1' });
    await add(suite('A', 'B'), { branch: 'main', machine: 'rented-1' });
    await add(suite('Elsewhere'), { branch: 'main', machine: 'rented-2' });
    const failuresOf = async (text) =>
      (await add(text, { branch: 'pr', machine: 'rented-3', ...GATE })).comparison.gate.failures;
    assert.deepEqual(await failuresOf(suite('A', 'B')), []);
    assert.deepEqual(await failuresOf(suite('A')), ['BenchmarkB is missing, failed or unfinished']);
  });

  await t.test('each project has its own baselines, and they survive an export', async (own) => {
    const jobs = {};
    for (const project of ['app', 'other']) {
      [jobs[project]] = (await daemon.get(`jobs?project=${project}&branch=main`)).items;
      await daemon.expect(200, 'PUT', 'baselines/release', { body: { job: jobs[project].id } });
    }
    await daemon.expect(422, 'PUT', 'baselines/release?project=app', {
      body: { job: jobs.other.id },
    });
    const copy = await startDaemon(own);
    await copy.expect(201, 'POST', 'imports', { body: await daemon.get('export') });
    for (const hub of [daemon, copy]) {
      assert.equal((await hub.get('baselines/release?project=other')).job_id, jobs.other.id);
      assert.equal(
        (await hub.get(`compare?base=baseline:release&other=job:${jobs.app.id}`)).base.project,
        'app',
      );
      assert.equal((await hub.get('series?project=app')).items.length, 3);
    }
    await daemon.expect(204, 'DELETE', 'baselines/release?project=app');
    assert.deepEqual(
      (await daemon.get('baselines')).items.map(({ project }) => project),
      ['other'],
    );
  });

  await t.test(
    'bad parameters store nothing, and the same results on another branch are new',
    async () => {
      const body = at(1000);
      for (const query of [
        'against=main',
        'gate_percent=5',
        'against=branch:main&strict=1',
        'metric=speed',
        'gate=yes',
      ])
        await daemon.expect(400, 'POST', `imports?project=refused&${query}`, { body });
      assert.deepEqual((await daemon.get('jobs?project=refused')).items, []);
      const idOn = async (branch) =>
        (await daemon.expect(201, 'POST', `imports?branch=${branch}`, { body })).id;
      const first = await idOn('a');
      assert.deepEqual([(await idOn('b')) === first, (await idOn('a')) === first], [false, true]);
      assert.match(
        (await app(at(1000), { 'meta.branch': 'pr-2' })).notes.join(),
        /meta.branch is only a label/,
      );
    },
  );
});

test('one request runs a job, compares it, and stops when it has not ended', async (t) => {
  const daemon = await startFake(t, { sync: around(1e8) });
  const spec = { file_size: 1, samples: 6, project: 'app' };
  const main = await daemon.run({ ...spec, branch: 'main', commit: 'abc' });
  assert.deepEqual(
    [main.project, main.runs[0].branch, main.runs[0].commit],
    ['app', 'main', 'abc'],
  );
  daemon.rescript({ sync: around(2e8) });
  const address = `jobs?${new URLSearchParams(GATE)}`;
  const job = await daemon.expect(409, 'POST', `${address}&wait=60&metric=bandwidth`, {
    body: { ...spec, branch: 'pr' },
  });
  assert.deepEqual(
    [job.state, job.comparison.rows[0].ratio, job.comparison.gate.outcome],
    ['done', 0.5, 'fail'],
  );
  daemon.rescript({ sync: { does: 'hang' } });
  const early = await daemon.expect(409, 'POST', address, { body: { ...spec, branch: 'pr' } });
  assert.match(early.comparison.gate.failures[0], /has not ended/);
});

test("git's longer names of a main line raise alerts too", async (t) => {
  const daemon = await startDaemon(t);
  for (const branch of ['refs/heads/main', 'origin/master', 'refs/heads/pr', 'fix/main']) {
    const before = (await daemon.get('alerts')).items.length;
    const add = feed(daemon, { machine: branch.replaceAll('/', '-'), branch });
    for (let job = 0; job < 12; job++) await add(at(job < 8 ? 1000 : 2000));
    const raised = (await daemon.get('alerts')).items.length - before;
    assert.equal(raised, ['refs/heads/main', 'origin/master'].includes(branch) ? 1 : 0, branch);
  }
});
