// The committed files that follow from a daemon's catalog.

const SIZES = { TiB: 2 ** 40, GiB: 2 ** 30, MiB: 2 ** 20, KiB: 1024, B: 1 };
const DURATIONS = { d: 86400e9, h: 3600e9, m: 60e9, s: 1e9, ms: 1e6, us: 1e3, ns: 1 };

const VALUES_BY_TYPE = {
  size: 'a size, ',
  sizes: 'a list of sizes, each ',
  duration: 'a duration, ',
  count_or_duration: 'a duration, or ',
  boolean: 'true, false',
  text: 'text',
  map: 'an object',
  texts: 'a list of names',
  factor: 'a number above 0',
  claims: 'see [Claims](presets.md#claims)',
  cases: 'a list of objects',
};

const VALUES_BY_NAME = {
  strategy: 'see [Strategies](#strategies)',
  preset: 'see [Presets](presets.md)',
  runtime: 'a configured name',
  target: 'a configured name',
  corpus: 'a configured name',
};

const code = (text) => `\`${text}\``;
const row = (...cells) => `| ${cells.join(' | ')} |\n`;
const table = (title, headings, rows) =>
  `\n## ${title}\n\n${row(...headings)}${'|---'.repeat(headings.length)}|\n${rows.join('')}`;

function exact(value, units) {
  if (!value) return 'B' in units ? '0B' : '0s';
  const [unit, factor] = Object.entries(units).find(([, size]) => value % size === 0);
  return `${value / factor}${unit}`;
}

function valuesOf({ name, type, choices, ...bounds }) {
  if (VALUES_BY_NAME[name]) return VALUES_BY_NAME[name];
  let text = VALUES_BY_TYPE[type] ?? '';
  if ('max' in bounds) text += `${bounds.min} to ${bounds.max}`;
  if ('max_bytes' in bounds)
    text += `${exact(bounds.min_bytes, SIZES)} to ${exact(bounds.max_bytes, SIZES)}`;
  if ('max_ns' in bounds)
    text += `${exact(bounds.min_ns, DURATIONS)} to ${exact(bounds.max_ns, DURATIONS)}`;
  return [text, ...choices.map(code)].filter(Boolean).join(', ');
}

function settingRow(setting) {
  const { name, type, help, workloads, default: given } = setting;
  const fallback = type === 'size' && typeof given === 'number' ? exact(given, SIZES) : given;
  const takers = workloads && new Intl.ListFormat('en-GB').format(workloads.map(code));
  return row(
    code(name),
    valuesOf(setting),
    setting.default_help ?? (fallback === null ? '' : code(fallback)),
    [help, takers && `Applies to ${takers}.`, setting.applies_to].filter(Boolean).join(' '),
  );
}

function referencePage({ settings, strategies }) {
  const settingsOf = (title, scope) =>
    table(
      title,
      ['setting', 'values', 'default', 'meaning'],
      settings.filter((setting) => setting.scope === scope).map(settingRow),
    );
  return [
    '# Settings\n\n<!-- Generated from the tables of settings by ./dev generate. -->\n\n',
    '[Jobs](jobs.md) explains how sizes and durations are written and how lists expand into cases.\n',
    '\nSome rows mention a *load*: a `mixed` case, or a `read` or `write` case that uses\n',
    '`duration`, `max_passes`, `steady_state`, `rate`, `chunk_mix`, `overwrite`, `preallocate`,\n',
    'more than one submitter, or a `distribution` other than `each_once`.\n',
    settingsOf('Case settings', 'case'),
    settingsOf('Job settings', 'job'),
    table(
      'Strategies',
      ['workload', 'runtime', 'strategy', 'how it works'],
      strategies.map((one) =>
        row(code(one.workload), code(one.runtime), code(one.name), one.summary),
      ),
    ),
  ].join('');
}

/** The text of each, by its path. */
export async function generatedFiles(daemon) {
  return {
    'docs/settings.md': referencePage(await daemon.get('catalog')),
    'schema/job.schema.json': await daemon.get('catalog/schema?format=text'),
  };
}
