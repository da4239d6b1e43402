// What the lab is doing now, and what has happened lately.

import { get, list } from '../api.js';
import { changeItem } from '../components/changes.js';
import { action, curlBox, startJob } from '../components/controls.js';
import {
  answer,
  badge,
  div,
  element,
  empty,
  fill,
  link,
  muted,
  pageHead,
  panel,
  timeOf,
} from '../components/dom.js';
import {
  cancelButton,
  hardwareOf,
  itemList,
  jobTable,
  machineLink,
  placeOf,
  tagsOf,
} from '../components/lists.js';
import { paged } from '../components/pages.js';
import { isActive, progressBar } from '../components/progress.js';
import { formAddress } from '../lib/address.js';
import { counted, inNameOrder } from '../lib/format.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Machine} Machine */

const SHOWN = 8;
/** Those that need attention come first. */
const STATES = ['offline', 'busy', 'drained', 'idle'];
const FIRST_SPEC = { preset: 'quick' };

/** @param {Machine} machine @param {Job[]} running */
function machineCard(machine, running) {
  const job = running.find(({ id }) => machine.jobs.includes(id));
  const doing = job
    ? [link(`#/jobs/${job.id}`, job.title), progressBar(job)]
    : div('muted', machine.offline_since ? ['Since ', timeOf(machine.offline_since)] : 'No job');
  return element(
    'li',
    { className: 'card' },
    div(
      'spread',
      element('h3', {}, machineLink(machine.name), tagsOf(machine)),
      badge(machine.state),
    ),
    div('fine', hardwareOf(machine.description)),
    doing,
  );
}

/** @param {Machine[]} machines @param {Job[]} running */
function machinesPanel(machines, running) {
  const cards = (/** @type {Machine[]} */ some) =>
    element(
      'ul',
      { className: 'cards' },
      some.map((machine) => machineCard(machine, running)),
    );
  const textOf = (/** @type {Machine} */ { name, state, platforms }) =>
    [name, state, ...platforms].join(' ');
  return panel(
    ['Machines', link('#/machines', 'Manage')],
    machines.length
      ? paged('the machines', machines, textOf, cards)
      : empty('No machine has joined yet. ', link('#/machines', 'Add one')),
  );
}

/** @param {Job} job */
function queueItem(job) {
  const place = job.machine || job.children.length ? ` on ${placeOf(job)}` : '';
  return element(
    'li',
    {},
    badge(job.state),
    div(
      'grow',
      link(`#/jobs/${job.id}`, job.title),
      place,
      job.settings.priority ? `, priority ${job.settings.priority}` : '',
      progressBar(job),
    ),
    cancelButton(job),
  );
}

/** @param {import('../types.js').Preset[]} presets */
function welcome(presets) {
  const run = () => startJob('jobs', FIRST_SPEC);
  const others = presets
    .filter(({ name }) => name !== FIRST_SPEC.preset)
    .map(({ name, summary }) =>
      element(
        'li',
        { className: 'card' },
        element('h3', {}, link(formAddress({ preset: name }), name)),
        div('muted', summary),
      ),
    );
  return [
    panel(
      'No jobs yet',
      element(
        'p',
        {},
        'The quick preset reads 48 MiB in three ways and ranks them. It takes a few seconds.',
      ),
      element('p', {}, action('Run the quick preset', run, { className: 'primary' })),
      muted('Or from a terminal:'),
      curlBox('jobs?wait=120&format=text', FIRST_SPEC),
    ),
    panel('Other presets', element('ul', { className: 'cards' }, others)),
  ];
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const [machines, running, queued, recent, changes] = await Promise.all([
    list('machines?limit=1000', signal),
    list('jobs?state=running&limit=250', signal),
    get('queue', signal),
    list('jobs?parent=none&limit=40', signal),
    list(`changes?state=open&metric=all&limit=${SHOWN}`, signal),
  ]);
  return {
    /** @type {Machine[]} */
    machines: machines
      .filter(({ state }) => state !== 'retired' && state !== 'imported')
      .sort(
        (a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state) || inNameOrder(a.name, b.name),
      ),
    /** @type {Job[]} */
    running: running.reverse(),
    /** @type {{items: Job[], count: number}} */
    queued,
    /** @type {Job[]} */
    recent,
    changes,
    presets: recent.length ? [] : await list('presets', signal),
  };
}

/** @param {Awaited<ReturnType<typeof load>>} state */
function activity({ running, queued, recent, changes }) {
  const active = [...running.filter((job) => !job.parent), ...queued.items];
  const finished = recent.filter((job) => !isActive(job)).slice(0, SHOWN);
  const unseen = active.length - queued.items.length + queued.count - SHOWN;
  const more = unseen > 0 && link('#/jobs?state=queued', `${unseen} more`);
  return [
    div(
      'halves',
      panel(
        ['Queue', more],
        active.length
          ? itemList(active.slice(0, SHOWN).map(queueItem))
          : empty('Nothing is running or waiting.'),
      ),
      panel(
        ['Recent changes', link('#/changes', 'All changes')],
        changes.length ? itemList(changes.map(changeItem)) : empty('No series has a new step.'),
      ),
    ),
    panel(
      ['Recent jobs', link('#/jobs', 'All jobs')],
      finished.length ? jobTable(finished) : empty('None has ended lately.'),
    ),
  ];
}

/** @param {Awaited<ReturnType<typeof load>>} state @returns {string} */
function answerOf({ machines, running, queued, changes }) {
  const offline = machines.filter(({ state }) => state === 'offline').length;
  const own = running.filter((job) => !job.parent).length;
  const steps = changes.length < SHOWN ? counted(changes.length, 'step') : `${SHOWN} or more steps`;
  const clauses = [
    own || queued.count
      ? `The lab has ${counted(own, 'job')} running and ${queued.count} waiting`
      : 'The lab is idle',
    offline > 0 && `${counted(offline, 'machine')} ${offline > 1 ? 'are' : 'is'} offline`,
    changes.length > 0 && `its history has ${steps} that nobody has marked as seen`,
  ];
  return `${new Intl.ListFormat('en').format(clauses.flatMap((clause) => clause || []))}.`;
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export function mount({ root, signal }) {
  return keepShowing(
    signal,
    () => load(signal),
    (state) => {
      const { machines, running, recent, presets } = state;
      const states = STATES.map((name) => [
        machines.filter((machine) => machine.state === name).length,
        name,
      ])
        .filter(([total]) => total)
        .map((pair) => pair.join(' '));
      const summary =
        counted(machines.length, 'machine') + (states.length ? `: ${states.join(', ')}` : '');
      const lab = machinesPanel(machines, running);
      fill(
        root,
        pageHead('Overview', summary),
        recent.length
          ? [answer(answerOf(state)), ...activity(state), lab]
          : [...welcome(presets), lab],
      );
    },
  );
}
