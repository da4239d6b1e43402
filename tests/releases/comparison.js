// Compares a reply with the one that a release gave.

/** A later release may add members, settings and routes. With BENCHD_EXACT set, it may not. */
export const EXACT = Boolean(process.env.BENCHD_EXACT);

export const ID = /\b(?!\d{12})[0-9a-hjkmnp-tv-z]{12}\b/g;

/** Stands in a recording for a time that came from the clock while the replies were made. */
export const NOW = '(now)';
export const TIME = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?/g;
const ANY_TIME = `(?:${TIME.source}|\\d{10,13}(?:\\.\\d+)?)`;

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const words = (text) => text.match(/\w+/g) ?? [];

function brief(value, from = 0) {
  const text = JSON.stringify(from ? `...${value.slice(from)}` : value) ?? 'nothing';
  return text.length > 160 ? `${text.slice(0, 160)}...` : text;
}

function mismatch(place, expected, actual) {
  let same = 0;
  if (typeof expected === 'string' && typeof actual === 'string')
    while (same < expected.length && expected[same] === actual[same]) same++;
  const from = Math.max(0, same - 60);
  return `${place}: was ${brief(expected, from)}, is ${brief(actual, from)}`;
}

export class Comparison {
  /** `storedIds` must come back as they are. Any other id is random, and is paired when first met. */
  constructor(storedIds = []) {
    this.ids = new Map(storedIds.map((id) => [id, id]));
    this.taken = new Set(storedIds);
  }

  /** Puts this daemon's ids in place of the recorded ones. */
  translate(text) {
    return text.replace(ID, (id) => this.ids.get(id) ?? id);
  }

  pairIds(expected, actual) {
    const present = actual.match(ID) ?? [];
    expected.match(ID)?.forEach((id, i) => {
      if (this.ids.has(id) || !present[i] || this.taken.has(present[i])) return;
      this.ids.set(id, present[i]);
      this.taken.add(present[i]);
    });
  }

  sameText(expected, actual) {
    this.pairIds(expected, actual);
    const wanted = this.translate(expected);
    if (!wanted.includes(NOW)) return wanted === actual;
    return new RegExp(`^${wanted.split(NOW).map(escaped).join(ANY_TIME)}$`).test(actual);
  }

  /**
   * Yields a line for each difference. With `growing`, the value names what benchd can do, so its
   * lists may gain items and its sentences words.
   */
  *differences(expected, actual, place, growing = false) {
    if (isObject(expected) && isObject(actual)) {
      for (const key of Object.keys(expected)) {
        const mayGrow = growing || (key === 'detail' && !EXACT);
        yield* this.differences(expected[key], actual[key], `${place}.${key}`, mayGrow);
      }
      for (const key of EXACT ? Object.keys(actual) : [])
        if (!(key in expected)) yield mismatch(`${place}.${key}`, undefined, actual[key]);
    } else if (Array.isArray(expected) && Array.isArray(actual)) {
      yield* this.listDifferences(expected, actual, place, growing);
    } else if (!this.sameValue(expected, actual, growing)) {
      yield mismatch(
        place,
        typeof expected === 'string' ? this.translate(expected) : expected,
        actual,
      );
    }
  }

  *listDifferences(expected, actual, place, growing) {
    if (growing && actual.length > expected.length) {
      for (const [i, item] of expected.entries())
        if (!actual.some((other) => this.differences(item, other, '', true).next().done))
          yield mismatch(`${place}[${i}]`, item, undefined);
      return;
    }
    if (actual.length !== expected.length)
      yield `${place}: had ${expected.length} items, has ${actual.length}`;
    for (let i = 0; i < Math.min(expected.length, actual.length); i++)
      yield* this.differences(expected[i], actual[i], `${place}[${i}]`, growing);
  }

  sameValue(expected, actual, growing) {
    if (expected === actual) return true;
    if (expected === NOW && typeof actual === 'number') return actual > 1e12;
    if (typeof expected === 'string' && typeof actual === 'string') {
      if (this.sameText(expected, actual)) return true;
      const present = new Set(words(actual));
      return growing && words(this.translate(expected)).every((word) => present.has(word));
    }
    // The last digits of a logarithm or a power depend on the C library.
    if (typeof expected === 'number' && typeof actual === 'number' && !Number.isInteger(expected))
      return Math.abs(actual - expected) <= 1e-12 * Math.abs(expected);
    return false;
  }
}
