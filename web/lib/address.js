// Addresses of views and of API requests.

/** @typedef {Record<string, string | number | null | undefined | false>} Parameters */

/** Empty values are left out. @param {string} path @param {Parameters} parameters @returns {string} */
export function withQuery(path, parameters) {
  const pairs = Object.entries(parameters).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]));
  // These are safe in a query, and an address that is pasted to a colleague should be readable.
  return pairs.length ? `${path}?${String(query).replace(/%2C|%3A/g, decodeURIComponent)}` : path;
}

/** Commas within items are escaped as /compare/matrix wants. @param {string[]} items @returns {string} */
export function joinList(items) {
  return items.map((item) => item.replace(/[\\,]/g, '\\$&')).join(',');
}

/** @param {string | null} text @returns {string[]} */
export function splitList(text) {
  return (text?.match(/(\\.|[^,])+/gs) ?? []).map((item) => item.replace(/\\(.)/gs, '$1'));
}

/** @param {import('../types.js').Settings} spec @param {Parameters} [more] @returns {string} */
export function formAddress(spec, more) {
  return withQuery('#/new', { spec: JSON.stringify(spec), ...more });
}
