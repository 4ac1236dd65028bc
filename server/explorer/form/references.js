// Controls for what does not travel itself: an object in the server, and a function in the caller.

import { el } from '../dom.js';
import { isReference, recentObjects } from '../objects.js';
import { textOf } from '../values.js';
import { line, simple } from './scalars.js';

/** @import { Maker } from './scalars.js' */

let lists = 0;

/** @type {Maker} */
function objectControl(type, value = '') {
  const input = line(textOf(value), 'a reference');
  const choices = el('datalist', { id: `objects-${++lists}` },
    recentObjects(type.name).map((reference) => el('option', { value: reference })));
  input.setAttribute('list', choices.id);
  // It may have been copied from a response, quotes and all.
  const read = () => input.value.trim().replace(/^"(.*)"$/, '$1');
  function noteShown() {
    input.classList.remove('gone');
    input.title = '';
    if (isReference(read())) input.dataset.reference = read();
    else delete input.dataset.reference;
  }
  input.addEventListener('input', noteShown);
  noteShown();
  return simple(input, () => read() || undefined, choices);
}

/** @type {Maker} */
const callbackControl = () => ({
  element: el('div', 'inline muted', 'A callback, which a browser cannot give.'),
  read: () => undefined,
});

/** @type {Record<string, Maker>} */
export const REFERENCES = { object: objectControl, callback: callbackControl };
