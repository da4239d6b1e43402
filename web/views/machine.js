// One machine: what it is, what it has run, and changes to it.

import { get, list, send } from '../api.js';
import { changeItem } from '../components/changes.js';
import { action, labelled, toast } from '../components/controls.js';
import {
  badge,
  div,
  element,
  empty,
  facts,
  fill,
  link,
  linkButton,
  muted,
  pageHead,
  panel,
  span,
  timeOf,
} from '../components/dom.js';
import { drainButton, itemList, jobTable, tagsOf } from '../components/lists.js';
import { withQuery } from '../lib/address.js';
import { counted, size } from '../lib/format.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Machine} Machine */

const SHOWN = 8;

const KINDS = {
  hub: 'the hub itself',
  agent: 'an agent',
  slurm: 'a Slurm node',
  imported: 'its export has it',
};

const RETIRING = {
  agent:
    'Its agent exits. A job that another machine can run goes back to the queue, and a job that asked for this machine fails.',
  slurm: 'No more jobs are sent to this node, and a job that asked for it fails.',
  imported: 'It moves to the list of retired machines.',
};

/** @param {Machine} machine */
function details({ description, runtimes, corpora, projects, kind, version }) {
  const { cpu, cores, memory_bytes: memory, kernel, architecture, governor } = description;
  /** @type {[string, import('../types.js').Settings][]} */
  const targets = Object.entries(description.targets ?? {});
  return div(
    'columns',
    panel(
      'Hardware',
      facts([
        ['Processor', cpu],
        ['Cores', cores && counted(cores, `${architecture} core`)],
        ['CPU quota', description.cpu_quota && `${description.cpu_quota} of the cores`],
        ['Memory', memory && size(memory)],
        ['System', description.os],
        ['Kernel', kernel],
        ['Runs under', description.emulator],
        ['Antivirus filter', description.antivirus],
        ['Governor', governor],
        ['Huge pages', description.transparent_huge_pages],
        ['benchd', version && `${version}, as ${Object(KINDS)[kind] ?? kind}`],
      ]),
    ),
    panel(
      'Targets and corpora',
      facts([
        ...targets.map(
          ([name, disk]) =>
            /** @type {[string, string]} */ ([
              name,
              disk?.mount
                ? `${disk.file_system} on ${disk.model ?? disk.device}, mounted at ${disk.mount}`
                : 'unknown',
            ]),
        ),
        ['Corpora', corpora?.join(', ')],
        ['Runs the code of', projects?.join(', ')],
        ['Not answering', description.not_answering],
      ]),
    ),
    runtimes.length > 0 &&
      panel(
        'Runtimes',
        facts(
          runtimes.map((runtime) => [
            runtime.name,
            runtime.available ? runtime.version : span('muted', runtime.reason),
          ]),
        ),
      ),
  );
}

/** @param {Machine} machine */
function renameForm({ id, name }) {
  const box = element('input', { value: name, required: true, maxLength: 100 });
  const rename = async () => {
    await send('PATCH', `machines/${id}`, { name: box.value });
    history.replaceState(null, '', `#/machines/${encodeURIComponent(box.value.trim())}`);
    toast('Renamed.');
  };
  const onsubmit = (/** @type {Event} */ event) => event.preventDefault();
  return panel(
    'Rename',
    muted('Its history follows it.'),
    element(
      'form',
      { className: 'filters', onsubmit },
      labelled('Name', box),
      action('Rename', rename, { type: 'submit' }),
    ),
  );
}

/** @param {Machine} machine */
function head(machine) {
  const { id, name, state, kind, offline_since: since } = machine;
  const retired = state === 'retired';
  const retire = () => send('PATCH', `machines/${id}`, { retired: !retired });
  const question = `Retire ${name}? ${Object(RETIRING)[kind]} Its history stays, and you can take it back later.`;
  return pageHead(
    name,
    [badge(state), since && span('', 'since ', timeOf(since)), ...tagsOf(machine)],
    linkButton(withQuery('#/history', { machine: name }), 'History'),
    !retired && kind !== 'imported' && drainButton(machine),
    kind !== 'hub' &&
      (retired
        ? action('Take back', retire)
        : action('Retire', retire, { question, className: 'danger' })),
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, id, signal }) {
  /** @type {Machine} */
  const first = await get(`machines/${encodeURIComponent(id)}`, signal);
  const area = div('stack');
  const load = async () => {
    /** @type {Machine} */
    const machine = await get(`machines/${first.id}`, signal);
    const latest = { machine: machine.name, limit: SHOWN };
    const [jobs, changes] = await Promise.all([
      list(withQuery('jobs', latest), signal),
      list(withQuery('changes', { ...latest, state: 'open', metric: 'all' }), signal),
    ]);
    return { machine, jobs, changes };
  };
  await keepShowing(signal, load, ({ machine, jobs, changes }) => {
    const all = link(withQuery('#/jobs', { machine: machine.name }), 'All its jobs');
    const allChanges = link(withQuery('#/changes', { machine: machine.name }), 'All its changes');
    fill(
      area,
      head(machine),
      details(machine),
      changes.length > 0 &&
        panel(['Recent changes', allChanges], itemList(changes.map(changeItem))),
      panel(['Recent jobs', all], jobs.length ? jobTable(jobs) : empty('It has run none yet.')),
    );
  });
  fill(root, area, renameForm(first));
}
