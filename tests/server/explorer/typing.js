// The form keeps what was typed, and sends what it shows.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { choose, field, open, press, response, startServer } from './harness.js';

const server = await startServer();

test('typing replaces a value that the page filled in, but not one that was typed', async () => {
  const page = await open(server, 'odd.Names.then');
  for (const [name, text] of [['dividend', '7'], ['divisor', '0'], ['dividend', '1']]) {
    await field(name).click();
    await page.keyboard.type(text);
  }
  assert.equal(await field('dividend').inputValue(), '71');
  assert.equal(await field('divisor').inputValue(), '0');

  await page.goto(`${server.url}#lab.Lab.shout`);
  await field('text').click({ position: { x: 30, y: 12 } });
  await page.keyboard.type('hi');
  assert.equal(await field('text').inputValue(), 'hi');
});

test('a blank stays blank, and a default is a placeholder', async () => {
  const page = await open(server, 'odd.Names.then');
  const values = async () => [await field('dividend').inputValue(),
    await field('divisor').inputValue(), await field('divisor').getAttribute('placeholder')];
  await field('dividend').fill('');
  await choose('JSON');
  assert.equal(await field('Arguments as JSON').inputValue(), '{}');
  await choose('Form');
  assert.deepEqual(await values(), ['', '', '2']);
  await page.reload();
  assert.deepEqual(await values(), ['', '', '2']);
  await field('dividend').fill('7');
  await press('Call');
  assert.deepEqual(JSON.parse(await response('OK')), { result: 3, rest: 1 });
  assert.deepEqual(await values(), ['7', '', '2']);
});

test('an untouched form sends the defaults that it shows', async () => {
  await server.call('lab.Lab.take');
  const initial = await server.call('lab.Lab.take');
  await open(server, 'lab.Lab.keep');
  await press('Call');
  await response('OK');
  assert.equal(await server.call('lab.Lab.take'), initial);
});

test('a repeated or a bad key marks its own row', async () => {
  for (const [method, map, keys] of [
    ['order', 'order.prices', ['likes', 'kid', 'kid']],
    ['keep', 'value.by_number', ['1', '2', 'x']],
  ]) {
    const page = await open(server, `lab.Lab.${method}`);
    for (const key of keys) {
      await press(`Add ${map}`);
      await page.keyboard.type(key);
    }
    await press('Call');
    assert.equal(await page.locator('[aria-invalid]').getAttribute('aria-label'), `${map} key 2`);
  }
});

test('what was typed outlasts a change of alternative, and a reload', async () => {
  const page = await open(server, 'lab.Lab.order');
  await field('order.extra.int32').fill('5');
  await field('order.extra').selectOption('Line');
  await field('order.extra.Line.sku').fill('A1');
  await field('order.extra').selectOption('int32');
  assert.equal(await field('order.extra.int32').inputValue(), '5');
  await field('order.extra').selectOption('Line');
  await page.reload();
  assert.equal(await field('order.extra.Line.sku').inputValue(), 'A1');
});
