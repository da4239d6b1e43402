// A spec's fields, generated from the catalog. They edit the spec in place.

import { capitalised, words } from '../lib/format.js';
import { JSON_TYPES, oneOrMany, textFrom, valueFrom } from '../lib/spec.js';
import { chip, toggled } from './controls.js';
import { div, element, fill, span } from './dom.js';

/** @typedef {import('../types.js').Setting} Setting */
/** @typedef {import('../types.js').Settings} Spec */

/** Others wait under "More settings", so one that the daemon gains shows up by itself. */
const PROMINENT = {
  case: 'workload runtime strategy file_sizes concurrency cache access duration read_percent corpus level executions',
  job: 'name platform machines samples project branch commit',
};
/** They decide which other fields there are. */
const SHAPING = ['workload', 'runtime'];

/** The catalog's texts mark names with backticks. @param {string} text */
function prose(text) {
  return text.split('`').map((part, i) => (i % 2 ? element('code', {}, part) : part));
}

/** @param {string} name @param {string} label @param {HTMLElement} control @param {string} help */
export function field(name, label, control, help) {
  const group = !control.matches('input, select, textarea');
  if (!group) control.id = `field-${name}`;
  control.setAttribute('aria-describedby', `problem-${name} help-${name}`);
  return element(
    group ? 'fieldset' : 'div',
    { className: group || control.matches('textarea') ? 'field wide' : 'field' },
    group ? element('legend', {}, label) : element('label', { htmlFor: control.id }, label),
    control,
    element('p', { className: 'problem', id: `problem-${name}` }),
    element('p', { className: 'fine', id: `help-${name}` }, prose(help)),
  );
}

/**
 * Puts a message beside its field, and clears the others.
 * @param {HTMLElement} form @param {{field?: string, detail: string} | null} problem
 * @returns {boolean} whether there was such a field
 */
export function showProblem(form, problem) {
  const name = /^\w+/.exec(problem?.field ?? '')?.[0];
  let placed = false;
  for (const slot of form.querySelectorAll('.field > .problem')) {
    const here = slot.id === `problem-${name}`;
    slot.textContent = here ? (problem?.detail ?? '') : '';
    slot.previousElementSibling?.setAttribute('aria-invalid', String(here));
    if (here) slot.closest('details')?.setAttribute('open', '');
    placed ||= here;
  }
  return placed;
}

export class SpecForm {
  /** @param {import('../types.js').Catalog} catalog @param {Spec} spec @param {() => void} onChange */
  constructor(catalog, spec, onChange) {
    this.catalog = catalog;
    this.spec = spec;
    this.onChange = onChange;
    /** @type {Spec} what a preset says, where the spec does not */
    this.inherited = {};
    /** @type {Map<string, {text: string, detail: string}>} fields whose text is no JSON */
    this.broken = new Map();
    this.areas = { case: div(''), job: div('') };
  }

  /** @param {string} name @param {string} fallback @returns {string[]} */
  inForce(name, fallback) {
    const entries = [this.spec.cases ?? this.inherited.cases ?? []].flat();
    const general = this.spec[name] ?? this.inherited[name] ?? fallback;
    return [general, ...entries.map((entry) => entry?.[name] ?? general)].flat();
  }

  /** @param {Setting} setting @returns {boolean} */
  applies({ workloads }) {
    return !workloads || this.inForce('workload', 'read').some((one) => workloads.includes(one));
  }

  strategies() {
    const [workloads, runtimes] = [
      this.inForce('workload', 'read'),
      this.inForce('runtime', 'native'),
    ];
    return this.catalog.strategies.filter(
      ({ workload, runtime }) => workloads.includes(workload) && runtimes.includes(runtime),
    );
  }

  /** @param {Setting} setting @param {unknown} value */
  set({ name }, value) {
    if (value === undefined) delete this.spec[name];
    else this.spec[name] = value;
    if (SHAPING.includes(name)) {
      for (const other of this.catalog.settings)
        if (name === 'workload' && !this.applies(other)) delete this.spec[other.name];
      const known = this.strategies().map((strategy) => strategy.name);
      const kept = oneOrMany([this.spec.strategy].flat().filter((one) => known.includes(one)));
      if (kept) this.spec.strategy = kept;
      else delete this.spec.strategy;
      this.draw();
    }
    this.onChange();
  }

  /** @param {Setting} setting @param {unknown[]} choices @param {(chosen: unknown[]) => unknown} toValue */
  chips(setting, choices, toValue) {
    const fallback = this.spec.preset || setting.default_help ? null : setting.default;
    const chosen = () => [this.spec[setting.name] ?? fallback ?? []].flat();
    const nodes = [...new Set([...choices, ...chosen()])].map((choice) => {
      const ways =
        setting.name === 'strategy' ? this.strategies().filter((s) => s.name === choice) : [];
      const title = ways.map((way) => way.reason ?? way.summary)[0] ?? '';
      const onChange = (/** @type {boolean} */ wanted) => {
        this.set(setting, toValue(toggled(chosen(), choice, wanted)));
        if (setting.type === 'texts' || !(setting.name in this.spec)) this.draw();
      };
      const id = `choice-${setting.name}-${choice}`;
      return chip(String(choice), chosen().includes(choice), onChange, { title, id });
    });
    return div('chips', nodes);
  }

