// A spec's fields, generated from the catalog. They edit the spec in place.

import { capitalised, words } from '../lib/format.js';
import { JSON_TYPES, oneOrMany, textFrom, valueFrom } from '../lib/spec.js';
import { chip, toggled } from './controls.js';
import { div, element, fill, span } from './dom.js';
import { field } from './field.js';
import { paged } from './pages.js';
import { ProjectFields } from './project-fields.js';

/** @typedef {import('../types.js').Setting} Setting */
/** @typedef {import('../types.js').Settings} Spec */

/** Whatever the question, these are shown. The others wait under "More settings", so one that the
 * daemon gains shows up by itself. */
const USUAL_JOB_FIELDS = ['name', 'platform', 'machines', 'samples'];
const MOST_CHIPS = 30;
/** They decide which other fields there are. */
const SHAPING = ['workload', 'runtime'];
/** A project's own code has one way to run, and its repository knows the rest. */
const NOT_FOR_CODE = ['runtime', 'strategy', 'commit', 'together', 'exclusive'];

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
    /** @type {string[]} the settings of a case that matter to the user's question */
    this.prominent = [];
    this.areas = { case: div(''), job: div('') };
    this.projectFields = new ProjectFields(spec, () => this.draw());
  }

  runsCode() {
    return this.inForce('workload', 'read').includes('command');
  }

  /** @param {string} name @param {string} fallback @returns {string[]} */
  inForce(name, fallback) {
    const entries = [this.spec.cases ?? this.inherited.cases ?? []].flat();
    const general = this.spec[name] ?? this.inherited[name] ?? fallback;
    return [general, ...entries.map((entry) => entry?.[name] ?? general)].flat();
  }

  /** @param {Setting} setting @returns {boolean} */
  applies({ name, workloads }) {
    if (this.runsCode() && NOT_FOR_CODE.includes(name)) return false;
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
      if (this.runsCode()) this.spec.project ??= this.catalog.projects?.[0];
      this.draw();
    }
    if (name === 'project' && this.runsCode()) {
      delete this.spec.benchmark;
      delete this.spec.revision;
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
    const label = `the choices of ${words(setting.name)}`;
    if (nodes.length > MOST_CHIPS)
      return paged(
        label,
        nodes,
        (one) => one.textContent,
        (some) => div('chips', some),
      );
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
    if (name === 'project' && this.runsCode())
      return this.menu(setting, options('choose one', this.catalog.projects ?? []), String);
    if (name === 'benchmark') return sweeping(this.projectFields.benchmarks());
    if (name === 'revision') return this.projectFields.revisions((all) => this.set(setting, all));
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
    // A project's own code is a question of its own.
    if (name === 'workload' && !this.runsCode())
      return sweeping(choices.filter((one) => one !== 'command'));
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

  /** The project is the first thing to choose about its code. @param {Setting} setting */
  areaOf({ name, scope }) {
    return name === 'project' && this.runsCode() ? 'case' : scope;
  }

  draw() {
    if (this.runsCode()) this.projectFields.load();
    for (const scope of /** @type {const} */ (['case', 'job'])) {
      const area = this.areas[scope];
      const own = this.catalog.settings.filter(
        (setting) =>
          this.areaOf(setting) === scope &&
          setting.name !== 'preset' &&
          (setting.type !== 'choice' || setting.choices.length > 1 || setting.name in this.spec) &&
          ((this.applies(setting) && setting.name !== 'file_size') || setting.name in this.spec),
      );
      const prominent = [...(scope === 'case' ? this.prominent : USUAL_JOB_FIELDS)];
      if (this.spec.preset) prominent.push('scale');
      if (this.runsCode() && scope === 'case') prominent.push('project', 'benchmark', 'revision');
      const isGiven = (/** @type {Setting} */ { name }) =>
        this.broken.has(name) || (name in this.spec && !(name === 'workload' && this.runsCode()));
      const others = own.filter(({ name }) => !prominent.includes(name));
      const first = prominent.flatMap((name) => own.filter((one) => one.name === name));
      first.push(...others.filter(isGiven));
      const more = others.filter((one) => !isGiven(one));
      const open = Boolean(area.querySelector('details')?.open);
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
