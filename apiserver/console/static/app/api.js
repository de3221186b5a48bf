// @ts-check
import { parseJSON } from './json.js';
import { credentials } from './credentials.js';
import { queryString } from './route.js';

const ROOT = new URL('../../api/v1/', import.meta.url);

/** The server's refusal. Its status is 0 if no answer came. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message @param {any} [body] */
  constructor(status, message, body) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/**
 * Builds a route under /api/v1, in which each name stays one segment.
 * @param {string[]} segments
 * @param {Record<string, unknown>} [query]
 * @returns {string}
 */
export const route = (segments, query = {}) => segments.map(encodeURIComponent).join('/') + queryString(query);

/**
 * Sends a request, and returns the response if it is a success.
 * @param {string} method
 * @param {string} path
 * @param {{body?: unknown, signal?: AbortSignal, accept?: string}} [options]
 * @returns {Promise<Response>}
 */
export async function send(method, path, { body, signal, accept = 'application/json' } = {}) {
  if (/(^|\/)\.\.?(\/|\?|$)/.test(path.split('?')[0])) {
    throw new Refusal(400, 'A browser cannot ask for something named "." or "..". Use the command line.');
  }
  const { mode, headers } = credentials();
  const response = await fetch(new URL(path, ROOT), {
    method, signal, credentials: mode, redirect: 'manual', body: JSON.stringify(body),
    headers: { Accept: accept, ...headers, ...(body !== undefined && { 'Content-Type': 'application/json' }) },
  }).catch(unanswered);
  if (response.ok) return response;
  if (response.type === 'opaqueredirect') throw new Refusal(401, 'A proxy wants you to sign in.');
  const reply = await response.json().catch(() => null);
  // Such a status without our own body comes from a proxy that cannot reach the server.
  if (!reply && response.status >= 502) unanswered();
  throw new Refusal(response.status, reply?.message ?? `The server answered ${response.status}.`, reply);
}

/**
 * Sends a request, and returns the reply's JSON.
 * @param {Parameters<typeof send>} request
 * @returns {Promise<any>}
 */
export async function call(...request) {
  const text = await (await send(...request)).text().catch(unanswered);
  try {
    return text ? parseJSON(text) : null;
  } catch {
    throw new Refusal(502, 'The answer is not JSON. Is a proxy in the way?');
  }
}

/** @returns {never} */
function unanswered() {
  throw new Refusal(0, 'The server does not answer.');
}
