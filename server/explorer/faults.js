// What the server would refuse in a conformed value. The form sends such a value, to show the
// server's own words. A copied command must not have it, as another client might take it to mean
// something else.

import { Digits, Members, isVisible, quote, writeJson } from './json.js';
import { isChar, isComplex, isInteger, isNumber } from './schema.js';
import { TIMESTAMP, decodeBase64 } from './spellings.js';
import { elementsOf, entriesOf, lengthsOf, textOf, walk } from './values.js';

/** @import { Json } from './json.js' */
/** @import { Type } from './schema.js' */

/**
 * @param {string} path
 * @param {string} what
 */
export const mistake = (path, what) =>
  new Error(path ? `${path.replace(/^\./, '')}: ${what}` : what);

/**
 * @param {string} kind
 * @param {string} digits
 */
function fitsInteger(kind, digits) {
  const wrap = kind.startsWith('u') ? BigInt.asUintN : BigInt.asIntN;
  return /^-?\d+$/.test(digits) &&
    wrap(Number(kind.replace(/\D+/, '')), BigInt(digits)) === BigInt(digits);
}

/**
 * @param {Type} type
 * @param {Json} value
 */
function isValidScalar(type, value) {
  if (isNumber(type)) {
    const text = textOf(value);
    if (isInteger(type)) return value instanceof Digits && fitsInteger(type.kind, text);
    if (!(value instanceof Digits)) return ['NaN', 'Infinity', '-Infinity'].includes(text);
    return Number.isFinite(type.kind === 'float' ? Math.fround(Number(text)) : Number(text));
  }
  if (typeof value !== 'string') return true;
  if (isChar(type)) return value.length === 1 && value <= '\xff';
  switch (type.kind) {
    case 'bytes': return decodeBase64(value) !== null;
    case 'duration': return /^-?\d+(\.\d+)?s$/.test(value);
    case 'timestamp': return TIMESTAMP.test(value);
    case 'object': return value !== '' && isVisible(value);
    default: return !/\p{Cs}/u.test(value);
  }
}

/**
 * The index of the first that equals an earlier one, or -1.
 * @param {Json[]} keys
 */
export function firstRepeat(keys) {
  const seen = new Set();
  return keys.findIndex((key) => seen.size === seen.add(writeJson(key)).size);
}

/**
 * @param {Json} value
 * @param {number[]} lengths
 * @returns {boolean}
 */
const hasLengths = (value, [length, ...rest]) => (Array.isArray(value)
  ? value.length === length && value.every((part) => hasLengths(part, rest))
  : length === undefined);

/**
 * @param {Type} array
 * @param {Json} value
 */
function fitsShape(array, value) {
  const lengths = lengthsOf(value);
  if (!hasLengths(value, lengths)) return false;
  const isEmpty = lengths.includes(0);
  if (isComplex(array) && !isEmpty && lengths.pop() !== 2) return false;
  return array.shape.length === 0 || ((isEmpty || lengths.length === array.shape.length) &&
    lengths.every((length, axis) => [-1, length].includes(array.shape[axis])));
}

/**
 * @param {Json} value Free-form JSON.
 * @returns {boolean}
 */
function isValidJson(value) {
  if (value instanceof Digits) {
    return /[.e]/i.test(value.text) ? Number.isFinite(Number(value.text))
      : fitsInteger('int64', value.text) || fitsInteger('uint64', value.text);
  }
  if (!(value instanceof Members)) return elementsOf(value).every(isValidJson);
  return firstRepeat(value.entries.map(([key]) => key)) < 0 &&
    value.entries.every(([, part]) => isValidJson(part));
}

/** @type {Record<string, (type: Type, value: Json) => boolean>} */
const VALIDITY = { array: fitsShape, json: (_, value) => isValidJson(value) };

/**
 * @param {Type} outermost
 * @param {Json} whole
 */
export function firstFault(outermost, whole) {
  for (const [type, value, path] of walk(outermost, whole)) {
    if (!(VALIDITY[type.kind] ?? isValidScalar)(type, value)) {
      return mistake(path, `expected ${type.name}, got ${writeJson(value).slice(0, 60)}`);
    }
    const keys = type.kind === 'map' ? entriesOf(type, value).map(([key]) => key) : [];
    const repeated = keys[firstRepeat(keys)];
    if (repeated !== undefined) {
      return mistake(path, `the key ${quote(textOf(repeated))} is given twice`);
    }
  }
  return null;
}
