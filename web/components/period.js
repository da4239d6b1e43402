// The first and the last day of a chart, which the address holds as `from` and `to`.

import { labelled } from './controls.js';
import { div, element, remember } from './dom.js';

const DAYS = { min: '1970-01-02', max: '2199-12-31' };
const ENDS = { from: ['From', '00:00'], to: ['To', '23:59:59.999'] };

/** @param {string | null} time @returns {string} its local day, as a date field wants it */
function dayOf(time) {
  const date = new Date(time ?? NaN);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
}

/** @param {URLSearchParams} query @returns {string} */
function problemWith(query) {
  const wrong = Object.keys(ENDS).find((name) => query.has(name) && !dayOf(query.get(name)));
  if (wrong) return `"${query.get(wrong)}" is not a date, so it is ignored.`;
  const [from, to] = Object.keys(ENDS).map((name) => Date.parse(query.get(name) ?? ''));
  return from > to ? 'From is later than To, so the period is empty.' : '';
}

/** @param {URLSearchParams} query @param {() => void} onChange @returns its element, and a function that makes it show the address */
export function periodFields(query, onChange) {
  const problem = element('p', { className: 'problem', role: 'alert' });
  const fields = Object.entries(ENDS).map(([name, [label, time]]) => {
    const box = element('input', { type: 'date', name, ...DAYS });
    const complain = () => {
      if (!box.validity.valid)
        problem.textContent = `${label} needs a day of the calendar between 1970 and 2199.`;
      return !box.validity.valid;
    };
    box.onblur = complain;
    box.onchange = () => {
      if (complain()) return;
      remember(query, { [name]: box.value && new Date(`${box.value}T${time}`).toISOString() });
      problem.textContent = problemWith(query);
      onChange();
    };
    return { box, node: labelled(label, box) };
  });
  const draw = () => {
    for (const { box } of fields) box.value = dayOf(query.get(box.name));
    problem.textContent = problemWith(query);
  };
  draw();
  return {
    node: div(
      'filters',
      fields.map(({ node }) => node),
      problem,
    ),
    draw,
  };
}
