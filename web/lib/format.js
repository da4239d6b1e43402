// Numbers and times as text. Free of the DOM.

/** @typedef {number | null | undefined} Figure */

/** @param {Figure} value @param {[string, number][]} units largest first @returns {string} */
function scaled(value, units) {
  if (value == null) return '–';
  const [name, factor] =
    units.find((unit) => Math.abs(value) >= unit[1]) ?? units[units.length - 1];
  const shown = value / factor;
  const decimals = factor === 1 || shown >= 99.95 ? 0 : shown >= 9.995 ? 1 : 2;
  return `${shown.toFixed(decimals)} ${name}`;
}

/** @param {Figure} nanoseconds @returns {string} */
export function duration(nanoseconds) {
  return scaled(nanoseconds, [
    ['s', 1e9],
    ['ms', 1e6],
    ['µs', 1e3],
    ['ns', 1],
  ]);
}

/** @param {Figure} bytes @returns {string} */
export function size(bytes) {
  return scaled(bytes, [
    ['TiB', 2 ** 40],
    ['GiB', 2 ** 30],
    ['MiB', 2 ** 20],
    ['KiB', 2 ** 10],
    ['B', 1],
  ]);
}

/** @param {Figure} bytesPerSecond @returns {string} */
export function rate(bytesPerSecond) {
  return bytesPerSecond ? `${size(bytesPerSecond)}/s` : '–';
}

/** @param {string | number | null} time @returns {string} local time, with the zone */
export function moment(time) {
  if (time == null) return '–';
  return new Date(time).toLocaleString(undefined, {
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });
}

/** @param {import('../types.js').Progress} progress @returns {string} */
export function progressText(progress) {
  if (progress.to_write_bytes) {
    return `${progress.phase}: ${size(progress.written_bytes)} of ${size(progress.to_write_bytes)} written`;
  }
  const left = progress.remaining_ms
    ? `, about ${Math.ceil(progress.remaining_ms / 1000)} s left`
    : '';
  return `${progress.phase}: ${progress.samples_done}/${progress.samples_total} samples${left}`;
}
