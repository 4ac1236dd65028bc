// The structs, enumerations and classes that a method uses.

import { el } from './dom.js';
import { writeJson } from './json.js';
import { fieldsOf } from './values.js';

/** @import { Field, Method, Type } from './schema.js' */

/**
 * @param {string} name
 * @param {string} type
 * @param {string} value
 * @param {string} doc
 */
function member(name, type, value, doc) {
  return [
    el('dt', {}, el('code', {}, name)),
    el('dd', {}, el('code', {}, el('span', 'type', type),
      value && el('span', 'muted', ` = ${value}`)),
    doc && el('p', 'hint', doc)),
  ];
}

/**
 * A member's initial value, unless it is empty or just its struct's own.
 * @param {Field} field
 */
function notableInitial({ type, initial = null }) {
  const text = writeJson(initial, ' ');
  const isOwn = type.kind === 'struct' && fieldsOf(type, initial)
    .every(([field, part]) => writeJson(part) === writeJson(field.initial ?? null));
  return isOwn || /^(0|""|"0s"|\[\]|\{\}|null|false)$/.test(text) ? '' : text;
}

/** @param {Type} type */
function typeCard(type) {
  return el('article', 'card type-card',
    el('h3', {}, el('span', 'muted', `${type.kind} `),
      type.kind === 'object' ? el('a', { href: `#${type.name}` }, type.name) : type.name),
    type.doc && el('p', 'hint', type.doc),
    el('dl', {},
      type.fields.flatMap((field) =>
        member(field.name, field.type.name, notableInitial(field), field.doc)),
      type.enumerators.flatMap(({ name, value, doc }) => {
        const shown = type.kind === 'flags' ? BigInt.asUintN(64, BigInt(value)) : value;
        return member(name, '', `${shown}`, doc);
      })));
}

/** @param {Method} method */
export function typeCards(method) {
  const callbacks = method.types.filter(({ kind }) => kind === 'callback');
  const inSignature = [method.request, ...callbacks.map(({ key }) => key)];
  const named = method.types
    .filter((type) => ['struct', 'enum', 'flags', 'object'].includes(type.kind))
    .filter((type) => !inSignature.includes(type))
    .map((type) =>
      (method.has_outputs && type === method.reply ? { ...type, name: 'reply' } : type));
  if (named.length === 0) return [];
  return [el('h2', 'section', 'Types'), el('div', 'types', named.map(typeCard))];
}
