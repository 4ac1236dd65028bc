// The server takes a value in several spellings. `conform` picks the one that the server itself
// writes, so that the form and the copied commands need to know no other.

import { Digits, Members, quote, writeJson } from './json.js';
import { firstFault, mistake } from './faults.js';
import { hasTextKeys, holdsNull, isChar, isNumber, numberTypeOf, wrapsValue } from './schema.js';
import { characterOf, decodeBase64, exactNumber, timestampFrom } from './spellings.js';
import { entriesOf, mapFrom, textOf, walk } from './values.js';

/** @import { Json } from './json.js' */
/** @import { Type } from './schema.js' */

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
    case 'variant': return conformVariant(type, value, path);
    case 'json': return value;
    case 'array':
      return Array.isArray(value) ? elements(() => type, 0)
        : conform(numberTypeOf(type), value, path);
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
  const text = ['string', 'bytes', 'object'].includes(type.kind) || isChar(type) ? textOf(value)
    : textOf(value).trim();
  if (isNumber(type)) return exactNumber(type, text);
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

/**
 * A value may come bare, if it fits just one alternative, or just one with no leniency.
 * @param {Type} variant
 * @param {Json} value
 * @param {string} path
 */
function conformVariant(variant, value, path) {
  let refusal;
  try {
    if (value instanceof Members && value.entries.length === 1) {
      return conformMembers(variant, value, path);
    }
  } catch (error) {
    refusal = error;
  }
  const fits = variant.fields.flatMap(({ name, type }) => {
    try {
      const held = conform(type, value, path);
      return firstFault(type, held) ? [] : [{ name, type, held }];
    } catch {
      return [];
    }
  });
  const plain = fits.filter(({ type, held }) => writeJson(held) === writeJson(value) &&
    [...walk(type, held)].every(([{ kind }, part]) => kind !== 'bytes' &&
      (!['float', 'double'].includes(kind) || /^[-\d].*[.e]/.test(writeJson(part)))));
  const chosen = plain.length > 0 ? plain : fits;
  if (chosen.length === 1) return new Members([[chosen[0].name, chosen[0].held]]);
  if (refusal) throw refusal;
}
