// The form's fields for a project's own code. They offer what its repository holds.

import { get } from '../api.js';
import { withQuery } from '../lib/address.js';
import { oneOrMany } from '../lib/spec.js';
import { labelled } from './controls.js';
import { div, element } from './dom.js';

/** @typedef {import('../types.js').Settings} Spec */
/** @typedef {{main_line: string, revisions: string[], benchmarks: {name: string}[]}} Project */

/** @param {Spec} spec @returns {string[]} */
function revisionsOf(spec) {
  return [spec.revision ?? []].flat().map(String);
}

export class ProjectFields {
  /** @param {Spec} spec @param {() => void} onLoad */
  constructor(spec, onLoad) {
    this.spec = spec;
    this.onLoad = onLoad;
    this.asked = '';
    /** @type {Project | null} */
    this.project = null;
  }

  /** The last revision's benchd.json serves a job. The form's dry run reports what is wrong. */
  async load() {
    const revision = revisionsOf(this.spec).at(-1);
    const path = withQuery(`projects/${encodeURIComponent(this.spec.project)}`, { revision });
    if (!this.spec.project || path === this.asked) return;
    this.asked = path;
    const project = await get(path).catch(() => null);
    if (path !== this.asked || !project) return;
    const offers = (/** @type {Project | null} */ one) =>
      JSON.stringify([one?.revisions, one?.benchmarks]);
    const changed = offers(project) !== offers(this.project);
    this.project = project;
    if (changed) this.onLoad();
  }

  benchmarks() {
    return this.project?.benchmarks.map(({ name }) => name) ?? [];
  }

  /** A base, and those that are compared with it. @param {(value: unknown) => void} onChange */
  revisions(onChange) {
    const main = this.project?.main_line ?? '';
    const given = revisionsOf(this.spec);
    const oninput = () => {
      const [base, ...others] = boxes.map((box) => box.value.trim());
      const rest = others.filter(Boolean);
      onChange(oneOrMany([base || (rest.length ? main : ''), ...rest].filter(Boolean)));
    };
    const boxes = Array.from({ length: Math.max(2, given.length) }, (_, i) => {
      const box = element('input', {
        id: `revision-${i}`,
        value: given[i] ?? '',
        placeholder: i ? 'none' : main,
        spellcheck: false,
        autocomplete: 'off',
        oninput,
        onchange: () => this.load(),
      });
      box.setAttribute('list', 'revisions');
      return box;
    });
    const offered = this.project?.revisions.map((value) => element('option', { value }));
    return div(
      'filters',
      boxes.map((box, i) => labelled(i ? 'Other revision' : 'Base revision', box)),
      element('datalist', { id: 'revisions' }, offered),
    );
  }
}
