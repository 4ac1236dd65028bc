// The server takes a value in several spellings. `conform` picks the one that the server itself
// writes, so that the form and the copied commands need to know no other.

import { Digits, Members, quote, writeJson } from './json.js';
import { hasTextKeys, holdsNull, isChar, isInteger, isNumber, wrapsValue } from './schema.js';

/** @import { Json } from './json.js' */
/** @import { Field, Type } from './schema.js' */

/**
 * A number as people type it, such as +5, 007 or .5. Other text is left for the server to judge.
 * @param {Type} type
 * @param {string} text
 * @returns {Json}
 */
export function numberFrom(type, text) {
  const match = /^(?:\+|(-))?(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i.exec(text.trim());
  if (!match) return text.trim();
  const [, sign = '', whole, fraction, exponent] = match;
  const shift = Number(exponent ?? 0) - fraction.length;
  if (isInteger(type) && Math.abs(shift) < 40) {
    const digits = BigInt(sign + whole + fraction);
    const scale = 10n ** BigInt(Math.abs(shift));
    if (shift >= 0) return new Digits(`${digits * scale}`);
    if (digits % scale === 0n) return new Digits(`${digits / scale}`);
  }
  return new Digits(
    `${sign}${BigInt(whole)}${fraction && `.${fraction}`}${exponent ? `e${exponent}` : ''}`);
}

const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(?:z|utc|gmt|([+-]\d\d)(?::?(\d\d))?)$/i;

/**
 * In strict RFC 3339. Text that is no timestamp is left for the server to judge.
 * @param {string} text
 */
function timestampFrom(text) {
  const [, date, clock, seconds = ':00', hours, minutes = '00'] = TIMESTAMP.exec(text) ?? [];
  if (!date) return text;
  return `${date}T${clock}${seconds.replace(',', '.')}${hours ? `${hours}:${minutes}` : 'Z'}`;
}

/**
 * The field or enumerator whose name differs only in case and in what parts its words, unless
 * several do.
 * @template {{name: string}} Named
 * @param {Named[]} all
 * @param {string} given
 */
function onlyOneLike(all, given) {
  /** @param {string} name */
  const letters = (name) => name.replace(/[_ -]/g, '').toLowerCase();
  const alike = all.filter(({ name }) => letters(name) === letters(given));
  return alike.length === 1 ? alike[0] : undefined;
}

/**
 * One character a byte, from either alphabet; null if it is not base64.
 * @param {string} base64
 */
export function decodeBase64(base64) {
  try {
    return atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  } catch {
    return null;
  }
}

/**
 * A scalar without its quotes.
 * @param {Json} value
 */
export const textOf = (value) => (typeof value === 'string' ? value : writeJson(value));

/**
 * Of a list, a tuple or flags.
 * @param {Json | undefined} value
 */
export const elementsOf = (value) => (Array.isArray(value) ? value : []);

/**
 * The fields that a struct has, or a variant's one.
 * @param {Type} type
 * @param {Json | undefined} value
 * @returns {[Field, Json][]}
 */
export function fieldsOf(type, value) {
  return type.fields.flatMap((field) => {
    const part = value instanceof Members ? value.get(field.name) : undefined;
    return part === undefined ? [] : [/** @type {[Field, Json]} */ ([field, part])];
  });
}

/**
 * A map's keys and values, whichever shape it has.
 * @param {Type} map
 * @param {Json | undefined} value
 * @returns {Json[][]}
 */
export function entriesOf(map, value) {
  if (!(value instanceof Members)) return elementsOf(value).map(elementsOf);
  return value.entries.map(([key, part]) => {
    if (map.key.kind === 'bool' && /^(true|false)$/.test(key)) return [key === 'true', part];
    return [isInteger(map.key) ? numberFrom(map.key, key) : key, part];
  });
}

/**
 * @param {Type} map
 * @param {Json[][]} entries
 * @returns {Json}
 */
export function mapFrom(map, entries) {
  if (!hasTextKeys(map)) return entries;
  return new Members(entries.map(([key, part]) => [textOf(key), part]));
}

/**
 * What an optional that is not null holds.
 * @param {Type} optional
 * @param {Json} value
 */
export const heldBy = (optional, value) => (wrapsValue(optional) ? elementsOf(value)[0] : value);

/**
 * Throws if the value has a shape that no form could show, so that nothing typed is dropped.
 * @param {Type} request
 * @param {Json} value
 */
export function conformRequest(request, value) {
  const byPosition = request.kind === 'struct' && Array.isArray(value) &&
    value.length <= request.fields.length;
  return conform(request,
    byPosition ? new Members(value.map((part, i) => [request.fields[i].name, part])) : value, '');
}

/**
 * @param {Type} type
 * @param {Json} value
 * @param {string} path
 * @returns {Json}
 */
function conform(type, value, path) {
  const conformed = conformByKind(type, value, path);
  if (conformed !== undefined) return conformed;
  throw mistake(path, `expected ${type.name}, got ${writeJson(value).slice(0, 60)}`);
}

/**
 * @param {string} path
 * @param {string} what
 */
const mistake = (path, what) => new Error(path ? `${path.replace(/^\./, '')}: ${what}` : what);

/**
 * @param {Type} type
 * @param {Json} value
 * @param {string} path
 * @returns {Json | undefined}
 */
function conformByKind(type, value, path) {
  /** @type {(typeAt: (index: number) => Type, length: number) => Json | undefined} */
  const elements = (typeAt, length) => (Array.isArray(value) && [0, value.length].includes(length)
    ? value.map((part, i) => conform(typeAt(i), part, `${path}[${i}]`)) : undefined);
  switch (type.kind) {
    case 'struct':
      return value instanceof Members ? conformMembers(type, value, path) : undefined;
    case 'variant':
      return value instanceof Members && value.entries.length === 1
        ? conformMembers(type, value, path) : undefined;
    case 'tuple': return elements((i) => type.fields[i].type, type.fields.length);
    case 'list':
      return value === null && !type.length ? [] : elements(() => type.element, type.length);
    case 'map': return conformMap(type, value, path);
    case 'optional':
      if (value === null) return null;
      if (wrapsValue(type)) return elements(() => type.element, 1);
      return conform(type.element, value, path);
    case 'flags': return elements(() => ({ ...type, kind: 'enum' }), 0);
    default: return conformScalar(type, value);
  }
}

/**
 * @param {Type} type
 * @param {Json} value
 * @returns {Json | undefined}
 */
function conformScalar(type, value) {
  if (type.kind === 'void') return value === null ? null : undefined;
  if (type.kind === 'bool') return [true, false].find((one) => `${one}` === textOf(value).trim());
  if (typeof value !== 'string' && !(value instanceof Digits)) return undefined;
  const text = type.kind === 'string' || isChar(type) ? textOf(value) : textOf(value).trim();
  if (isNumber(type)) return numberFrom(type, text);
  if (type.kind === 'enum') {
    const exact = type.enumerators.find((one) => one.name === text || `${one.value}` === text);
    return (exact ?? onlyOneLike(type.enumerators, text))?.name;
  }
  if (value instanceof Digits) return isChar(type) ? characterOf(type, Number(text)) : undefined;
  if (type.kind === 'timestamp') return timestampFrom(text);
  const bytes = type.kind === 'bytes' ? decodeBase64(text) : null;
  return bytes === null ? text : btoa(bytes);
}

/**
 * A byte from 128 up is one of the characters U+0080 to U+00FF.
 * @param {Type} type
 * @param {number} code
 */
function characterOf(type, code) {
  const character = String.fromCharCode(code & 0xff);
  return codeOf(type, character) === code ? character : undefined;
}

/**
 * The number that a char is to protobuf.
 * @param {Type} type
 * @param {string} character
 */
export function codeOf(type, character) {
  const byte = character.charCodeAt(0);
  return type.kind === 'int8' && byte > 127 ? byte - 256 : byte;
}

/**
 * @param {Type} type
 * @param {Members} value
 * @param {string} path
 */
function conformMembers(type, value, path) {
  const members = new Members([]);
  const given = new Set();
  for (const [key, part] of value.entries) {
    const field = type.fields.find((one) => one.name === key || one.former_names.includes(key)) ??
      onlyOneLike(type.fields, key);
    if (!field) throw mistake(path, `unknown field ${quote(key)}`);
    if (given.has(field)) throw mistake(path, `${quote(key)} is given twice`);
    given.add(field);
    if (part === null && type.kind === 'struct' && !holdsNull(field.type)) continue;
    members.entries.push([field.name, conform(field.type, part, `${path}.${field.name}`)]);
  }
  return members;
}

/**
 * @param {Type} map
 * @param {Json} value
 * @param {string} path
 */
function conformMap(map, value, path) {
  const entries = entriesOf(map, value);
  const shaped =
    value === null || (hasTextKeys(map) ? value instanceof Members : Array.isArray(value));
  if (!shaped || entries.some((entry) => entry.length !== 2)) return undefined;
  return mapFrom(map, entries.map(([key, part]) =>
    [conform(map.key, key, path), conform(map.element, part, `${path}[${writeJson(key)}]`)]));
}
