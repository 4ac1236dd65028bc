// The live view: the hottest methods, and what dispatch costs.

import { breakable, card, el, fill, messageOf } from '../dom.js';
import { CallError, ask } from '../rpc.js';
import { amount, duration, percent } from '../units.js';
import { costChart, rateChart, sparkline } from './charts.js';
import { History, RECENT_SECONDS, mean, percentile, sum, sumColumns } from './history.js';

/** @import { Activity, Reading } from './history.js' */

const MOST_ROWS = 12;

/**
 * @param {string} label
 * @param {string} figure
 * @param {string} note
 */
const tile = (label, figure, note) => el('div', 'card tile',
  el('span', 'muted', label), el('strong', {}, figure), el('span', 'hint', note));

/**
 * @param {Reading} reading
 * @param {Activity[]} activities
 */
function tilesOf({ cached, lookup, pool_leases: pooled, heap_leases: allocated }, activities) {
  const buckets = sumColumns(activities.map((one) => one.buckets));
  return [
    tile('Calls a second', amount(sum(activities.map((one) => one.rate))),
      `${amount(sum(activities.map((one) => one.calls)))} in all`),
    tile('Median latency', duration(percentile(buckets, 0.5)),
      `p99 ${duration(percentile(buckets, 0.99))}`),
    tile('Cached calls', percent(cached.dispatches, cached.dispatches + lookup.dispatches),
      `${amount(lookup.dispatches)} looked up`),
    tile('Pool reuse', percent(pooled, pooled + allocated), `${amount(allocated)} from the heap`),
  ];
}

/** @param {Reading} reading */
function legendOf({ cached, lookup }) {
  return [
    el('span', 'swatch cached', 'cached ', el('b', {}, duration(mean(cached.dispatch_time)))),
    el('span', 'swatch lookup', 'lookup ', el('b', {}, duration(mean(lookup.dispatch_time)))),
  ];
}

/**
 * @param {Activity} activity
 * @param {number[]} ages
 */
function rowOf({ name, rate, rates, buckets, calls, errors }, ages) {
  // The row named "other" sums many methods. A method's name always has a dot.
  const title = name.includes('.') ? el('a', { href: `#${name}` }, breakable(name)) : name;
  return el('tr', {},
    el('th', { scope: 'row' }, title),
    el('td', 'extra', sparkline(ages, rates)),
    el('td', {}, amount(rate)),
    el('td', {}, duration(percentile(buckets, 0.5))),
    el('td', {}, duration(percentile(buckets, 0.99))),
    el('td', 'extra', amount(calls)),
    el('td', errors ? 'extra errors' : 'extra muted', amount(errors)));
}

/** @param {AbortSignal} leaving */
export function liveView(leaving) {
  const history = new History();
  const problem = el('p', { className: 'problem', role: 'alert' });
  const tiles = el('div', 'tiles');
  const [traffic, cost, legend] = [el('div'), el('div'), el('div', 'legend')];
  const rows = el('tbody');
  const none = el('p', 'placeholder');

  /** @param {Reading} reading */
  function draw(reading) {
    history.add(reading);
    const activities = history.activities();
    const ages = history.ages();
    fill(tiles, tilesOf(reading, activities));
    fill(traffic,
      rateChart(traffic.clientWidth, ages, sumColumns(activities.map((one) => one.rates))));
    fill(cost, costChart(cost.clientWidth, {
      cached: reading.cached.dispatch_time.buckets,
      lookup: reading.lookup.dispatch_time.buckets,
    }));
    fill(legend, legendOf(reading));
    const focused = [...rows.querySelectorAll('a')].find((link) => link === document.activeElement);
    fill(rows, activities.slice(0, MOST_ROWS).map((one) => rowOf(one, ages)));
    [...rows.querySelectorAll('a')].find((link) => link.hash === focused?.hash)
      ?.focus({ preventScroll: true });
    none.textContent = activities.length ? '' : 'No method has been called yet.';
  }

  async function poll() {
    try {
      if (!document.hidden) {
        draw(/** @type {Reading} */ (await ask('byname.v1.Stats.Read', {}, leaving)));
      }
      problem.textContent = '';
    } catch (error) {
      problem.textContent = `These figures are stale: ${messageOf(error)}.`;
      // Asking again would reopen the token's dialog every second.
      if (error instanceof CallError && error.status === 'UNAUTHENTICATED') return;
    }
    if (!leaving.aborted) setTimeout(poll, 1000);
  }
  poll();

  /** @type {(text: string, className?: string) => HTMLElement} */
  const column = (text, className = '') => el('th', { scope: 'col', className }, text);
  return [
    el('header', 'title', el('h1', {}, 'Live'),
      el('p', 'muted', `Rates and latencies cover the last ${RECENT_SECONDS} seconds, ` +
        'and the other figures the time since the server started.'), problem),
    tiles,
    el('div', 'columns',
      card('Calls a second', [], el('div', 'chart', traffic)),
      card('Dispatch cost', [legend], el('div', 'chart', cost))),
    card('Hottest methods', [],
      el('table', {}, el('thead', {}, el('tr', {},
        column('Method'), column('Trend', 'extra'), column('Calls/s'), column('p50'),
        column('p99'), column('Calls', 'extra'), column('Errors', 'extra'))), rows), none),
  ];
}
