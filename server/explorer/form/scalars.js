// A control for each type that has no parts.

import { button, el } from '../dom.js';
import { isVisible, writeJson } from '../json.js';
import { decodeBase64, numberFrom } from '../spellings.js';
import { elementsOf, textOf } from '../values.js';

/** @import { Json } from '../json.js' */
/** @import { Type } from '../schema.js' */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => Json | undefined} read Undefined if it is blank.
 * @property {(path: string) => void} [label] Names its inputs for a screen reader.
 * @property {() => [string, Control][]} [parts] Each with its step of a path, such as "[3]".
 * @property {() => Control | undefined} [culprit] The part that an error of the whole is about.
 *
 * @typedef {(type: Type, value?: Json, fallback?: Json) => Control} Maker The value has been
 *   conformed. The fallback is the default, which the server uses if the control is left out.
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
export function simple(input, read, extra) {
  return {
    element: el('div', 'inline', input, extra ?? false),
    read,
    label: (path) => (input.ariaLabel = path),
  };
}

/**
 * Selects the text that the page put in an input, until it is changed, so that typing replaces it.
 * @template {HTMLInputElement | HTMLTextAreaElement} Input
 * @param {Input} input
 */
function replacedByTyping(input) {
  const prefilled = input.value;
  const select = () => input.value === prefilled && !prefilled.includes('\n') && input.select();
  input.addEventListener('focus', select);
  // The click that gives the focus goes on to place the caret.
  input.addEventListener('pointerdown', () => {
    if (document.activeElement === input) return;
    input.addEventListener('click', () => input.selectionStart === input.selectionEnd && select(),
      { once: true });
  });
  return input;
}

export const VERBATIM = { spellcheck: false, autocapitalize: 'off' };

/**
 * @param {string} value
 * @param {string} placeholder
 */
export const line = (value, placeholder) => replacedByTyping(
  el('input', { type: 'text', value, placeholder, autocomplete: 'off', ...VERBATIM }));

/** @param {string} value */
const lines = (value) => replacedByTyping(el('textarea', { rows: 1, value, ...VERBATIM }));

/**
 * An input that is left out while it is blank. So its default need only be a placeholder.
 * @param {Json | undefined} value
 * @param {Json | undefined} fallback
 * @param {string} start What it starts with if it has neither.
 * @param {string} example
 */
const omissible = (value, fallback, start, example) => (fallback === undefined
  ? line(textOf(value ?? start), example) : line(textOf(value ?? ''), textOf(fallback)));

/** @type {Maker} */
export function numberControl(type, value, fallback) {
  const input = omissible(value, fallback, '0', '');
  return simple(input, () => (input.value.trim() ? numberFrom(type, input.value) : undefined));
}

/** @type {Maker} */
function stringControl(_, given, fallback) {
  const value = given ?? fallback ?? '';
  const input = lines(textOf(value));
  // A text area turns each carriage return into a line feed.
  const shown = input.value;
  return simple(input, () => (input.value === shown ? value : input.value));
}

/** @type {Maker} */
function charControl(_, value, fallback) {
  const given = textOf(value ?? '');
  const hint = fallback === undefined ? 'one character' : writeJson(fallback);
  const input = isVisible(given) ? line(given, hint) : line('', writeJson(given));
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
function bytesControl(_, given, fallback) {
  const value = given ?? fallback ?? '';
  const text = base64ToText(textOf(value));
  const input = lines(text ?? textOf(value));
  const form = el('select', { className: 'unit', ariaLabel: 'Written as' },
    el('option', {}, 'text'), el('option', { selected: text === null }, 'base64'));
  return simple(input, () =>
    (form.value === 'text' ? textToBase64(input.value) : input.value.replace(/\s/g, '')), form);
}

/** @type {Maker} */
function boolControl(_, value, fallback) {
  const input = el('input', { type: 'checkbox', checked: (value ?? fallback) === true });
  return simple(input, () => input.checked);
}

/** @type {Maker} */
function enumControl(type, value, fallback) {
  const input = el('select', {}, type.enumerators.map(({ name, doc }) =>
    el('option', { selected: name === (value ?? fallback), title: doc }, name)));
  return simple(input, () => input.value);
}

/** @type {Maker} */
function flagsControl(type, value, fallback) {
  const set = elementsOf(value ?? fallback);
  const boxes = type.enumerators.map(({ name }) =>
    el('input', { type: 'checkbox', value: name, checked: set.includes(name) }));
  const group = el('div', { className: 'flags', role: 'group' },
    boxes.map((box) => el('label', {}, box, box.value)));
  return simple(group, () => boxes.filter((box) => box.checked).map((box) => box.value));
}

const now = () => new Date().toISOString().replace(/\.\d+/, '');

/** @type {Maker} */
function timestampControl(_, value, fallback) {
  const input = omissible(value, fallback, now(), 'such as 2030-01-02T03:04:05Z');
  return simple(input, () => input.value.trim() || undefined, button('Now', 'quiet', () => {
    input.value = now();
    announceChange(input);
  }));
}

/** @type {Maker} */
function durationControl(_, value, fallback) {
  const input = omissible(value, fallback, '0s', 'such as 1.5s');
  return simple(input, () => input.value.trim().replace(/\d$/, '$&s') || undefined);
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
