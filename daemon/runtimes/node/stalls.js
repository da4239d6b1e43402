// The longest time that the event loop was kept from its timers, seen by a timer of 1 ms.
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

class StallWatch {
  constructor() {
    this.longest = 0;
    this.busyAtTick = 0;
    setInterval(() => this.tick(), 1).unref();
  }

  tick() {
    const busy = now() - idleTime();
    this.longest = Math.max(this.longest, busy - this.busyAtTick);
    this.busyAtTick = busy;
  }

  reset() {
    this.tick();
    this.longest = 0;
  }

  /** @returns {number} nanoseconds, since the reset */
  read() {
    this.tick();
    return this.longest;
  }
}

module.exports = { StallWatch, now };
