import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { test } from 'node:test';
import { field, open, press, response, startServer } from './harness.js';

const ADMIN = 'admin-0123456789abcdef';
const GUEST = 'guest-0123456789abcdef';

async function startGuardedServer() {
  const folder = mkdtempSync(`${tmpdir()}/explorer-`);
  writeFileSync(`${folder}/tokens`, `root ${ADMIN} admin\nguest ${GUEST}\n`, { mode: 0o600 });
  return startServer('--tokens', `${folder}/tokens`)
    .finally(() => rmSync(folder, { recursive: true }));
}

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
  const page = await open(await startServer(), '', 360);
  await press('Methods');
  await page.getByRole('navigation').getByRole('link', { name: 'keep' }).click();
  await field('value.scalars.i8').waitFor();
  assert.equal(await page.getByRole('navigation').isVisible(), false);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
});

test('the live view ranks methods by their rate, and plots both costs of dispatch', async () => {
  const server = await startServer();
  for (let i = 0; i < 20; i++) await server.call('lab.Lab.take');
  const page = await open(server, '/live');
  await page.getByRole('rowheader', { name: 'lab.Lab.take' }).waitFor();
  for (let i = 0; i < 3; i++) await server.call('lab.Lab.shout', `{"fail":${i === 0}}`);
  const hottest = page.locator('tbody tr:first-child', { hasText: /shout.*31$/ });
  await hottest.waitFor();
  const [, rate, median] = await hottest.locator('td').allTextContents();
  assert.ok(Number(rate) > 0);
  assert.match(median, /^[\d.]+ [nµm]s$/);
  assert.ok(await page.locator('rect.cached').count() > 0);
  assert.ok(await page.locator('rect.lookup').count() > 0);
});

test('it asks for a token, and shows each caller only what that caller may use', async () => {
  const server = await startGuardedServer();
  assert.equal(await server.call('lab.Lab.secret', '{}', ADMIN), '42');
  const page = await open(server, '/live');
  const useToken = async (token) => {
    await field('Bearer token').fill(token);
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  };
  await useToken('wrong-0123456789abcdef');
  await page.getByText('The server refused that token.').waitFor();

  await useToken(` Bearer ${GUEST} `);
  await page.getByText('No method has been called yet.').waitFor();
  assert.ok((await shownMethods(page)).includes('order'));
  assert.doesNotMatch(await page.content(), /secret/);

  await page.getByRole('button', { name: 'Token' }).click();
  await useToken(ADMIN);
  await page.getByRole('link', { name: 'lab.Lab.secret' }).click();
  await press('Call');
  assert.equal(await response('OK'), '42');
  assert.match(await page.content(), /Bearer \$BYNAME_TOKEN/);
  assert.ok(!(await page.content()).includes(ADMIN));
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
