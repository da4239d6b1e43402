// A form for a job or a schedule. The daemon checks the spec as it is typed.

import { access, get, list, send } from '../api.js';
import { action, curlBox } from '../components/controls.js';
import {
  button,
  div,
  element,
  facts,
  fill,
  muted,
  pageHead,
  panel,
  remarks,
  remember,
} from '../components/dom.js';
import { goTo, pointerTo, showProblem } from '../components/field.js';
import { fioPaste } from '../components/fio-paste.js';
import { QUESTIONS, questionOf, questionPicker } from '../components/questions.js';
import { repeatFields } from '../components/repeat-fields.js';
import { SpecForm } from '../components/spec-form.js';
import { counted, duration, size } from '../lib/format.js';
import { withFileSizes } from '../lib/spec.js';
import { lab } from '../live.js';

/** @typedef {import('../types.js').Settings} Spec */
/** @typedef {import('../types.js').Preset} Preset */
/** @typedef {import('../components/questions.js').Choice} Choice */
/** @typedef {{field?: string, detail: string}} Problem */

const TYPING_PAUSE_MS = 250;
const MOST_LISTED = 200;
/** With the settings of a case, these are replaced when another question is chosen. */
const PART_OF_THE_WORK = ['preset', 'scale', 'cases', 'expect'];

/** @param {string | null} text @returns {Spec} */
function specFrom(text) {
  try {
    const spec = JSON.parse(text ?? '');
    if (spec?.constructor === Object) return withFileSizes(spec);
  } catch {
    // An address that was cut short starts the form afresh.
  }
  return structuredClone(QUESTIONS.ways.spec ?? {});
}

