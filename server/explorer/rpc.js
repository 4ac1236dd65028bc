// Calls to the server that served this page, through POST /rpc/<name>.

import { Members, parseJson, parsePlain } from './json.js';
import { currentToken, noteAccepted, noteRefused } from './token.js';

/** @import { Json } from './json.js' */

export class CallError extends Error {
  /**
   * @param {string} status A gRPC code's name.
   * @param {string} message
   * @param {{type: string, value: Json}[]} details
   */
  constructor(status, message, details = []) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

const ERROR_OBJECT = /^\{"error":\{"code":\d+,"status":"[A-Z_]+",/;

/** @param {string} text */
function errorFrom(text) {
  const error = /** @type {Members} */ (/** @type {Members} */ (parseJson(text)).get('error'));
  const details = /** @type {Members[]} */ (error.get('details') ?? []).map((detail) => ({
    type: `${detail.get('type')}`,
    // The server could only pass it on, if it has no value.
    value: detail.get('value') ?? new Members([['protobuf', detail.get('protobuf') ?? '']]),
  }));
  return new CallError(`${error.get('status')}`, `${error.get('message')}`, details);
}

/**
 * @param {Response} response One that is not the server's.
 * @param {string} text
 */
function proxyError({ status, statusText, headers }, text) {
  const said = headers.get('content-type')?.startsWith('text/plain') && text.trim().slice(0, 200);
  return new CallError(`HTTP ${status}`,
    `a proxy answered ${`${status} ${statusText}`.trim()} in place of the server` +
    (said ? `: ${said}` : ''));
}

/**
 * Waits until the browser has a connection to spare. A request cannot show that it waits for one,
 * as a stream's response begins only with its first item. So a small one goes ahead.
 * @param {AbortSignal} signal
 */
export async function freeConnection(signal) {
  const [page] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType('navigation'));
  if (!page?.nextHopProtocol.startsWith('http/1')) return;
  // The call itself will report any failure.
  await fetch('explorer/icon.svg', { method: 'HEAD', cache: 'no-store', signal }).catch(() => {});
}

/**
 * Gives a successful response, or throws. A refusal for want of a token also asks for one.
 * @param {string} name
 * @param {string} body
 * @param {AbortSignal} [signal]
 */
export async function post(name, body, signal) {
  const headers = new Headers({ 'content-type': 'application/json' });
  if (currentToken()) headers.set('authorization', `Bearer ${currentToken()}`);
  const response = await fetch(`rpc/${encodeURIComponent(name)}`,
    { method: 'POST', headers, body, signal }).catch((failure) => {
    throw signal?.aborted ? failure : new CallError('UNAVAILABLE', 'the server cannot be reached');
  });
  if (response.ok && response.headers.get('content-type')?.includes('json')) {
    noteAccepted();
    return response;
  }
  const text = await response.text();
  if (!ERROR_OBJECT.test(text)) throw proxyError(response, text);
  // A method may throw UNAUTHENTICATED too, about credentials of its own.
  if (response.status === 401 && JSON.parse(text).error.not_started) noteRefused();
  throw errorFrom(text);
}

/**
 * Calls a built-in method, for the page's own use.
 * @param {string} name
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
export async function ask(name, request = {}, signal) {
  return parsePlain(await (await post(name, JSON.stringify(request), signal)).text());
}

/**
 * Hands on a stream's items as they arrive, and throws if it ends in an error.
 * @param {Response} response
 * @param {(lines: string[]) => void} onItems
 */
export async function readStream(response, onItems) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
    rest += chunk;
    if (!chunk.includes('\n')) continue;
    const lines = rest.split('\n');
    rest = lines.pop() ?? '';
    // Only the line that ends a failed stream ends in a space.
    const failure = lines.at(-1)?.endsWith(' ') && lines.pop();
    onItems(lines);
    if (failure) throw errorFrom(failure);
  }
  if (rest) throw new Error('its last item is incomplete');
}