  /** @param {Setting} setting */
  textInput(setting) {
    const node = JSON_TYPES.includes(setting.type)
      ? element('textarea', { rows: 3, placeholder: 'JSON' })
      : element('input', { autocomplete: 'off' });
    if (
      this.spec.preset &&
      !JSON_TYPES.includes(setting.type) &&
      (setting.scope === 'case' || setting.name in this.inherited)
    ) {
      node.placeholder = 'as in the preset';
    } else if (setting.default != null && !setting.default_help) {
      node.placeholder = textFrom(setting, setting.default);
    }
    node.spellcheck = false;
    node.value = this.broken.get(setting.name)?.text ?? textFrom(setting, this.spec[setting.name]);
    node.addEventListener('input', () => {
      this.broken.delete(setting.name);
      try {
        this.set(setting, valueFrom(setting, node.value));
      } catch (error) {
        this.broken.set(setting.name, { text: node.value, detail: `This is not JSON: ${error}` });
        this.onChange();
      }
    });
    return node;
  }

  /** @param {Setting} setting @param {[string, string][]} options @param {(text: string) => unknown} toValue */
  menu(setting, options, toValue) {
    const present = String(this.spec[setting.name] ?? '');
    const onchange = () => this.set(setting, node.value ? toValue(node.value) : undefined);
    const node = element(
      'select',
      { onchange },
      options.map(([value, text]) =>
        element('option', { value, selected: value === present }, text),
      ),
    );
    return node;
  }

  /** @param {Setting} setting @returns {HTMLElement} */
  control(setting) {
    const { name, type, scope, choices } = setting;
    const { platforms, machines } = this.catalog;
    const sweeping = (/** @type {unknown[]} */ all) => this.chips(setting, all, oneOrMany);
    /** @type {(first: string, rest: string[]) => [string, string][]} */
    const options = (first, rest) => [
      ['', first],
      ...rest.map((one) => /** @type {[string, string]} */ ([one, one])),
    ];
    if (name === 'strategy') return sweeping(this.strategies().map((strategy) => strategy.name));
    if (name === 'machines') {
      return this.chips(setting, ['all', ...machines], (chosen) => {
        const some = chosen.filter((one) => one !== 'all');
        return chosen.at(-1) === 'all' ? 'all' : some.length ? some : undefined;
      });
    }
    if (name === 'platform' && platforms.length)
      return this.menu(setting, options('any', platforms), String);
    if (type === 'boolean' && scope === 'job') {
      return this.menu(
        setting,
        options(`default (${setting.default})`, ['true', 'false']),
        JSON.parse,
      );
    }
    if (type === 'boolean') return sweeping([false, true]);
    return type === 'choice' ? sweeping(choices) : this.textInput(setting);
  }

  /** @param {Setting} setting */
  fieldOf(setting) {
    const control = this.control(setting);
    const fallback = !(this.spec.preset && setting.scope === 'case') && setting.default_help;
    const hint =
      setting.type === 'sizes' ? ' Such as `64MiB, 1GiB`; a semicolon starts another set.' : '';
    const help = setting.help + (hint || (fallback ? ` Default: ${fallback}.` : ''));
    return field(setting.name, capitalised(words(setting.name)), control, help);
  }

  draw() {
    for (const scope of /** @type {const} */ (['case', 'job'])) {
      const area = this.areas[scope];
      const own = this.catalog.settings.filter(
        (setting) =>
          setting.scope === scope &&
          setting.name !== 'preset' &&
          (setting.type !== 'choice' || setting.choices.length > 1 || setting.name in this.spec) &&
          (this.applies(setting) || setting.name in this.spec),
      );
      const prominent =
        scope === 'case' && this.spec.preset ? ['runtime'] : PROMINENT[scope].split(' ');
      if (this.spec.preset) prominent.push('scale');
      const first = own.filter(({ name }) => prominent.includes(name));
      const more = own.filter(({ name }) => !prominent.includes(name));
      const given = more.filter(({ name }) => name in this.spec || this.broken.has(name)).length;
      const open = given > 0 || Boolean(area.querySelector('details')?.open);
      const fields = (/** @type {Setting[]} */ some) =>
        div(
          'fields',
          some.map((one) => this.fieldOf(one)),
        );
      const summary = element('summary', {}, 'More settings ', span('muted', `(${more.length})`));
      fill(area, fields(first), element('details', { open }, summary, fields(more)));
    }
  }
}
