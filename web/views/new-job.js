// A form for a job or a schedule. The daemon checks the spec as it is typed.

import { access, get, list, send } from '../api.js';
import { action, chip, curlBox, select } from '../components/controls.js';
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
import { fioPaste } from '../components/fio-paste.js';
import { SpecForm, field, showProblem } from '../components/spec-form.js';
import { counted, duration, size } from '../lib/format.js';

/** @typedef {import('../types.js').Settings} Spec */
/** @typedef {import('../types.js').Preset} Preset */
/** @typedef {{field?: string, detail: string}} Problem */

const FIRST_SPEC = { strategy: ['sync', 'async', 'tuned'], file_sizes: ['64MiB'] };
const TYPING_PAUSE_MS = 250;
const MOST_LISTED = 200;

/** @param {string | null} text @returns {Spec} */
function specFrom(text) {
  try {
    const spec = JSON.parse(text ?? '');
    if (spec?.constructor === Object) return spec;
  } catch {
    // An address that was cut short starts the form afresh.
  }
  return structuredClone(FIRST_SPEC);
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

/** @param {Preset[]} presets @param {Spec} spec @param {(preset: Preset | undefined) => void} onChoose */
function presetPicker(presets, spec, onChoose) {
  const summary = muted();
  const describe = () => {
    const chosen = presets.find(({ name }) => name === spec.preset);
    summary.textContent =
      chosen?.summary ??
      'Choose the settings below. Several values make a sweep: every combination is a case.';
  };
  const choices = [undefined, ...presets].map((preset) => {
    const choose = () => {
      onChoose(preset);
      describe();
    };
    return chip(preset?.name ?? 'your own', preset?.name === spec.preset, choose, {
      type: 'radio',
      name: 'preset',
    });
  });
  describe();
  return [
    Object.assign(div('chips', choices), { role: 'radiogroup', ariaLabel: 'Preset' }),
    summary,
  ];
}

/** @param {URLSearchParams} query @param {() => void} onChange */
function repeatFields(query, onChange) {
  const area = div('stack');
  const draw = () => {
    const by = ['cron', 'interval'].find((name) => query.has(name));
    const choose = (/** @type {string} */ name) => () => {
      remember(query, {
        cron: name === 'cron' && '30 2 * * *',
        interval: name === 'interval' && '6h',
      });
      draw();
      onChange();
    };
    const choices = Object.entries({
      '': 'once, now',
      interval: 'at an interval',
      cron: 'at set times',
    }).map(([name, label]) =>
      chip(label, name === (by ?? ''), choose(name), {
        type: 'radio',
        name: 'when',
        id: `when-${name}`,
      }),
    );
    const oninput = () => {
      remember(query, { [by ?? '']: box.value || ' ' });
      onChange();
    };
    const box = element('input', { value: query.get(by ?? '') ?? '', oninput });
    const help =
      by === 'cron'
        ? 'Minute, hour, day, month and weekday. `30 2 * * *` is every night at 02:30.'
        : 'Such as `30m` or `6h`.';
    fill(
      area,
      Object.assign(div('chips', choices), { role: 'radiogroup', ariaLabel: 'When' }),
      by &&
        div(
          'fields',
          field(by, by === 'cron' ? 'Cron expression' : 'Interval', box, help),
          by === 'cron' &&
            div(
              '',
              select(
                'Time zone',
                ['UTC', ['local', "the hub's"]],
                query.get('timezone'),
                (timezone) => {
                  remember(query, { timezone });
                  onChange();
                },
              ),
            ),
        ),
    );
  };
  draw();
  return area;
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  /** @type {[import('../types.js').Catalog, Preset[]]} */
  const [catalog, presets] = await Promise.all([get('catalog', signal), list('presets', signal)]);
  const spec = specFrom(query.get('spec'));
  const [needs, tools] = [element('div', { ariaLive: 'polite' }), div('stack')];

  const request = () => {
    const by = ['cron', 'interval'].find((name) => query.has(name));
    if (!by) return { path: 'jobs', body: spec };
    return {
      path: 'schedules',
      body: {
        name: spec.name ?? query.get('title') ?? spec.preset,
        [by]: query.get(by)?.trim(),
        timezone: (by === 'cron' && query.get('timezone')) || undefined,
        spec,
      },
    };
  };
  const brokenField = () =>
    [...form.broken].map(([name, { detail }]) => ({ field: name, detail }))[0];
  const report = (/** @type {Problem} */ problem) => {
    const placed = showProblem(root, problem);
    const stray = !placed && problem.field && problem.field in spec && problem.field;
    const remove = () => {
      delete spec[stray || ''];
      onChange();
    };
    fill(
      needs,
      element('p', { className: 'problem' }, placed ? 'Mend the marked field.' : problem.detail),
      stray && button(`Leave ${stray} out`, remove),
    );
  };
  const submit = async () => {
    if (brokenField()) return report(brokenField());
    const { path, body } = request();
    try {
      const { id } = await send('POST', path, body);
      location.hash = path === 'jobs' ? `#/jobs/${id}` : '#/schedules';
    } catch (error) {
      const { field: name, message } = /** @type {import('../api.js').ApiError} */ (error);
      report({ field: name, detail: message });
    }
  };

  let turn = 0;
  const check = async () => {
    const own = ++turn;
    const { path, body } = request();
    const job = path === 'jobs';
    fill(
      tools,
      action(job ? 'Run the job' : 'Create the schedule', submit, { className: 'primary' }),
      curlBox(job ? 'jobs?wait=600&format=text' : path, body),
    );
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

  const form = new SpecForm(catalog, spec, onChange);
  const drawForm = () => {
    form.inherited = presets.find(({ name }) => name === spec.preset)?.spec ?? {};
    form.draw();
  };
  const startFrom = (/** @type {Spec} */ work) => {
    for (const { name, scope } of catalog.settings) {
      if (scope === 'case' || ['preset', 'scale', 'cases', 'expect'].includes(name))
        delete spec[name];
    }
    Object.assign(spec, work);
    drawForm();
    onChange();
  };
  const choosePreset = (/** @type {Preset | undefined} */ preset) =>
    startFrom(preset ? { preset: preset.name } : structuredClone(FIRST_SPEC));
  const picker = div('stack', presetPicker(presets, spec, choosePreset));
  const targets = catalog.settings.find(({ name }) => name === 'target')?.choices ?? [];
  const paste = fioPaste(targets.map(String), (translated) => {
    startFrom(translated);
    fill(picker, presetPicker(presets, spec, choosePreset));
  });
  drawForm();
  fill(
    root,
    pageHead('New job', null),
    div(
      'with-aside form',
      div(
        'stack',
        panel('Start from', picker, paste),
        panel('What to measure', form.areas.case),
        panel('Where, and how many samples', form.areas.job),
        panel('When', repeatFields(query, onChange)),
      ),
      panel('This job', needs, tools),
    ),
  );
  await check();
}
