// A node-callback adapter for the promise implementations that bring no usable one.
'use strict';

/**
 * @param {PromiseConstructor} Constructor
 * @param {Function} fn takes a Node.js callback as its last argument
 * @returns {(...args: unknown[]) => Promise<any>}
 */
module.exports = function promisify(Constructor, fn) {
  return (...args) =>
    new Constructor((resolve, reject) => {
      /** @type {import('../../service').Callback} */
      const callback = (error, value) => (error ? reject(error) : resolve(value));
      fn(...args, callback);
    });
};
