// Numbers and times as text.

/** @typedef {number | null | undefined} Figure */

/** The order of names, with node-2 before node-10. */
export const inNameOrder = new Intl.Collator(undefined, { numeric: true }).compare;

/** @param {number} value @returns {string} to three digits, or whole */
function digits(value) {
  return value.toFixed(Math.abs(value) >= 99.95 ? 0 : Math.abs(value) >= 9.995 ? 1 : 2);
}

/** @param {Figure} value @param {[string, number][]} units largest first @returns {string} */
function scaled(value, units) {
  if (value == null) return '–';
  const [name, factor] =
    units.find((unit) => Math.abs(value) >= unit[1]) ?? units[units.length - 1];
  return `${factor === 1 && (name === 'B' || Number.isInteger(value)) ? value.toFixed(0) : digits(value / factor)} ${name}`;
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

/** @param {Figure} value @returns {string} */
export function count(value) {
  return value?.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : 0 }) ?? '–';
}

/** @param {number} value @param {string} noun @returns {string} */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** @param {Figure} ratio @returns {string} */
export function times(ratio) {
  return ratio == null ? '–' : `${ratio < 0.1 ? Number(ratio.toPrecision(2)) : digits(ratio)}×`;
}

/** @param {number} ratio @returns {string} */
export function percentChange(ratio) {
  const percent = Math.abs((ratio - 1) * 100);
  return `${ratio < 1 ? '−' : '+'}${percent.toFixed(percent < 2 ? 1 : 0)}%`;
}

/** @param {number} share @returns {string} */
export function percentage(share) {
  return `${(share * 100).toFixed(1)}%`;
}

/** @param {Figure[] | null | undefined} ends @param {(value: number) => string} format @returns {string} */
export function range(ends, format) {
  const [low, high] = ends ?? [];
  return low == null || high == null ? '' : `${format(low)} to ${format(high)}`;
}

/** For an axis: without the zeros that only say how precise a figure is. @param {string} text */
export function round(text) {
  return text.replace(/(\.\d*?)0+(?!\d)/, '$1').replace(/\.(?!\d)/, '');
}

/** @param {string | number | null} time @returns {string} local time, with the zone */
export function moment(time) {
  if (time == null) return '–';
  const date = new Date(time);
  return date.toLocaleString(undefined, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });
}

/** For an axis, in the reader's locale. A second line has the day or year where that changes.
 * @param {number[]} ticks @param {number} step between them, in milliseconds @returns {string[]} */
export function calendarLabels(ticks, step) {
  /** @type {Intl.DateTimeFormatOptions[]} */
  const forms =
    step < 864e5
      ? [{ timeStyle: step < 6e4 ? 'medium' : 'short' }, { dateStyle: 'medium' }]
      : [{ month: 'short', day: step < 28 * 864e5 ? 'numeric' : undefined }, { year: 'numeric' }];
  const [fine, coarse] = forms.map((form) =>
    ticks.map(new Intl.DateTimeFormat(undefined, form).format),
  );
  return fine.map((text, i) => (coarse[i] === coarse[i - 1] ? text : `${text}\n${coarse[i]}`));
}

/** @param {string} text @returns {string} */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} name of a field, such as user_cpu_ns @returns {string} */
export function words(name) {
  return name
    .replace(/_(ns|bytes)$/, '')
    .replaceAll('_', ' ')
    .replace(/\b(cpu|rss|io)\b/g, (letters) => letters.toUpperCase());
}

/** A value in the unit that its name implies. @param {string} name @param {unknown} value @returns {string} */
export function named(name, value) {
  if (Array.isArray(value)) {
    const shown = value.slice(0, 6).map((item) => named(name, item));
    return shown.join(' + ') + (value.length > 6 ? ` + ${value.length - 6} more` : '');
  }
  if (value == null) return 'none';
  if (name === 'parameters')
    return Object.entries(value)
      .map((pair) => pair.join('='))
      .join(', ');
  if (name === 'revision') return shortCommit(String(value));
  if (typeof value === 'object') {
    return Object.entries(value)
      .map(([key, item]) => `${words(key)} ${named(key, item)}`)
      .join(', ');
  }
  if (typeof value !== 'number') return String(value);
  if (/_ns$/.test(name)) return duration(value);
  if (/bytes_per_second$/.test(name)) return rate(value);
  return /(^|_)(bytes|sizes?|offset)$/.test(name) && name !== 'pool_size'
    ? round(size(value))
    : count(value);
}

/** @param {import('../types.js').Differences} differences @returns {string} */
export function changesText(differences) {
  return Object.entries(differences)
    .map(([name, { from, to }]) => `${words(name)} ${named(name, from)} → ${named(name, to)}`)
    .join(', ');
}

/** @param {import('../types.js').Progress} progress @returns {string} */
export function progressText(progress) {
  if (progress.phase === 'queued') return `Waits for ${progress.waits_for ?? 'a machine'}`;
  if (progress.phase === 'waiting') return 'Waits for the machine to fall quiet';
  if (progress.phase === 'building') return 'Building the project';
  if (progress.to_write_bytes) {
    return `Writing test files: ${size(progress.written_bytes)} of ${size(progress.to_write_bytes)}`;
  }
  const seconds = Math.ceil((progress.remaining_ms ?? 0) / 1000);
  const left = seconds < 120 ? `${seconds} s` : `${Math.ceil(seconds / 60)} min`;
  const samples = `${count(progress.samples_done)} of ${counted(progress.samples_total, 'sample')}`;
  return `${capitalised(progress.phase)}: ${samples}${seconds ? `, about ${left} left` : ''}`;
}

/** Only a full hash is cut, since any other text may need its end. @param {string} commit @returns {string} */
export function shortCommit(commit) {
  return /^[\da-f]{32,}$/i.test(commit) ? commit.slice(0, 10) : commit;
}

/** @param {import('../types.js').Origin & {name: string, machine: string, platform?: string | null}} series @returns {string} */
export function seriesLabel({ name, machine, platform, project, branch }) {
  const details = [platform, project, branch].filter(Boolean).join(', ');
  return `${name} on ${machine}${details && ` (${details})`}`;
}

/** A case's name has exact sizes, which after scaling are long numbers. @param {string} name @returns {string} */
export function withUnits(name) {
  return name.replace(/(?<![a-wyz\d.])(\d{5,})B\b/gi, (_, bytes) => size(Number(bytes)));
}
