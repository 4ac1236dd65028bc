// Values to and from byname's JSON. The server checks every value, so these only convert.

import { BynameError } from './errors.js';
import { isRemoteObject, referenceOf } from './objects.js';

/** Free-form JSON. An integer that a number might round is a bigint. */
export type JsonValue =
  | null | boolean | number | bigint | string | JsonValue[] | { [key: string]: JsonValue };

/** Numbers in arrays of any depth. */
export type NdArray<T> = T | NdArray<T>[];
export type NdArrayInput<T> = T | Iterable<NdArrayInput<T>>;

/** Such as "1.5s". */
export type DurationText = `${number}s`;

/** What converting a value needs to know of its type. An optional has the shape of its content. */
type WireShape =
  | { is: 'plain' | 'bigint' | 'float' | 'bytes' }
  | { is: 'list' | 'record'; of: WireShape }
  // Numbers in arrays of any depth.
  | { is: 'nested'; of: WireShape }
  | { is: 'tuple'; parts: WireShape[] }
  | { is: 'map' | 'pairs'; key: WireShape; of: WireShape }
  | { is: 'object'; name: string }
  // A function, because a struct may contain itself. Plain fields are left out.
  | { is: 'fields'; fields: () => [string, WireShape][]; byName?: Map<unknown, WireShape> };

const PLAIN: WireShape = { is: 'plain' };

/** Gives the shape of a value's part, by its index or key. */
function partsOf(shape: WireShape): (key: string | number) => WireShape {
  switch (shape.is) {
    case 'list':
    case 'record':
    case 'map': return () => shape.of;
    case 'nested': return () => shape;
    case 'pairs': return () => ({ is: 'tuple', parts: [shape.key, shape.of] });
    case 'tuple': return (index) => shape.parts[Number(index)] ?? PLAIN;
    case 'fields': {
      const fields = (shape.byName ??= new Map(shape.fields()));
      return (key) => fields.get(key) ?? PLAIN;
    }
    default: return () => PLAIN;
  }
}

function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let start = 0; start < bytes.length; start += 8192) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + 8192));
  }
  return btoa(text);
}

function fromBase64(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** The way from the arguments to a value: a field's name, an index, or a map's key in an array. */
type WirePath = (string | number | [string])[];

function unsendable(path: WirePath, why: string): BynameError {
  const place = path
    .map((step) => (typeof step === 'string' ? `.${step}` : JSON.stringify([step].flat())))
    .join('');
  return new BynameError('INVALID_ARGUMENT', `${place.slice(1)}: ${why}`, { notStarted: true });
}

function encodeNumber(shape: WireShape, value: number, path: WirePath): string {
  if (Number.isSafeInteger(value) && value !== 0) return `${value}`;
  if (shape.is === 'bigint' && Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw unsendable(path, `the number ${value} may have been rounded; pass a bigint`);
  }
  if (!Number.isFinite(value)) {
    if (shape.is !== 'float') throw unsendable(path, `only a float can be ${value}`);
    return `"${value}"`;
  }
  if (Object.is(value, -0) && shape.is === 'float') return '-0.0';
  // Digits alone would claim to be an exact integer.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : `${value}`;
}

/** JSON text. `path` leads to the value from the arguments, for an error to name. */
function encode(shape: WireShape, value: unknown, path: WirePath = []): string {
  if (value === undefined || value === null) return 'null';
  if (typeof value === 'number') {
    return encodeNumber(shape.is === 'nested' ? shape.of : shape, value, path);
  }
  if (typeof value === 'bigint' || typeof value === 'boolean') return `${value}`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object') throw unsendable(path, `a ${typeof value} cannot be sent`);
  if (isRemoteObject(value)) return JSON.stringify(referenceOf(value));
  if (value instanceof Uint8Array && shape.is === 'bytes') return `"${toBase64(value)}"`;
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) throw unsendable(path, 'the date is invalid');
    return `"${value.toISOString()}"`;
  }
  const shapeAt = partsOf(shape);
  const keyed = shape.is === 'map' || shape.is === 'record';
  const items = Symbol.iterator in value ? Array.from(value as Iterable<unknown>) : undefined;
  let text = '';
  if (items && !keyed) {
    let index = 0;
    for (const item of items) {
      path.push(index);
      text += (index > 0 ? ',' : '') + encode(shapeAt(index++), item, path);
      path.pop();
    }
    return `[${text}]`;
  }
  for (const [key, part] of (items as [unknown, unknown][] | undefined) ?? Object.entries(value)) {
    if (part === undefined) continue;
    const name = typeof key === 'string' ? key
      : encode(shape.is === 'map' ? shape.key : PLAIN, key, path).replaceAll('"', '');
    path.push(keyed ? [name] : name);
    text += `${text && ','}${JSON.stringify(name)}:${encode(shapeAt(name), part, path)}`;
    path.pop();
  }
  return `{${text}}`;
}

