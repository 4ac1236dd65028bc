// A control for each type that has parts. A part's control is made only once the part exists, so a
// recursive type is as deep as the user makes it.

import { button, el, fill } from '../dom.js';
import { firstFault, firstRepeat } from '../faults.js';
import { Members, quote, writeJson } from '../json.js';
import { hasTextKeys, isChar, isNumber, wrapsValue } from '../schema.js';
import { elementsOf, entriesOf, fieldsOf, heldBy, mapFrom, textOf } from '../values.js';
import { arrayControl, bulkControl, jsonControl } from './json_text.js';
import { REFERENCES } from './references.js';
import { SCALARS, announceChange, numberControl } from './scalars.js';

/** @import { Json } from '../json.js' */
/** @import { Field, Type } from '../schema.js' */
/** @import { Control, Maker } from './scalars.js' */

const MOST_ROWS = 100;

/** @type {Maker} */
export function makeControl(type, value, fallback) {
  if (type.kind === 'struct') return structControl(type, value, fallback);
  if (type.kind in CONTAINERS) {
    return CONTAINERS[type.kind](type, value === undefined ? fallback : value);
  }
  const kind = isChar(type) ? 'char' : type.kind;
  return (SCALARS[kind] ?? REFERENCES[kind] ?? numberControl)(type, value, fallback);
}

/** @param {HTMLElement} element */
export function focusWithin(element) {
  const first = element.querySelector('input, textarea, select, button');
  if (first instanceof HTMLElement) first.focus();
  if (first instanceof HTMLInputElement) first.select();
}

/**
 * For a place that cannot be left out: the server refuses a blank with its path.
 * @param {Control} control
 */
function readPresent(control) {
  const value = control.read();
  return value === undefined ? '' : value;
}

/**
 * Whether its control goes under its name, with the whole width.
 * @param {Type} type
 * @returns {boolean}
 */
function isWide(type) {
  if (type.kind === 'list' || type.kind === 'optional') return isWide(type.element);
  return type.kind === 'struct' || type.kind in CONTAINERS;
}

/**
 * @param {Field} field
 * @param {Control} control
 */
function fieldRow(field, control) {
  return el('div', isWide(field.type) ? 'field wide' : 'field',
    el('div', { className: 'caption', onclick: () => focusWithin(control.element) },
      el('code', {}, field.name), el('code', 'muted', field.type.name)),
    el('div', 'entry', control.element, field.doc && el('p', 'hint', field.doc)));
}

/**
 * Whether its control reads as left out while it is blank.
 * @param {Type} type
 */
const mayBeBlank = (type) =>
  isNumber(type) || isChar(type) || ['timestamp', 'duration'].includes(type.kind);

/**
 * The parts of a default that differ from the struct's own, and so must be sent.
 * @param {Type} type
 * @param {Json | undefined} fallback
 */
const departures = (type, fallback) => fieldsOf(type, fallback)
  .filter(([{ initial = null }, part]) => writeJson(part) !== writeJson(initial));

/** @type {Maker} */
function structControl(type, value, fallback) {
  const given = new Map(value === undefined ? departures(type, fallback) : fieldsOf(type, value));
  const controls = type.fields.map((field) => {
    const wasLeftOut = value !== undefined && !given.has(field) && mayBeBlank(field.type);
    return makeControl(field.type, wasLeftOut ? '' : given.get(field), field.initial);
  });
  return {
    element: el('div', 'fields', controls.length === 0 && el('p', 'muted', 'Nothing to fill in.'),
      type.fields.map((field, i) => fieldRow(field, controls[i]))),
    read() {
      const members = new Members([]);
      controls.forEach((control, i) => {
        const part = control.read();
        if (part !== undefined) members.entries.push([type.fields[i].name, part]);
      });
      return members;
    },
    parts: () => controls.map((control, i) => [`.${type.fields[i].name}`, control]),
  };
}

/**
 * @param {HTMLElement} element
 * @param {Control[]} controls
 * @returns {Control}
 */
const sequence = (element, controls) => ({
  element,
  read: () => controls.map(readPresent),
  parts: () => controls.map((control, i) => [`[${i}]`, control]),
});

/** @type {Maker} */
function tupleControl(type, value) {
  const controls = type.fields.map((field, i) => makeControl(field.type, elementsOf(value)[i]));
  return sequence(el('div', 'fields',
    type.fields.map((field, i) => fieldRow({ ...field, name: `${i}` }, controls[i]))), controls);
}

/**
 * Rows that can be added and removed.
 * @param {Control[]} controls It keeps this array up to date.
 * @param {() => Control} makeRow
 * @param {{most?: number, adding?: string}} options
 * @returns {Control}
 */
