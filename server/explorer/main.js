// Puts the page together, and shows the view that the address names: #<method>, #<service>, #/live
// or, with nothing after the #, the overview. After a name, ?self=<reference> names an object.

import { button, el, fill, messageOf } from './dom.js';
import { liveView } from './live/live.js';
import { methodView } from './method.js';
import { isReference, keepShownObjects } from './objects.js';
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

function currentAddress() {
  const [name, query] = location.hash.slice(1).split('?');
  // Anyone can write a link, and this goes into commands that are pasted into a shell.
  const self = new URLSearchParams(query).get('self') ?? '';
  return { name, self: isReference(self) ? self : '' };
}

/** The registry may change while the page is open. */
async function listAgain() {
  sidebar.list(services = await listServices());
  const { name, self } = currentAddress();
  sidebar.select(name, self);
  return services;
}

/** @param {AbortSignal} signal */
async function currentView(signal) {
  const { name, self } = currentAddress();
  // Only a method that is listed already is shown without asking for the list.
  const isListed = services?.some(({ methods }) => methods.some((one) => one.name === name));
  const listed = services && (isListed || name === '/live') ? services : await listAgain();
  if (signal.aborted) return [];
  sidebar.select(name, self);
  if (!name) return overview(listed);
  if (name === '/live') return liveView(signal);
  const service = listed.find((one) => one.name === name);
  if (service) return serviceView(service, self);
  // The error on show says enough, should this fail too.
  const onGone = () => listAgain().catch(() => {});
  const method = await resolveMethod(name, listed, signal).catch((error) => {
    if (isListed && error.status === 'UNIMPLEMENTED') onGone();
    throw error;
  });
  return methodView(method, self, signal, onGone);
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
  const view = await currentView(signal).catch(failureView);
  if (signal.aborted) return;
  fill(main, view);
  document.title = `${main.querySelector('h1')?.textContent} · byname`;
  scrollTo(0, 0);
  if (!sidebar.isSearching()) main.focus({ preventScroll: true });
}

document.body.append(sidebar.element, main);
addEventListener('hashchange', show);
keepShownObjects(main);
show();
