// One stream from the daemon tells every view when to look again, so nothing polls. A hidden tab
// closes even that.

import { ApiError, events } from './api.js';

/** The daemon says something every 10 seconds. */
const SILENCE_MS = 25000;
const COSTLY_PAUSE_MS = 60000;
const RETRY_MS = 2000;
const LONGEST_RETRY_MS = 10000;
/** A view that is costly to load rests this many times as long before it loads again. */
const REST_FACTOR = 3;

const sleep = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));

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
    await sleep(pause);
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
 * shown and is tried again, unless the thing is gone or the token is refused.
 * @template Data
 * @param {AbortSignal} signal @param {() => Promise<Data>} load @param {(data: Data) => void} show
 * @param {object} [options]
 * @param {(shown: Data) => boolean} [options.followsProgress] whether a job's progress is a reason to load too
 * @param {(shown: Data) => Promise<boolean>} [options.seemsCurrent] a cheap check that puts a costly
 * load off. It may miss a change, so the load still follows within a minute.
 * @returns {Promise<void>}
 */
export async function keepShowing(signal, load, show, { followsProgress, seemsCurrent } = {}) {
  /** @type {{data: Data, text: string, trustedUntil: number} | undefined} */
  let shown;
  let putOff = 0;
  let loading = true;
  let stale = false;
  const refresh = async () => {
    clearTimeout(putOff);
    if (shown && performance.now() < shown.trustedUntil && (await seemsCurrent?.(shown.data))) {
      putOff = setTimeout(onChange, shown.trustedUntil - performance.now());
      return;
    }
    const data = await load();
    const text = JSON.stringify(data);
    if (text !== shown?.text && !signal.aborted) show(data);
    shown = { data, text, trustedUntil: performance.now() + COSTLY_PAUSE_MS };
  };
  const catchUp = async () => {
    for (loading = true; stale && !signal.aborted;) {
      stale = false;
      const began = performance.now();
      const error = await refresh().catch((failure) => failure);
      if (signal.aborted) return;
      if ([401, 403, 404].includes(error?.status)) lab.dispatchEvent(new Event('refused'));
      stale ||= error?.status >= 500;
      const rest = Math.min(REST_FACTOR * (performance.now() - began), LONGEST_RETRY_MS);
      await sleep(error?.status ? RETRY_MS : rest);
    }
    loading = false;
  };
  const onChange = () => {
    stale = true;
    if (!loading) catchUp();
  };
  lab.addEventListener('change', onChange, { signal });
  lab.addEventListener('progress', () => shown && followsProgress?.(shown.data) && onChange(), {
    signal,
  });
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
