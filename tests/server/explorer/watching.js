// The live view.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isInView, open, startServer, waitUntil } from './harness.js';

const STATS = '**/byname.v1.Stats.Read';
const tile = (page, label) => page.locator('.tile', { hasText: label }).locator('strong');
const cellsOf = (page, name) => page.locator('tr', { hasText: name }).locator('td');

test('the live view ranks methods by their rate, and plots both costs of dispatch', async () => {
  const server = await startServer();
  for (let i = 0; i < 20; i++) await server.call('lab.Lab.take');
  const page = await open(server, '/live');
  await page.getByRole('rowheader', { name: 'lab.Lab.take' }).waitFor();
  for (let i = 0; i < 3; i++) await server.call('lab.Lab.shout', `{"fail":${i === 0}}`);
  const hottest = page.locator('tbody tr:first-child', { hasText: /shout.*301$/ });
  await hottest.waitFor();
  const [, rate, median] = await hottest.locator('td').allTextContents();
  assert.ok(Number(rate) > 0);
  assert.match(median, /^[\d.]+ [nµm]s$/);
  assert.ok(await page.locator('rect.cached').count() > 0);
  assert.ok(await page.locator('rect.lookup').count() > 0);
  await page.getByText(/A lookup resolves.* from \d+ lookups and \d+ cached calls?/).waitFor();

  for (const width of [1000, 320]) {
    await page.setViewportSize({ width, height: 700 });
    await page.locator('.errors').scrollIntoViewIfNeeded();
    assert.ok(await isInView(page.locator('.errors')));
  }
});

test('a rate is a dash until it is known, and old figures are marked with the cause', async () => {
  const server = await startServer();
  await server.call('lab.Lab.take');
  const page = await open(server);
  let readings = 0;
  await page.route(STATS, (route) => (readings++ === 0 ? route.continue()
    : route.fulfill({ status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' })));
  await page.goto(`${server.url}#/live`);
  await page.getByText(/stale, from .*: a proxy answered 502[^<]*$/).waitFor();
  assert.equal(await tile(page, 'Calls a second').textContent(), '–');
  await page.unroute(STATS);
  await page.locator('.stale').waitFor({ state: 'detached' });

  server.process.kill('SIGSTOP');
  try {
    await page.getByText(/stale, from .*: the server did not answer/).waitFor();
    assert.equal(await page.locator('.stale').count(), 1);
  } finally {
    server.process.kill('SIGCONT');
  }
});

test('a row keeps its place under the pointer, so a slow click opens it', async () => {
  const server = await startServer();
  await server.call('lab.Lab.take');
  const page = await open(server, '/live');
  await page.getByRole('link', { name: 'lab.Lab.take' }).hover();
  await page.mouse.down();
  for (let i = 0; i < 5; i++) await server.call('lab.Lab.shout');
  await page.getByRole('link', { name: 'lab.Lab.shout' }).waitFor();
  await page.mouse.up();
  await page.getByRole('heading', { name: /take$/ }).waitFor();
});

test('a stream that is stopped is neither a latency nor an error', async () => {
  const server = await startServer();
  await server.call('lab.Lab.count', '[1]');
  const page = await open(server, '/live');
  await page.getByRole('region', { name: 'Streams' }).getByRole('link').waitFor();
  const stream = await fetch(`${server.url}rpc/lab.Lab.count`,
    { method: 'POST', headers: { 'content-type': 'application/json' }, body: '[1e6,20]' });
  await stream.body.cancel();
  await waitUntil(async () =>
    `${(await cellsOf(page, 'count').allTextContents()).slice(-3)}` === '2,1,0');
  assert.equal(await tile(page, 'Median latency').textContent(), '–');
});
