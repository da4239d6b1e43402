// Warm-up, clock and counters, the same for every strategy.
'use strict';

const protocol = require('./protocol');
const roundTrips = require('./round-trips');
const stalls = require('./stalls');
const usage = require('./usage');

/** Counted by the workload as it goes.
 * @typedef {{bytes: number, operations: number, counters: Record<string, number>}} Counts */

/**
 * @typedef {object} Workload
 * @property {(done: () => void, warming: boolean) => void} iterate may call `done` at once
 * @property {(counts: Counts) => void} settle off the clock: checks, counts and lets go
 * @property {() => void} [reset] off the clock, before each iteration
 * @property {(done: () => void) => void} [checkMore] after the checked iteration
 * @property {number} [concurrency] reached
 * @property {string[]} [warnings]
 */

/** @typedef {Counts & {iterations: number, elapsed_ns: number}} Tally */

// Short iterations go without: a collection takes milliseconds, and they repeat by the thousand.
const WORTH_COLLECTING_NS = 10e6;
// After a shorter iteration, reading the counters would add more to them than the little that
// happens off the clock.
const WORTH_STOPPING_COUNTERS_NS = 200e3;

class Harness {
  /** @param {Workload} workload @param {() => void} collectGarbage */
  constructor(workload, collectGarbage) {
    this.workload = workload;
    this.collectGarbage = collectGarbage;
    this.stalls = new stalls.StallWatch();
  }

  /** Calls `done` from inside the workload's last callback, and perhaps before it returns.
   * @param {Tally} tally @param {usage.Meter} meter @param {boolean} warming
   * @param {(elapsed: number) => void} done */
  iterate(tally, meter, warming, done) {
    const workload = this.workload;
    if (workload.reset) {
      meter.stop();
      workload.reset();
    }
    meter.start();
    this.stalls.reset();
    const began = stalls.now();
    workload.iterate(() => {
      const elapsed = stalls.now() - began;
      tally.counters.longest_stall_ns += Math.min(elapsed, this.stalls.read());
      if (elapsed > WORTH_STOPPING_COUNTERS_NS) meter.stop();
      tally.iterations++;
      tally.elapsed_ns += elapsed;
      done(elapsed);
    }, warming);
  }

  /** @param {(tally: Tally) => boolean} isEnough @param {boolean} warming @param {(tally: Tally) => void} done */
  repeat(isEnough, warming, done) {
    /** @type {Tally} */
    const tally = {
      iterations: 0,
      elapsed_ns: 0,
      bytes: 0,
      operations: 0,
      counters: { longest_stall_ns: 0 },
    };
    const meter = new usage.Meter(tally.counters);
    let lastElapsed = 0;
    let waiting = false;
    let looping = false;

    /** @param {number} elapsed */
    const onEnd = (elapsed) => {
      lastElapsed = elapsed;
      waiting = false;
      // On a stack of our own, where no library catches errors and no result is still referred to.
      if (!looping) setImmediate(loop);
    };
    const loop = () => {
      for (looping = true; !waiting;) {
        if (tally.iterations) this.workload.settle(tally);
        if (isEnough(tally)) {
          meter.stop();
          return done(tally);
        }
        if (lastElapsed > WORTH_COLLECTING_NS) this.collectGarbage();
        waiting = true;
        this.iterate(tally, meter, warming, onEnd);
      }
      looping = false;
    };
    loop();
  }
}

/** @param {import('./runner').Host} host @param {import('./protocol').Request} request
 * @param {Workload} workload @param {(result: object) => void} done */
function run(host, request, workload, done) {
  const collectGarbage = host.collectGarbage;
  const harness = new Harness(workload, collectGarbage);
  const checking = request.mode === 'check';
  collectGarbage();
  usage.resetPeak();
  const residentBefore = usage.memory('VmRSS');

  /** @param {Tally} tally */
  const report = (tally) => {
    const peak = usage.memory('VmHWM');
    const probe = harness.stalls.probe;
    done(
      Object.assign(tally, {
        verified: checking,
        peak_rss_bytes: peak,
        rss_growth_bytes: Math.max(0, peak - residentBefore),
        concurrency_reached: workload.concurrency,
        warnings: workload.warnings,
        loop_delay_histogram: probe && Array.from(probe.delays),
      })
    );
  };

  const measure = () => {
    if (request.pause) protocol.pause();
    if (request.case.loop_delay) harness.stalls.probe = new stalls.Probe();
    const stopCounting =
      checking && host.kind === 'node' ? roundTrips.countRoundTrips() : () => undefined;
    /** @param {Tally} tally */
    const isEnough = (tally) =>
      tally.iterations >= (request.iterations || 1) &&
      tally.elapsed_ns >= (request.min_duration_ns || 0);
    harness.repeat(isEnough, false, (tally) => {
      const trips = stopCounting();
      if (trips !== undefined) tally.counters.pool_round_trips = trips;
      if (checking && workload.checkMore) workload.checkMore(() => report(tally));
      else report(tally);
    });
  };

  // From the event loop, whose clock for timers stands still until it first runs.
  setImmediate(() => {
    const until = stalls.now() + (request.warmup_ns || 0);
    /** @param {Tally} tally */
    const isWarm = (tally) =>
      tally.iterations >= (request.warmup_iterations || 0) && stalls.now() >= until;
    harness.repeat(isWarm, true, (warmup) => {
      if (warmup.iterations) collectGarbage();
      setImmediate(measure);
    });
  });
}

module.exports = { run };