const LONG_INTEGER = /(?:^|[[:,])-?\d{16,}(?![\d.e])/;

/** Just past the quote that ends a string. A pattern would use stack for each of its escapes. */
function endOfString(text: string, start: number): number {
  for (let end = start; (end = text.indexOf('"', end + 1)) >= 0;) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
  return text.length;
}

/** As `JSON.parse`, for the server's own JSON, but an integer that it might round is a bigint. */
function parseExactly(text: string): unknown {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  // Such an integer passes through the parser as a string, so every string says which it is.
  const quoteOrNumber = /"|-?\d[\d.e+-]*/g;
  let marked = '';
  let copied = 0;
  for (let found; (found = quoteOrNumber.exec(text));) {
    const { 0: token, index } = found;
    if (token === '"') {
      quoteOrNumber.lastIndex = endOfString(text, index);
      if (text[quoteOrNumber.lastIndex] === ':') continue;
      marked += `${text.slice(copied, index)}"s`;
      copied = index + 1;
    } else if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) {
      marked += `${text.slice(copied, index)}"n${token}"`;
      copied = index + token.length;
    }
  }
  marked += text.slice(copied);
  return JSON.parse(marked, (_, value: unknown) => {
    if (typeof value !== 'string') return value;
    return value.startsWith('n') ? BigInt(value.slice(1)) : value.slice(1);
  });
}

function holdsObjects(shape: WireShape, seen = new Set<WireShape>()): boolean {
  if (seen.has(shape)) return false;
  seen.add(shape);
  const holds = (part: WireShape) => holdsObjects(part, seen);
  if (shape.is === 'fields') return shape.fields().some(([, part]) => holds(part));
  if (shape.is === 'tuple') return shape.parts.some(holds);
  if ('key' in shape && holds(shape.key)) return true;
  return 'of' in shape ? holds(shape.of) : shape.is === 'object';
}

/** Gives the object that stands for a reference of a class. */
type AdoptObject = (className: string, reference: string) => unknown;

/** Converts what `parseExactly` gave, in place where it can. */
function decode(shape: WireShape, value: unknown, adopt: AdoptObject): unknown {
  if (value === null || shape.is === 'plain') return value;
  switch (shape.is) {
    case 'bigint': return BigInt(value as number | bigint | string);
    case 'float': return Number(value);
    case 'bytes': return fromBase64(value as string);
    case 'object': return adopt(shape.name, value as string);
    case 'map':
      return new Map(Object.entries(value as object).map(([key, part]) => [
        decode(shape.key, shape.key.is === 'object' ? key : parseExactly(key), adopt),
        decode(shape.of, part, adopt)]));
  }
  if (shape.is === 'nested' && !Array.isArray(value)) return decode(shape.of, value, adopt);
  const shapeAt = partsOf(shape);
  if (Array.isArray(value)) {
    const items = value.map((item, i) => decode(shapeAt(i), item, adopt));
    return shape.is === 'pairs' ? new Map(items as [unknown, unknown][]) : items;
  }
  const members = value as Record<string, unknown>;
  for (const key of Object.keys(members)) members[key] = decode(shapeAt(key), members[key], adopt);
  return members;
}

export { PLAIN, type WireShape, decode, encode, holdsObjects, parseExactly };
