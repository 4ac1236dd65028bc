// The ways in which a scalar may be written.

import { Digits } from './json.js';
import { isInteger } from './schema.js';

/** @import { Json } from './json.js' */
/** @import { Type } from './schema.js' */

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

/**
 * The same for text that the server is given as it stands, which must be spelled as in JSON.
 * @param {Type} type
 * @param {string} text
 */
export const exactNumber = (type, text) =>
  (/^\s*-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?\s*$/i.test(text) ? numberFrom(type, text) : text.trim());

export const TIMESTAMP = new RegExp(
  String.raw`^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?` +
  String.raw`(?:[Zz]|UTC|GMT|([+-]\d\d)(?::?(\d\d))?)$`);

/**
 * In strict RFC 3339. Text that is no timestamp is left for the server to judge.
 * @param {string} text
 */
export function timestampFrom(text) {
  const [, date, clock, seconds = ':00', hours, minutes = '00'] = TIMESTAMP.exec(text) ?? [];
  if (!date) return text;
  return `${date}T${clock}${seconds.replace(',', '.')}${hours ? `${hours}:${minutes}` : 'Z'}`;
}

/**
 * One character a byte, from either alphabet; null if it is not base64.
 * @param {string} base64
 */
export function decodeBase64(base64) {
  if (/[ \t\f]/.test(base64)) return null;
  try {
    return atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  } catch {
    return null;
  }
}

/**
 * A byte from 128 up is one of the characters U+0080 to U+00FF.
 * @param {Type} type
 * @param {number} code
 */
export function characterOf(type, code) {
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
