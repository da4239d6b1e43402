// A real Slurm cluster of two nodes on loopback, which shares nothing with an installed one.

import { execFile, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { defer, isAlive, scratch, until } from './daemon.js';
import { SYSTEM_PATH, freePort, missingProgram } from './network.js';

const FEATURES = { node1: 'ssd', node2: 'hdd' };
const NODES = Object.keys(FEATURES);

/** Slurm listens either everywhere or on the address of the host name, so that must be loopback. */
function loopbackOfHost() {
  const { stdout } = spawnSync('getent', ['ahostsv4', os.hostname()], { encoding: 'utf8' });
  return /^127\.[\d.]+/.exec(stdout ?? '')?.[0];
}

export function slurmObstacle() {
  return (
    missingProgram('munged', 'slurmctld', 'slurmd', 'sbatch', 'scontrol', 'sinfo') ||
    (!loopbackOfHost() && 'the host name does not resolve to a loopback address')
  );
}

async function configuration(directory) {
  const address = loopbackOfHost();
  const { username } = os.userInfo();
  let nodes = '';
  for (const name of NODES) {
    nodes += `NodeName=${name} NodeAddr=${address} Port=${await freePort(address)}`;
    nodes += ` CPUs=1 Features=${FEATURES[name]}\n`;
  }
  return `ClusterName=benchd
SlurmctldHost=${os.hostname().split('.')[0]}(${address})
SlurmctldPort=${await freePort(address)}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=${username}
SlurmdUser=${username}
AuthInfo=socket=${directory}/munge.socket
StateSaveLocation=${directory}/state
SlurmctldPidFile=${directory}/slurmctld.pid
SlurmdSpoolDir=${directory}/%n
SlurmdPidFile=${directory}/%n.pid
SlurmdLogFile=${directory}/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/linear
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdTimeout=15
ReturnToService=2
KillWait=2
MinJobAge=300
${nodes}PartitionName=bench Nodes=ALL Default=YES MaxTime=INFINITE State=UP
`;
}

/** Processes come and go while they are being read. */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * What a node's slurmd started. Ancestry is not enough: slurmstepd detaches, so it is known by the
 * node's log that it holds open, and the orphans of jobs by the variables that they inherited.
 */
function processesOf(directory, name, slurmd) {
  const marks = [`SLURM_CONF=${directory}/slurm.conf`, `SLURMD_NODENAME=${name}`];
  const log = `${directory}/${name}.log`;
  const found = new Set(slurmd ? [slurmd] : []);
  const parents = new Map();
  for (const pid of fs.readdirSync('/proc').map(Number).filter(Boolean)) {
    attempt(() => {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
      const [, command, parent] = /^\d+ \((.*)\) \S (\d+)/s.exec(stat);
      parents.set(pid, Number(parent));
      if (command === 'slurmstepd') {
        const isLog = (fd) => attempt(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) === log;
        if (fs.readdirSync(`/proc/${pid}/fd`).some(isLog)) found.add(pid);
      } else {
        const variables = fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
        if (marks.every((mark) => variables.includes(mark))) found.add(pid);
      }
    });
  }
  for (const ancestor of found) {
    for (const [pid, parent] of parents) if (parent === ancestor) found.add(pid);
  }
  return [...found];
}

class Cluster {
  #daemons = new Map();
  #log = '';

  constructor(directory) {
    this.directory = directory;
    this.env = { SLURM_CONF: path.join(directory, 'slurm.conf') };
  }

  /** Without the variables of a Slurm job that the tests themselves may be running in. */
  get #environment() {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(SLURM|SBATCH_|SCANCEL_|SINFO_|SQUEUE_)/.test(name),
    );
    return { ...Object.fromEntries(inherited), PATH: SYSTEM_PATH, ...this.env };
  }

  /** Resolves with the standard output. A rejection has `code`, `stdout` and `stderr`. */
  async run(program, ...args) {
    const options = { env: this.#environment, cwd: this.directory };
    const running = promisify(execFile)(program, args, options);
    running.child.stdin.end();
    return (await running).stdout;
  }

  async #launch(name, [program, ...args], isReady) {
    if (this.#daemons.has(name)) throw new Error(`${name} is already running`);
    const child = spawn(program, args, {
      env: this.#environment,
      cwd: this.directory,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    await once(child, 'spawn');
    this.#daemons.set(name, child);
    child.on('exit', () => this.#daemons.delete(name));
    let log = '';
    child.stderr.on('data', (text) => {
      log += text;
      this.#log += text;
    });
    await until(`${name} is ready`, () => {
      if (!this.#daemons.has(name)) throw new Error(`${name} did not start: ${log}`);
      return isReady(log);
    });
  }

  async #end(name, signal) {
    this.#daemons.get(name)?.kill(signal);
    await until(`${name} has ended`, () => !this.#daemons.has(name));
  }

  /** What the daemons have said, to explain a failure. */
  get log() {
    return this.#log;
  }

  async start() {
    const file = (name) => path.join(this.directory, name);
    fs.writeFileSync(this.env.SLURM_CONF, await configuration(this.directory));
    fs.writeFileSync(file('munge.key'), randomBytes(128), { mode: 0o600 });
    for (const name of ['state', ...NODES]) fs.mkdirSync(file(name));
    // Without --force, munged wants its socket within the reach of every user.
    const munged = ['munged', '--foreground', '--force', `--socket=${file('munge.socket')}`];
    for (const kind of ['key', 'pid', 'seed'])
      munged.push(`--${kind}-file=${file(`munge.${kind}`)}`);
    await this.#launch('munged', munged, () => fs.existsSync(file('munge.pid')));
    await this.startController();
    await Promise.all(NODES.map((name) => this.reviveNode(name)));
    return this;
  }

  startController() {
    const isReady = (log) => log.includes('Running as primary controller');
    return this.#launch('slurmctld', ['slurmctld', '-D'], isReady);
  }

  /** The controller saves its state, and jobs run on without it. */
  stopController() {
    return this.#end('slurmctld', 'SIGTERM');
  }

  /** Everything is frozen first, so that no process sees another die and reports it. */
  async #cutPower(name) {
    const frozen = new Set();
    for (let known = -1; known < frozen.size;) {
      known = frozen.size;
      for (const pid of processesOf(this.directory, name, this.#daemons.get(name)?.pid)) {
        attempt(() => process.kill(pid, 'SIGSTOP'));
        frozen.add(pid);
      }
    }
    for (const pid of frozen) attempt(() => process.kill(pid, 'SIGKILL'));
    await until(`${name} is off`, () => !this.#daemons.has(name) && ![...frozen].some(isAlive));
  }

  /** With `announce: false` the controller has to find out by itself, through SlurmdTimeout. */
  async failNode(name, { announce = true } = {}) {
    await this.#cutPower(name);
    if (announce && this.#daemons.has('slurmctld')) {
      await this.run('scontrol', 'update', `NodeName=${name}`, 'State=DOWN', 'Reason=power cut');
    }
  }

  /** Needs the controller, and resolves once that would give the node a job. */
  reviveNode(name) {
    // -b reports a reboot, on which ReturnToService takes the node back.
    return this.#launch(name, ['slurmd', '-D', '-b', '-N', name], async () =>
      /^(idle|allocated)\n/.test(await this.run('sinfo', '-h', '-n', name, '-o', '%T')),
    );
  }

  async stop() {
    await this.#end('slurmctld', 'SIGKILL');
    await Promise.all(NODES.map((name) => this.#cutPower(name)));
    await this.#end('munged', 'SIGKILL');
  }
}

export async function startCluster(t) {
  // Not under the build directory, because the path of a Unix socket has at most 108 bytes.
  const cluster = new Cluster(fs.realpathSync(scratch(t, '/tmp')));
  defer(t, () => cluster.stop());
  return cluster.start();
}
