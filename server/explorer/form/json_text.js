// Controls for values that are edited as JSON text.

import { el, messageOf } from '../dom.js';
import { Digits, parseJson, prettyJson, writeJson } from '../json.js';
import { isComplex, numberTypeOf } from '../schema.js';
import { VERBATIM, simple } from './scalars.js';

/** @import { Json } from '../json.js' */
/** @import { Control, Maker } from './scalars.js' */

/** A larger array starts empty, for its numbers to be pasted in. */
const MOST_ZEROS = 10_000;

/**
 * @param {string} text
 * @param {string} hint
 * @returns {Control}
 */
function textControl(text, hint) {
  const input = el('textarea', { className: 'text', rows: 1, value: text, ...VERBATIM });
  function read() {
    input.setCustomValidity('');
    try {
      return parseJson(input.value);
    } catch (error) {
      input.setCustomValidity(messageOf(error));
      // No call is made. The text stays as it is in the JSON view and in a draft.
      return new Digits(input.value);
    }
  }
  return simple(input, read, el('p', 'hint', hint));
}

/**
 * For a list or a map too long to have a row for each element.
 * @param {Json} value
 */
export const bulkControl = (value) => textControl(writeJson(value, ' '), '');

/** @type {Maker} */
export const jsonControl = (_, value = null) => textControl(prettyJson(value), 'Any JSON value.');

/** @type {Maker} */
export function arrayControl(type, value) {
  const lengths = [...type.shape.length > 0 ? type.shape : [1], ...isComplex(type) ? [2] : []]
    .map(Math.abs);
  const zero = numberTypeOf(type).kind === 'bool' ? false : new Digits('0');
  const zeros = () => lengths.reduceRight((/** @type {Json} */ part, length) =>
    Array(length).fill(part), zero);
  const fits = lengths.reduce((count, length) => count * length) <= MOST_ZEROS;
  const start = value ?? (fits ? zeros() : []);
  const rows = Array.isArray(start) && start.length > 1 && Array.isArray(start[0]) && start;
  return textControl(
    rows ? `[${rows.map((row) => writeJson(row, ' ')).join(',\n ')}]` : writeJson(start, ' '),
    `Nested arrays, row by row.${isComplex(type) ? ' A complex number is [re, im].' : ''}`);
}
