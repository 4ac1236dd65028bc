// Objects that stay in the server. An element that shows one has its reference in data-reference,
// and the page renews the leases of those for as long as they are shown.

import { button, el, messageOf } from './dom.js';
import { CallError, ask } from './rpc.js';
import { walk } from './values.js';

/** @import { Json } from './json.js' */
/** @import { Method } from './schema.js' */

const QUOTED_REFERENCE = /("[0-9a-f]{32}")/;
const MOST_RECENT = 20;
/** So many references fit a request of about 35 kB. */
const MOST_IN_A_REQUEST = 1000;

/**
 * The references that calls returned lately, by class, newest first.
 * @type {Map<string, string[]>}
 */
const recent = new Map();

/** @param {string} className */
export const recentObjects = (className) => recent.get(className) ?? [];

/**
 * The address of a method or a service, with an object to call it on or none.
 * @param {string} name
 * @param {string} self
 */
export const linkTo = (name, self) => `#${name}${self && `?self=${encodeURIComponent(self)}`}`;

/**
 * @param {string} className
 * @param {string} reference
 */
function objectLink(className, reference) {
  recent.set(className, [reference, ...recentObjects(className).slice(0, MOST_RECENT - 1)]);
  const link =
    el('a', { className: 'object', href: linkTo(className, reference) }, `"${reference}"`);
  Object.assign(link.dataset, { reference, class: className });
  return link;
}

/**
 * Makes each object in a reply a link to its methods.
 * @param {(Node | string)[]} pieces The reply's text.
 * @param {Method} method
 * @param {Json} reply
 */
export function linkObjects(pieces, method, reply) {
  if (!method.types.some(({ kind }) => kind === 'object')) return pieces;
  const classes = new Map();
  for (const [type, value] of walk(method.reply, reply)) {
    if (type.kind === 'object') classes.set(`"${value}"`, type.name);
  }
  return pieces.flatMap((piece) => {
    const text = typeof piece === 'string' ? piece : `${piece.textContent}`;
    const parts = text.split(QUOTED_REFERENCE);
    if (!parts.some((part) => classes.has(part))) return piece;
    return parts.map((part) =>
      (classes.has(part) ? objectLink(classes.get(part), part.slice(1, -1)) : part));
  });
}

/**
 * Shows an object's reference, and lets the user release it.
 * @param {string} reference
 */
export function objectBar(reference) {
  const shown = el('code', {}, reference);
  shown.dataset.reference = reference;
  const note = el('span', { className: 'muted', role: 'status' });
  const release = button('Release', '', () =>
    ask('byname.v1.Objects.release', { refs: [reference] })
      .then(() => markGone(shown), (error) => (note.textContent = messageOf(error))));
  shown.addEventListener('gone', () => {
    release.hidden = true;
    note.textContent = shown.title;
  });
  return el('div', 'actions', el('span', 'muted', 'Object'), shown, release, note);
}

/** @param {HTMLElement} element */
function markGone(element) {
  delete element.dataset.reference;
  element.classList.add('gone');
  element.title = 'This object was released, or has expired.';
  element.dispatchEvent(new Event('gone'));
}

/** @param {HTMLElement} view */
export function keepShownObjects(view) {
  const shown = () =>
    /** @type {HTMLElement[]} */ ([...view.querySelectorAll('[data-reference]')]);
  let renewed = new Set();
  let due = 0;

  async function renew() {
    const all = new Set(shown().map(({ dataset }) => dataset.reference));
    const refs = [...all].filter((reference) => Date.now() >= due || !renewed.has(reference));
    if (refs.length === 0) return;
    // Should this fail, it is tried again only when it is due.
    renewed = all;
    if (Date.now() >= due) {
      due = Date.now() + 5000;
      due = Date.now() + parseFloat(`${await ask('byname.v1.Objects.lease')}`) * 1000 / 3;
    }
    while (refs.length > 0) {
      const gone = /** @type {unknown[]} */ (
        await ask('byname.v1.Objects.renew', { refs: refs.splice(0, MOST_IN_A_REQUEST) }));
      shown().filter(({ dataset }) => gone.includes(dataset.reference)).forEach(markGone);
    }
  }

  async function repeat() {
    try {
      await renew();
    } catch (error) {
      // Asking again would reopen the token's dialog. For any other failure there is time to try
      // again, and the next call on an object says so if it has been lost.
      if (error instanceof CallError && error.status === 'UNAUTHENTICATED') return;
    }
    setTimeout(repeat, 250);
  }
  repeat();
}

/** @param {string} text */
export function isReference(text) {
  return /^[0-9a-f]{32}$/.test(text);
}
