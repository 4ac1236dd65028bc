// A call as a program for the C++ client. The caller's own structs are unknown here, so a call with
// anything but numbers, booleans and strings goes as `byname::Json`.

import { Digits, isVisible, quote, writeJson } from '../json.js';
import { isInteger, isNumber, neededCallbacks } from '../schema.js';
import { elementsOf, fieldsOf } from '../values.js';

/** @import { Json } from '../json.js' */
/** @import { Method, Type } from '../schema.js' */
/** @import { Writer } from './commands.js' */

/** @param {Type} type */
function plainType(type) {
  if (isInteger(type)) return type.kind === 'uint64' ? 'std::uint64_t' : 'std::int64_t';
  if (type.kind === 'string') return 'std::string';
  return ['void', 'bool', 'float', 'double'].includes(type.kind) ? type.kind : null;
}

/**
 * Null if the value has no simple literal.
 * @param {Type} type
 * @param {Json} value
 */
function literal(type, value) {
  if (type.kind === 'bool') return `${value}`;
  if (type.kind === 'string' && typeof value === 'string' && isVisible(value)) return quote(value);
  if (!isNumber(type) || !(value instanceof Digits)) return null;
  if (!isInteger(type)) return value.text.replace(/^-?\d+$/, '$&.0');
  return /^-?\d{1,18}$/.test(value.text) ? value.text : null;
}

/** @param {Json} value */
function jsonLiteral(value) {
  const text = writeJson(value);
  let fence = '';
  for (let n = 1; text.includes(`)${fence}"`); n++) fence = `json${n}`;
  return `byname::Json{R"${fence}(${text})${fence}"}`;
}

/**
 * Null unless all of its types are plain.
 * @param {Type} callback
 */
function lambda(callback) {
  const [result, ...parameters] =
    [callback.element, ...callback.key.fields.map(({ type }) => type)].map(plainType);
  if (!result || parameters.includes(null)) return null;
  return `[](${parameters.join(', ')}) ${result === 'void' ? '{}' : `{ return ${result}(); }`}`;
}

/**
 * @param {Method} method
 * @param {Json} request
 */
function writeStream(method, request) {
  return [
    `auto stream = client.open<byname::Json, byname::Json>(${quote(method.name)});`,
    ...elementsOf(request).map((item) => `stream.write(${jsonLiteral(item)});`),
    'stream.close();',
    String.raw`for (const auto& reply : stream) std::cout << reply.text << '\n';`,
  ];
}

/**
 * @param {Method} method
 * @param {Json} request
 */
function call(method, request) {
  const callbacks = neededCallbacks(method);
  const named = [
    ...fieldsOf(method.request, request).map(([field, value]) =>
      [field.name, literal(field.type, value)]),
    ...callbacks.map(({ name, type }) => [name, lambda(type)]),
  ].map(([name, text]) => text && `byname::arg(${quote(`${name}`)}) = ${text}`);
  const plain = named.includes(null) ? null : plainType(method.reply);
  const typed = plain === 'void' && method.server_streaming ? null : plain;
  if (!typed && callbacks.length > 0) {
    throw new Error('JSON cannot carry a callback, so in C++ this call needs your own types.');
  }
  const given = [quote(method.name), ...(typed ? named : [jsonLiteral(request)])];
  const listed = given.join(', ').length <= 50 ? given.join(', ')
    : `\n      ${given.join(',\n      ')}`;
  const rest = `<${typed ?? 'byname::Json'}>(${listed});`;
  const print = `${typed ? '' : '.text'} << '\\n';`;
  if (method.server_streaming) {
    return [`auto items = client.stream${rest}`,
      `for (const auto& item : items) std::cout << item${print}`];
  }
  if (typed === 'void') return [`client.call${rest}`];
  return [`const auto result = client.call${rest}`, `std::cout << result${print}`];
}

/** @type {Writer} */
export function cpp(method, request, server) {
  const options = [server.needsToken && '.token = std::getenv("BYNAME_TOKEN")',
    server.tls && '.tls = true'].filter(Boolean).join(', ');
  const statements = [
    `byname::Client client(${quote(server.address)}${options && `, {${options}}`});`,
    ...(method.client_streaming ? writeStream : call)(method, request),
  ];
  return ['#include <byname/client.hpp>', '#include <iostream>', '', 'int main() {',
    ...statements.map((statement) => `  ${statement}`), '}'].join('\n');
}
