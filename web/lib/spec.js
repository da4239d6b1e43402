// Between a spec and what its form's fields hold. The daemon alone judges values.

/** @typedef {import('../types.js').Setting} Setting */

export const JSON_TYPES = ['cases', 'claims', 'map', 'variables', 'weights'];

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
  // The daemon's messages show lists as JSON.
  if (text.startsWith('[')) return JSON.parse(text);
  if (setting.type === 'texts') return text === 'all' ? text : items(text).map(String);
  if (setting.type === 'sizes') return oneOrMany(text.split(';').filter(Boolean).map(items));
  return setting.scope === 'job' ? scalar(text) : oneOrMany(items(text));
}

/** In the largest unit that loses nothing. @param {unknown} bytes @returns {string} */
function exactSize(bytes) {
  const units = Object.entries({ TiB: 2 ** 40, GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10 });
  const unit = typeof bytes === 'number' && bytes > 0 && units.find(([, of]) => bytes % of === 0);
  return unit ? `${Number(bytes) / unit[1]}${unit[0]}` : String(bytes);
}

/** @param {Setting} setting @param {unknown} value @returns {string} */
export function textFrom(setting, value) {
  if (value == null) return '';
  if (JSON_TYPES.includes(setting.type)) return JSON.stringify(value, null, 1);
  const one = setting.type.startsWith('size') ? exactSize : String;
  const listed = (/** @type {unknown} */ set) => [set].flat().map(one).join(', ');
  return Array.isArray(value) && value.some(Array.isArray)
    ? value.map(listed).join('; ')
    : listed(value);
}

/** The form has one field for the sizes of files, though a spec may have `file_size`.
 * @param {import('../types.js').Settings} spec @returns {import('../types.js').Settings} */
export function withFileSizes({ file_size: size, ...spec }) {
  if (size === undefined) return spec;
  if ('file_sizes' in spec) return { ...spec, file_size: size };
  return { ...spec, file_sizes: Array.isArray(size) ? size.map((one) => [one]) : [size] };
}

/** The part of a request to /bisect that repeats a run's case on its machine.
 * @param {import('../types.js').Run} run @returns {import('../types.js').Settings} */
export function bisectRequest({ case: { benchmark, parameters, cache, target, warmup }, ...run }) {
  const { project, machine, result } = run;
  return { project, machine, result, benchmark, parameters, cache, target, warmup };
}

/** The route and the body that make a job again. A child has its parent's spec, which is for all
 * the machines. @param {import('../types.js').Job} job @returns {[string, import('../types.js').Settings]} */
export function rerunRequest({ spec, inquiry, bisection, title, parent, machine, machines }) {
  if (inquiry) return ['explain', { base: inquiry.base, other: inquiry.other, name: title }];
  // A machine that the spec names may have another name by now.
  const named = parent ? [machine] : Array.isArray(spec.machines) && machines;
  if (!bisection) return ['jobs', named ? { ...spec, machines: named } : spec];
  const { good, bad, metric, result, seeks_improvement: improvement } = bisection;
  const search = { good, bad, metric, result, improvement, machine };
  return ['bisect', { ...spec, workload: undefined, revision: undefined, ...search }];
}

/** @param {string} url @param {unknown} body @param {boolean} needsToken @returns {string} */
export function curlCommand(url, body, needsToken) {
  const quoted = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const header = needsToken ? ' \\\n  -H "Authorization: Bearer $TOKEN"' : '';
  return `curl ${quoted(url)}${header} \\\n  -d ${quoted(JSON.stringify(body))}`;
}
