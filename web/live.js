// One stream from the daemon tells every view when to look again, so nothing polls. A hidden tab
// closes even that.

import { ApiError, events } from './api.js';

/** The daemon says something every 10 seconds. */
const SILENCE_MS = 25000;
const COSTLY_PAUSE_MS = 60000;
const LONGEST_RETRY_MS = 10000;

/** Fires `change`, `progress`, `connection` and `refused`. */
export const lab = Object.assign(new EventTarget(), {
  connected: true,
  /** @type {Record<string, import('./types.js').Progress>} by job */
  progress: {},
});

/** @type {AbortController | null} */
let following = null;

/** @param {boolean} connected */
function setConnected(connected) {
  if (lab.connected === connected) return;
  lab.connected = connected;
  lab.dispatchEvent(new Event('connection'));
}

/** @param {AbortSignal} signal @returns {Promise<void>} when the stream ends */
async function listen(signal) {
  const stream = new AbortController();
  const close = () => stream.abort();
  signal.addEventListener('abort', close, { signal: stream.signal });
  let watchdog = setTimeout(close, SILENCE_MS);
  let revision = null;
  try {
    for await (const data of events('events', stream.signal)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(close, SILENCE_MS);
      setConnected(true);
      if (!data) continue;
      lab.progress = data.progress;
      if (data.revision !== revision) lab.dispatchEvent(new Event('change'));
      revision = data.revision;
      lab.dispatchEvent(new Event('progress'));
    }
  } finally {
    clearTimeout(watchdog);
    close();
  }
}

/** @param {AbortSignal} signal */
async function keepListening(signal) {
  for (let pause = 0; !signal.aborted;) {
    const error = await listen(signal).catch((failure) => failure);
    if (signal.aborted) return;
    if (error instanceof ApiError && [401, 403].includes(error.status)) {
      stopFollowing();
      setConnected(true);
      lab.dispatchEvent(new Event('refused'));
      return;
    }
    pause = lab.connected ? 500 : Math.min(2 * pause + 500, LONGEST_RETRY_MS);
    setConnected(false);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

export function startFollowing() {
  if (following || document.hidden) return;
  following = new AbortController();
  keepListening(following.signal);
}

export function stopFollowing() {
  following?.abort();
  following = null;
}

/**
 * Loads now and after each change in the lab, and shows what is new. A later failure leaves what is
 * shown, unless the thing is gone.
 * @template Data
 * @param {AbortSignal} signal @param {() => Promise<Data>} load @param {(data: Data) => void} show
 * @returns {Promise<void>}
 */
export async function keepShowing(signal, load, show) {
  let shown = '';
  let loading = true;
  let stale = false;
  const refresh = async () => {
    const data = await load();
    const text = JSON.stringify(data);
    if (text !== shown && !signal.aborted) show(data);
    shown = text;
  };
  const catchUp = async () => {
    for (loading = true; stale && !signal.aborted;) {
      stale = false;
      await refresh().catch((error) => {
        if (error.status === 404 && !signal.aborted) lab.dispatchEvent(new Event('refused'));
      });
    }
    loading = false;
  };
  const onChange = () => {
    stale = true;
    if (!loading) catchUp();
  };
  lab.addEventListener('change', onChange, { signal });
  await refresh();
  catchUp();
}

/** For views that are costly to draw: after a change, at most once in a while.
 * @param {AbortSignal} signal @param {() => unknown} redraw */
export function whenRunsChange(signal, redraw) {
  let timer = 0;
  const later = () => {
    timer = 0;
    if (!signal.aborted) redraw();
  };
  lab.addEventListener('change', () => (timer ||= setTimeout(later, COSTLY_PAUSE_MS)), { signal });
}
