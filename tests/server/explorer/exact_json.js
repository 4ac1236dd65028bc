import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  Digits, Members, parseJson, parsePlain, prettyJson, writeJson,
} from '../../../server/explorer/json.js';

const KEYS = ['', '10', '9', '__proto__', 'a"b\\', '],{:', '\n\u202e\u00a0', '😀'];
const NUMBERS = ['0', '-0.0', '1e400', '18446744073709551615', '-9007199254740993'];

test('random JSON keeps its digits, its order and its repeated keys', () => {
  let seed = 1;
  const below = (limit) => (seed = seed * 48271 % 2147483647) % limit;
  const pick = (choices) => choices[below(choices.length)];
  const some = (make) => Array.from({ length: below(4) }, make);
  const random = (depth) => pick([
    () => pick([null, true, false, ...KEYS]),
    () => new Digits(pick(NUMBERS)),
    () => depth > 0 && some(() => random(depth - 1)),
    () => depth > 0 && new Members(some(() => [pick(KEYS), random(depth - 1)])),
  ])();
  for (let i = 0; i < 2000; i++) {
    const value = random(5);
    assert.deepEqual(parseJson(writeJson(value)), value);
    assert.deepEqual(parseJson(prettyJson(value)), value);
  }
});

test('a string may have millions of escapes', () => {
  const long = `${'\n'.repeat(6e6)}"1234567890123456789\\`;
  const text = `[${JSON.stringify(long)},9007199254740993]`;
  assert.deepEqual(parseJson(text), [long, new Digits('9007199254740993')]);
  assert.deepEqual(parsePlain(text), [long, '9007199254740993']);
});
