// A call's arguments, edited in a form or as raw JSON.

import { conformRequest } from './conform.js';
import { el, fill, messageOf, tabs } from './dom.js';
import { draftOf, keepDraft } from './drafts.js';
import { Form } from './form/form.js';
import { Members, parseJson, prettyJson, writeJson } from './json.js';

/** @import { Method } from './schema.js' */

export class Arguments {
  #method;
  /** @type {Form | null} Null while the raw JSON is shown. */
  #form;
  #raw = el('textarea',
    { className: 'raw', ariaLabel: 'Arguments as JSON', spellcheck: false, autocapitalize: 'off' });
  #problem = el('p', { className: 'problem', role: 'alert' });
  #choice = tabs('View', ['Form', 'JSON'], (name) => this.#show(name === 'JSON'));
  tabs = this.#choice.element;
  element = el('div', 'arguments');

  /**
   * @param {Method} method
   * @param {string} self The object to call it on, if the address names one.
   * @param {() => void} onChange
   */
  constructor(method, self, onChange) {
    this.#method = method;
    const draft = draftOf(method.name);
    this.#form = draft ? null : new Form(method.request);
    this.#raw.value = draft?.text ?? '';
    if (self && method.takes_self && !method.client_streaming) this.#setSelf(self);
    this.#show(draft?.raw ?? false);
    const changed = () => {
      keepDraft(method.name, { text: this.text(), raw: !this.#form });
      onChange();
    };
    this.element.addEventListener('input', () => {
      this.#problem.textContent = '';
      changed();
    });
    this.tabs.addEventListener('change', changed);
  }

  /** What a call sends. Raw JSON goes as it was typed. */
  text() {
    return this.#form ? writeJson(this.#form.read()) : this.#raw.value;
  }

  /** Throws if it is not JSON of the right shape. */
  value() {
    return conformRequest(this.#method.request, parseJson(this.text().trim() || '[]'));
  }

  reportValidity() {
    return this.#form?.reportValidity() ?? true;
  }

  /**
   * Gives whether it has marked a field.
   * @param {string} message A call's error, or nothing.
   */
  mark(message) {
    this.#form?.unmark();
    return this.#form?.mark(message) ?? false;
  }

  /** @param {string} reference */
  #setSelf(reference) {
    const others = [];
    try {
      const { entries } = /** @type {Members} */ (this.value());
      others.push(...entries.filter(([name]) => name !== 'self'));
    } catch {
      // A draft that is not valid gives way, as it would call another object.
    }
    this.#raw.value = prettyJson(new Members([['self', reference], ...others]));
    this.#form = null;
  }

  /**
   * JSON that the form cannot hold stays as it is, with the reason.
   * @param {boolean} raw
   */
  #show(raw) {
    this.#problem.textContent = '';
    if (raw && this.#form) {
      this.#raw.value = prettyJson(this.#form.read());
      this.#form = null;
    } else if (!raw && !this.#form) {
      try {
        this.#form = new Form(this.#method.request, this.value());
      } catch (error) {
        this.#problem.textContent = messageOf(error);
      }
    }
    this.#choice.show(this.#form ? 'Form' : 'JSON');
    fill(this.element, this.#form?.element ?? [this.#raw, this.#problem]);
  }
}
