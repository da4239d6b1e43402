import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attempt, shell } from '../support/commands.js';
import {
  Daemon,
  ROOT,
  assertAllDone,
  defer,
  scratch,
  startDaemon,
  until,
} from '../support/daemon.js';
import { freePort } from '../support/network.js';
import { PLANTED } from '../support/planted.js';
import { Repository, command } from '../support/repository.js';
import { bootUnit, systemdObstacle } from '../support/systemd.js';
import { QUICK_BUILD, assertAgentIsLean, assertAgentWorks, assertWorks } from './support.js';

const STATE = '/var/lib/benchd';

function installObstacle() {
  if (!process.env.CI || process.getuid() !== 0)
    return 'it changes the system, so it needs CI set, and root';
  if (fs.existsSync('/run/systemd/system')) return 'it would start a service';
  return (fs.existsSync(STATE) || fs.existsSync('/etc/benchd')) && 'benchd is installed here';
}

const setting = (unit, name) => new RegExp(`^${name}=(.*)`, 'm').exec(unit)[1];

async function expand(names) {
  const calls = [];
  for (const name of names) {
    const group = name.startsWith('@') && (await shell(`systemd-analyze syscall-filter ${name}`));
    calls.push(...(group ? await expand(group.match(/(?<=^ +)[@\w-]+/gm)) : [name]));
  }
  return calls;
}

/** The repository is root's, as an administrator would leave it. */
async function assertRunsProjects(t, unit) {
  const directory = scratch(t, '/var/tmp');
  fs.chmodSync(directory, 0o755);
  new Repository(directory).commit(PLANTED.C.files(0));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = `--listen ${address} --host-lock ${STATE}/host --project app=${directory}`;
  bootUnit(t, unit.replace(/^ExecStart=.*/m, `$& ${flags}`));
  const daemon = Object.assign(new Daemon(directory, {}), { url: `http://${address}` });
  // This suite gets only the processor time that the others leave.
  await until('systemd has started it', () => daemon.open('GET', 'health').catch(() => null), 300);
  const job = await daemon.run(command({ profile: true, cache: 'cold' }));
  assertAllDone(job);
  assert.equal(job.runs[0].conditions.sandbox, true);
  assert.equal((await daemon.get(`runs/${job.runs[0].id}/profile`)).functions[0].name, 'parse');
}

test('the Debian package', async (t) => {
  const cwd = scratch(t);
  await shell(`'${ROOT}/packaging/build-deb' '${ROOT}/build' . && dpkg -x benchd_*.deb root`, {
    cwd,
    env: { ...QUICK_BUILD, DEB_BUILD_OPTIONS: 'noopt nocheck noautodbgsym parallel=2' },
  });
  const unit = fs.readFileSync(path.join(cwd, 'root/lib/systemd/system/benchd.service'), 'utf8');

  await t.test('has no lintian errors', async () => {
    t.diagnostic(await shell('lintian --fail-on error benchd_*.deb 2>&1', { cwd }));
  });

  await t.test('has the agent, which links neither libmicrohttpd nor SQLite', () =>
    assertAgentIsLean(path.join(cwd, 'root/usr/bin/benchd-agent')),
  );

  await t.test(
    "has a unit that is hardened, yet allows every call of every runtime's work",
    async (t) => {
      await shell(
        'systemd-analyze security --offline=true --threshold=36 root/lib/systemd/system/benchd.service',
        { cwd },
      );
      const trace = path.join(cwd, 'trace');
      const daemon = await startDaemon(t, {
        wrapper: ['strace', '-DD', '-f', '-c', '-U', 'name', '-o', trace],
      });
      const files = { file_size: '64KiB', copies: 8 };
      const cases = [
        {
          ...files,
          strategy: ['async', 'threads', 'io_uring', 'tuned'],
          cache: ['cold', 'direct'],
        },
        { ...files, workload: 'write', strategy: ['mmap', 'tuned'] },
        { ...files, runtime: ['node', 'go'] },
        { workload: 'flow', executions: 10, strategy: ['callback', 'tuned'] },
      ];
      assertAllDone(await daemon.run({ samples: 1, warmup: 0, cases }));
      await daemon.stop();
      const allowed = await expand(setting(unit, 'SystemCallFilter').split(' '));
      const used = fs.readFileSync(trace, 'utf8').match(/^(?!syscall|total)\w+/gm);
      assert.ok(used.includes('mincore') && used.includes('io_uring_enter'));
      assert.deepEqual(
        used.filter((call) => !allowed.includes(call)),
        [],
      );
    },
  );

  await t.test(
    'installs, runs jobs as its user, and leaves the data when removed',
    { skip: installObstacle() },
    async (t) => {
      defer(t, () => shell(`dpkg --purge benchd; rm -rf ${STATE}; userdel benchd`));
      await shell('dpkg -i benchd_*.deb', { cwd });
      assert.deepEqual(await attempt('systemd-analyze', ['verify', '--man=no', 'benchd.service']), {
        status: 0,
        stdout: '',
        stderr: '',
      });

      // What systemd would do with the unit.
      const user = setting(unit, 'User');
      await shell(`install -d -o ${user} /var/lib/${setting(unit, 'StateDirectory')}`);
      const daemon = new Daemon(cwd, {});
      daemon.command = [
        ...['setpriv', `--reuid=${user}`, `--regid=${user}`, '--clear-groups', '--no-new-privs'],
        ...[
          ...setting(unit, 'ExecStart').split(' '),
          '--listen',
          '127.0.0.1:0',
          '--host-lock',
          `${STATE}/host`,
        ],
        ...['--runtime', `node=${STATE}/node`],
      ];
      fs.copyFileSync(process.execPath, `${STATE}/node`); // this one may lie in root's home
      defer(t, () => daemon.stop());
      const { id } = await assertWorks(await daemon.start());
      await daemon.stop();
      await t.test('its agent works', (t) => assertAgentWorks(t, '/usr/bin/benchd-agent'));
      await t.test("under systemd, it runs a project's code", { skip: systemdObstacle() }, (t) =>
        assertRunsProjects(t, unit),
      );

      await shell('dpkg --purge benchd');
      assert.equal(fs.existsSync('/usr/bin/benchd'), false);
      await shell('dpkg -i benchd_*.deb', { cwd });
      assertAllDone(await (await daemon.start()).get(`jobs/${id}`));
    },
  );
});
