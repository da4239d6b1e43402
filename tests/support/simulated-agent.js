// Speaks docs/agent-protocol.md without measuring anything.

import { randomBytes } from 'node:crypto';

const secret = (bytes) => randomBytes(bytes).toString('hex');

export class SimulatedAgent {
  constructor(hub, name, { token, agent } = {}) {
    Object.assign(this, { hub, name, token, agent });
    this.session = secret(32);
    this.protocol = '1';
    this.hello = {
      id: secret(6),
      key: secret(32),
      name,
      version: 'simulated',
      workers: 1,
      platforms: [],
      offers: {
        target: ['default'],
        corpus: ['site'],
        runtime: ['native'],
        working_runtime: ['native'],
      },
      runtimes: [],
      description: {},
    };
  }

  post(route, body) {
    const headers = { 'Benchd-Protocol': this.protocol, 'Benchd-Session': this.session };
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    return this.hub.request('POST', `agent/${route}`, { body, headers, agent: this.agent });
  }

  join(changes) {
    return this.post('join', { ...this.hello, ...changes });
  }

  async claim() {
    for (;;) {
      const { status, body, text } = await this.post('poll', { holding: [] });
      if (status !== 200) throw new Error(text);
      if (body.start.length) return body.start[0];
    }
  }

  /** Every case takes `time` nanoseconds. `changes` are laid over each run. */
  deliver({ id, attempt, cases }, time = 1000, changes = {}) {
    const run = {
      state: 'done',
      samples_ns: [time],
      time_ns: { median: time },
      warnings: [],
      conditions: {},
      ...changes,
    };
    return this.post('result', { id, attempt, runs: cases.map(() => run) });
  }
}
