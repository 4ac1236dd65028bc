// The views that list things: every service, and one service's methods.

import { breakable, el } from './dom.js';
import { SIGNATURE, highlight } from './highlight.js';
import { linkTo, objectBar } from './objects.js';
import { splitName } from './schema.js';
import { counted } from './units.js';

/** @import { Service } from './schema.js' */

const MOST_CHIPS = 8;

/** @param {string} signature */
export const signatureOf = (signature) =>
  el('code', 'signature', highlight(signature.replace(/ -> (?!.* -> )/, ' → '), SIGNATURE));

/** @param {Service} service */
function serviceCard({ name, doc, methods }) {
  const more = methods.length - MOST_CHIPS;
  return el('article', 'card service-card',
    el('h3', {}, el('a', { href: `#${name}` }, breakable(name))),
    doc && el('p', 'muted', doc),
    el('div', 'chips',
      methods.slice(0, MOST_CHIPS).map((method) =>
        el('a', { href: `#${method.name}`, tabIndex: -1 }, splitName(method.name)[1])),
      more > 0 && el('span', 'muted', `and ${more} more`)));
}

/** @param {Service[]} services */
export function overview(services) {
  const own = services.filter((service) => !service.built_in);
  const methods = own.reduce((sum, service) => sum + service.methods.length, 0);
  return [
    el('header', 'title', el('h1', {}, location.host),
      el('p', 'muted', `${counted(methods, 'method')} in ${counted(own.length, 'service')}`)),
    el('div', 'gallery', own.map(serviceCard)),
    el('h2', 'section', 'Built in'),
    el('div', 'gallery', services.filter((service) => service.built_in).map(serviceCard)),
  ];
}

/**
 * @param {Service} service
 * @param {string} self One of its objects, or nothing.
 */
export function serviceView({ name, doc, methods, of_objects: ofObjects }, self) {
  return [
    el('header', 'title', el('h1', {}, breakable(name)), doc && el('p', 'doc', doc),
      ofObjects && (self ? objectBar(self) : el('p', 'muted', 'These methods are called on an ' +
        'object. Call a method that returns one, and follow its link.'))),
    el('div', 'card method-list', methods.map((method) =>
      el('a', { href: linkTo(method.name, self) }, signatureOf(method.signature),
        method.doc && el('p', 'muted', method.doc)))),
  ];
}
