// The card that shows the call in hand as a command or a program to copy.

import { card, copyButton, el, fill, messageOf, tabs } from '../dom.js';
import { PROGRAM, SHELL, highlight } from '../highlight.js';
import { Members, writeJson } from '../json.js';
import { currentToken } from '../token.js';
import { fieldsOf } from '../values.js';
import { cpp } from './cpp.js';
import { python } from './python.js';
import { bynameCall, curl, grpcurl } from './shell.js';

/** @import { Json } from '../json.js' */
/** @import { Method } from '../schema.js' */

/**
 * @typedef {{url: string, address: string, tls: boolean, needsToken: boolean}} Server
 *   A command reads the token from BYNAME_TOKEN, so that it is safe to share.
 * @typedef {(method: Method, request: Json, server: Server) => string} Writer
 */

/** @type {Record<string, [Writer, RegExp]>} */
const LANGUAGES = {
  'curl': [curl, SHELL],
  'grpcurl': [grpcurl, SHELL],
  'byname': [bynameCall, SHELL],
  'Python': [python, PROGRAM],
  'C++': [cpp, PROGRAM],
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
 * @param {Method} method
 * @param {() => Json} readRequest Gives a conformed value, or throws.
 */
export function commandsCard(method, readRequest) {
  const names = Object.keys(LANGUAGES)
    .filter((name) => name !== 'curl' || !method.client_streaming);
  let language = names.includes(preferred) ? preferred : names[0];
  const code = el('pre', { className: 'code', tabIndex: 0 });
  const copy = copyButton(code);
  const choice = tabs('Language', names, (name) => {
    language = preferred = name;
    update();
  });
  function update() {
    const [write, pattern] = LANGUAGES[language];
    try {
      const request = withoutDefaults(method, readRequest());
      fill(code, highlight(write(method, request, thisServer()), pattern));
      copy.disabled = false;
    } catch (error) {
      fill(code, el('span', 'muted', `Correct the arguments first: ${messageOf(error)}`));
      copy.disabled = true;
    }
  }
  choice.show(language);
  update();
  const element = card('Copy as', [choice.element, copy], code);
  element.classList.add('commands');
  return { element, update };
}
