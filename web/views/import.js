// A form that stores the results of another tool.

import { upload } from '../api.js';
import { action } from '../components/controls.js';
import { div, element, fill, pageHead, panel, remember } from '../components/dom.js';
import { field, goTo, pointerTo, showProblem } from '../components/field.js';
import { withQuery } from '../lib/address.js';
import { capitalised, words } from '../lib/format.js';

const PARAMETERS = {
  project: 'Whose code was measured. Each project has its own series and baselines.',
  branch: 'Each branch has its own series, and only main lines raise alerts.',
  commit: 'What steps and alerts name as the last good or the first bad.',
  machine: "Where it ran. Default: the host that the file names, or else the daemon's own.",
  platform: 'A tag that alike machines share.',
  name: "The job's title.",
  accept_exit: "For hyperfine: exit statuses beside 0 that are no failure, such as diff's 1.",
};
const CHOICES = {
  better: ["For a CSV or a script's own JSON. Default: the unit decides.", 'lower', 'higher'],
  decimal: ['For a CSV whose numbers do not show it, as 1,234 does not.', 'point', 'comma'],
};
const FORMATS =
  'The output of a benchmark tool such as fio, hyperfine, go test, cargo bench, JMH, pytest-benchmark or vitest, a CSV with the columns name, value and unit, or an export of benchd. The format is told by the content.';

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query }) {
  const file = element('input', { type: 'file' });
  const fields = Object.entries(PARAMETERS).map(([name, help]) => {
    const oninput = () => remember(query, { [name]: box.value.trim() });
    const box = element('input', { value: query.get(name) ?? '', spellcheck: false, oninput });
    return field(name, capitalised(words(name)), box, help);
  });
  const menus = Object.entries(CHOICES).map(([name, [help, ...words]]) => {
    const onchange = () => remember(query, { [name]: menu.value });
    const options = ['', ...words].map((value) =>
      element('option', { value, selected: value === query.get(name) }, value || 'automatic'),
    );
    const menu = element('select', { onchange }, options);
    return field(name, capitalised(name), menu, help);
  });
  const refusal = element('p', { className: 'problem', role: 'alert' });
  const submit = async () => {
    const [chosen] = file.files ?? [];
    const given = Object.fromEntries(
      Object.keys({ ...PARAMETERS, ...CHOICES }).map((name) => [name, query.get(name)]),
    );
    try {
      if (!chosen) throw new Error('Choose a file first.');
      const { id } = await upload(withQuery('imports', given), chosen);
      // An export holds many jobs, so its reply names none.
      location.hash = id ? `#/jobs/${id}` : '#/jobs';
    } catch (error) {
      const { field: name, message } = /** @type {import('../api.js').ApiError} */ (error);
      const place = showProblem(root, { field: name, detail: message });
      fill(refusal, place ? pointerTo(place) : message);
      if (place) goTo(place);
    }
  };
  fill(
    root,
    pageHead('Import results', null),
    panel(
      'From another tool',
      div('fields', field('file', 'File', file, FORMATS), fields, menus),
      refusal,
      div('actions', action('Import', submit, { className: 'primary' })),
    ),
  );
}
