// The machines of a platform or of a job, each against the rest.

import { get, list } from '../api.js';
import { redrawable } from '../components/area.js';
import { exportButtons, metricMenu, select } from '../components/controls.js';
import { answer, div, empty, fill, pageHead, panel, remarks, remember } from '../components/dom.js';
import { membersPanel, outliersPanel, spreadPanel } from '../components/fleet.js';
import { projectMenu } from '../components/origin.js';
import { pageLinks } from '../components/pages.js';
import { withQuery } from '../lib/address.js';
import { capitalised, counted, moment } from '../lib/format.js';
import { whenRunsChange } from '../live.js';

/** @typedef {import('../types.js').Fleet} Fleet */

const UNFINISHED_SHOWN = 10;

/** @param {Fleet} fleet */
function caveats({ notes, not_done: unfinished }) {
  const rest = unfinished.length - UNFINISHED_SHOWN;
  return remarks([
    ...notes.map((note) => `${capitalised(note)}.`),
    ...unfinished
      .slice(0, UNFINISHED_SHOWN)
      .map(
        ({ name, machine, state, error }) =>
          `${name} on ${machine} is not judged: ${error ?? state}`,
      ),
    rest > 0 && `${counted(rest, 'more run')} did not finish.`,
  ]);
}

/** @param {import('../types.js').Screen} screen @returns {Promise<void>} */
export async function mount({ root, query, signal }) {
  const cursor = query.get('cursor');
  /** @type {[import('../types.js').Catalog, import('../types.js').Series[], {items: import('../types.js').Job[], next: string | null}]} */
  const [catalog, series, { items: jobs, next }] = await Promise.all([
    get('catalog', signal),
    list('series?limit=1000', signal),
    get(withQuery('jobs', { state: 'done', parent: 'none', limit: 100, cursor }), signal),
  ]);
  const tags = new Set([...series.flatMap(({ platform }) => platform ?? []), ...catalog.platforms]);
  const choices = new Map([...tags].map((tag) => [`platform:${tag}`, `Platform ${tag}`]));
  for (const { id, title, children, created_at: time } of jobs)
    if (children.length > 1)
      choices.set(`job:${id}`, `${title} on ${children.length} machines, ${moment(time)}`);
  const kind = () => ['job', 'platform'].find((name) => query.has(name));
  const choose = (/** @type {string} */ key) => {
    const [, of, name] = /^(\w+):(.*)$/s.exec(key) ?? [];
    remember(query, { platform: null, job: null, [of]: name });
  };
  // Whoever asks for older jobs is not looking for a platform.
  const first = [...choices.keys()].find((key) => !cursor || key.startsWith('job:'));
  if (!kind() && first) choose(first);
  const head = pageHead(
    'Fleet',
    'Machines that should be alike. Each is judged against the median of the others.',
  );
  const otherJobs = pageLinks('#/fleet', {}, cursor, next, 'jobs');
  if (!kind()) {
    const text = 'Give alike machines the same platform tag, or run one job on several machines.';
    const title = cursor || next ? 'There is no fleet among these jobs' : 'There is no fleet yet';
    return fill(root, head, panel(title, empty(text), otherJobs));
  }

  const [metrics, result] = [div('contents'), div('stack')];
  const load = async (/** @type {AbortSignal} */ own) => {
    const path = withQuery(
      'compare/fleet',
      Object.fromEntries(
        ['platform', 'job', 'project', 'metric'].map((name) => [name, query.get(name)]),
      ),
    );
    /** @type {Fleet} */
    const fleet = await get(path, own);
    const exports = exportButtons(path, 'fleet');
    fill(metrics, metricMenu([...fleet.metrics, 'all'], fleet.metric, setting('metric')));
    fill(
      result,
      fleet.cases.length
        ? [
            answer(fleet.answer),
            outliersPanel(fleet, exports, caveats(fleet)),
            spreadPanel(fleet),
            membersPanel(fleet, query),
          ]
        : panel('There is nothing to judge', caveats(fleet)),
    );
  };
  const draw = redrawable(result, 'This fleet could not be judged', load, signal);
  const setting = (/** @type {string} */ name) => (/** @type {string} */ value) => {
    remember(query, { [name]: value });
    draw();
  };
  const controls = div(
    'filters',
    select('Machines of', [...choices], `${kind()}:${query.get(kind() ?? '')}`, (key) => {
      choose(key);
      draw();
    }),
    projectMenu(catalog.branches, query.get('project'), 'not given', setting('project')),
    metrics,
    otherJobs,
  );
  fill(metrics, metricMenu(['time', 'all'], query.get('metric'), setting('metric')));
  await draw();
  whenRunsChange(signal, () => result.querySelector(':hover, :focus') || draw());
  fill(root, head, controls, result);
}
