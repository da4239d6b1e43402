// What recording and replaying share: how the hub starts, and what is kept of a reply.

import fs from 'node:fs';
import http from 'node:http';
import { readAll, scratch, startDaemon } from '../support/daemon.js';

const HEADERS = ['content-type', 'content-disposition', 'location', 'allow'];
const agent = new http.Agent({ keepAlive: true });

/** This hub measures nothing, so its replies do not depend on the machine. */
export function startSessionHub(t, { database, machineId, program }) {
  const directory = scratch(t);
  fs.mkdirSync(`${directory}/state`);
  fs.writeFileSync(`${directory}/state/machine-id`, machineId);
  if (database) fs.writeFileSync(`${directory}/state/benchd.db`, database);
  const flags = ['--name', 'hub', '--workers', '0', '--lease', '1h'];
  return startDaemon(t, { directory, flags, program });
}

export async function exchange(hub, { method, target, headers, body }) {
  const response = await hub.open(method, target, { headers, body, agent });
  const kept = HEADERS.map((name) => [name, response.headers[name] ?? null]);
  return {
    status: response.statusCode,
    headers: Object.fromEntries(kept),
    text: await readAll(response),
  };
}
