// A call as a command line for a POSIX shell.

import { isVisible, writeJson } from '../json.js';
import { splitName, wrapsValue } from '../schema.js';
import { elementsOf, fieldsOf, textOf } from '../values.js';
import { protobufMessage } from './protobuf_json.js';

/** @import { Json } from '../json.js' */
/** @import { Type } from '../schema.js' */
/** @import { Writer } from './commands.js' */

const AUTHORIZATION = '-H "authorization: Bearer $BYNAME_TOKEN"';

/** @param {string} text */
const word = (text) =>
  (/^[\w.,:/+-][\w.,:/=+-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/**
 * On one line if it is short, else on a line for each group of words.
 * @param {...(string | false)[]} groups
 */
function command(...groups) {
  const lines = groups.map((words) => words.filter(Boolean).join(' ')).filter(Boolean);
  return lines.join(lines.join(' ').length <= 100 ? ' ' : ' \\\n  ');
}

/** @type {Writer} */
export function curl(method, request, server) {
  return command(
    ['curl', method.server_streaming && '-N', word(`${server.url}rpc/${method.name}`)],
    [server.needsToken && AUTHORIZATION],
    ['--json', word(writeJson(request))]);
}

/** @type {Writer} */
export function grpcurl(method, request, server, self) {
  const messages = method.client_streaming
    ? elementsOf(request).map((item) => protobufMessage(method.request.element, item))
    : [protobufMessage(method.request, request)];
  return command(
    ['grpcurl', !server.tls && '-plaintext', server.needsToken && AUTHORIZATION],
    [self !== '' && `-H ${word(`byname-self: ${self}`)}`],
    ['-d', word(messages.map((message) => writeJson(message)).join(' '))],
    [word(server.address), splitName(method.name).join('/')]);
}

/**
 * Whether `byname call` reads the value's text, as one word, back as that value.
 * @param {Type} type
 * @param {Json} value
 * @returns {boolean}
 */
function fitsWord(type, value) {
  if (type.kind === 'optional') {
    return value !== null && !wrapsValue(type) && fitsWord(type.element, value);
  }
  return !['bytes', 'json', 'array'].includes(type.kind) && isVisible(textOf(value));
}

/** @type {Writer} */
export function bynameCall(method, request, server, self) {
  const start = ['byname call', server.tls && '--tls', word(server.address), method.name];
  const given = method.client_streaming ? [] : fieldsOf(method.request, request);
  if (!method.client_streaming && given.every(([field, value]) => fitsWord(field.type, value))) {
    return command(start,
      ...given.map(([field, value]) => [`${field.name}=${word(textOf(value))}`]));
  }
  const inputs = method.client_streaming ? elementsOf(request) : [request];
  return command([String.raw`printf '%s\n'`, ...inputs.map((input) => word(writeJson(input))), '|'],
    [...start, self ? word(self) : '--data -']);
}
