// A call as a program for the Python client.

import { Digits, Members, quote, writeJson } from '../json.js';
import { hasTextKeys, isComplex, isNumber, neededCallbacks, wrapsValue } from '../schema.js';
import { decodeBase64 } from '../spellings.js';
import { elementsOf, entriesOf, fieldsOf, heldBy, lengthsOf, textOf } from '../values.js';
import { bracketed } from './layout.js';

/** @import { Json } from '../json.js' */
/** @import { Type } from '../schema.js' */
/** @import { Writer } from './commands.js' */

/** The client gives these names a trailing underscore. */
const RESERVED = new RegExp('^(False|None|True|and|as|assert|async|await|break|class|continue|' +
  'def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|mro|nonlocal|not|or|' +
  'pass|raise|return|try|while|with|yield|_|_.*_)$');

/** @param {string} name */
const pythonName = (name) => (RESERVED.test(name) ? `${name}_` : name);

/** @param {string} base64 */
function bytesLiteral(base64) {
  return `b"${decodeBase64(base64)?.replace(/[^ -~]|["\\]/g,
    (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`;
}

/**
 * Free-form JSON.
 * @param {Json} value
 * @returns {string}
 */
function plainValue(value) {
  if (Array.isArray(value)) return bracketed('[]', value.map(plainValue));
  if (value instanceof Members) {
    return bracketed('{}',
      value.entries.map(([key, part]) => `${quote(key)}: ${plainValue(part)}`));
  }
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : writeJson(value);
}

/** @param {string} time A timestamp or a duration. */
function inMicroseconds(time) {
  if (/\.\d{6}\d*[1-9]/.test(time)) throw new Error(`Python's datetime cannot hold ${time}.`);
  return time.replace(/(\.\d{6})0+/, '$1');
}

/** @param {string} duration */
function timedelta(duration) {
  const [, sign, seconds, fraction = ''] = /^(-?)(\d+)(?:\.(\d+))?s$/.exec(duration) ?? [];
  const micros = Number(fraction.padEnd(6, '0'));
  return `${sign}datetime.timedelta(seconds=${Number(seconds)}` +
    `${micros ? `, microseconds=${micros}` : ''})`;
}

/**
 * @param {Type} type
 * @param {Json} value
 * @param {Set<string>} modules Gains those that the expression needs.
 * @returns {string}
 */
function expression(type, value, modules) {
  /** @type {(type: Type, value: Json) => string} */
  const inner = (innerType, part) => expression(innerType, part, modules);
  if (value === null) return 'None';
  if (isNumber(type)) {
    if (!(value instanceof Digits)) return `float(${quote(textOf(value))})`;
    return value.text === '-0' ? '-0.0' : value.text;
  }
  switch (type.kind) {
    case 'bool':
    case 'json': return plainValue(value);
    case 'object':
      throw new Error('The Python client takes only objects that its own calls returned.');
    case 'array':
      if (!Array.isArray(value)) return inner(type.element, value);
      return isComplex(type) && `${lengthsOf(value)}` === '2'
        ? `complex${inner(type.element, value)}`
        : bracketed('[]', value.map((part) => inner(type, part)));
    case 'bytes': return bytesLiteral(textOf(value));
    case 'flags': return writeJson(value, ' ');
    case 'list': return bracketed('[]', elementsOf(value).map((part) => inner(type.element, part)));
    case 'tuple': {
      const parts = type.fields.map((field, i) => inner(field.type, elementsOf(value)[i]));
      return parts.length === 1 ? `(${parts[0]},)` : bracketed('()', parts);
    }
    case 'struct':
      return bracketed('{}', fieldsOf(type, value).map(([field, part]) =>
        `${quote(field.name)}: ${inner(field.type, part)}`));
    case 'map': {
      const pairs = entriesOf(type, value).map(([key, part]) =>
        [inner(type.key, key), inner(type.element, part)]);
      return hasTextKeys(type) ? bracketed('{}', pairs.map((pair) => pair.join(': ')))
        : bracketed('[]', pairs.map((pair) => bracketed('()', pair)));
    }
    case 'optional': {
      const held = inner(type.element, heldBy(type, value));
      return wrapsValue(type) ? `byname.Some(${held})` : held;
    }
    case 'variant': {
      const [[field, part]] = fieldsOf(type, value);
      return `byname.Variant(${quote(field.name)}, ${inner(field.type, part)})`;
    }
    case 'timestamp':
      modules.add('datetime');
      return `datetime.datetime.fromisoformat(${quote(inMicroseconds(textOf(value)))})`;
    case 'duration':
      modules.add('datetime');
      return timedelta(inMicroseconds(textOf(value)));
    default: return quote(textOf(value));
  }
}

/** @param {string} name */
function callable(name) {
  if (/^(batch|close|with_options)\.|(^|\.)_/.test(name)) return `client[${quote(name)}]`;
  return `client.${name.split('.').map(pythonName).join('.')}`;
}

/** @param {Type} callback */
function lambda({ key, element }) {
  if (element.kind === 'void') return 'print';
  const blanks = /** @type {Record<string, string>} */ ({ bool: 'False', string: '""' });
  const head = `lambda ${key.fields.map(({ name }) => name).join(', ')}`.trim();
  return `${head}: ${isNumber(element) ? '0' : blanks[element.kind] ?? '...'}`;
}

/** @type {Writer} */
export function python(method, request, server) {
  const modules = new Set(server.needsToken ? ['byname', 'os'] : ['byname']);
  const given = method.client_streaming ? [expression(method.request, request, modules)]
    : fieldsOf(method.request, request).map(([field, value]) =>
      `${pythonName(field.name)}=${expression(field.type, value, modules)}`);
  given.push(...neededCallbacks(method).map(({ name, type }) =>
    `${pythonName(name)}=${lambda(type)}`));
  const call = callable(method.name) + bracketed('()', given);
  const options = (server.tls ? ', tls=True' : '') +
    (server.needsToken ? ', token=os.environ["BYNAME_TOKEN"]' : '');
  return [
    ...[...modules].sort().map((name) => `import ${name}`),
    '',
    `client = byname.connect(${quote(server.address)}${options})`,
    method.server_streaming ? `for item in ${call}:\n    print(item)`
      : `result = ${call}\nprint(result)`,
  ].join('\n');
}
