// A call as a program for the client that `byname schema --typescript` writes.

import { Digits, Members, quote, writeJson } from '../json.js';
import { isChar, isNumber, numberTypeOf, splitName, wrapsValue } from '../schema.js';
import { decodeBase64 } from '../spellings.js';
import { elementsOf, entriesOf, fieldsOf, heldBy, textOf } from '../values.js';
import { bracketed } from './layout.js';

/** @import { Json } from '../json.js' */
/** @import { Field, Type } from '../schema.js' */
/** @import { Writer } from './commands.js' */

/** @param {string[]} parts */
const array = (parts) => bracketed('[]', parts, '  ');

/** @param {string[][]} members Each a name and an expression. */
function object(members) {
  /** @param {string} name */
  function key(name) {
    // Any other spelling would set the object's prototype.
    if (name === '__proto__') return '["__proto__"]';
    return /^[a-z_]\w*$/i.test(name) ? name : quote(name);
  }
  if (members.length === 0) return '{}';
  return bracketed(['{ ', ' }'], members.map(([name, text]) => `${key(name)}: ${text}`), '  ');
}

/**
 * The client adds an underscore to `then`, which `await` would call.
 * @param {string} dotted
 */
const members = (dotted) => dotted.replace(/\bthen_*\b/g, '$&_');

/**
 * Free-form JSON.
 * @param {Json} value
 * @returns {string}
 */
function plainValue(value) {
  if (Array.isArray(value)) return array(value.map(plainValue));
  if (value instanceof Members) {
    return object(value.entries.map(([key, part]) => [key, plainValue(part)]));
  }
  if (!(value instanceof Digits)) return writeJson(value);
  const isSafe = Number.isSafeInteger(Number(value.text));
  if (!/[.e]/i.test(value.text)) return isSafe ? value.text : `${value.text}n`;
  if (isSafe) throw new Error(`JavaScript would send ${value.text} as an integer.`);
  return value.text;
}

/** @param {[Field, Json][]} fields */
const fieldsObject = (fields) =>
  object(fields.map(([field, part]) => [field.name, expression(field.type, part)]));

/**
 * @param {Type} type
 * @param {Json} value
 * @returns {string}
 */
function expression(type, value) {
  if (value === null) return 'null';
  if (isNumber(type)) return textOf(value) + (type.kind.endsWith('int64') ? 'n' : '');
  switch (type.kind) {
    case 'json': return plainValue(value);
    case 'object': return `client.${members(type.name)}(${writeJson(value)})`;
    case 'bytes': {
      const bytes = Array.from(decodeBase64(textOf(value)) ?? '', (byte) => byte.charCodeAt(0));
      return `new Uint8Array([${bytes.join(', ')}])`;
    }
    case 'struct':
    case 'variant': return fieldsObject(fieldsOf(type, value));
    case 'list': return array(elementsOf(value).map((part) => expression(type.element, part)));
    case 'array':
      return Array.isArray(value) ? array(value.map((part) => expression(type, part)))
        : expression(numberTypeOf(type), value);
    case 'tuple':
      return array(type.fields.map((field, i) => expression(field.type, elementsOf(value)[i])));
    case 'map': {
      const isRecord = ['string', 'enum'].includes(type.key.kind) || isChar(type.key);
      const entries = entriesOf(type, value).map(([key, part]) =>
        [isRecord ? textOf(key) : expression(type.key, key), expression(type.element, part)]);
      return isRecord ? object(entries) : `new Map(${array(entries.map(array))})`;
    }
    case 'optional': {
      const held = expression(type.element, heldBy(type, value));
      return wrapsValue(type) ? `[${held}]` : held;
    }
    default: return writeJson(value, ' ');
  }
}

/** @type {Writer} */
export function typescript(method, request, server) {
  const [service, name] = splitName(method.name);
  const fields = fieldsOf(method.request, request);
  const [[self, reference] = []] = method.takes_self ? fields.splice(0, 1) : [];
  const owner = self ? expression(self.type, reference ?? '') : `client.${members(service)}`;
  const call = `${owner}.${members(name)}(${fields.length > 0 ? fieldsObject(fields) : ''})`;
  const options = server.needsToken ? ', { token: process.env.BYNAME_TOKEN }' : '';
  return [
    `// byname schema ${server.tls ? '--tls ' : ''}${server.address} --typescript > api.ts`,
    'import { connect } from "./api.js";',
    '',
    `const client = connect(${quote(server.url)}${options});`,
    method.server_streaming ? `for await (const item of ${call}) {\n  console.log(item);\n}`
      : `const result = await ${call};\nconsole.log(result);`,
  ].join('\n');
}
