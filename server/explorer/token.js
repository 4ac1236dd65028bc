// The bearer token. It is kept for this tab only, and sent only to this server.

import { button, el } from './dom.js';
import { forgetDrafts } from './drafts.js';

const KEY = 'byname-token';

export const currentToken = () => sessionStorage.getItem(KEY) ?? '';

/** It has a tick once the server has taken the token. */
export const tokenButton = button('Token', 'quiet', () => askForToken(''));

export function noteAccepted() {
  tokenButton.classList.toggle('held', currentToken() !== '');
}

export function noteRefused() {
  tokenButton.classList.remove('held');
  askForToken(currentToken() ? 'The server refused that token.' : '');
}

/**
 * Loads the page afresh, so that nothing shown to one caller is left for the next.
 * @param {string} token
 */
function useToken(token) {
  if (!token) forgetDrafts();
  sessionStorage.setItem(KEY, token);
  location.reload();
}

/** @param {string} problem */
function askForToken(problem) {
  if (document.querySelector('dialog')) return;
  const input = el('input', {
    type: 'password',
    required: true,
    autocomplete: 'off',
    pattern: String.raw`\s*([Bb]earer\s+)?[!-~]+\s*`,
    title: 'Printable ASCII, with no spaces',
  });
  const form = el('form', {
    onsubmit(event) {
      event.preventDefault();
      useToken(input.value.trim().replace(/^bearer\s+/i, ''));
    },
  },
  el('h2', {}, 'Use a token'),
  el('p', 'muted', 'You will see the methods that it may call. Only this tab keeps it.'),
  el('label', {}, 'Bearer token', input),
  problem && el('p', { className: 'problem', role: 'alert' }, problem),
  el('div', 'actions',
    el('button', 'primary', 'Use token'),
    currentToken() && button('Forget token', '', () => useToken('')),
    button('Cancel', 'quiet', () => dialog.close())));
  const dialog = el('dialog', { ariaLabel: 'Use a token', onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
