import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { shell } from '../support/commands.js';
import { ROOT, scratch, startDaemon } from '../support/daemon.js';
import { QUICK_BUILD, assertAgentIsLean, assertAgentWorks, assertWorks } from './support.js';

const NEWEST_LIBRARIES = path.join(ROOT, 'build/conda/libraries');

test('a clone and its release tarball each install into a prefix', async (t) => {
  const cwd = scratch(t);
  const run = (script) => shell(script, { cwd, env: QUICK_BUILD });
  // The files as they are now, so that work which is not yet committed is tested too.
  await run(`git init -q origin
    git -C origin --work-tree='${ROOT}' add -A
    git -C origin -c user.name=test -c user.email=test@localhost commit -qm all
    git clone -q "file://$PWD/origin" clone
    cd clone && autoreconf --install && ./configure --prefix='${cwd}/from-clone' && make install`);

  await t.test('make distcheck passes', () =>
    run('make -C clone distcheck && mv clone/*.tar.gz .'),
  );
  await run('rm -rf origin clone');

  await t.test('the daemon of the clone works without it', async (t) => {
    await assertWorks(await startDaemon(t, { program: `${cwd}/from-clone/bin/benchd` }));
    const unit = fs.readFileSync(`${cwd}/from-clone/lib/systemd/system/benchd.service`, 'utf8');
    assert.ok(
      unit.includes(
        `=${cwd}/from-clone/bin/benchd --config ${cwd}/from-clone/etc/benchd/benchd.conf`,
      ),
    );
  });

  await t.test('its agent works, without the libraries of the hub', async (t) => {
    await assertAgentIsLean(`${cwd}/from-clone/bin/benchd-agent`);
    await assertAgentWorks(t, `${cwd}/from-clone/bin/benchd-agent`);
  });

  await t.test(
    'the tarball builds with clang, the newest libuv and libmicrohttpd, and no liburing or Go',
    async (t) => {
      const newest = fs.existsSync(NEWEST_LIBRARIES);
      if (!newest) t.diagnostic("without micromamba, the system's libraries stand in");
      // The older kind of path also holds for the libraries' libraries, so one nettle serves all.
      const linking = `-Wl,--disable-new-dtags,-rpath,${NEWEST_LIBRARIES}/lib`;
      await run(`tar xf *.tar.gz && cd benchd-*/ && mkdir newest
      ${newest ? `cp '${NEWEST_LIBRARIES}'/lib/pkgconfig/lib{uv,microhttpd}.pc newest` : ''}
      PKG_CONFIG_PATH=$PWD/newest ./configure CC=clang --enable-werror --without-liburing \\
        ac_cv_path_GO= \\
        --prefix='${cwd}/from-tarball' LDFLAGS='${linking}'
      make install && cd .. && rm -rf benchd-*`);
      const daemon = await startDaemon(t, { program: `${cwd}/from-tarball/bin/benchd` });
      await assertWorks(daemon, ['native', 'node']);
      const mixed = await daemon.run({ file_size: 1, runtime: ['native', 'go'], samples: 1 });
      assert.deepEqual(
        mixed.runs.map(({ state }) => state),
        ['done', 'unsupported'],
      );
      assert.match(mixed.runs[1].error, /Go runner was not built/);
      assert.match(
        (await daemon.refuse({ file_size: 1, strategy: 'io_uring' })).detail,
        /liburing/,
      );
      assert.match((await daemon.request('GET', 'export')).text, /"type":"end".*\n$/);
      const maps = fs.readFileSync(`/proc/${daemon.process.pid}/maps`, 'utf8');
      for (const name of newest ? ['libuv', 'libmicrohttpd'] : []) {
        assert.ok(maps.includes(`${NEWEST_LIBRARIES}/lib/${name}`), name);
      }
    },
  );
});
