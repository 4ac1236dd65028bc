// Puts the page together, and shows the view that the address names: #<method>, #<service>, #/live
// or, with nothing after the #, the overview.

import { button, el, fill, messageOf } from './dom.js';
import { liveView } from './live/live.js';
import { methodView } from './method.js';
import { overview, serviceView } from './overview.js';
import { listServices, resolveMethod } from './schema.js';
import { Sidebar } from './sidebar.js';

/** @import { Service } from './schema.js' */

const sidebar = new Sidebar();
const main = el('main', { tabIndex: -1 });
/** @type {Service[] | undefined} */
let services;
/** Aborts when the view is left, which stops its calls. */
let visit = new AbortController();

/**
 * @param {string} name
 * @param {AbortSignal} signal
 */
async function viewOf(name, signal) {
  // The registry may change while the page is open, so the overview always asks again.
  if (!services || !name) sidebar.list(services = await listServices());
  sidebar.select(name);
  if (!name) return overview(services);
  if (name === '/live') return liveView(signal);
  const service = services.find((one) => one.name === name);
  return service ? serviceView(service) : methodView(await resolveMethod(name, signal), signal);
}

/** @param {unknown} error */
function failureView(error) {
  return [el('div', { className: 'empty', role: 'alert' },
    el('h1', {}, 'This cannot be shown'),
    el('p', 'muted', messageOf(error)),
    button('Try again', '', show))];
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const name = location.hash.slice(1);
  const view = await viewOf(name, signal).catch(failureView);
  if (signal.aborted) return;
  fill(main, view);
  document.title = `${main.querySelector('h1')?.textContent} · byname`;
  scrollTo(0, 0);
  if (!sidebar.isSearching()) main.focus({ preventScroll: true });
}

document.body.append(sidebar.element, main);
addEventListener('hashchange', show);
show();
