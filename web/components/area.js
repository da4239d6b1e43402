// A part of a view that is loaded anew whenever a filter changes.

import { ApiError } from '../api.js';
import { lab } from '../live.js';
import { button, element, fill, panel } from './dom.js';

/**
 * The old figures are marked as stale while the new ones load, and removed if that fails.
 * @param {HTMLElement} area @param {string} failure the heading over an error
 * @param {(signal: AbortSignal) => Promise<unknown>} draw its signal is aborted by the next drawing
 * @param {AbortSignal} signal the view's
 * @param {{wholeView?: boolean}} [options] a whole view leaves the failure of its first drawing to
 * the router, which has a page for it
 * @returns {() => Promise<void>} draws it
 */
export function redrawable(area, failure, draw, signal, { wholeView = false } = {}) {
  let drawing = new AbortController();
  let failed = false;
  let drawn = false;
  const redraw = async () => {
    drawing.abort();
    const own = AbortSignal.any([signal, (drawing = new AbortController()).signal]);
    area.ariaBusy = 'true';
    failed = false;
    try {
      await draw(own);
      drawn = true;
    } catch (error) {
      if (own.aborted) return;
      if (!(error instanceof ApiError) || (wholeView && !drawn)) throw error;
      if (error.status === 401) lab.dispatchEvent(new Event('refused'));
      failed = !error.status || error.status >= 500;
      const problem = element('p', { className: 'problem', role: 'alert' }, error.message);
      fill(area, panel(failure, problem, failed && button('Try again', redraw)));
    } finally {
      if (!own.aborted) area.ariaBusy = null;
    }
  };
  lab.addEventListener('connection', () => failed && lab.connected && redraw(), { signal });
  return redraw;
}
