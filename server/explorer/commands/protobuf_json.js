// Protobuf's own JSON, which grpcurl reads. It follows the schema that the server synthesizes, so
// it shows the wrappers, tuples and map entries that byname's JSON hides.

import { Digits, Members, writeJson } from '../json.js';
import { isChar, isComplex, isInteger, numberTypeOf } from '../schema.js';
import { codeOf } from '../spellings.js';
import {
  elementsOf, entriesOf, fieldsOf, heldBy, lengthsOf, numbersOf, textOf,
} from '../values.js';

/** @import { Json } from '../json.js' */
/** @import { Type } from '../schema.js' */

/**
 * A whole request, or an item of a stream.
 * @param {Type} type
 * @param {Json} value
 */
export function protobufMessage(type, value) {
  return ['struct', 'void'].includes(type.kind) ? alone(type, value)
    : new Members(asField('result', type, value));
}

/**
 * A list, a map or an optional is a label on a field.
 * @param {string} name
 * @param {Type} type
 * @param {Json} value
 * @returns {[string, Json][]} The field, unless it is absent.
 */
function asField(name, type, value) {
  if (type.kind === 'optional') {
    return value === null ? [] : [[name, alone(type.element, heldBy(type, value))]];
  }
  if (type.kind === 'list') {
    return [[name, elementsOf(value).map((part) => alone(type.element, part))]];
  }
  if (type.kind !== 'map') return [[name, alone(type, value)]];
  const entries = entriesOf(type, value).map(([key, part]) =>
    [alone(type.key, key), alone(type.element, part)]);
  const isMap =
    isInteger(type.key) || isChar(type.key) || ['bool', 'string', 'object'].includes(type.key.kind);
  return [[name, isMap
    ? new Members(entries.map(([key, part]) => [textOf(key), part]))
    : entries.map(([key, part]) => new Members([['key', key], ['value', part]]))]];
}

/**
 * Anywhere else, those three need a wrapper.
 * @param {Type} type
 * @param {Json} value
 * @returns {Json}
 */
function alone(type, value) {
  if (isChar(type) && textOf(value).length === 1) {
    return new Digits(`${codeOf(type, textOf(value))}`);
  }
  switch (type.kind) {
    case 'list':
    case 'map':
    case 'optional': return new Members(asField('value', type, value));
    case 'json': return writeJson(value);
    case 'array': return arrayMessage(type, value);
    case 'void': return new Members([]);
    case 'struct':
      return new Members(fieldsOf(type, value).flatMap(([field, part]) =>
        asField(field.name, field.type, part)));
    case 'tuple':
      return new Members(type.fields.flatMap((field, i) =>
        asField(field.name, field.type, elementsOf(value)[i])));
    case 'variant':
      return new Members(fieldsOf(type, value).map(([field, part]) =>
        [field.name, alone(field.type, part)]));
    // By number, as the schema may have had to change the name.
    case 'enum': return new Digits(`${bitsOf(type, [value])}`);
    case 'flags': return `${BigInt.asUintN(64, bitsOf(type, elementsOf(value)))}`;
    case 'int64':
    case 'uint64': return /^-?\d{16}/.test(textOf(value)) ? textOf(value) : value;
    default: return value;
  }
}

/**
 * @param {Type} array
 * @param {Json} value
 */
function arrayMessage(array, value) {
  const number = numberTypeOf(array);
  const numbers = numbersOf(value);
  const shown = lengthsOf(value).slice(0, isComplex(array) && numbers.length > 0 ? -1 : undefined);
  // JSON cannot show the lengths that follow a 0.
  const shape = [...shown, ...array.shape.slice(shown.length).map((length) => Math.max(length, 0))];
  const [, bits] = /^u?int(8|16)$/.exec(number.kind) ?? [];
  /** @param {Json} part */
  const littleEndian = (part) => [0, 8].filter((shift) => shift < Number(bits))
    .map((shift) => String.fromCharCode((Number(textOf(part)) >> shift) & 0xff)).join('');
  return new Members([
    ['shape', shape.map((length) => new Digits(`${length}`))],
    ['data', bits ? btoa(numbers.map(littleEndian).join(''))
      : numbers.map((part) => alone(number, part))],
  ]);
}

/**
 * @param {Type} type
 * @param {Json[]} names
 */
const bitsOf = (type, names) => type.enumerators.filter((one) => names.includes(one.name))
  .reduce((bits, one) => bits | BigInt(one.value), 0n);