function rows(controls, makeRow, { most = Infinity, adding = 'Add' } = {}) {
  /** @type {WeakMap<Control, HTMLElement>} */
  const removers = new WeakMap();
  /** @param {Control} control */
  function row(control) {
    const remove = button('×', 'quiet remove', () => {
      controls.splice(controls.indexOf(control), 1);
      remove.parentElement?.remove();
      changed();
      add.focus();
    });
    removers.set(control, remove);
    return el('div', 'row', control.element, remove);
  }
  const add = button(adding, 'add', () => {
    const control = makeRow();
    controls.push(control);
    add.before(row(control));
    changed();
    focusWithin(control.element);
  });
  function changed() {
    add.hidden = controls.length >= most;
    announceChange(add);
  }
  changed();
  return {
    ...sequence(el('div', 'rows', controls.map(row), add), controls),
    label(path) {
      add.ariaLabel = `${adding} ${path}`.trim();
      controls.forEach((control, i) => removers.get(control)
        ?.setAttribute('aria-label', most === 1 ? `Clear ${path}` : `Remove ${path}[${i}]`));
    },
  };
}

/** @type {Maker} */
function listControl(type, value) {
  const given = elementsOf(value);
  if (given.length > MOST_ROWS) return bulkControl(given);
  const makeRow = () => makeControl(type.element);
  if (type.length > MOST_ROWS) {
    return bulkControl(Array(type.length).fill(readPresent(makeRow())));
  }
  const controls = Array.from({ length: type.length || given.length },
    (_, i) => makeControl(type.element, given[i]));
  if (!type.length) return rows(controls, makeRow);
  return sequence(el('div', 'rows', controls.map(({ element }) => el('div', 'row', element))),
    controls);
}

/** @type {Maker} */
function mapControl(type, value) {
  const given = entriesOf(type, value);
  if (given.length > MOST_ROWS) return bulkControl(mapFrom(type, given));
  /** @param {Json[]} entry */
  function makeRow([key, held] = []) {
    const pair = [makeControl(type.key, key), makeControl(type.element, held)];
    const stacked = isWide(type.key) || isWide(type.element);
    return sequence(el('div', stacked ? 'pair stacked' : 'pair',
      pair[0].element, el('span', { className: 'muted', ariaHidden: 'true' }, '→'),
      el('div', {}, pair[1].element)), pair);
  }
  const pairs = given.map(makeRow);
  const list = rows(pairs, makeRow);
  const read = () => mapFrom(type, elementsOf(list.read()).map(elementsOf));
  if (!hasTextKeys(type)) return { ...list, read };
  return {
    ...list,
    read,
    // The server gives a bad key the map's own path.
    culprit() {
      const controls = pairs.flatMap((pair) => pair.parts?.()[0][1] ?? []);
      const keys = controls.map(readPresent);
      const repeat = firstRepeat(keys);
      return controls.find((_, i) => i === repeat || firstFault(type.key, keys[i]));
    },
    parts: () => pairs.flatMap((pair, i) => {
      const [[, key], [, held]] = pair.parts?.() ?? [];
      return [[` key ${i}`, key], [`[${quote(textOf(readPresent(key)))}]`, held]];
    }),
  };
}

/** @type {Maker} */
function optionalControl(type, value = null) {
  const held = value === null ? [] : [makeControl(type.element, heldBy(type, value))];
  const list = rows(held, () => makeControl(type.element), { most: 1, adding: 'Set' });
  if (wrapsValue(type)) return { ...list, read: () => (held[0] ? list.read() : null) };
  return {
    ...list,
    read: () => (held[0] ? readPresent(held[0]) : null),
    parts: () => held.map((control) => ['', control]),
  };
}

/** @type {Maker} */
function variantControl(type, value) {
  const [[first, given] = [type.fields[0]]] = fieldsOf(type, value);
  let control = makeControl(first.type, given);
  // Each alternative keeps what was typed in it.
  const controls = new Map([[first, control]]);
  const holder = el('div', {}, control.element);
  const choice = el('select', {
    oninput() {
      const field = type.fields[choice.selectedIndex];
      control = controls.get(field) ?? makeControl(field.type);
      controls.set(field, control);
      fill(holder, control.element);
    },
  }, type.fields.map((field) => el('option', { selected: field === first }, field.name)));
  return {
    element: el('div', 'variant', choice, holder),
    read: () => new Members([[choice.value, readPresent(control)]]),
    label: (path) => (choice.ariaLabel = path),
    parts: () => [[`.${choice.value}`, control]],
  };
}

/** @type {Record<string, Maker>} */
const CONTAINERS = {
  tuple: tupleControl,
  list: listControl,
  map: mapControl,
  optional: optionalControl,
  variant: variantControl,
  array: arrayControl,
  json: jsonControl,
};
