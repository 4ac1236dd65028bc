// The searchable list of services and methods. The list is one stop for the Tab key, however long
// it is, and the arrow keys move within it.

import { button, el, fill } from './dom.js';
import { linkTo } from './objects.js';
import { splitName } from './schema.js';
import { tokenButton } from './token.js';

/** @import { Service } from './schema.js' */
/** @typedef {{link: HTMLAnchorElement, name: string, text: string}} Entry In lower case. */

export class Sidebar {
  #search = el('input', {
    type: 'search',
    placeholder: 'Search methods',
    ariaLabel: 'Search methods',
    spellcheck: false,
    autocapitalize: 'off',
    oninput: () => this.#filter(),
  });
  #nav = el('nav', { ariaLabel: 'Methods', tabIndex: -1 });
  #none = el('p', { className: 'muted none', role: 'status' });
  #toggle = button('Methods', 'toggle', () => this.#open(this.#toggle.ariaExpanded !== 'true'));
  /** @type {{section: HTMLElement, entries: Entry[]}[]} */
  #groups = [];

  constructor() {
    this.element = el('aside', { onkeydown: (event) => this.#onKey(event) },
      el('div', 'top',
        el('a', { className: 'brand', href: '#' }, el('img', { src: 'explorer/icon.svg', alt: '' }),
          'byname'),
        el('a', { className: 'tool', href: '#/live' }, 'Live'),
        tokenButton,
        this.#toggle),
      el('div', 'search', this.#search, el('kbd', { ariaHidden: 'true' }, '/')),
      this.#nav);
    this.element.onclick = ({ target }) => {
      if (target instanceof Element && target.closest('a')) this.#open(false);
    };
    this.#open(false);
    addEventListener('keydown', (event) => {
      const typing = document.activeElement?.matches('textarea, select, input:not([type=radio])');
      if (event.key !== '/' || typing) return;
      event.preventDefault();
      this.#open(true);
      this.#search.focus();
      this.#search.select();
    });
  }

  /** @param {Service[]} services */
  list(services) {
    this.#groups = services.map((service) => {
      const entries = service.methods.map((method) => ({
        link: el('a', { href: `#${method.name}`, title: method.signature, tabIndex: -1 },
          el('span', {}, splitName(method.name)[1]),
          (method.server_streaming || method.client_streaming) && el('small', {}, 'stream')),
        name: method.name.toLowerCase(),
        text: `${method.name} ${method.signature} ${method.doc} ${service.doc}`.toLowerCase(),
      }));
      const heading = el('a', { className: 'service', href: `#${service.name}`, tabIndex: -1 },
        el('span', {}, service.name), service.of_objects && el('small', {}, 'objects'));
      const section = el('div', service.built_in ? 'group built-in' : 'group', heading,
        entries.map(({ link }) => link));
      return { section, entries };
    });
    fill(this.#nav, this.#groups.map(({ section }) => section), this.#none);
    this.#filter();
  }

  /**
   * @param {string} name The view that the address names.
   * @param {string} self The object that it names, which the links to its class then keep.
   */
  select(name, self) {
    const links = [...this.element.querySelectorAll('a')];
    /** @param {HTMLAnchorElement} link */
    const targetOf = (link) => link.hash.slice(1).split('?')[0];
    const current = links.find((link) => name && targetOf(link) === name);
    for (const link of links) {
      link.ariaCurrent = link === current ? 'page' : null;
      link.href = linkTo(targetOf(link), link.parentElement === current?.parentElement ? self : '');
    }
    this.#nav.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
    this.#placeTabStop();
  }

  isSearching() {
    return document.activeElement === this.#search;
  }

  /**
   * Only a narrow screen ever hides the list.
   * @param {boolean} open
   */
  #open(open) {
    this.#toggle.ariaExpanded = `${open}`;
    this.element.classList.toggle('open', open);
  }

  #shownLinks() {
    return [...this.#nav.querySelectorAll('a')].filter((link) => !link.closest('[hidden]'));
  }

  #placeTabStop() {
    const shown = this.#shownLinks();
    const stop = shown.find((link) => link.ariaCurrent) ?? shown[0];
    for (const link of shown) link.tabIndex = link === stop ? 0 : -1;
  }

  #words() {
    return this.#search.value.toLowerCase().replaceAll('/', ' ').split(/\s+/).filter(Boolean);
  }

  #filter() {
    const words = this.#words();
    for (const { section, entries } of this.#groups) {
      for (const { link, text } of entries) link.hidden = !words.every((one) => text.includes(one));
      section.hidden = entries.every(({ link }) => link.hidden);
    }
    const found = this.#groups.some(({ section }) => !section.hidden);
    this.#none.textContent = found ? '' : 'No method matches.';
    this.#placeTabStop();
  }

  /** A match of the name itself comes before one in a signature or a doc. */
  #bestMatch() {
    const words = this.#words();
    const shown = this.#groups.flatMap(({ entries }) => entries).filter(({ link }) => !link.hidden);
    return shown.find(({ name }) => `.${name}`.endsWith(`.${words.at(-1)}`)) ??
      shown.find(({ name }) => words.every((one) => name.includes(one))) ?? shown.at(0);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === 'Enter' && this.isSearching()) {
      const best = this.#bestMatch();
      best?.link.focus();
      best?.link.click();
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      const stops = [this.#search, ...this.#shownLinks()];
      const place = stops.findIndex((stop) => stop === event.target);
      stops[place + (event.key === 'ArrowDown' ? 1 : -1)]?.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}
