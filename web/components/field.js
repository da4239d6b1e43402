// A form's field with its help, and the message when its value is refused.

import { button, element } from './dom.js';

/** The catalog's texts mark names with backticks. @param {string} text */
function prose(text) {
  return text.split('`').map((part, i) => (i % 2 ? element('code', {}, part) : part));
}

/** @param {string} name @param {string} label @param {HTMLElement} control @param {string} help */
export function field(name, label, control, help) {
  const group = !control.matches('input, select, textarea');
  if (!group) control.id = `field-${name}`;
  control.setAttribute('aria-describedby', `problem-${name} help-${name}`);
  return element(
    group ? 'fieldset' : 'div',
    { className: group || control.matches('textarea') ? 'field wide' : 'field' },
    group ? element('legend', {}, label) : element('label', { htmlFor: control.id }, label),
    control,
    element('p', { className: 'problem', id: `problem-${name}` }),
    element('p', { className: 'fine', id: `help-${name}` }, prose(help)),
  );
}

/**
 * Puts a message beside its field, and clears the others.
 * @param {HTMLElement} form @param {{field?: string, detail: string} | null} problem
 * @returns {Element | null} the field, if there is one
 */
export function showProblem(form, problem) {
  const name = /^\w+/.exec(problem?.field ?? '')?.[0];
  let place = null;
  for (const slot of form.querySelectorAll('.field > .problem')) {
    const here = slot.id === `problem-${name}`;
    slot.textContent = here ? (problem?.detail ?? '') : '';
    slot.previousElementSibling?.setAttribute('aria-invalid', String(here));
    if (!here) continue;
    slot.closest('details')?.setAttribute('open', '');
    place = slot.parentElement;
  }
  return place;
}

/** @param {Element} place a field */
export function goTo(place) {
  place.scrollIntoView({ block: 'center' });
  const control = place.querySelector('input, select, textarea');
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/** Names a field that has a problem, and leads to it. @param {Element} place */
export function pointerTo(place) {
  const label = place.firstElementChild?.textContent;
  return [
    `There is a problem with the field "${label}". `,
    button('Show it', () => goTo(place), { className: 'small' }),
  ];
}
