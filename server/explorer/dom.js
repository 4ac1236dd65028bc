// Builds elements. A string always becomes a text node: nothing on the page parses markup.

/** @typedef {Node | string | false} Child A false or empty one is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or just the class.
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
}

/**
 * Lets a long name wrap after a dot.
 * @param {string} name
 */
export const breakable = (name) =>
  name.split(/(?<=\.)/).flatMap((part, i) => (i > 0 ? [el('wbr'), part] : part));

/**
 * @param {string} text
 * @param {string} className
 * @param {() => void} onclick
 */
export function button(text, className, onclick) {
  return el('button', { type: 'button', className, onclick }, text);
}

/**
 * @param {string} title
 * @param {Child[]} tools Shown beside the title.
 * @param {...(Child | Child[])} children
 */
export function card(title, tools, ...children) {
  return el('section', { className: 'card', ariaLabel: title },
    el('header', {}, el('h2', {}, title), tools), ...children);
}

/**
 * A row of choices. They are radio buttons, so the arrow keys move between them.
 * @param {string} label Unique on the page.
 * @param {string[]} names
 * @param {(name: string) => void} onchoose
 */
export function tabs(label, names, onchoose) {
  const radios = names.map((value) =>
    el('input', { type: 'radio', name: label, value, onchange: () => onchoose(value) }));
  return {
    element: el('div', { className: 'tabs', role: 'radiogroup', ariaLabel: label },
      radios.map((radio) => el('label', {}, radio, radio.value))),
    /** @param {string} name */
    show(name) {
      radios[names.indexOf(name)].checked = true;
    },
  };
}

/**
 * Copies by selecting, as `navigator.clipboard` does not exist on a plain HTTP address.
 * @param {HTMLElement} source
 */
export function copyButton(source) {
  const copy = button('Copy', 'quiet', () => {
    getSelection()?.selectAllChildren(source);
    if (!document.execCommand('copy')) return;
    getSelection()?.removeAllRanges();
    copy.textContent = 'Copied';
    setTimeout(() => (copy.textContent = 'Copy'), 1200);
  });
  return copy;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
