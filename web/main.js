// Hash routing: one view at a time, and what to show when there can be none.

import { ApiError, TOKEN_KEY, access, busy, checkAccess, setToken } from './api.js';
import { toast } from './components/controls.js';
import { button, div, element, fill, link, notice } from './components/dom.js';
import { forgetPages } from './components/pages.js';
import { setUpTheme } from './components/theme.js';
import { lab, startFollowing, stopFollowing } from './live.js';
import * as changes from './views/changes.js';
import * as compare from './views/compare.js';
import * as fleet from './views/fleet.js';
import * as gate from './views/gate.js';
import * as history from './views/history.js';
import * as importForm from './views/import.js';
import * as job from './views/job.js';
import * as jobs from './views/jobs.js';
import * as machine from './views/machine.js';
import * as machines from './views/machines.js';
import * as newJob from './views/new-job.js';
import * as overview from './views/overview.js';
import * as run from './views/run.js';
import * as schedules from './views/schedules.js';
import { signInForm } from './views/sign-in.js';

/** @type {Record<string, {mount: (screen: import('./types.js').Screen) => Promise<void>}>} */
const VIEWS = {
  '': overview,
  new: newJob,
  jobs,
  'jobs/': job,
  'runs/': run,
  history,
  changes,
  compare,
  gate,
  fleet,
  import: importForm,
  machines,
  'machines/': machine,
  schedules,
};

const part = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const main = part('main');
let current = new AbortController();
let failed = false;

/** @param {unknown} error @returns {HTMLElement} */
function failure(error) {
  const status = error instanceof ApiError ? error.status : 500;
  const title = { 0: 'Disconnected', 404: 'Not found' }[status] ?? 'That did not work';
  return notice(
    element('h1', {}, title),
    element('p', { role: 'alert' }, error instanceof Error ? error.message : String(error)),
    status === 404 ? link('#/', 'Go to the overview') : button('Try again', route),
  );
}

/** @param {HTMLElement} root @param {AbortSignal} signal */
async function mountView(root, signal) {
  const [, section = '', id = '', search] =
    /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  for (const item of document.querySelectorAll('nav a')) {
    const here = item.getAttribute('href') === `#/${section === 'runs' ? 'jobs' : section}`;
    item.ariaCurrent = here ? 'page' : null;
  }
  await checkAccess(signal);
  part('#sign-out').hidden = !access.tokens || !access.read;
  if (!access.read) {
    stopFollowing();
    return fill(root, signInForm(route));
  }
  startFollowing();
  const name = id ? `${section}/` : section;
  if (!Object.hasOwn(VIEWS, name)) throw new ApiError(404, 'The dashboard has no such page.');
  const query = new URLSearchParams(search);
  await VIEWS[name].mount({ root, id: decodeURIComponent(id), query, signal });
}

/** @returns {Promise<void>} */
async function route() {
  current.abort();
  const { signal } = (current = new AbortController());
  // A question belongs to the view that asked it.
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
  forgetPages();
  const loading = element('p', { className: 'unseen', role: 'status' }, 'Loading');
  const root = div('view', div('loading', loading, div(''), div(''), div('')));
  fill(main, root);
  failed = false;
  try {
    await mountView(root, signal);
  } catch (error) {
    if (signal.aborted) return;
    failed = true;
    fill(root, failure(error));
    if (error instanceof ApiError && !error.status) startFollowing();
    else if (!(error instanceof ApiError)) console.error(error);
  }
  if (!signal.aborted) document.title = `${root.querySelector('h1')?.textContent} · benchd`;
}

busy.addEventListener('retry', () => toast('benchd is busy. Trying again…'));
lab.addEventListener('refused', route);
lab.addEventListener('connection', () => {
  document.body.classList.toggle('disconnected', !lab.connected);
  part('#connection').textContent = lab.connected
    ? ''
    : 'No connection to benchd. What you see may be out of date. Trying again…';
  if (lab.connected && failed) route();
});
document.addEventListener('visibilitychange', () =>
  document.hidden || !access.read ? stopFollowing() : startFollowing(),
);
addEventListener('hashchange', () => {
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  route();
});
// Another tab signed in or out.
addEventListener('storage', ({ key }) => key === TOKEN_KEY && route());
part('#skip').onclick = () => main.focus();
part('#sign-out').onclick = () => {
  setToken(null);
  route();
};
setUpTheme(part('#theme'));
route();
