// A box for a job of fio's. The daemon translates it, and the form then holds the spec.

import { access, upload } from '../api.js';
import { withQuery } from '../lib/address.js';
import { select } from './controls.js';
import { div, element, fill, muted, remarks } from './dom.js';
import { field } from './field.js';

const TYPING_PAUSE_MS = 400;

/** The form's fields show only the top level. @param {import('../types.js').Settings} spec */
function withSharedSettingsOnTop(spec) {
  /** @type {import('../types.js').Settings[]} */
  const cases = spec.cases;
  for (const [name, value] of Object.entries(cases[0])) {
    const shared = cases.every((one) => JSON.stringify(one[name]) === JSON.stringify(value));
    if (name === 'label' || !shared) continue;
    spec[name] = value;
    for (const one of cases) delete one[name];
  }
  return spec;
}

/** @param {string[]} targets @param {(spec: import('../types.js').Settings) => void} onSpec */
export function fioPaste(targets, onSpec) {
  const outcome = element('div', { ariaLive: 'polite' });
  let target = 'default';
  let turn = 0;
  const translate = async () => {
    const own = ++turn;
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    if (own !== turn) return;
    if (!box.value.trim()) return fill(outcome);
    const path = withQuery('jobs', { from: 'fio', dry_run: 'report', target });
    const answer = await upload(path, new Blob([box.value])).catch((error) => ({
      problem: { detail: error.message },
    }));
    if (own !== turn) return;
    if (answer.problem) {
      const problem = element('p', { className: 'problem' }, answer.problem.detail);
      return fill(outcome, problem, muted('The form below does not hold this job.'));
    }
    fill(outcome, muted('The form below now holds this job.'), remarks(answer.notes));
    onSpec(withSharedSettingsOnTop(answer.spec));
  };
  const box = element('textarea', {
    rows: 5,
    spellcheck: false,
    disabled: !access.write,
    placeholder: 'fio --name=test --rw=randread --size=1g --direct=1 --runtime=10 --time_based',
    oninput: translate,
  });
  const choice = select('In place of its paths, use the target', targets, target, (chosen) => {
    target = chosen;
    translate();
  });
  return element(
    'details',
    {},
    element('summary', {}, 'Or paste a fio job'),
    div(
      'stack',
      field('fio', 'A job file or a command line', box, ''),
      targets.length > 1 && div('', choice),
      outcome,
    ),
  );
}
