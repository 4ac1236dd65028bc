import assert from 'node:assert/strict';
import { test } from 'node:test';
import { field, open, press, response, startServer, waitUntil } from './harness.js';

const shownMethods = (page) => page.locator('nav a:not(.service):visible').allTextContents();

test('one of 1,000 methods is found and called with the keyboard alone', async () => {
  const page = await open(await startServer('--many'));
  await page.getByText('1,013 methods in 22 services').waitFor();
  await page.keyboard.press('/');
  await page.keyboard.type('PURCHASE');
  assert.deepEqual(await shownMethods(page), ['order']);
  await page.keyboard.press('Control+a');
  await page.keyboard.type('s19 m98');
  assert.equal((await shownMethods(page)).length, 10);
  for (let i = 0; i < 3; i++) await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: /m981$/ }).waitFor();
  assert.equal(new URL(page.url()).hash, '#many.S19.m981');
  await page.keyboard.press('Control+Enter');
  assert.equal(await response('OK'), '981');
});

test('a link to a mistyped method says what was meant', async () => {
  const page = await open(await startServer(), 'lab.Lab.ordr');
  assert.match(await page.getByRole('alert').textContent(), /did you mean "lab.Lab.order"/);
});

test('a narrow screen needs no sideways scrolling, and has the list behind a button', async () => {
  const page = await open(await startServer(), '', 320);
  await press('Methods');
  await page.getByRole('navigation').getByRole('link', { name: 'keep' }).click();
  await field('value.scalars.i8').waitFor();
  assert.equal(await page.getByRole('navigation').isVisible(), false);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 320);
  const overflowing = await page.locator('.top > *, .tabs label').evaluateAll((all) => all
    .filter((one) => one.offsetHeight > 36 || one.scrollWidth > one.clientWidth).length);
  assert.equal(overflowing, 0);
});

test('search finds the words of a service\'s doc', async () => {
  const page = await open(await startServer());
  await page.getByRole('searchbox').fill('address book');
  await waitUntil(async () => (await shownMethods(page)).length === 4);
  assert.deepEqual(await page.locator('nav .service:visible').allTextContents(), ['odd.Names']);
});

test('the page follows a registry that changes under it', async () => {
  const server = await startServer();
  const page = await open(server, 'lab.Lab.take');
  await page.getByText('Nothing to fill in.').waitFor();
  await server.call('odd.Names.publish', '[true]');
  await page.goto(`${server.url}#odd.name.Later`);
  await page.getByRole('main').getByRole('link', { name: 'length' }).click();
  assert.ok((await shownMethods(page)).includes('length'));
  await press('Call');
  assert.equal(await response('OK'), '3');

  await server.call('odd.Names.publish', '[false]');
  await press('Call');
  await response('UNIMPLEMENTED');
  await waitUntil(async () => !(await shownMethods(page)).includes('length'));
});

test('the page may load and call nothing but its own server', async () => {
  const { url } = await startServer();
  const policy = (await fetch(`${url}?x`)).headers.get('content-security-policy');
  assert.match(policy, /^default-src 'none'; script-src 'self';.* frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*|https?:/);
  assert.equal((await fetch(`${url}explorer/tsconfig.json`)).status, 404);
});

test('--no-explorer turns off the page and its figures', async () => {
  const server = await startServer('--no-explorer');
  assert.equal((await fetch(server.url)).status, 404);
  assert.equal((await fetch(`${server.url}explorer/main.js`)).status, 404);
  assert.match(await server.call('byname.v1.Stats.Read'), /UNIMPLEMENTED/);
  assert.equal(await server.call('lab.Lab.streams'), '0');
});
