// A call's arguments, edited in a form or as raw JSON.

import { el, fill, messageOf, tabs } from './dom.js';
import { Form } from './form/form.js';
import { parseJson, prettyJson, writeJson } from './json.js';
import { conformRequest } from './values.js';

/** @import { Method } from './schema.js' */

/**
 * What was last typed for each method, so that looking at another loses nothing.
 * @type {Map<string, {text: string, raw: boolean}>}
 */
const drafts = new Map();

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
   * @param {() => void} onChange
   */
  constructor(method, onChange) {
    this.#method = method;
    const draft = drafts.get(method.name);
    this.#form = draft ? null : new Form(method.request);
    this.#raw.value = draft?.text ?? '';
    this.#show(draft?.raw ?? false);
    const changed = () => {
      drafts.set(method.name, { text: this.text(), raw: !this.#form });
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

  /** @param {string} message A call's error, or nothing. */
  mark(message) {
    this.#form?.unmark();
    this.#form?.mark(message);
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
