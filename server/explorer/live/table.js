// A table of the busiest methods. Its rows last from one reading to the next, and keep their places
// under the pointer, so that no click is lost.

import { breakable, card, el, fill } from '../dom.js';
import { amount, duration } from '../units.js';
import { sparkline } from './charts.js';
import { percentile } from './history.js';

/** @import { Activity } from './history.js' */

const MOST_ROWS = 12;

/** @param {string} name */
function emptyRow(name) {
  // The row named "other" sums many methods. A method's name always has a dot.
  const title = name.includes('.') ? el('a', { href: `#${name}` }, breakable(name)) : name;
  return el('tr', {}, el('th', { scope: 'row' }, title),
    ['trend', '', '', 'p99', '', '', ''].map((className) => el('td', className)));
}

/**
 * @param {HTMLTableRowElement} row
 * @param {Activity} activity
 * @param {number[]} ages
 */
function fillRow(row, { rate, rates, buckets, calls, cancelled, errors }, ages) {
  [
    sparkline(ages, rates),
    amount(rate),
    duration(percentile(buckets, 0.5)),
    duration(percentile(buckets, 0.99)),
    amount(calls),
    el('span', cancelled ? '' : 'muted', amount(cancelled)),
    el('span', errors ? 'errors' : 'muted', amount(errors)),
  ].forEach((content, i) => fill(row.cells[i + 1], content));
}

export class ActivityTable {
  #body = el('tbody');
  /** @type {Map<string, HTMLTableRowElement>} */
  #rows = new Map();

  /**
   * @param {string} title
   * @param {{rate: string, p50: string, p99: string, count: string}} headings
   */
  constructor(title, { rate, p50, p99, count }) {
    /** @type {(text: string, className?: string) => HTMLElement} */
    const column = (text, className = '') => el('th', { scope: 'col', className }, text);
    this.element = card(title, [], el('table', {},
      el('thead', {}, el('tr', {}, column('Method'), column('Trend', 'trend'), column(rate),
        column(p50), column(p99, 'p99'), column(count), column('Cancelled'), column('Errors'))),
      this.#body));
  }

  /**
   * @param {Activity[]} activities Hottest first.
   * @param {number[]} ages
   */
  show(activities, ages) {
    const byName = new Map(activities.map((one) => [one.name, one]));
    const pinned = this.#body.matches(':hover, :focus-within') ? this.#rows.keys() : [];
    const names = [...new Set([...pinned, ...byName.keys()])]
      .filter((name) => byName.has(name)).slice(0, MOST_ROWS);
    const earlier = this.#rows;
    this.#rows = new Map(names.map((name) => [name, earlier.get(name) ?? emptyRow(name)]));
    for (const [name, row] of earlier) if (!this.#rows.has(name)) row.remove();
    [...this.#rows].forEach(([name, row], place) => {
      fillRow(row, /** @type {Activity} */ (byName.get(name)), ages);
      const present = this.#body.rows.item(place);
      if (present !== row) this.#body.insertBefore(row, present);
    });
  }
}
