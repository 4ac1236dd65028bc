// Makes a call, and shows its result, its items or its error, with the time that it took.

import { card, copyButton, el, fill, messageOf } from './dom.js';
import { JSON_TEXT, highlight } from './highlight.js';
import { parseJson, prettyJson, writeJson } from './json.js';
import { linkObjects } from './objects.js';
import { CallError, freeConnection, post, readStream } from './rpc.js';
import { counted, duration } from './units.js';

/** @import { Json } from './json.js' */
/** @import { Method } from './schema.js' */

/** A stream may never end, so only its latest items stay on the page. */
const MOST_ITEMS = 200;

/** A shorter wait for a connection is not worth a word. */
const NOTABLE_WAIT_MS = 500;
const WAITING = 'This call has not been sent yet. A browser opens at most six HTTP/1.1 ' +
  'connections to a server, and each stream in another tab holds one. Stop one of those, or ' +
  'serve with TLS, which brings HTTP/2. If there are none, the server is not answering.';

/** How much of the card must be in the window for an outcome to be seen. */
const LEAST_SEEN_PX = 160;

/** @param {CallError} error */
const failureText = ({ message, details }) => [message, ...details.flatMap(({ type, value }) =>
  [`\n\n${type} `, el('span', 'detail', highlight(prettyJson(value), JSON_TEXT))])];

export class ResponseCard {
  #method;
  #status = el('span', { role: 'status' });
  #figures = el('span', 'muted figures');
  #output = el('pre', { className: 'code output', tabIndex: 0, hidden: true });
  #failure = el('pre', { className: 'code failure', tabIndex: 0, hidden: true });
  #outcome = el('div', 'outcome', this.#output, this.#failure);
  #copy = copyButton(this.#outcome);
  #note = el('p', 'placeholder', 'The response will appear here.');
  #start = 0;
  #count = 0;
  /** @type {string[]} Items that wait for the next frame. */
  #pending = [];

  /** @param {Method} method */
  constructor(method) {
    this.#method = method;
    this.#copy.hidden = true;
    this.element = card('Response', [this.#status, this.#figures, this.#copy], this.#outcome,
      this.#note);
    this.element.classList.add('response');
  }

  /**
   * Gives the call's error, if it fails.
   * @param {string} body
   * @param {AbortSignal} signal
   */
  async call(body, signal) {
    const streams = this.#method.server_streaming;
    this.#count = 0;
    this.#figures.textContent = '';
    this.#output.hidden = this.#failure.hidden = this.#copy.hidden = true;
    fill(this.#output);
    this.#setStatus('Calling', 'busy', '');
    this.reveal();
    this.#start = performance.now();
    try {
      await this.#waitForConnection(signal);
      this.#setStatus(streams ? 'Streaming' : 'Calling', 'busy', streams ? 'No items yet.' : '');
      performance.clearResourceTimings();
      this.#start = performance.now();
      const response = await post(this.#method.name, body, signal);
      const text = await (streams ? readStream(response, (lines) => this.#queue(lines))
        : response.text());
      this.#finish('OK', 'good');
      if (text) this.#show(this.#output, this.#render(text, prettyJson));
    } catch (failure) {
      if (signal.aborted) return this.#finish('Stopped', '');
      const error = failure instanceof CallError ? failure
        : new CallError('UNAVAILABLE', `the response broke off: ${messageOf(failure)}`);
      this.#finish(error.status, 'bad');
      this.#show(this.#failure, failureText(error));
      return error;
    }
  }

  /** Scrolls the card into the window, where it lies under a tall form. */
  reveal() {
    const { top, bottom } = this.element.getBoundingClientRect();
    if (top >= 0 && Math.min(bottom, top + LEAST_SEEN_PX) <= innerHeight) return;
    this.element.scrollIntoView({ block: 'nearest' });
  }

  /** @param {AbortSignal} signal */
  async #waitForConnection(signal) {
    const timer = setTimeout(() => {
      this.#setStatus('Waiting', 'busy', WAITING);
      this.reveal();
    }, NOTABLE_WAIT_MS);
    await freeConnection(signal);
    clearTimeout(timer);
    signal.throwIfAborted();
  }

  /**
   * @param {string} text A result or an item.
   * @param {(value: Json) => string} write
   */
  #render(text, write) {
    const value = parseJson(text);
    return linkObjects(highlight(write(value), JSON_TEXT), this.#method, value);
  }

  /**
   * @param {HTMLElement} place
   * @param {(Node | string)[]} pieces
   */
  #show(place, pieces) {
    fill(place, pieces);
    place.hidden = this.#copy.hidden = false;
  }

  /**
   * @param {string} status
   * @param {string} tone
   * @param {string} note
   */
  #setStatus(status, tone, note) {
    fill(this.#status, el('span', `badge ${tone}`, status));
    this.#note.textContent = note;
  }

  /**
   * @param {string} status
   * @param {string} tone
   */
  #finish(status, tone) {
    const taken = duration(this.#milliseconds() * 1e6);
    const streams = this.#method.server_streaming;
    this.#flush();
    this.#figures.textContent = streams ? `${this.#itemCount()} in ${taken}` : taken;
    const wasEmpty = streams && this.#count === 0 && tone !== 'bad';
    this.#setStatus(status, tone, wasEmpty ? 'No items.' : '');
  }

  /**
   * The network's own record, which leaves out the page's drawing. A call that was cut short may
   * have none.
   */
  #milliseconds() {
    const records = /** @type {PerformanceResourceTiming[]} */ (
      performance.getEntriesByType('resource'));
    const record = records.find(({ name, requestStart }) =>
      name.endsWith(`/rpc/${this.#method.name}`) && requestStart >= this.#start);
    return record ? record.responseEnd - record.requestStart : performance.now() - this.#start;
  }

  #itemCount() {
    const all = counted(this.#count, 'item');
    return this.#count > MOST_ITEMS ? `last ${MOST_ITEMS} of ${all}` : all;
  }

  /** @param {string[]} lines */
  #queue(lines) {
    if (this.#pending.length === 0) requestAnimationFrame(() => this.#flush());
    this.#count += lines.length;
    this.#pending = this.#pending.concat(lines).slice(-MOST_ITEMS);
  }

  #flush() {
    if (this.#pending.length === 0) return;
    const output = this.#output;
    const isFirst = output.hidden;
    const following = output.scrollTop + output.clientHeight >= output.scrollHeight - 8;
    for (const line of this.#pending.splice(0)) {
      output.append(el('div', 'item', this.#render(line, (item) => writeJson(item, ' '))));
    }
    while (output.childElementCount > MOST_ITEMS) output.firstElementChild?.remove();
    output.hidden = this.#copy.hidden = false;
    this.#note.textContent = '';
    this.#figures.textContent = this.#itemCount();
    if (following) output.scrollTop = output.scrollHeight;
    if (isFirst) this.reveal();
  }
}
