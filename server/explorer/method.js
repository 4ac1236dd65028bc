// One method: its signature, its arguments, a call's response, commands to copy and its types.

import { Arguments } from './arguments.js';
import { commandsCard } from './commands/commands.js';
import { breakable, button, card, el } from './dom.js';
import { linkTo } from './objects.js';
import { signatureOf } from './overview.js';
import { ResponseCard } from './response.js';
import { callsOverHttp, splitName } from './schema.js';
import { typeCards } from './type_cards.js';

/** @import { Method } from './schema.js' */

/** @param {Method} method One that a browser cannot call. */
const obstacleTo = (method) => (method.client_streaming
  ? 'A browser cannot stream requests. Add the items, then copy a command.'
  : 'This method needs a callback, which only the Python and C++ clients can give.');

/**
 * @param {Method} method
 * @param {string} self The object to call it on, or nothing.
 * @param {AbortSignal} leaving
 * @param {() => void} onGone The server no longer has the method.
 */
export function methodView(method, self, leaving, onGone) {
  const given = new Arguments(method, self, () => commands.update());
  const commands = commandsCard(method, () => given.value(), self);
  const response = new ResponseCard(method);
  /** @type {AbortController | undefined} */
  let running;
  /** @type {Promise<unknown> | undefined} */
  let outcome;

  /** @param {boolean} busy */
  function showButtons(busy) {
    if (!busy && document.activeElement === stopButton) callButton.focus();
    stopButton.hidden = !busy;
    if (method.server_streaming) callButton.textContent = busy ? 'Restart' : 'Call';
    else callButton.ariaDisabled = busy ? 'true' : null;
  }

  async function call() {
    if (!callsOverHttp(method) || (running && !method.server_streaming)) return;
    if (!given.reportValidity()) return;
    stop();
    const mine = (running = new AbortController());
    await outcome;
    if (running !== mine) return;
    showButtons(true);
    given.mark('');
    const error = await (outcome = response.call(given.text(), mine.signal));
    if (running !== mine) return;
    running = undefined;
    showButtons(false);
    if (error?.status === 'UNIMPLEMENTED') onGone();
    const marked = error?.status === 'INVALID_ARGUMENT' && given.mark(error.message);
    if (!marked && (error || !method.server_streaming)) response.reveal();
  }
  const stop = () => running?.abort();
  const callButton = button('Call', 'primary', call);
  const stopButton = button('Stop', 'stop', stop);
  stopButton.hidden = true;

  leaving.addEventListener('abort', stop);
  addEventListener('keydown', (event) => {
    if (document.querySelector('dialog') || event.isComposing) return;
    if (event.key === 'Escape') stop();
    const inField =
      !event.shiftKey && document.activeElement?.matches('.form :is(input, textarea)');
    if (event.key !== 'Enter' || !(inField || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) call();
  }, { signal: leaving });

  const [service, name] = splitName(method.name);
  const footer = !callsOverHttp(method) ? el('footer', 'muted', obstacleTo(method))
    : el('footer', 'actions', callButton, stopButton,
      el('span', 'keys muted', el('kbd', {}, 'Ctrl'), ' ', el('kbd', {}, 'Enter')));
  return [
    el('header', 'title',
      el('h1', {}, el('a', { href: linkTo(service, self) }, breakable(`${service}.`)), el('wbr'),
        name),
      signatureOf(method.signature),
      method.doc && el('p', 'doc', method.doc)),
    el('div', 'columns',
      card('Request', [given.tabs], given.element, footer),
      callsOverHttp(method) && response.element),
    commands.element,
    ...typeCards(method),
  ];
}
