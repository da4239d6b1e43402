// The only caller of fetch. Addresses are relative, so the page works under any prefix.

import { clickEnded } from './pointer.js';

export const TOKEN_KEY = 'benchd-token';
const MAX_TRIES = 8;

export class ApiError extends Error {
  /** @param {number} status 0 when the daemon did not answer @param {string} detail @param {string} [field] */
  constructor(status, detail, field) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

/** What the present token may do; `checkAccess` keeps it up to date. */
export const access = { tokens: false, read: false, write: false, run: false };

/** Gets the event `retry` when a change was refused for now, and will be sent again. */
export const busy = new EventTarget();

/** @returns {string | null} */
export function token() {
  return sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY);
}

/** @param {string | null} value @param {boolean} [lasting] beyond this tab */
export function setToken(value, lasting) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN_KEY);
  if (value) (lasting ? localStorage : sessionStorage).setItem(TOKEN_KEY, value);
}

/** @param {string} path @param {RequestInit} options @param {boolean} [judged] a 409 is an answer too @returns {Promise<Response>} */
async function request(path, options, judged) {
  /** @type {HeadersInit} */
  const headers = token() ? { Authorization: `Bearer ${token()}` } : {};
  const ask = () =>
    fetch(`api/v1/${path}`, { ...options, headers }).catch(() => {
      throw new ApiError(0, 'benchd does not answer.');
    });
  let response = await ask();
  for (let tries = 1; options.method && response.status === 503 && tries < MAX_TRIES; tries++) {
    const seconds = Number(response.headers.get('Retry-After') ?? NaN);
    if (Number.isNaN(seconds)) break;
    busy.dispatchEvent(new Event('retry'));
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    response = await ask();
  }
  if (response.ok || (judged && response.status === 409)) return response;
  const problem = await response.json().catch(() => null);
  if (!problem && response.status >= 502) throw new ApiError(0, 'benchd does not answer.');
  throw new ApiError(response.status, problem?.detail ?? `HTTP ${response.status}`, problem?.field);
}

/** Nothing reaches a view that has been left or redrawn meanwhile.
 * @param {string} path @param {RequestInit} options @param {boolean} [judged] @returns {Promise<any>} */
async function requestJson(path, options, judged) {
  const response = await request(path, options, judged);
  const data = response.status === 204 ? null : await response.json();
  await clickEnded();
  options.signal?.throwIfAborted();
  return data;
}

/** @param {string} path @param {AbortSignal} [signal] @returns {Promise<any>} */
export function get(path, signal) {
  return requestJson(path, { signal });
}

/** @param {string} path @param {AbortSignal} signal @returns {Promise<string>} */
export async function getText(path, signal) {
  return (await request(path, { signal })).text();
}

/** A gate that does not pass has the status 409. @param {string} path @param {AbortSignal} signal @returns {Promise<any>} */
export function getJudged(path, signal) {
  return requestJson(path, { signal }, true);
}

/** @param {string} path @param {Blob} body @returns {Promise<any>} */
export function upload(path, body) {
  return requestJson(path, { method: 'POST', body });
}

/** @param {string} path @param {AbortSignal} signal @returns {Promise<any[]>} the first page's items */
export async function list(path, signal) {
  return (await get(path, signal)).items;
}

/** @param {string} method @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] @returns {Promise<any>} */
export function send(method, path, body, signal) {
  return requestJson(path, { method, signal, body: JSON.stringify(body) });
}

/** A link could not carry the token. @param {string} path @param {string} name */
export async function download(path, name) {
  saveFile(await (await request(path, {}, true)).blob(), name);
}

/** @param {Blob} content @param {string} name */
export function saveFile(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {AbortSignal} signal */
export async function checkAccess(signal) {
  const { tokens, roles } = await get('access', signal);
  const [read, write, run] = ['read', 'write', 'run'].map((role) => roles.includes(role));
  Object.assign(access, { tokens, read, write, run });
}

/**
 * The data of server-sent events, and null for a sign of life. EventSource cannot carry a token.
 * @param {string} path @param {AbortSignal} signal @returns {AsyncGenerator<any>}
 */
export async function* events(path, signal) {
  const { body } = await request(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = '';
  for (let read; reader && !(read = await reader.read()).done;) {
    const blocks = (pending + read.value).split('\n\n');
    pending = blocks.pop() ?? '';
    for (const block of blocks) yield JSON.parse(/\ndata: ([^]*)$/.exec(block)?.[1] ?? 'null');
  }
}
