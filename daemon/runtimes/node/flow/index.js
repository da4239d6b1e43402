// The `flow` workload: many chains of dependent waits, started together.
'use strict';

const protocol = require('../protocol');
const simulation = require('./service');

const MOST_WARMUP_EXECUTIONS = 350;

/** @param {string} strategy @param {import('./service').Service} service
 * @returns {import('./service').Execution} */
function loadPattern(strategy, service) {
  try {
    return require(strategy)(service);
  } catch (error) {
    const cause = String(error).split('\n')[0];
    return protocol.fail(
      'unsupported',
      `this pattern does not load in this version of the runtime: ${cause}`
    );
  }
}

/** @param {import('../protocol').Request} request @param {string} strategy its file
 * @returns {import('../harness').Workload} */
function create(request, strategy) {
  const settings = request.case;
  const simulated = simulation.createService(settings.steps, request.io_delay_ns / 1e6);
  const ledger = simulated.ledger;
  const execute = loadPattern(strategy, simulated.service);
  let started = 0;
  let completed = 0;
  let checksum = 0;

  return {
    concurrency: settings.executions,

    iterate(done, warming) {
      const count = warming
        ? Math.min(MOST_WARMUP_EXECUTIONS, settings.executions)
        : settings.executions;
      started = count;
      /** @type {import('./service').Callback} */
      const onEnd = (error, value) => {
        if (error) protocol.failWith(error);
        checksum += Number(value);
        if (++completed === count) done();
      };
      for (let id = 0; id < count; id++) execute(id, onEnd);
    },

    settle(counts) {
      for (let id = 0; id < started; id++) checksum -= simulation.finalValue(id, settings.steps);
      if (checksum !== 0)
        protocol.fail('failed', 'verification failed: an execution ended with the wrong value');
      counts.operations += completed;
      counts.counters.completed_steps = (counts.counters.completed_steps || 0) + ledger.steps;
      completed = ledger.steps = 0;
    },

    // A pattern must pay for its error handling, so the check makes it handle one.
    checkMore(done) {
      if (settings.steps === 0) return done();
      ledger.failOn = simulation.work(simulation.finalValue(0, settings.steps - 1));
      execute(0, (error) => {
        if (!error || ledger.rollbacks !== 1)
          protocol.fail('failed', 'verification failed: an error was not rolled back');
        done();
      });
    },
  };
}

module.exports = { create };
