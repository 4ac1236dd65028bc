// JSON that loses nothing. JSON.parse alone rounds 64-bit integers, reorders keys that look like
// numbers and drops a repeated key.

/** @typedef {Json[]} Elements */
/** @typedef {null | boolean | string | Digits | Members | Elements} Json */

/** A number, as it is written. */
export class Digits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** An object, with its members in order. */
export class Members {
  /** @param {[string, Json][]} entries */
  constructor(entries) {
    this.entries = entries;
  }

  /** @param {string} name */
  get(name) {
    return this.entries.find(([key]) => key === name)?.[1];
  }
}

const UNSEEN = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u00a0\u200b\ufeff]/gu;

/**
 * Where each bracket, string and other scalar starts and ends. A pattern for a whole string would
 * use stack for each of its escapes.
 * @param {string} text
 */
function* spansOfTokens(text) {
  const opening = /["[\]{}]|[^\s,:[\]{}]+/g;
  for (let found; (found = opening.exec(text));) {
    if (found[0] === '"') {
      let at = found.index + 1;
      while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
      opening.lastIndex = at + 1;
    }
    yield [found.index, opening.lastIndex];
  }
}

/**
 * Throws a SyntaxError that says where the text goes wrong.
 * @param {string} text
 * @returns {Json}
 */
export function parseJson(text) {
  JSON.parse(text);
  const tokens = [...spansOfTokens(text)].map(([start, end]) => text.slice(start, end));
  let next = 0;
  /** @returns {Json} */
  function read() {
    const token = tokens[next++];
    if (token !== '[' && token !== '{') {
      return /^[-\d]/.test(token) ? new Digits(token) : JSON.parse(token);
    }
    /** @type {Json[]} */
    const elements = [];
    const members = new Members([]);
    while (tokens[next] !== ']' && tokens[next] !== '}') {
      if (token === '[') elements.push(read());
      else members.entries.push([JSON.parse(tokens[next++]), read()]);
    }
    next++;
    return token === '[' ? elements : members;
  }
  return read();
}

/**
 * Plain JavaScript values, with an integer that a double might round as a string.
 * @param {string} text
 * @returns {unknown}
 */
export function parsePlain(text) {
  let quoted = '';
  let copied = 0;
  for (const [start, end] of spansOfTokens(text)) {
    if (end - start < 16 || !/^-?\d{16,}$/.test(text.slice(start, end))) continue;
    quoted += `${text.slice(copied, start)}"${text.slice(start, end)}"`;
    copied = end;
  }
  return JSON.parse(quoted + text.slice(copied));
}

/**
 * Whether every character shows as itself, and so survives being copied and pasted.
 * @param {string} text
 */
export function isVisible(text) {
  return text.search(UNSEEN) < 0;
}

/**
 * A string literal in JSON, and in Python too.
 * @param {string} text
 */
export function quote(text) {
  return JSON.stringify(text).replace(UNSEEN, (character) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * On one line.
 * @param {Json} value
 * @param {string} space Follows each comma and colon.
 * @returns {string}
 */
export function writeJson(value, space = '') {
  if (value instanceof Digits) return value.text;
  if (value instanceof Members) {
    const members = value.entries.map(([key, part]) =>
      `${quote(key)}:${space}${writeJson(part, space)}`);
    return `{${members.join(`,${space}`)}}`;
  }
  if (Array.isArray(value)) {
    return `[${value.map((part) => writeJson(part, space)).join(`,${space}`)}]`;
  }
  return typeof value === 'string' ? quote(value) : String(value);
}

/**
 * Indented, with each short inner part, and each row of numbers, on one line.
 * @param {Json} value
 * @returns {string}
 */
export function prettyJson(value, indent = '') {
  const inner = `${indent}  `;
  const isArray = Array.isArray(value);
  if (!isArray && !(value instanceof Members)) return writeJson(value);
  if (isArray && value.every((part) => part instanceof Digits)) return writeJson(value, ' ');
  const parts = isArray ? value.map((part) => prettyJson(part, inner))
    : value.entries.map(([key, part]) => `${quote(key)}: ${prettyJson(part, inner)}`);
  const [open, close] = isArray ? '[]' : '{}';
  const width = parts.reduce((sum, part) => sum + part.length + 2, indent.length);
  const fits = width <= 44 && (isArray || indent !== '' || parts.length === 0);
  if (fits && !parts.some((part) => part.includes('\n'))) return open + parts.join(', ') + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}
