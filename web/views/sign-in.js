import { setToken, token } from '../api.js';
import { labelled } from '../components/controls.js';
import { element, muted, notice } from '../components/dom.js';

/** @param {() => void} onDone @returns {HTMLElement} */
export function signInForm(onDone) {
  const refused = Boolean(token());
  setToken(null);
  const secret = element('input', {
    type: 'password',
    required: true,
    // A header holds nothing else.
    pattern: '\\s*[!-~]+\\s*',
    autocomplete: 'current-password',
  });
  const lasting = element('input', { type: 'checkbox' });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    setToken(secret.value.trim(), lasting.checked);
    onDone();
  };
  queueMicrotask(() => secret.focus());
  return notice(
    element('h1', {}, 'Sign in'),
    muted("This benchd asks for a token. Its administrator has them, in the daemon's token file."),
    element(
      'form',
      { className: 'stack', onsubmit },
      labelled('Token', secret),
      refused &&
        element('p', { className: 'problem', role: 'alert' }, 'That token may not read here.'),
      element('label', {}, lasting, ' Stay signed in on this device'),
      element('button', { className: 'primary' }, 'Sign in'),
    ),
  );
}
