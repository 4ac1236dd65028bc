import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  choose, copyFrom, field, isInView, open, press, response, startProgram, startServer, waitUntil,
} from './harness.js';
import { EVERYTHING, MARKUP } from './samples.js';

const server = await startServer();
const marked = (page) => page.locator('[aria-invalid]').getAttribute('aria-label');

test('a nested form is sent, and a 64-bit integer keeps every digit both ways', async () => {
  const page = await open(server, 'lab.Lab.order');
  await field('order.customer').fill('Ada');
  await field('order.color').selectOption('blue');
  await press('Add order.lines');
  await press('Add order.lines');
  await field('order.lines[1].count').fill('9007199254740993');
  await press('Remove order.lines[0]');
  await field('order.lines[0].sku').fill('007');
  await press('Add order.prices');
  await page.keyboard.type('tea');
  await field('order.prices["tea"]').fill(' +.5 ');
  await press('Set order.note');
  await field('order.extra').selectOption('Line');
  await field('order.extra.Line.sku').press('Enter');
  assert.equal((await response('OK')).replace(/\s/g, ''),
    '{"customer":"Ada","color":"blue","lines":[{"sku":"007","count":9007199254740993}],' +
    '"prices":{"tea":0.5},"note":"","extra":{"Line":{"sku":"","count":1}}}');
  assert.match(await page.locator('.figures').textContent(), /^[\d.]+ [nµm]?s$/);
});

test('an error marks its field, however deep a recursive type goes', async () => {
  const page = await open(server, 'lab.Lab.tree');
  await press('Add tree.children');
  await press('Set tree.children[0].link');
  await field('tree.children[0].link.value').fill('many');
  await press('Call');
  await response('INVALID_ARGUMENT');
  assert.equal(await marked(page), 'tree.children[0].link.value');
  assert.equal(await page.locator('.invalid .problem').textContent(), 'expected int32, got "many"');
  await page.keyboard.type('3');
  assert.equal(await page.locator('[aria-invalid]').count(), 0);

  await page.goto(`${server.url}#lab.Lab.count`);
  await field('to').fill('');
  await press('Call');
  assert.equal(await marked(page), 'to');
});

test('every type passes from raw JSON through the form unchanged', async () => {
  await open(server, 'lab.Lab.keep');
  await choose('JSON');
  await field('Arguments as JSON').fill(`[${EVERYTHING}]`);
  await choose('Form');
  assert.equal(await field('value.scalars.u64').inputValue(), '18446744073709551615');
  await press('Call');
  await response('OK');
  assert.equal(await server.call('lab.Lab.take'), EVERYTHING);
});

test('JSON that the form cannot hold is kept, also after a look at another method', async () => {
  const page = await open(server, 'lab.Lab.order');
  await choose('JSON');
  await field('Arguments as JSON').fill('{"order":{"lnes":[]}}');
  await page.getByRole('radio', { name: 'Form' }).click();
  assert.equal(await page.getByRole('alert').textContent(), 'order: unknown field "lnes"');
  await page.goto(`${server.url}#lab.Lab.take`);
  await page.getByText('Nothing to fill in.').waitFor();
  await page.goBack();
  assert.equal(await field('Arguments as JSON').inputValue(), '{"order":{"lnes":[]}}');
});

test('a stream appears as it arrives, and Stop ends it on the server', async () => {
  const page = await open(server, 'lab.Lab.count');
  await field('to').fill('2000');
  await field('pause_ms').fill('20');
  await press('Call');
  await page.locator('.item').nth(2).waitFor();
  assert.match(await response('Streaming'), /^123/);
  await press('Stop');
  await response('Stopped');
  await waitUntil(async () => await server.call('lab.Lab.streams') === '0');
});

test('Enter restarts a stream with the arguments as they now are', async () => {
  const page = await open(server, 'lab.Lab.count');
  await field('to').fill('100000');
  await field('pause_ms').fill('20');
  await press('Call');
  await page.locator('.item').nth(2).waitFor();
  await field('to').fill('2');
  await page.keyboard.press('Enter');
  assert.equal(await response('OK'), '12');
  await waitUntil(async () => await server.call('lab.Lab.streams') === '0');
});

test('a stream for which the browser has no connection says that it waits, and why', async () => {
  const page = await open(server, 'lab.Lab.count');
  await field('to').fill('2');
  await page.evaluate(async () => {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
    globalThis.others = await Promise.all(Array.from({ length: 6 }, () =>
      fetch('rpc/lab.Lab.count', { ...request, body: '[100000,50]' })));
  });
  await press('Call');
  await response('Waiting');
  await page.getByText(/has not been sent.*at most six/).waitFor();
  await page.evaluate('others[0].body.cancel()');
  assert.equal(await response('OK'), '12');
  await page.goto('about:blank');
});

test('an item that looks like an error is an item', async () => {
  await open(server, 'odd.Names.faults');
  await press('Call');
  assert.match(await response('OK'), /only an item/);
});

test('the outcome of a call from a tall form comes into view', async () => {
  for (const width of [1000, 360]) {
    const page = await open(server, 'lab.Lab.keep', width);
    await field('value.scalars.i8').press('Enter');
    await response('OK');
    assert.ok(await isInView(page.locator('.badge')) && await isInView(page.locator('.output')));
  }
});

test('all of a long error can be scrolled to and copied', async () => {
  const text = Array.from({ length: 80 }, (_, i) => `line ${i}`).join('\n');
  const page = await open(server, 'lab.Lab.shout', 1300);
  await field('text').fill(text);
  await field('fail').check();
  await press('Call');
  await response('NOT_FOUND');
  assert.ok(await page.locator('.failure').evaluate((box) => {
    box.scrollTop = box.scrollHeight;
    return box.scrollTop > 0 && box.offsetHeight < box.closest('.card').offsetHeight;
  }));
  assert.equal((await copyFrom('Response')).trim(), text);
});

test('an error shows its details', async () => {
  const page = await open(await startProgram('hooks_server'), 'hooks.Db.fail');
  await field('code').fill('19');
  await press('Call');
  await response('ABORTED');
  assert.equal((await page.locator('.failure').textContent()).replace(/\s+/g, ' '),
    'constraint failed sql.SqlInfo { "code": 19, "table": "users" } ' +
    'sql.Hint { "text": "try again" }');
});

test('a long stream keeps its last items, and then shows its error', async () => {
  const page = await open(server, 'lab.Lab.count');
  await field('to').fill('20000');
  await field('fail').check();
  await press('Call');
  assert.match(await response('ABORTED'), /^19801.*20000$/);
  assert.match(await page.locator('.figures').textContent(), /^last 200 of 20,000 items in/);
  assert.equal(await page.locator('.failure').textContent(), 'the count was spoiled');
});

test('markup in docs, defaults, results and errors stays text', async () => {
  const page = await open(server, 'lab.Lab');
  const injected = page.locator('main :is(img, b)');
  assert.equal(await page.locator('.doc').textContent(), MARKUP);
  assert.equal(await injected.count(), 0);
  await page.goto(`${server.url}#lab.Lab.shout`);
  await press('Call');
  assert.equal(await response('OK'), JSON.stringify(MARKUP));
  assert.equal(await injected.count(), 0);
  await field('fail').check();
  await press('Call');
  await response('NOT_FOUND');
  assert.equal(await page.locator('.failure').textContent(), MARKUP);
  assert.equal(await injected.count(), 0);
});
