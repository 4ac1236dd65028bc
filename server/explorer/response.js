// Makes a call, and shows its result, its items or its error, with the time that it took.

import { card, copyButton, el, fill, messageOf } from './dom.js';
import { JSON_TEXT, highlight } from './highlight.js';
import { parseJson, prettyJson, writeJson } from './json.js';
import { CallError, post, readStream } from './rpc.js';
import { counted, duration } from './units.js';

/** @import { Method } from './schema.js' */

/** A stream may never end, so only its latest items stay on the page. */
const MOST_ITEMS = 200;

export class ResponseCard {
  #method;
  #status = el('span', { role: 'status' });
  #figures = el('span', 'muted figures');
  #output = el('pre', { className: 'code output', tabIndex: 0, hidden: true });
  #copy = copyButton(this.#output);
  #note = el('p', 'placeholder', 'The response will appear here.');
  #start = 0;
  #count = 0;
  /** @type {string[]} Items that wait for the next frame. */
  #pending = [];

  /** @param {Method} method */
  constructor(method) {
    this.#method = method;
    this.#copy.hidden = true;
    this.element = card('Response', [this.#status, this.#figures, this.#copy], this.#output,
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
    this.#show([]);
    this.#setStatus(streams ? 'Streaming' : 'Calling', 'busy', streams ? 'No items yet.' : '');
    performance.clearResourceTimings();
    this.#start = performance.now();
    try {
      const response = await post(this.#method.name, body, signal);
      const text = await (streams ? readStream(response, (lines) => this.#queue(lines))
        : response.text());
      this.#finish('OK', 'good');
      if (text) this.#show(highlight(prettyJson(parseJson(text)), JSON_TEXT));
    } catch (failure) {
      if (signal.aborted) return this.#finish('Stopped', '');
      const error = failure instanceof CallError ? failure
        : new CallError('UNAVAILABLE', `the response broke off: ${messageOf(failure)}`);
      this.#finish(error.status, 'bad', error.message);
      return error;
    }
  }

  /** @param {(Node | string)[]} pieces */
  #show(pieces) {
    fill(this.#output, pieces);
    this.#output.hidden = this.#copy.hidden = pieces.length === 0;
  }

  /**
   * @param {string} status
   * @param {string} tone
   * @param {string} note
   */
  #setStatus(status, tone, note) {
    fill(this.#status, el('span', `badge ${tone}`, status));
    this.#note.className = tone === 'bad' ? 'failure' : 'placeholder';
    this.#note.textContent = note;
  }

  /**
   * @param {string} status
   * @param {string} tone
   * @param {string} [note]
   */
  #finish(status, tone, note) {
    const taken = duration(this.#milliseconds() * 1e6);
    const streams = this.#method.server_streaming;
    this.#flush();
    this.#figures.textContent = streams ? `${this.#itemCount()} in ${taken}` : taken;
    this.#setStatus(status, tone, note ?? (streams && this.#count === 0 ? 'No items.' : ''));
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
    const following = output.scrollTop + output.clientHeight >= output.scrollHeight - 8;
    for (const line of this.#pending.splice(0)) {
      output.append(el('div', 'item', highlight(writeJson(parseJson(line), ' '), JSON_TEXT)));
    }
    while (output.childElementCount > MOST_ITEMS) output.firstElementChild?.remove();
    output.hidden = this.#copy.hidden = false;
    this.#note.textContent = '';
    this.#figures.textContent = this.#itemCount();
    if (following) output.scrollTop = output.scrollHeight;
  }
}