/** @param {any} needs a dry run's answer */
function needsOf({ case_count: cases, machine_count: machines, cases: all, notes, ...needs }) {
  /** @type {{name: string, unsupported: string | null}[]} */
  const listed = all.slice(0, MOST_LISTED);
  const impossible = listed.filter((entry) => entry.unsupported);
  return [
    element(
      'p',
      { className: 'big' },
      counted(cases, 'case'),
      machines > 1 && ` on ${machines} machines`,
    ),
    facts([
      ['Disk', needs.disk_bytes ? `${size(needs.disk_bytes)} of test files` : 'no test files'],
      ['Writes', needs.disk_write_bytes ? `up to ${size(needs.disk_write_bytes)}` : null],
      [
        'Time',
        needs.duration_ms &&
          `about ${duration(needs.duration_ms * 1e6)}, ${needs.time_basis === 'guess' ? 'at a guess' : 'by earlier runs'}`,
      ],
      [
        'Memory',
        needs.memory_bytes == null
          ? 'not known beforehand'
          : `at least ${size(needs.memory_bytes)}`,
      ],
    ]),
    remarks([
      ...impossible.map(({ name, unsupported }) => `${name} cannot run: ${unsupported}`),
      ...notes,
    ]),
    element(
      'details',
      {},
      element('summary', {}, 'The cases'),
      remarks(listed.map(({ name }) => name)),
    ),
  ];
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {[import('../types.js').Catalog, Preset[]]} */
  const [catalog, presets] = await Promise.all([get('catalog', signal), list('presets', signal)]);
  const spec = specFrom(query.get('spec'));
  const [needs, tools] = [element('div', { ariaLive: 'polite' }), div('')];
  const edited = query.get('schedule');

  const request = () => {
    const by = ['cron', 'interval'].find((name) => query.has(name));
    if (!by) return { path: 'jobs', body: spec };
    return {
      path: 'schedules',
      body: {
        name: (edited && query.get('title')) || (spec.name ?? query.get('title') ?? spec.preset),
        [by]: query.get(by)?.trim(),
        timezone: by === 'cron' ? (query.get('timezone') ?? undefined) : undefined,
        spec,
      },
    };
  };
  const brokenField = () =>
    [...form.broken].map(([name, { detail }]) => ({ field: name, detail }))[0];
  const report = (/** @type {Problem} */ problem) => {
    const place = showProblem(root, problem);
    const stray = !place && problem.field && problem.field in spec && problem.field;
    const remove = () => {
      delete spec[stray || ''];
      onChange();
    };
    fill(
      needs,
      element('p', { className: 'problem' }, place ? pointerTo(place) : problem.detail),
      stray && button(`Leave ${stray} out`, remove),
    );
    return place;
  };
  const submit = async () => {
    const refuse = (/** @type {Problem} */ problem) => goTo(report(problem) ?? needs);
    if (brokenField()) return refuse(brokenField());
    const { path, body } = request();
    try {
      const { id } = await (edited
        ? send('PATCH', `${path}/${encodeURIComponent(edited)}`, body)
        : send('POST', path, body));
      location.hash = path === 'jobs' ? `#/jobs/${id}` : '#/schedules';
    } catch (error) {
      const { field: name, message } = /** @type {import('../api.js').ApiError} */ (error);
      refuse({ field: name, detail: message });
    }
  };

  const submitButton = action('Run the job', submit, { type: 'submit', className: 'primary' });

  let turn = 0;
  const check = async () => {
    const own = ++turn;
    const { path, body } = request();
    const job = path === 'jobs';
    submitButton.textContent = job
      ? 'Run the job'
      : edited
        ? 'Save the schedule'
        : 'Create the schedule';
    fill(tools, !edited && curlBox(job ? 'jobs?wait=600&format=text' : path, body));
    if (!access.write)
      return fill(needs, muted('This token may only read, so the spec cannot be checked or run.'));
    const answer = brokenField()
      ? { problem: brokenField() }
      : await send('POST', `${path}?dry_run=report`, body, signal).catch((error) => ({
          problem: { detail: error.message },
        }));
    if (own !== turn) return;
    if (answer.problem) return report(answer.problem);
    showProblem(root, null);
    fill(needs, needsOf(answer));
  };
  let typing = 0;
  const onChange = () => {
    remember(query, { spec: JSON.stringify(spec) });
    clearTimeout(typing);
    typing = setTimeout(check, TYPING_PAUSE_MS);
  };
  signal.addEventListener('abort', () => clearTimeout(typing));
  lab.addEventListener('connection', () => lab.connected && check(), { signal });

  const form = new SpecForm(catalog, spec, onChange);
  const choiceFor = (/** @type {Spec} */ work) => ({
    question: questionOf(work, presets),
    preset: presets.find(({ name }) => name === work.preset),
  });
  let choice = choiceFor(spec);
  const drawForm = () => {
    const { fields, presetFields = [] } = QUESTIONS[choice.question];
    form.inherited = choice.preset?.spec ?? {};
    form.prominent = choice.preset ? presetFields : fields;
    form.draw();
    picker.show(choice);
    paste.hidden = !['disk', 'load'].includes(choice.question);
  };
  /** @type {Map<string, Spec>} what was filled in under each choice, for when the user returns to it */
  const drafts = new Map();
  const keyOf = (/** @type {Choice} */ { question, preset }) => `${question} ${preset?.name}`;
  const startFrom = (/** @type {Choice} */ next, /** @type {Spec | undefined} */ work) => {
    const names = catalog.settings
      .filter(
        ({ name, scope }) =>
          scope === 'case' ||
          PART_OF_THE_WORK.includes(name) ||
          (name === 'project' && form.runsCode()),
      )
      .flatMap(({ name }) => (name in spec ? name : []));
    drafts.set(keyOf(choice), Object.fromEntries(names.map((name) => [name, spec[name]])));
    for (const name of names) delete spec[name];
    form.broken.clear();
    choice = next;
    const fresh = next.preset
      ? { preset: next.preset.name }
      : structuredClone(QUESTIONS[next.question].spec);
    Object.assign(spec, work ?? drafts.get(keyOf(next)) ?? fresh);
    if (form.runsCode()) spec.project ??= catalog.projects?.[0];
    drawForm();
    onChange();
  };
  const picker = questionPicker(presets, (next) => startFrom(next, undefined));
  const targets = catalog.settings.find(({ name }) => name === 'target')?.choices ?? [];
  const paste = fioPaste(targets.map(String), (translated) =>
    startFrom({ question: 'load', preset: undefined }, withFileSizes(translated)),
  );
  drawForm();
  const onsubmit = (/** @type {Event} */ event) => event.preventDefault();
  fill(
    root,
    pageHead(edited ? 'Edit the schedule' : 'New job', edited && query.get('title')),
    element(
      'form',
      { className: 'with-aside form', onsubmit },
      div(
        'stack',
        panel('What do you want to know?', picker.node, paste),
        panel('What to measure', form.areas.case),
        panel('Where, and how many samples', form.areas.job),
        panel('When', repeatFields(query, onChange)),
      ),
      panel('This job', needs, submitButton, tools),
    ),
  );
  await check();
}
