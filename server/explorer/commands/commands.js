// The card that shows the call in hand as a command or a program to copy.

import { card, copyButton, el, fill, messageOf, tabs } from '../dom.js';
import { firstFault } from '../faults.js';
import { PROGRAM, SHELL, highlight } from '../highlight.js';
import { Members, writeJson } from '../json.js';
import { callsOverHttp, neededCallbacks } from '../schema.js';
import { currentToken } from '../token.js';
import { fieldsOf } from '../values.js';
import { cpp } from './cpp.js';
import { python } from './python.js';
import { bynameCall, curl, grpcurl } from './shell.js';
import { typescript } from './typescript.js';

/** @import { Json } from '../json.js' */
/** @import { Method } from '../schema.js' */

/**
 * @typedef {{url: string, address: string, tls: boolean, needsToken: boolean}} Server
 *   A command reads the token from BYNAME_TOKEN, so that it is safe to share.
 * @typedef {(method: Method, request: Json, server: Server, self: string) => string} Writer
 *   `self` is the object of a method that reads a stream, and otherwise empty. A writer throws,
 *   with a sentence to show, if its language cannot make the same call.
 */

/** @param {Method} method */
const needsNoCallback = (method) => neededCallbacks(method).length === 0;
/**
 * These clients stream only to an object that they got themselves.
 * @param {Method} method
 */
const streamsToNoObject = (method) => !(method.takes_self && method.client_streaming);

/** @type {Record<string, {write: Writer, colours: RegExp, calls: (method: Method) => boolean}>} */
const LANGUAGES = {
  'curl': { write: curl, colours: SHELL, calls: callsOverHttp },
  'grpcurl': { write: grpcurl, colours: SHELL, calls: needsNoCallback },
  'byname': { write: bynameCall, colours: SHELL, calls: needsNoCallback },
  'Python': { write: python, colours: PROGRAM, calls: streamsToNoObject },
  'TypeScript': {
    write: typescript,
    colours: PROGRAM,
    calls: (method) => callsOverHttp(method) && !method.built_in,
  },
  'C++': { write: cpp, colours: PROGRAM, calls: streamsToNoObject },
};

/** It carries over from one method to the next. */
let preferred = 'curl';

/** @returns {Server} */
function thisServer() {
  const tls = location.protocol === 'https:';
  return {
    url: new URL('.', location.href).href,
    address: `${location.hostname}:${location.port || (tls ? 443 : 80)}`,
    tls,
    needsToken: currentToken() !== '',
  };
}

/**
 * @param {Method} method
 * @param {Json} request
 */
function withoutDefaults(method, request) {
  if (method.client_streaming) return request;
  return new Members(fieldsOf(method.request, request)
    .filter(([{ initial = null, required }, value]) =>
      required || writeJson(value) !== writeJson(initial))
    .map(([field, value]) => [field.name, value]));
}

/**
 * Throws unless the arguments are fit to be copied.
 * @param {Method} method
 * @param {() => Json} readRequest
 */
function checkedRequest(method, readRequest) {
  try {
    const request = withoutDefaults(method, readRequest());
    const given = fieldsOf(method.request, request).map(([field]) => field);
    const missing = !method.client_streaming && method.request.fields.find((field) =>
      field.required && field.type.kind !== 'callback' && !given.includes(field));
    const fault = missing ? new Error(`${missing.name}: required`)
      : firstFault(method.request, request);
    if (fault) throw fault;
    return request;
  } catch (error) {
    throw new Error(`Correct the arguments first: ${messageOf(error)}`);
  }
}

/**
 * @param {Method} method
 * @param {() => Json} readRequest Gives a conformed value, or throws.
 * @param {string} self The object that the address names, if any.
 */
export function commandsCard(method, readRequest, self) {
  const names = Object.keys(LANGUAGES).filter((name) => LANGUAGES[name].calls(method));
  const streamsTo = streamsToNoObject(method) ? '' : self || 'REFERENCE';
  let language = names.includes(preferred) ? preferred : names[0];
  const code = el('pre', { className: 'code', tabIndex: 0 });
  const copy = copyButton(code);
  const choice = tabs('Language', names, (name) => {
    language = preferred = name;
    update();
  });
  function update() {
    const { write, colours } = LANGUAGES[language];
    try {
      const request = checkedRequest(method, readRequest);
      fill(code, highlight(write(method, request, thisServer(), streamsTo), colours));
      copy.disabled = false;
    } catch (error) {
      fill(code, el('span', 'muted', messageOf(error)));
      copy.disabled = true;
    }
  }
  choice.show(language);
  update();
  const element = card('Copy as', [choice.element, copy], code);
  element.classList.add('commands');
  return { element, update };
}
