// Calls to the server that served this page, through POST /rpc/<name>.

import { parsePlain } from './json.js';
import { askForToken, currentToken } from './token.js';

export class CallError extends Error {
  /**
   * @param {string} status A gRPC code's name.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const ERROR_OBJECT =
  /^\{"error":\{"code":\d+,"status":"[A-Z_]+",(?:"not_started":true,)?"message":/;

/** @param {string} text */
function errorFrom(text) {
  /** @type {{error: {status: string, message: string}}} */
  const { error } = JSON.parse(text);
  return new CallError(error.status, error.message);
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
  if (response.ok) return response;
  const text = await response.text();
  // Anything else comes from a proxy.
  if (!ERROR_OBJECT.test(text)) throw new CallError(`HTTP ${response.status}`, text.slice(0, 500));
  const error = errorFrom(text);
  // A method may throw UNAUTHENTICATED too, about credentials of its own.
  if (response.status === 401 && JSON.parse(text).error.not_started) {
    askForToken(currentToken() ? 'The server refused that token.' : '');
  }
  throw error;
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
    // An item may look like an error, which is one only if nothing follows it.
    if (!rest && ERROR_OBJECT.test(lines[lines.length - 1])) rest = `${lines.pop()}\n`;
    onItems(lines);
  }
  if (rest) throw errorFrom(rest);
}
