// Seeded results in Go's format, and a feed that imports them one job at a time.

import assert from 'node:assert/strict';

/** Gives `uniform()`, `normal()`, and helpers built on them. Equal seeds give equal figures. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const uniform = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const near = (level, noise) => level * Math.exp(noise * normal());
  const samples = (level, count = 10, noise = 0.005) =>
    Array.from({ length: count }, () => near(level, noise));
  /** A source of factors around 1, each of which remembers part of the one before. */
  const wandering = (noise, correlation) => {
    let error = normal();
    return () => {
      error = correlation * error + Math.sqrt(1 - correlation ** 2) * normal();
      return Math.exp(noise * error);
    };
  };
  return { uniform, normal, near, samples, wandering };
}

/** `results` maps names to samples. A sample is its ns/op, or that and the rest of its line. */
export function goText(results, headings = {}) {
  const lines = Object.entries({ cpu: 'Model A', ...headings }).map((pair) => pair.join(': '));
  for (const [name, samples] of Object.entries(results))
    for (const [time, rest = ''] of samples.map((sample) => [sample].flat()))
      lines.push(`Benchmark${name}\t1000\t${time.toFixed(2)} ns/op\t${rest}`);
  return `${lines.join('\n')}\n`;
}

/** Imports under the same parameters, each a second later than the one before. */
export function feed(daemon, shared) {
  let time = Date.now() - 86400e3;
  return async (body, parameters = {}) => {
    time += 1000;
    const query = new URLSearchParams({
      ...shared,
      time: new Date(time).toISOString(),
      ...parameters,
    });
    const reply = await daemon.request('POST', `imports?${query}`, { body });
    assert.ok([201, 409].includes(reply.status), reply.text);
    return typeof reply.body === 'string' ? reply : { ...reply.body, status: reply.status };
  };
}
