// The last minute of readings from byname.v1.Stats. Its counters only grow, so every rate is the
// difference of two readings.

/**
 * @typedef {{buckets: number[], total_nanos: number}} Timings Bucket i is up to 2^i ns.
 * @typedef {{name: string, calls: number, errors: number, cancelled: number, streams: boolean,
 *   call_time: Timings}} MethodFigures Its errors include the calls that were cancelled.
 * @typedef {{dispatches: number, dispatch_time: Timings}} PathFigures
 *
 * @typedef {object} Reading
 * @property {number} uptime_seconds
 * @property {PathFigures} cached
 * @property {PathFigures} lookup
 * @property {number} pool_leases
 * @property {number} heap_leases
 * @property {MethodFigures[]} methods
 *
 * @typedef {object} Activity
 * @property {string} name
 * @property {number[]} rates Calls a second between each two readings, oldest first.
 * @property {number} rate This and the buckets cover the last few seconds. NaN until two
 *   readings do.
 * @property {number[]} buckets
 * @property {number} calls
 * @property {number} errors Other than cancellations.
 * @property {number} cancelled
 * @property {boolean} streams
 */

export const SECONDS_KEPT = 60;
export const RECENT_SECONDS = 5;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number[][]} rows */
export const sumColumns = (rows) =>
  Array.from({ length: rows.reduce((most, row) => Math.max(most, row.length), 0) },
    (_, i) => sum(rows.map((row) => row[i] ?? 0)));

/** @param {Timings} timings */
export const mean = (timings) => timings.total_nanos / sum(timings.buckets);

/**
 * In nanoseconds, as if each bucket's durations were evenly spread. NaN if there are none.
 * @param {number[]} buckets
 * @param {number} fraction
 */
export function percentile(buckets, fraction) {
  let rank = fraction * sum(buckets);
  for (const [i, count] of buckets.entries()) {
    if (count > 0 && rank <= count) return 2 ** (i - 1) * (1 + rank / count);
    rank -= count;
  }
  return NaN;
}

export class History {
  /** @type {{seconds: number, methods: Map<string, MethodFigures>}[]} */
  #readings = [];

  /** @param {Reading} reading */
  add({ uptime_seconds: seconds, methods }) {
    // An earlier time is a restarted server.
    if (this.#readings.some((old) => old.seconds >= seconds)) this.#readings = [];
    this.#readings = this.#readings.filter((old) => old.seconds >= seconds - SECONDS_KEPT);
    this.#readings.push({ seconds, methods: new Map(methods.map((one) => [one.name, one])) });
  }

  /** Seconds before now, for each of an activity's rates. */
  ages() {
    const now = this.#readings.at(-1)?.seconds ?? 0;
    return this.#readings.slice(1).map(({ seconds }) => now - seconds);
  }

  /**
   * Hottest first.
   * @returns {Activity[]}
   */
  activities() {
    const readings = this.#readings;
    const last = readings[readings.length - 1];
    const recent =
      readings.find(({ seconds }) => Math.round(last.seconds - seconds) <= RECENT_SECONDS) ?? last;
    return [...last.methods.values()].map((figures) => {
      const { name, calls, errors, cancelled, streams, call_time } = figures;
      /** @type {(from: typeof last, to: typeof last) => number} */
      const rate = (from, to) => {
        const made = (to.methods.get(name)?.calls ?? 0) - (from.methods.get(name)?.calls ?? 0);
        return made > 0 ? made / (to.seconds - from.seconds) : 0;
      };
      const before = recent.methods.get(name)?.call_time.buckets ?? [];
      return {
        name,
        rates: readings.slice(1).map((reading, i) => rate(readings[i], reading)),
        rate: recent === last ? NaN : rate(recent, last),
        buckets: call_time.buckets.map((count, i) => Math.max(count - (before[i] ?? 0), 0)),
        calls,
        errors: errors - cancelled,
        cancelled,
        streams,
      };
    }).sort((a, b) => b.rate - a.rate || b.calls - a.calls);
  }
}
