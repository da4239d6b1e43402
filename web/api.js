// The only caller of fetch. Addresses are relative, so the page works under any prefix.

const TOKEN_KEY = 'benchd-token';

export class ApiError extends Error {
  /** @param {number} status 0 when the daemon did not answer @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @param {string} token */
export function setToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** @param {string} path @param {RequestInit} options @returns {Promise<Response>} */
async function request(path, options) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  /** @type {HeadersInit} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/v1/${path}`, { ...options, headers }).catch(() => {
    throw new ApiError(0, 'benchd does not answer.');
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? response.statusText);
}

/** @param {string} path @param {AbortSignal} signal @returns {Promise<any>} */
export async function get(path, signal) {
  return (await request(path, { signal })).json();
}

/** @param {string} path @param {AbortSignal} signal @returns {Promise<any>} */
export async function post(path, signal) {
  return (await request(path, { signal, method: 'POST' })).json();
}

/**
 * Server-sent events. EventSource cannot carry a token, so they are read by hand.
 * @param {string} path @param {AbortSignal} signal
 * @returns {AsyncGenerator<{name: string, data: any}>}
 */
export async function* events(path, signal) {
  const { body } = await request(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = '';
  for (let read; reader && !(read = await reader.read()).done;) {
    const blocks = (pending + read.value).split('\n\n');
    pending = blocks.pop() ?? '';
    for (const block of blocks) {
      const match = /^event: (\w+)\ndata: ([^]*)$/.exec(block);
      if (match) yield { name: match[1], data: JSON.parse(match[2]) };
    }
  }
}
