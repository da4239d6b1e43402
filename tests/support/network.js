// A hub and an agent in network namespaces of their own, with a link between them that can be cut.

import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { defer, until } from './daemon.js';

/** The PATH of an ordinary user lacks the directories that servers are installed in. */
export const SYSTEM_PATH = `${process.env.PATH}:/usr/sbin:/sbin`;

const OPTIONS = { env: { ...process.env, PATH: SYSTEM_PATH }, encoding: 'utf8', stdio: 'pipe' };

function locate(program) {
  return SYSTEM_PATH.split(':')
    .map((directory) => path.join(directory, program))
    .find((file) => fs.existsSync(file));
}

export function missingProgram(...programs) {
  const missing = programs.find((program) => !locate(program));
  return missing ? `${missing} is not installed` : false;
}

const portsGiven = new Set();

/**
 * For servers that cannot listen on port 0. It is below the range that the kernel hands out, so no
 * outgoing connection takes it before the server starts or while it restarts.
 */
export function freePort(address = '127.0.0.1') {
  return until(`a port of ${address} is free`, async () => {
    const port = randomInt(12000, 32000);
    if (portsGiven.has(port)) return false;
    portsGiven.add(port);
    const server = net.createServer().listen(port, address);
    try {
      await once(server, 'listening');
    } catch (error) {
      if (error.code === 'EADDRINUSE') return false;
      throw error;
    }
    await once(server.close(), 'close');
    return port;
  });
}

// Dropped on arrival, because a drop on the way out is reported to the sender.
const CUT = `table inet cut {
  chain input { type filter hook input priority 0; iifname "wire" drop; }
}`;

function ip(command) {
  return execFileSync('ip', command.split(' '), OPTIONS);
}

export function networkObstacle() {
  const missing = missingProgram('ip', 'nft', 'unshare');
  if (missing) return missing;
  if (process.getuid() !== 0) return 'network namespaces need root';
  // `ip netns` also mounts, which containers often forbid.
  const probe = 'ip link add wire type veth peer name other && nft "$0"';
  const { status, stderr } = spawnSync(
    'unshare',
    ['--net', '--mount', 'sh', '-c', probe, CUT],
    OPTIONS,
  );
  return status !== 0 && `namespaces, veth or nftables do not work: ${stderr.trim()}`;
}

/** From 198.18.0.0/15, which is reserved for tests of networks. */
function unusedSubnet() {
  const routes = ip('-4 route show table all');
  for (;;) {
    const subnet = `198.${randomInt(18, 20)}.${randomInt(256)}`;
    if (!routes.includes(`${subnet}.`)) return subnet;
  }
}

/** test (.1) --- (.2) hub (.5) --- wire --- (.6) agent. Both reach the hub at .2. */
export function createNetwork(t) {
  const id = randomBytes(4).toString('hex');
  const [hub, agent] = ['hub', 'agent'].map((role) => {
    const name = `benchd-${role}-${id}`;
    ip(`netns add ${name}`);
    defer(t, () => ip(`netns delete ${name}`));
    ip(`-n ${name} link set lo up`);
    return name;
  });

  const outside = `benchd${id}`;
  ip(`link add ${outside} type veth peer name test netns ${hub}`);
  // A namespace, and so this link, would last as long as any process or socket in it.
  defer(t, () => ip(`link delete ${outside}`));
  ip(`-n ${hub} link add wire type veth peer name wire netns ${agent}`);

  const subnet = unusedSubnet();
  for (const [where, device, host] of [
    ['', outside, 1],
    [`-n ${hub} `, 'test', 2],
    [`-n ${hub} `, 'wire', 5],
    [`-n ${agent} `, 'wire', 6],
  ]) {
    ip(`${where}address add ${subnet}.${host}/30 dev ${device}`);
    ip(`${where}link set ${device} up`);
  }
  const address = `${subnet}.2`;
  ip(`-n ${agent} route add ${address} via ${subnet}.5`);

  const filter = (rules) => {
    for (const name of [hub, agent]) ip(`netns exec ${name} nft flush ruleset;${rules}`);
  };
  const wrapper = (name) => [locate('ip'), 'netns', 'exec', name];
  return {
    hub: { wrapper: wrapper(hub), address },
    agent: { wrapper: wrapper(agent) },
    cut: () => filter(CUT),
    mend: () => filter(''),
  };
}
