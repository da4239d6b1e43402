// The start of the form: the user's question, and the presets that answer it.

import { chip } from './controls.js';
import { div, fill, muted } from './dom.js';

/** @typedef {import('../types.js').Settings} Spec */
/** @typedef {import('../types.js').Preset} Preset */
/**
 * @typedef {object} Question
 * @property {string} text
 * @property {string[]} fields the settings that matter to it
 * @property {string[]} [presetFields] the same, with a preset
 * @property {Spec} [spec] to start from, if it can be answered without a preset
 * @property {string} [help] about that spec
 */

/** @type {Record<string, Question>} */
export const QUESTIONS = {
  ways: {
    text: 'Which way to do I/O is fastest?',
    fields: [
      'workload',
      'runtime',
      'strategy',
      'file_sizes',
      'concurrency',
      'cache',
      'corpus',
      'level',
      'executions',
    ],
    presetFields: ['runtime'],
    spec: { strategy: ['sync', 'async', 'tuned'], file_sizes: ['64MiB'] },
    help: 'Choose the settings below. Where you give several values, every combination is measured.',
  },
  disk: { text: 'Is this disk good enough?', fields: [], presetFields: ['target'] },
  load: {
    text: 'What does a disk give under my load?',
    fields: [
      'workload',
      'access',
      'strategy',
      'cache',
      'target',
      'file_sizes',
      'chunk_size',
      'concurrency',
      'read_percent',
      'duration',
      'rate',
    ],
    spec: {
      strategy: 'threads',
      access: 'random',
      cache: 'direct',
      file_sizes: ['1GiB'],
      chunk_size: '4KiB',
      concurrency: 16,
      duration: '2s',
    },
    help: 'Describe the load below. You get its IOPS, its bandwidth and its latencies.',
  },
  code: {
    text: 'Did a change make my code slower?',
    fields: [],
    spec: { workload: 'command' },
    help: 'benchd builds two revisions of a project and measures them in turn. The daemon must have been started with --project.',
  },
  published: { text: 'Does a published result hold here?', fields: [], presetFields: ['runtime'] },
};

/** @param {Spec} spec @param {Preset[]} presets @returns {string} a key of QUESTIONS */
export function questionOf(spec, presets) {
  const preset = presets.find(({ name }) => name === spec.preset);
  if (preset) return preset.published ? 'published' : preset.tests_storage ? 'disk' : 'ways';
  if ([spec.workload].flat().includes('command')) return 'code';
  return spec.duration || spec.rate ? 'load' : 'ways';
}

/** A choice is a question, and one of its presets or none.
 * @typedef {{question: string, preset: Preset | undefined}} Choice */

/** @param {Preset[]} presets @param {(choice: Choice) => void} onChoose @returns its element, and a function that makes it show a choice */
export function questionPicker(presets, onChoose) {
  const node = div('stack');
  /** @type {Map<string, Preset | undefined>} */
  const lastPresets = new Map();
  const presetsOf = (/** @type {string} */ question) => [
    ...(QUESTIONS[question].spec ? [undefined] : []),
    ...presets.filter(({ name }) => questionOf({ preset: name }, presets) === question),
  ];
  const group = (/** @type {string} */ ariaLabel, /** @type {HTMLElement[]} */ chips) =>
    Object.assign(div('chips', chips), { role: 'radiogroup', ariaLabel });
  const show = (/** @type {Choice} */ { question, preset }) => {
    lastPresets.set(question, preset);
    const questions = Object.entries(QUESTIONS).map(([key, { text }]) => {
      const choose = () =>
        onChoose({ question: key, preset: lastPresets.get(key) ?? presetsOf(key)[0] });
      return chip(text, key === question, choose, {
        type: 'radio',
        name: 'question',
        id: `question-${key}`,
      });
    });
    const starts = presetsOf(question).map((one) => {
      const more = { type: 'radio', name: 'preset', id: `preset-${one?.name ?? ''}` };
      return chip(
        one?.name ?? 'your own',
        one === preset,
        () => onChoose({ question, preset: one }),
        more,
      );
    });
    fill(
      node,
      group('Question', questions),
      starts.length > 1 && div('labelled', 'Start from', group('Preset', starts)),
      muted(preset?.summary ?? QUESTIONS[question].help),
    );
  };
  return { node, show };
}
