// Search and pages for a list that the browser holds whole, and links to the pages of a longer one.

import { withQuery } from '../lib/address.js';
import { count } from '../lib/format.js';
import { button, div, element, empty, fill, linkButton, span } from './dom.js';

export const SHORT = 12;
const PAGE = 25;

/** By the list's label, so that a list which is drawn again stays where it was.
 * @type {Map<string, {sought: string, page: number}>} */
const places = new Map();

export function forgetPages() {
  places.clear();
}

/** For a list that the daemon gives a page at a time.
 * @param {string} view its address @param {import('../lib/address.js').Parameters} filters
 * @param {string | null} cursor of this page @param {string | null} next @param {string} [noun] */
export function pageLinks(view, filters, cursor, next, noun = '') {
  return div(
    'actions pager',
    cursor && linkButton(withQuery(view, filters), `Newest ${noun}`.trim()),
    next && linkButton(withQuery(view, { ...filters, cursor: next }), `Older ${noun}`.trim()),
  );
}

/**
 * A short list gets no controls.
 * @template Item @param {string} label unique in its view @param {Item[]} items
 * @param {(item: Item) => string | null} textOf @param {(some: Item[]) => import('./dom.js').Child} draw
 */
export function paged(label, items, textOf, draw) {
  if (items.length <= SHORT) return div('pages', draw(items));
  const place = places.get(label) ?? { sought: '', page: 0 };
  places.set(label, place);
  const [area, pager] = [div('pages'), div('actions')];
  /** @type {string[] | undefined} */
  let texts;
  const matches = () => {
    const words = place.sought.toLowerCase().match(/\S+/g);
    if (!words) return items;
    const all = (texts ??= items.map((item) => textOf(item)?.toLowerCase() ?? ''));
    return items.filter((_, i) => words.every((word) => all[i].includes(word)));
  };
  const show = (page = place.page) => {
    const found = matches();
    const last = Math.max(0, Math.ceil(found.length / PAGE) - 1);
    place.page = Math.min(page, last);
    const start = place.page * PAGE;
    const some = found.slice(start, start + PAGE);
    const turn = (/** @type {string} */ text, /** @type {number} */ to) =>
      button(text, () => show(to), {
        className: 'small',
        ariaLabel: `${text} page of ${label}`,
        disabled: to < 0 || to > last,
      });
    fill(area, some.length ? draw(some) : empty('Nothing matches.'));
    fill(
      pager,
      last > 0 && [
        span(
          'fine',
          `${count(start + 1)} to ${count(start + some.length)} of ${count(found.length)}`,
        ),
        turn('Previous', place.page - 1),
        turn('Next', place.page + 1),
      ],
    );
  };
  const oninput = () => {
    place.sought = box.value;
    show(0);
  };
  const ariaLabel = `Find among ${label}`;
  const box = element('input', {
    type: 'search',
    value: place.sought,
    placeholder: ariaLabel,
    ariaLabel,
    oninput,
    // Within a form, Enter would submit that.
    onkeydown: (event) => event.key !== 'Enter',
  });
  show();
  return div('pages', div('spread page-tools', box, pager), area);
}
