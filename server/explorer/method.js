// One method: its signature, its arguments, a call's response, commands to copy and its types.

import { Arguments } from './arguments.js';
import { commandsCard } from './commands/commands.js';
import { breakable, button, card, el } from './dom.js';
import { signatureOf } from './overview.js';
import { ResponseCard } from './response.js';
import { splitName } from './schema.js';
import { typeCards } from './type_cards.js';

/** @import { Method } from './schema.js' */

/**
 * @param {Method} method
 * @param {AbortSignal} leaving
 */
export function methodView(method, leaving) {
  const given = new Arguments(method, () => commands.update());
  const commands = commandsCard(method, () => given.value());
  const response = new ResponseCard(method);
  /** @type {AbortController | undefined} */
  let running;

  async function call() {
    if (running || method.client_streaming) return;
    running = new AbortController();
    callButton.ariaDisabled = 'true';
    stopButton.hidden = false;
    given.mark('');
    const error = await response.call(given.text(), running.signal);
    if (document.activeElement === stopButton) callButton.focus();
    running = undefined;
    callButton.ariaDisabled = null;
    stopButton.hidden = true;
    if (error?.status === 'INVALID_ARGUMENT') given.mark(error.message);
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
    call();
  }, { signal: leaving });

  const [service, name] = splitName(method.name);
  const footer = method.client_streaming
    ? el('footer', 'muted', 'A browser cannot stream requests. Add the items, then copy a command.')
    : el('footer', 'actions', callButton, stopButton,
      el('span', 'keys muted', el('kbd', {}, 'Ctrl'), ' ', el('kbd', {}, 'Enter')));
  return [
    el('header', 'title',
      el('h1', {}, el('a', { href: `#${service}` }, breakable(`${service}.`)), el('wbr'), name),
      signatureOf(method.signature),
      method.doc && el('p', 'doc', method.doc)),
    el('div', 'columns',
      card('Request', [given.tabs], given.element, footer),
      !method.client_streaming && response.element),
    commands.element,
    ...typeCards(method),
  ];
}
