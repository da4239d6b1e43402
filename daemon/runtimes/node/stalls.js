// How long the event loop was kept from its timers, seen by a timer of 1 ms.
'use strict';

/** @returns {number} nanoseconds on a steady clock */
function now() {
  const time = process.hrtime(ORIGIN);
  return time[0] * 1e9 + time[1];
}

const ORIGIN = process.hrtime();

/** Where Node.js counts the time spent waiting, that is no part of a stall.
 * @returns {() => number} */
function findIdleClock() {
  const timing =
    parseInt(process.versions.node, 10) >= 12 && require('perf_hooks').performance.nodeTiming;
  return timing && typeof timing.idleTime === 'number' ? () => timing.idleTime * 1e6 : () => 0;
}

const idleTime = findIdleClock();

/** Stands for other requests, of which one is due every millisecond. */
class Probe {
  constructor() {
    /** @type {Map<number, number>} how many had each delay, to three digits */
    this.delays = new Map();
    /** Between iterations its clock stands still, and this is the time that is left. */
    this.due = 1e6;
    this.running = false;
  }

  resume() {
    this.due += now();
    this.running = true;
  }

  /** @returns {number} the time */
  serve() {
    const time = now();
    for (; this.running && this.due <= time; this.due += 1e6) {
      const delay = Math.round(Number((time - this.due).toPrecision(3)));
      this.delays.set(delay, (this.delays.get(delay) || 0) + 1);
    }
    return time;
  }

  stop() {
    const time = this.serve();
    this.due -= time;
    this.running = false;
  }
}

class StallWatch {
  constructor() {
    /** @type {Probe | undefined} */
    this.probe = undefined;
    this.longest = 0;
    this.busyAtTick = 0;
    setInterval(() => {
      this.tick();
      if (this.probe) this.probe.serve();
    }, 1).unref();
  }

  tick() {
    const busy = now() - idleTime();
    this.longest = Math.max(this.longest, busy - this.busyAtTick);
    this.busyAtTick = busy;
  }

  reset() {
    this.tick();
    this.longest = 0;
    if (this.probe) this.probe.resume();
  }

  /** @returns {number} nanoseconds, since the reset */
  read() {
    this.tick();
    if (this.probe) this.probe.stop();
    return this.longest;
  }
}

module.exports = { Probe, StallWatch, now };
