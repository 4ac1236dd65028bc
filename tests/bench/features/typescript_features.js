// node typescript_features.js CLIENT_MODULE ADDRESS COUNT
// Prints each feature, and the median microseconds of using it for COUNT items.

import assert from 'node:assert/strict';

const [module, address, countText] = process.argv.slice(2);
const bench = (await import(module)).connect(address).lab.Bench;
const count = Number(countText);
const listOf = (make) => Array.from({ length: count }, (_, n) => make(n));
const readings = listOf((n) => ({ sensor: n, value: n / 8, unit: 'kPa' }));
const echo = (method, value) => async () => (await bench[method]({ value })).length;

async function countRight(isRight) {
  let right = 0;
  for (let n = 0; n < count; ++n) right += await isRight(n);
  return right;
}

const features = {
  list: echo('list', readings),
  array: echo('array', listOf(() => new Int16Array(8))),
  json: echo('json', readings),
  subtypes: echo('events',
    listOf((n) => (n % 2 ? { Alarm: { text: 'hot' } } : { Tick: { count: n } }))),
  async watch() {
    let right = 0;
    for await (const item of bench.watch({ count })) right += item.unit === 'kPa';
    return right;
  },
  calls: () => countRight(async (n) => (await bench.one({ value: readings[n] })).sensor === n),
  errors: () => countRight((sensor) =>
    bench.fail({ sensor }).catch((error) => error.details[0].value.sensor === sensor)),
  async objects() {
    const probes = await bench.probes({ count });
    return countRight(async (n) => await probes[n].number() === n);
  },
};

for (const [name, use] of Object.entries(features)) {
  const micros = [];
  // For long enough that the median is of compiled code.
  for (const end = performance.now() + 1000; micros.length < 3 || performance.now() < end;) {
    const start = performance.now();
    assert.equal(await use(), count);
    micros.push((performance.now() - start) * 1e3);
  }
  console.log(name, micros.sort((a, b) => a - b)[micros.length >> 1]);
}
