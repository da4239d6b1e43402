// Hash routing: one view at a time, and what to show when a view cannot load.

import { ApiError, setToken } from './api.js';
import { element } from './components/dom.js';
import * as history from './views/history.js';
import * as job from './views/job.js';
import * as jobs from './views/jobs.js';

const main = /** @type {HTMLElement} */ (document.querySelector('main'));
let current = new AbortController();

/** @returns {HTMLElement} */
function tokenForm() {
  const input = element('input', { type: 'password', required: true, autocomplete: 'off' });
  const form = element(
    'form',
    {},
    element('label', {}, 'Token ', input),
    ' ',
    element('button', {}, 'Sign in'),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    route();
  });
  return form;
}

/** @param {unknown} error @returns {HTMLElement} */
function failure(error) {
  const needsToken = error instanceof ApiError && (error.status === 401 || error.status === 403);
  return element(
    'section',
    { className: 'panel', role: 'alert' },
    element('p', { className: 'problem' }, error instanceof Error ? error.message : String(error)),
    needsToken ? tokenForm() : element('button', { onclick: route }, 'Try again'),
  );
}

/** @returns {Promise<void>} */
async function route() {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  const [path, search] = location.hash.slice(2).split('?');
  const [section, id = ''] = path.split('/');
  const view = section === 'history' ? history : section === 'jobs' && id ? job : jobs;

  for (const link of document.querySelectorAll('nav a')) {
    const here = (link.getAttribute('href') === '#/history') === (view === history);
    link.ariaCurrent = here ? 'page' : null;
  }
  const root = element('div', {}, element('p', { className: 'muted' }, 'Loading…'));
  main.replaceChildren(root);
  try {
    await view.mount({ root, id, query: new URLSearchParams(search), signal });
  } catch (error) {
    if (!signal.aborted) root.replaceChildren(failure(error));
  }
}

addEventListener('hashchange', route);
route();
