// A call as a program for the Python client.

import { Digits, quote, writeJson } from '../json.js';
import { hasTextKeys, isNumber, wrapsValue } from '../schema.js';
import { decodeBase64, elementsOf, entriesOf, fieldsOf, heldBy, textOf } from '../values.js';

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
  const bytes = decodeBase64(base64);
  if (bytes === null) return quote(base64);
  return `b"${bytes.replace(/[^ -~]|["\\]/g,
    (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`;
}

/**
 * On one line if they are short, else on a line each.
 * @param {string} brackets
 * @param {string[]} parts
 */
function bracketed([open, close], parts) {
  const line = parts.join(', ');
  if (line.length <= 60) return open + line + close;
  return `${open}${`\n${parts.join(',\n')},`.replaceAll('\n', '\n    ')}\n${close}`;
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
    case 'bool': return value ? 'True' : 'False';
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
      return `datetime.datetime.fromisoformat(${quote(textOf(value).toUpperCase())})`;
    case 'duration':
      modules.add('datetime');
      return `datetime.timedelta(seconds=${Number(textOf(value).replace(/s$/, ''))})`;
    default: return quote(textOf(value));
  }
}

/** @param {string} name */
function callable(name) {
  if (/^(batch|close|with_options)\.|(^|\.)_/.test(name)) return `client[${quote(name)}]`;
  return `client.${name.split('.').map(pythonName).join('.')}`;
}

/** @type {Writer} */
export function python(method, request, server) {
  const modules = new Set(server.needsToken ? ['byname', 'os'] : ['byname']);
  const given = method.client_streaming ? [expression(method.request, request, modules)]
    : fieldsOf(method.request, request).map(([field, value]) =>
      `${pythonName(field.name)}=${expression(field.type, value, modules)}`);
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
