// A control for each type that has no parts.

import { button, el } from '../dom.js';
import { isVisible, parseJson, writeJson } from '../json.js';
import { conformRequest, decodeBase64, elementsOf, numberFrom, textOf } from '../values.js';

/** @import { Json } from '../json.js' */
/** @import { Type } from '../schema.js' */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => Json | undefined} read Undefined if it is blank.
 * @property {(path: string) => void} [label] Names its inputs for a screen reader.
 * @property {() => [string, Control][]} [parts] Each with its step of a path, such as "[3]".
 *
 * @typedef {(type: Type, value?: Json) => Control} Maker The value has been conformed.
 */

/** @param {HTMLElement} element */
export function announceChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true }));
}

/**
 * @param {HTMLElement} input
 * @param {Control['read']} read
 * @param {HTMLElement} [extra] Shown after the input.
 * @returns {Control}
 */
function simple(input, read, extra) {
  return {
    element: el('div', 'inline', input, extra ?? false),
    read,
    label: (path) => (input.ariaLabel = path),
  };
}

const VERBATIM = { spellcheck: false, autocapitalize: 'off' };

/**
 * @param {string} value
 * @param {string} placeholder
 */
const line = (value, placeholder = '') =>
  el('input', { type: 'text', value, placeholder, autocomplete: 'off', ...VERBATIM });

/** @param {string} value */
const lines = (value) => el('textarea', { rows: 1, value, ...VERBATIM });

/** @type {Maker} */
export function numberControl(type, value = '0') {
  const input = line(textOf(value));
  return simple(input, () => (input.value.trim() ? numberFrom(type, input.value) : undefined));
}

/** @type {Maker} */
function stringControl(_, value = '') {
  const input = lines(textOf(value));
  // A text area turns each carriage return into a line feed.
  const shown = input.value;
  return simple(input, () => (input.value === shown ? value : input.value));
}

/** @type {Maker} */
function charControl(_, value = '') {
  const given = textOf(value);
  const input = isVisible(given) && given !== '\n' ? line(given, 'one character')
    : line('', writeJson(given));
  // One that cannot be typed, such as a line feed, stays until another is.
  const kept = input.value === given ? '' : given;
  return simple(input, () => input.value || kept || undefined);
}

/** @param {string} text */
const textToBase64 = (text) =>
  btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));

/**
 * Null unless the bytes are text that can be shown and edited.
 * @param {string} base64
 */
function base64ToText(base64) {
  const bytes = Uint8Array.from(decodeBase64(base64) ?? '', (byte) => byte.charCodeAt(0));
  const text = new TextDecoder().decode(bytes);
  return isVisible(text) && textToBase64(text) === base64 ? text : null;
}

/** @type {Maker} */
function bytesControl(_, value = '') {
  const text = base64ToText(textOf(value));
  const input = lines(text ?? textOf(value));
  const form = el('select', { className: 'unit', ariaLabel: 'Written as' },
    el('option', {}, 'text'), el('option', { selected: text === null }, 'base64'));
  return simple(input, () =>
    (form.value === 'text' ? textToBase64(input.value) : input.value.replace(/\s/g, '')), form);
}

/** @type {Maker} */
function boolControl(_, value) {
  const input = el('input', { type: 'checkbox', checked: value === true });
  return simple(input, () => input.checked);
}

/** @type {Maker} */
function enumControl(type, value) {
  const input = el('select', {}, type.enumerators.map(({ name, doc }) =>
    el('option', { selected: name === value, title: doc }, name)));
  return simple(input, () => input.value);
}

/** @type {Maker} */
function flagsControl(type, value) {
  const boxes = type.enumerators.map(({ name }) =>
    el('input', { type: 'checkbox', value: name, checked: elementsOf(value).includes(name) }));
  const group = el('div', { className: 'flags', role: 'group' },
    boxes.map((box) => el('label', {}, box, box.value)));
  return simple(group, () => boxes.filter((box) => box.checked).map((box) => box.value));
}

const now = () => new Date().toISOString().replace(/\.\d+/, '');

/** @type {Maker} */
function timestampControl(_, value = now()) {
  const input = line(textOf(value), '2030-01-02T03:04:05Z');
  return simple(input, () => input.value.trim() || undefined, button('Now', 'quiet', () => {
    input.value = now();
    announceChange(input);
  }));
}

/** @type {Maker} */
function durationControl(_, value = '0s') {
  const input = line(textOf(value), '1.5s');
  return simple(input, () => input.value.trim().replace(/\d$/, '$&s') || undefined);
}

/**
 * For a list or a map too long to have a row for each element.
 * @param {Type} type
 * @param {Json} value
 */
export function bulkControl(type, value) {
  const input = lines(writeJson(value, ' '));
  return simple(input, () => {
    try {
      return conformRequest(type, parseJson(input.value));
    } catch {
      // As a string it is refused with this field's path.
      return input.value;
    }
  });
}

/** @type {Record<string, Maker>} */
export const SCALARS = {
  void: () => ({ element: el('div', 'inline muted', 'no value'), read: () => null }),
  bool: boolControl,
  char: charControl,
  string: stringControl,
  bytes: bytesControl,
  enum: enumControl,
  flags: flagsControl,
  timestamp: timestampControl,
  duration: durationControl,
};
