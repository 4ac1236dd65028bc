// Plots in inline SVG, drawn at their real width so that their text keeps its size.

import { svg } from '../dom.js';
import { amount, duration, percent } from '../units.js';
import { SECONDS_KEPT, sum } from './history.js';

const HEIGHT = 190;
const LEFT = 44;
const TOP = 10;
const BOTTOM = HEIGHT - 24;

/**
 * A round number, at or above the greatest, whose half is round too.
 * @param {number[]} values
 * @param {number} least
 */
function ceiling(values, least) {
  const greatest = Math.max(least, ...values);
  const unit = 10 ** Math.floor(Math.log10(greatest));
  return unit * ([1, 1.5, 2, 3, 4, 6, 8].find((step) => step * unit >= greatest) ?? 10);
}

/**
 * @param {string} label
 * @param {number} width
 * @param {string[]} levels Labels from the bottom to the top.
 * @param {[number, string][]} ticks
 * @param {SVGElement[]} marks
 */
function plot(label, width, levels, ticks, marks) {
  return svg('svg', { 'viewBox': `0 0 ${width} ${HEIGHT}`, 'role': 'img', 'aria-label': label },
    levels.flatMap((text, i) => {
      const y = BOTTOM - (BOTTOM - TOP) * i / (levels.length - 1);
      return [svg('line', { x1: LEFT, x2: width, y1: y, y2: y }),
        svg('text', { 'x': LEFT - 8, 'y': y + 4, 'text-anchor': 'end' }, text)];
    }),
    ticks.map(([x, text]) =>
      svg('text', { x, 'y': HEIGHT - 6, 'text-anchor': x > width - 16 ? 'end' : 'middle' }, text)),
    marks);
}

/**
 * The seconds that a plot covers. It widens as readings gather.
 * @param {number[]} ages
 */
const spanOf = (ages) => [20, 40].find((span) => span >= (ages[0] ?? 0)) ?? SECONDS_KEPT;

/**
 * A line over time, with the area under it.
 * @param {number[]} ages
 * @param {number[]} shares Of the height.
 * @param {number[]} box Left, top, right and bottom.
 */
function curve(ages, shares, [left, top, right, bottom]) {
  if (ages.length < 2) return [];
  const xs = ages.map((age) => right - (right - left) * age / spanOf(ages));
  const points = shares.map((share, i) => `${xs[i]},${bottom - (bottom - top) * share}`).join(' ');
  return [svg('polygon', { points: `${xs[0]},${bottom} ${points} ${right},${bottom}` }),
    svg('polyline', { points })];
}

/**
 * @param {number} width
 * @param {number[]} ages
 * @param {number[]} rates
 */
export function rateChart(width, ages, rates) {
  const top = ceiling(rates, 2);
  return plot('Calls a second over the last minute', width, [0, top / 2, top].map(amount),
    [1, 0.75, 0.5, 0.25, 0].map((back) =>
      [width - (width - LEFT) * back, back ? `−${back * spanOf(ages)} s` : 'now']),
    curve(ages, ages.map((_, i) => (rates[i] ?? 0) / top), [LEFT, TOP, width, BOTTOM]));
}

/**
 * @param {number[]} ages
 * @param {number[]} rates
 */
export function sparkline(ages, rates) {
  const top = Math.max(1, ...rates);
  return svg('svg', { 'viewBox': '0 0 120 22', 'class': 'sparkline', 'aria-hidden': 'true' },
    curve(ages, rates.map((rate) => rate / top), [0, 2, 120, 20]));
}

/**
 * Histograms over each other on one logarithmic axis, each as shares of its own total.
 * @param {number} width
 * @param {Record<string, number[]>} series Buckets, by the class of their bars.
 */
export function costChart(width, series) {
  const all = Object.values(series);
  const count = Math.max(15, ...all.map((buckets) => buckets.length + 1));
  const step = (width - LEFT) / count;
  const top = Math.min(1,
    ceiling(all.flatMap((buckets) => buckets.map((n) => n && n / sum(buckets))), 0.1));
  const bars = Object.entries(series).flatMap(([name, buckets]) => buckets.flatMap((n, i) => {
    if (n === 0) return [];
    const height = Math.max(1, (BOTTOM - TOP) * n / sum(buckets) / top);
    const x = LEFT + step * i + 1;
    return svg('rect', { class: name, x, y: BOTTOM - height, width: step - 2, height, rx: 1.5 },
      svg('title', {}, `${name}, up to ${duration(2 ** i)}: ${percent(n, sum(buckets))}`));
  }));
  const decades = Array.from({ length: Math.log10(2 ** (count - 1)) + 1 }, (_, i) => 10 ** i);
  const stride = Math.ceil(48 / (step * Math.log2(10)));
  return plot('Time to dispatch a cached call, beside a lookup', width,
    [0, 50, 100].map((share) => `${Math.round(share * top * 10) / 10}%`),
    decades.filter((_, i) => i % stride === 0)
      .map((nanos) => [LEFT + step * (Math.log2(nanos) + 1), duration(nanos)]),
    bars);
}
