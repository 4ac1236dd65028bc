// The live view: the hottest methods, and what dispatch costs.

import { card, el, fill, messageOf } from '../dom.js';
import { CallError, ask } from '../rpc.js';
import { amount, counted, duration, percent } from '../units.js';
import { costChart, rateChart } from './charts.js';
import { History, RECENT_SECONDS, mean, percentile, sum, sumColumns } from './history.js';
import { ActivityTable } from './table.js';

/** @import { Activity, Reading } from './history.js' */

/** A reading that takes longer is given up, and the figures are marked as stale. */
const PATIENCE_SECONDS = 3;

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
  // A stream's time is its whole life, which is no latency.
  const buckets = sumColumns(activities.filter((one) => !one.streams).map((one) => one.buckets));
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

/** @param {Reading} reading */
function costExplained({ cached, lookup }) {
  const [lookups, samples] = [lookup, cached].map((path) => sum(path.dispatch_time.buckets));
  return 'The time to find a method and make room for its arguments. A lookup resolves a name, ' +
    'about once for each thread; a cached call uses the handle that a lookup kept. ' +
    `This is from ${counted(lookups, 'lookup')} and ${counted(samples, 'cached call')}, ` +
    'as one in 64 of those is timed.';
}

/** @param {unknown} error */
const causeOf = (error) => (error instanceof DOMException && error.name === 'TimeoutError'
  ? `the server did not answer within ${PATIENCE_SECONDS} seconds` : messageOf(error));

/** @param {AbortSignal} leaving */
export function liveView(leaving) {
  const history = new History();
  const problem = el('p', { className: 'problem banner', role: 'alert' });
  const tiles = el('div', 'tiles');
  const [traffic, cost, legend] = [el('div'), el('div'), el('div', 'legend')];
  const costNote = el('p', 'hint chart-note');
  const calls = new ActivityTable('Hottest methods',
    { rate: 'Calls/s', p50: 'p50', p99: 'p99', count: 'Calls' });
  const streams = new ActivityTable('Streams',
    { rate: 'Ended/s', p50: 'p50 life', p99: 'p99 life', count: 'Ended' });
  streams.element.hidden = true;
  const none = el('p', 'placeholder');
  calls.element.append(none);
  const figures = el('div', 'live', tiles,
    el('div', 'columns',
      card('Calls a second', [], el('div', 'chart', traffic)),
      card('Dispatch cost', [legend], el('div', 'chart', cost), costNote)),
    calls.element, streams.element);
  let readAt = '';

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
    costNote.textContent = costExplained(reading);
    calls.show(activities.filter((one) => !one.streams), ages);
    streams.show(activities.filter((one) => one.streams), ages);
    calls.element.hidden = activities.length > 0 && activities.every((one) => one.streams);
    streams.element.hidden = !activities.some((one) => one.streams);
    none.textContent = activities.length ? '' : 'No method has been called yet.';
    readAt = new Date().toLocaleTimeString();
    problem.textContent = '';
    figures.classList.remove('stale');
  }

  async function poll() {
    try {
      if (!document.hidden) {
        const signal = AbortSignal.any([leaving, AbortSignal.timeout(PATIENCE_SECONDS * 1000)]);
        draw(/** @type {Reading} */ (await ask('byname.v1.Stats.Read', {}, signal)));
      }
    } catch (error) {
      const state = readAt ? `These figures are stale, from ${readAt}` : 'There are no figures';
      problem.textContent = `${state}: ${causeOf(error)}.`;
      figures.classList.add('stale');
      // Asking again would reopen the token's dialog every second.
      if (error instanceof CallError && error.status === 'UNAUTHENTICATED') return;
    }
    if (!leaving.aborted) setTimeout(poll, 1000);
  }
  poll();

  return [
    el('header', 'title', el('h1', {}, 'Live'),
      el('p', 'muted', `Rates and latencies cover the last ${RECENT_SECONDS} seconds, ` +
        'and the other figures the time since the server started.'), problem),
    figures,
  ];
}
