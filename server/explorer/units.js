// Figures as people read them.

const significant = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat('en', { maximumSignificantDigits: 3, notation: 'compact' });

/** @param {number} nanos NaN if there is nothing to show. */
export function duration(nanos) {
  if (Number.isNaN(nanos)) return '–';
  const step = [999.5, 999.5e3, 999.5e6].filter((limit) => nanos >= limit).length;
  return `${significant.format(nanos / 1000 ** step)} ${['ns', 'µs', 'ms', 's'][step]}`;
}

/** @param {number} number NaN if it is not known. */
export const amount = (number) => (Number.isNaN(number) ? '–' : compact.format(number));

/**
 * Rounded down, so that 100% means all.
 * @param {number} part
 * @param {number} whole
 */
export const percent = (part, whole) =>
  (whole ? `${Math.floor(1000 * part / whole) / 10}%` : '–');

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
