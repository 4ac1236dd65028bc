// The parts of a value that has been conformed to its type.

import { Members, writeJson } from './json.js';
import { hasTextKeys, isInteger, numberTypeOf, wrapsValue } from './schema.js';
import { exactNumber } from './spellings.js';

/** @import { Json } from './json.js' */
/** @import { Field, Type } from './schema.js' */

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
    return [isInteger(map.key) ? exactNumber(map.key, key) : key, part];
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
 * The length of each axis of an array, by its first elements. A complex number adds an axis of 2.
 * @param {Json | undefined} value
 * @returns {number[]}
 */
export const lengthsOf = (value) =>
  (Array.isArray(value) ? [value.length, ...lengthsOf(value[0])] : []);

/**
 * An array's numbers, in row-major order.
 * @param {Json} value
 * @returns {Json[]}
 */
export const numbersOf = (value) => (Array.isArray(value) ? value.flatMap(numbersOf) : [value]);

/** @typedef {[type: Type, value: Json, path: string]} Placed */

/**
 * @param {Type} type
 * @param {Json} value
 * @returns {Placed[]} Each with its own step of the path.
 */
function partsOf(type, value) {
  switch (type.kind) {
    case 'struct':
    case 'variant':
      return fieldsOf(type, value).map(([field, part]) => [field.type, part, `.${field.name}`]);
    case 'tuple':
      return type.fields.map((field, i) => [field.type, elementsOf(value)[i], `[${i}]`]);
    case 'list': return elementsOf(value).map((part, i) => [type.element, part, `[${i}]`]);
    case 'array': return numbersOf(value).map((part) => [numberTypeOf(type), part, '']);
    case 'optional': return value === null ? [] : [[type.element, heldBy(type, value), '']];
    case 'map':
      return entriesOf(type, value).flatMap(([key, part]) => /** @type {Placed[]} */ (
        [[type.key, key, ''], [type.element, part, `[${writeJson(key)}]`]]));
    default: return [];
  }
}

/**
 * The value and all that lies within it.
 * @param {Type} type
 * @param {Json} value
 * @returns {Generator<Placed>}
 */
export function* walk(type, value, path = '') {
  yield [type, value, path];
  for (const [inner, part, step] of partsOf(type, value)) yield* walk(inner, part, path + step);
}
