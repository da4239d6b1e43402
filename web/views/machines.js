// The lab's machines, and how to add one.

import { access, list } from '../api.js';
import {
  badge,
  div,
  element,
  empty,
  fill,
  linkButton,
  muted,
  pageHead,
  panel,
} from '../components/dom.js';
import { drainButton, hardwareOf, machineLink, tagsOf } from '../components/lists.js';
import { table } from '../components/table.js';
import { inNameOrder } from '../lib/format.js';
import { keepShowing } from '../live.js';

/** @typedef {import('../types.js').Machine} Machine */

/** @param {Machine} machine @returns {boolean} */
function takesJobs({ state }) {
  return state !== 'retired' && state !== 'imported';
}

/** @param {Machine} machine @returns {string} */
function runtimesOf({ runtimes }) {
  return runtimes.flatMap(({ name, available }) => (available ? name : [])).join(', ');
}

/** @type {import('../components/table.js').Column<Machine>[]} */
const COLUMNS = [
  {
    heading: 'Machine',
    order: ({ name }) => name,
    cell: (machine) => [machineLink(machine.name), ...tagsOf(machine)],
    style: 'name',
  },
  { heading: 'State', order: ({ state }) => state, cell: ({ state }) => badge(state) },
  { heading: 'Hardware', cell: ({ description }) => hardwareOf(description), style: 'minor' },
  {
    heading: 'System',
    cell: ({ description: { os, kernel } }) => [os, kernel].join(' '),
    style: 'minor',
  },
  { heading: 'Runtimes', cell: runtimesOf, style: 'minor' },
  {
    heading: 'Actions',
    unseen: true,
    cell: (machine) => takesJobs(machine) && drainButton(machine),
    style: 'number',
  },
];

function joinPanel() {
  const hub = new URL('.', location.href).href.replace(/\/$/, '');
  const command = `benchd --join ${hub} --name NAME --platform TAG${access.tokens ? ' --token-file FILE' : ''}`;
  return panel(
    'Add a machine',
    muted(
      access.tokens
        ? "Run this on it, with a file that has the hub's agent token. It opens no port."
        : 'Run this on it. To be reached from other hosts, the hub needs --listen and --token-file first.',
    ),
    div('code', element('pre', {}, element('code', {}, command))),
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export function mount({ root, query, signal }) {
  return keepShowing(
    signal,
    () => list('machines?limit=1000', signal),
    (/** @type {Machine[]} */ machines) => {
      machines.sort((a, b) => inNameOrder(a.name, b.name));
      const retired = machines.filter(({ state }) => state === 'retired');
      const imported = machines.filter(({ state }) => state === 'imported');
      const present = machines.filter(takesJobs);
      fill(
        root,
        pageHead(
          'Machines',
          'A drained machine finishes its job and takes no more.',
          machines.length > 1 && linkButton('#/compare', 'Compare them'),
        ),
        panel(
          'In the lab',
          present.length
            ? table('Machines', COLUMNS, present, { query })
            : empty('None has joined yet.'),
        ),
        imported.length > 0 &&
          panel('Known from imports', table('Imported machines', COLUMNS, imported)),
        retired.length > 0 && panel('Retired', table('Retired machines', COLUMNS, retired)),
        joinPanel(),
      );
    },
  );
}
