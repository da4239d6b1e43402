// The chain of `flatMap` calls that is the same in every stream library.
'use strict';

// These libraries recurse along a chain, and some overflow the stack before 1000 operators.
// A flow longer than this is therefore a chain of shorter chains.
const SEGMENT_STEPS = 100;

/**
 * @param {(value: number) => any} of makes a stream of one value
 * @param {(value: number) => any} step makes the stream of one step's answer
 * @returns {(value: number, steps: number) => any} makes the stream of the last step's answer
 */
module.exports = function flatMapChain(of, step) {
  /** @param {number} value */
  const segment = (value) => chain(value, SEGMENT_STEPS);

  /** @param {number} value @param {number} steps @returns {any} */
  function chain(value, steps) {
    let stream = of(value);
    for (; steps > SEGMENT_STEPS; steps -= SEGMENT_STEPS) stream = stream.flatMap(segment);
    for (; steps > 0; steps--) stream = stream.flatMap(step);
    return stream;
  }

  return chain;
};
