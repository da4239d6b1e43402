// The jobs, newest first.

import { get } from '../api.js';
import { element, fill, panel, stateLabel } from '../components/dom.js';
import { progressBar } from '../components/progress.js';
import { table } from '../components/table.js';
import { moment } from '../lib/format.js';

/** @typedef {import('../types.js').Job} Job */

// Seldom, because answering takes a little from whatever is being measured.
const REFRESH_MS = 3000;

/** @type {import('../components/table.js').Column<Job>[]} */
const COLUMNS = [
  { heading: 'Job', cell: (job) => element('a', { href: `#/jobs/${job.id}` }, job.title) },
  {
    heading: 'State',
    cell: (job) => (job.state === 'running' ? progressBar(job.progress) : stateLabel(job.state)),
  },
  { heading: 'Cases', cell: (job) => String(job.case_count), number: true },
  { heading: 'Machine', cell: (job) => job.machine },
  { heading: 'Platform', cell: (job) => job.platform },
  { heading: 'Submitted', cell: (job) => moment(job.created_at), number: true },
];

/** @returns {HTMLElement} */
function invitation() {
  const address = new URL('api/v1/jobs?wait=60&format=text', location.href);
  const spec = '{"file_sizes": ["64MiB", "128MiB"], "strategy": ["sync", "async", "tuned"]}';
  return panel(
    element('h2', {}, 'No jobs yet. Submit one:'),
    element('pre', {}, `curl '${address}' \\\n  -d '${spec}'`),
  );
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const cursor = query.get('cursor');
  for (let shown = ''; !signal.aborted; await new Promise((wake) => setTimeout(wake, REFRESH_MS))) {
    if (shown && document.hidden) continue;
    /** @type {import('../types.js').Page<Job>} */
    const page = await get(cursor ? `jobs?cursor=${encodeURIComponent(cursor)}` : 'jobs', signal);
    // Redrawing an unchanged list would take the keyboard's focus away.
    if (shown === JSON.stringify(page)) continue;
    shown = JSON.stringify(page);
    fill(
      root,
      element('h1', {}, 'Jobs'),
      page.items.length ? panel(table(COLUMNS, page.items)) : invitation(),
      page.next && element('a', { href: `#/?cursor=${page.next}` }, 'Older jobs'),
    );
  }
}
