// The flow in streamline's syntax, where `_` stands for the callback, compiled in memory.
'use strict';

const SOURCE = `
  module.exports = function (service) {
    return function (id, _) {
      var value = id;
      try {
        for (var i = 0; i < service.steps; i++) value = service.wait(service.work(value), _);
      } catch (error) {
        service.rollback(_);
        throw error;
      }
      return value;
    };
  };
`;

/**
 * @param {{transform: (source: string, options: object) => {code: string}}} streamline
 * @param {'callbacks' | 'generators'} runtime
 * @returns {import('../../service').Pattern}
 */
module.exports = function compile(streamline, runtime) {
  const options = { runtime, filename: 'flow._js', quiet: true, babel: { babelrc: false } };
  const code = streamline.transform(SOURCE, options).code;
  /** @type {{exports?: any}} */
  const compiled = {};
  new Function('require', 'module', code)(require, compiled);
  return compiled.exports;
};
