// Between a spec and what its form's fields hold. The daemon alone judges values.

/** @typedef {import('../types.js').Setting} Setting */

export const JSON_TYPES = ['cases', 'claims', 'map', 'weights'];

/** @param {string} text @returns {string | number} */
function scalar(text) {
  return /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(text) ? Number(text) : text;
}

/** A comma that may be part of a number, as in 1,5GB or 262,144, stays for the daemon to refuse.
 * @param {string} text @returns {(string | number)[]} */
function items(text) {
  return text
    .split(
      /,(?!0\d)(?<!\b\d{1,3},(?=\d{3}\b))(?<!(?:^|[\s,])\d+,(?=\d+\s*[a-z]+\b(?<!unbounded)))/i,
    )
    .map((item) => item.trim())
    .filter(Boolean)
    .map(scalar);
}

/** @template Item @param {Item[]} list @returns {Item | Item[] | undefined} */
export function oneOrMany(list) {
  return list.length > 1 ? list : list[0];
}

/** Undefined leaves the setting out. Throws for broken JSON. @param {Setting} setting @param {string} input @returns {unknown} */
export function valueFrom(setting, input) {
  const text = input.trim();
  if (!text) return undefined;
  if (JSON_TYPES.includes(setting.type)) return JSON.parse(text);
  if (setting.type === 'text') return text;
  if (setting.type === 'texts') return text === 'all' ? text : items(text).map(String);
  if (setting.type === 'sizes') return oneOrMany(text.split(';').filter(Boolean).map(items));
  return setting.scope === 'job' ? scalar(text) : oneOrMany(items(text));
}

/** @param {Setting} setting @param {unknown} value @returns {string} */
export function textFrom(setting, value) {
  if (value == null) return '';
  if (JSON_TYPES.includes(setting.type)) return JSON.stringify(value, null, 1);
  if (!Array.isArray(value)) return String(value);
  return value.some(Array.isArray)
    ? value.map((set) => [set].flat().join(', ')).join('; ')
    : value.join(', ');
}

/** @param {string} url @param {unknown} body @param {boolean} needsToken @returns {string} */
export function curlCommand(url, body, needsToken) {
  const quoted = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const header = needsToken ? ' \\\n  -H "Authorization: Bearer $TOKEN"' : '';
  return `curl ${quoted(url)}${header} \\\n  -d ${quoted(JSON.stringify(body))}`;
}
