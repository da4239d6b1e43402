// What the kernel has counted for this process. Figures that cannot be had are left out.
'use strict';

const fs = require('fs');

/** @typedef {Record<string, number>} Counters */

const block = Buffer.alloc(8192);

/** In exactly one read call. @param {string} name @returns {string} */
function readOwn(name) {
  if (process.platform !== 'linux') return '';
  try {
    const fd = fs.openSync(`/proc/self/${name}`, 'r');
    const length = fs.readSync(fd, block, 0, block.length, null);
    fs.closeSync(fd);
    return block.toString('latin1', 0, length);
  } catch (ignored) {
    return '';
  }
}

/** @param {string} text @param {string} name @returns {number} NaN when absent */
function field(text, name) {
  const match = new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text);
  return match ? Number(match[1]) : NaN;
}

/** @returns {Counters} */
function cpu() {
  const times = process.cpuUsage();
  const cpuTime = { user_cpu_ns: times.user * 1000, system_cpu_ns: times.system * 1000 };
  // There libuv calls every fault a major one, and gives zeros for the rest.
  if (process.platform === 'win32') return cpuTime;
  const usage = process.resourceUsage && process.resourceUsage();
  // Before Node.js 12.6 only the faults can be had. The fields count from the process's state.
  const stat = usage
    ? []
    : readOwn('stat')
        .replace(/^.*\) /, '')
        .split(' ')
        .map(Number);
  return Object.assign(cpuTime, {
    minor_page_faults: usage ? usage.minorPageFault : stat[7],
    major_page_faults: usage ? usage.majorPageFault : stat[9],
    voluntary_context_switches: usage ? usage.voluntaryContextSwitches : NaN,
    involuntary_context_switches: usage ? usage.involuntaryContextSwitches : NaN,
  });
}

/** @returns {Counters} */
function io() {
  const text = readOwn('io');
  return {
    read_calls: field(text, 'syscr'),
    write_calls: field(text, 'syscw'),
    storage_read_bytes: field(text, 'read_bytes'),
  };
}

/** @param {Counters} totals @param {Counters} after @param {Counters} before */
function add(totals, after, before) {
  for (const name of Object.keys(after)) {
    if (!isNaN(after[name])) totals[name] = (totals[name] || 0) + after[name] - before[name];
  }
}

/** Adds what happens between each `start` and `stop` to its totals. Either may be repeated. */
class Meter {
  /** @param {Counters} totals */
  constructor(totals) {
    this.totals = totals;
    /** @type {Counters | null} */
    this.ioAtStart = null;
    /** @type {Counters} */
    this.cpuAtStart = {};
  }

  start() {
    if (this.ioAtStart) return;
    this.ioAtStart = io();
    this.cpuAtStart = cpu();
  }

  stop() {
    if (!this.ioAtStart) return;
    add(this.totals, cpu(), this.cpuAtStart);
    // Our own reads of /proc lie inside the stretch.
    this.ioAtStart.read_calls += typeof process.resourceUsage === 'function' ? 1 : 3;
    add(this.totals, io(), this.ioAtStart);
    this.ioAtStart = null;
  }
}

/** @param {'VmRSS' | 'VmHWM'} name @returns {number} bytes */
function memory(name) {
  // Without /proc there is only the peak, so growth counts from the highest that it has been.
  const peak = () => (process.resourceUsage ? process.resourceUsage().maxRSS : NaN);
  return (field(readOwn('status'), name) || peak()) * 1024;
}

/** Forgets the memory that loading took. */
function resetPeak() {
  try {
    if (process.platform === 'linux') fs.writeFileSync('/proc/self/clear_refs', '5');
  } catch (ignored) {
    // The peak then includes start-up, which is the lesser evil.
  }
}

/** Twice, because the first only starts to free buffers, on another thread. */
function collectInV8() {
  const collect = /** @type {() => void} */ (global.gc);
  collect();
  collect();
}

module.exports = { Meter, collectInV8, memory, readOwn, resetPeak };
