// Axes: where a value lies, and which values get a tick.

/** @typedef {{share: (value: number) => number, ticks: number[]}} Scale share is 0 to 1 */

/** @param {number} top @param {number} wanted @param {boolean} binary @returns {number} */
function stepFor(top, wanted, binary) {
  const rough = top / wanted;
  if (binary) return 2 ** Math.ceil(Math.log2(rough));
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
}

/** From zero. `binary` suits bytes. @param {number} max @param {number} wanted ticks @param {boolean} [binary] @returns {Scale} */
export function linearScale(max, wanted, binary = false) {
  const top = (max || 1) * 1.04;
  const step = stepFor(top, wanted, binary);
  const ticks = Array.from({ length: Math.floor(top / step) + 1 }, (_, i) => i * step);
  return { share: (value) => value / top, ticks };
}

/** Not from zero. @param {number} min @param {number} max above min @param {number} wanted ticks @returns {Scale} */
export function spanScale(min, max, wanted) {
  const margin = (max - min) * 0.04;
  const [low, high] = [min - margin, max + margin];
  const step = stepFor(high - low, wanted, false);
  const first = Math.ceil(Math.max(low, 0) / step);
  const ticks = Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, i) => (first + i) * step,
  );
  return { share: (value) => (value - low) / (high - low), ticks };
}

/** @param {number} min above 0 @param {number} max @param {number} wanted ticks @param {boolean} [binary] @returns {Scale} */
export function logScale(min, max, wanted, binary = false) {
  const margin = Math.max((max / min) ** 0.05, 1.8 / Math.sqrt(max / min));
  const [low, high] = [min / margin, max * margin];
  const base = binary ? 2 : 10;
  const exponent = (/** @type {number} */ value) => Math.log(value) / Math.log(base);
  const first = Math.floor(exponent(low));
  const powers = Array.from({ length: Math.ceil(exponent(high)) - first + 1 }, (_, i) => first + i);
  const within = (/** @type {number} */ tick) => tick >= low && tick <= high;
  const fine = powers.flatMap((power) => (binary ? [1] : [1, 2, 5]).map((f) => f * base ** power));
  const stride = Math.ceil(powers.filter((power) => within(base ** power)).length / wanted) || 1;
  const coarse = powers.filter((power) => power % stride === 0).map((power) => base ** power);
  return {
    share: (value) => Math.log(Math.max(value, low) / low) / Math.log(high / low),
    ticks: (fine.filter(within).length <= wanted + 1 ? fine : coarse).filter(within),
  };
}

/** Spreading a long list into Math.min would overflow the stack. @param {number[]} values @returns {[number, number]} */
export function extent(values) {
  return [
    values.reduce((least, value) => Math.min(least, value), Infinity),
    values.reduce((most, value) => Math.max(most, value), -Infinity),
  ];
}
