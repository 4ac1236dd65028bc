// The form for a method's arguments.

import { el } from '../dom.js';
import { focusWithin, makeControl } from './containers.js';

/** @import { Json } from '../json.js' */
/** @import { Type } from '../schema.js' */
/** @import { Control } from './scalars.js' */

/**
 * Names every input by its path, as the server's errors do.
 * @param {Control} control
 * @param {string} path
 */
function labelAll(control, path) {
  control.label?.(path.replace(/^\./, ''));
  for (const [step, part] of control.parts?.() ?? []) labelAll(part, path + step);
}

/**
 * The innermost control on the path that starts `text`, and the text that is left.
 * @param {Control} control
 * @param {string} text
 * @returns {[Control, string]}
 */
function follow(control, text) {
  const next = control.parts?.().find(([step]) =>
    text.startsWith(step) && /^[.:[]/.test(text.slice(step.length)));
  return next ? follow(next[1], text.slice(next[0].length)) : [control, text];
}

export class Form {
  #root;
  #note = el('p', { className: 'problem', id: 'field-problem' });

  /**
   * @param {Type} request
   * @param {Json} [value]
   */
  constructor(request, value) {
    this.#root = makeControl(request, value);
    this.element = el('div', 'form', this.#root.element);
    labelAll(this.#root, '');
    this.element.addEventListener('input', () => {
      this.unmark();
      labelAll(this.#root, '');
    });
  }

  read() {
    return this.#root.read() ?? null;
  }

  /**
   * Marks the field that an error is about, and gives whether it names one.
   * @param {string} message
   */
  mark(message) {
    const text = message.replace(/^missing argument "(\w+)".*/, '$1: required');
    const [named, rest] = follow(this.#root, `.${text}`);
    if (named === this.#root) return false;
    const control = (rest.startsWith(':') && named.culprit?.()) || named;
    this.#note.textContent = rest.startsWith(':') ? rest.slice(1).trim() : message;
    control.element.classList.add('invalid');
    control.element.append(this.#note);
    // No one input of a list or a struct is at fault.
    if (!control.parts) {
      focusWithin(control.element);
      document.activeElement?.setAttribute('aria-invalid', 'true');
      document.activeElement?.setAttribute('aria-describedby', this.#note.id);
    }
    this.#note.scrollIntoView({ block: 'nearest' });
    return true;
  }

  /** Points out an input whose text cannot be sent at all, and gives whether there is none. */
  reportValidity() {
    return [...this.element.querySelectorAll('textarea')].every((input) => input.reportValidity());
  }

  unmark() {
    this.#note.parentElement?.classList.remove('invalid');
    this.#note.remove();
    const input = this.element.querySelector('[aria-invalid]');
    input?.removeAttribute('aria-invalid');
    input?.removeAttribute('aria-describedby');
  }
}
