// Arrays, free-form JSON and subtypes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { choose, field, open, openWithJson, press, response, startProgram } from './harness.js';
import { RUNNERS, compileLater, copy } from './runners.js';

const server = await startProgram('arrays_server');
const squeezed = (text) => text.replace(/\s/g, '');
const copied = async (page, language) => {
  await choose(language);
  return page.locator('.commands pre').textContent();
};

test('an array starts in its shape, is shown a row a line, and is marked if ragged', async () => {
  const page = await open(server, 't.Eigen.matrix3');
  assert.equal(await field('value').inputValue(), '[[0, 0, 0],\n [0, 0, 0],\n [0, 0, 0]]');
  await open(server, 't.Eigen.transposed');
  await field('value').fill('[[0.123456789012, 2], [0.234567890123, 4], [0.345678901234, 6]]');
  await press('Call');
  assert.equal(await response('OK'),
    '[\n  [0.123456789012, 0.234567890123, 0.345678901234],\n  [2, 4, 6]\n]');
  await field('value').fill('[[1, 2], [3]]');
  await press('Call');
  assert.equal(await page.locator('[aria-invalid]').getAttribute('aria-label'), 'value');
  assert.match(await copied(page, 'grpcurl'), /^Correct .*: value: expected array/);
});

test('free-form JSON is sent exactly, and text that is not JSON is kept but not sent', async () => {
  const page = await open(server, 't.Json.ordered');
  await field('value').fill('{"b": [1.0, 18446744073709551615], "a": null}');
  await press('Call');
  assert.equal(squeezed(await response('OK')), '{"b":[1.0,18446744073709551615],"a":null}');
  assert.equal(await copied(page, 'TypeScript'), 'JavaScript would send 1.0 as an integer.');
  await field('value').fill('{b: 1}');
  await press('Call');
  assert.equal(await page.locator('textarea:invalid:focus').count(), 1);
  assert.equal(await page.locator('.badge').textContent(), 'OK');
  await page.reload();
  assert.match(await field('Arguments as JSON').inputValue(), /\{b: 1\}/);
});

test('a subtype is chosen from a menu, and bare alternatives pass into the form', async () => {
  await open(server, 't.Shapes.area');
  await press('Set shape');
  await field('shape').selectOption('Square');
  await field('shape.Square.side').fill('3');
  await press('Call');
  assert.equal(await response('OK'), '9');

  const row = '[[null, 1, 1.5, "abcd", {"bytes": "abcd"}]]';
  await openWithJson(server, 't.Shapes.row', row);
  await choose('Form');
  await field('value[2].double').waitFor();
  await press('Call');
  assert.equal(squeezed(await response('OK')), await server.call('t.Shapes.row', row));
});

const NUMBER = /-?\d+(\.\d+)?/g;

/** Each method gives its argument back. What is printed must have these numbers, in this order. */
const CASES = [
  ['t.Eigen.points', '[[1.5,2.5],[3.5,4.5],[5.5,6.5]]', /\d\.5/g, ['grpcurl', 'Python']],
  ['t.Arrays.complex128s', '[[1.5,2.5],[3.5,4.5]]', /\d\.5/g, ['grpcurl', 'Python']],
  ['t.Arrays.int64s', '[[9007199254740993]]', /\d{16}/g, ['grpcurl', 'byname', 'TypeScript']],
  ['t.Json.ordered', '{"a":[true,null,"7",2.5,18446744073709551615]}', NUMBER,
    ['curl', 'grpcurl', 'byname', 'Python', 'TypeScript']],
];

test('copied commands carry arrays and free-form JSON', async () => {
  for (const [method, json, numbers, languages] of CASES) {
    await openWithJson(server, method, `[${json}]`);
    const check = (printed) => assert.deepEqual(printed.match(numbers), json.match(numbers));
    for (const language of languages) check(RUNNERS[language](await copy(language)));
    compileLater(await copy('C++'), check);
  }
  await openWithJson(server, 't.Arrays.int16s', '[[[-2,258]]]');
  const { result } = JSON.parse(RUNNERS.grpcurl(await copy('grpcurl')));
  assert.deepEqual(result, { shape: ['1', '2'], data: btoa('\xfe\xff\x02\x01') });
});
