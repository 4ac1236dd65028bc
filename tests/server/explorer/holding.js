// Objects and callbacks.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { field, open, openWithJson, press, response, startProgram, waitUntil } from './harness.js';
import { RUNNERS, compileLater, copy } from './runners.js';

const server = await startProgram('objects_server', '--object-lease', '300s');
const make = async (start) => JSON.parse(await server.call('test.Maker.make', `[${start}]`));
const languages = (page) => page.locator('.commands .tabs label').allTextContents();

test('a returned object is a link to its methods, which are called on it', async () => {
  const page = await open(server, 'test.Maker.make');
  await field('start').fill('40');
  await press('Call');
  const reference = JSON.parse(await response('OK'));
  await page.locator('a.object').click();
  await page.getByRole('main').getByRole('link', { name: /^add\(/ }).click();
  assert.equal(await field('self').inputValue(), reference);
  await field('amount').fill('2');
  await press('Call');
  assert.equal(await response('OK'), '42');

  await page.locator('nav .group', { hasText: 'test.Counter' }).getByText('absorb').click();
  assert.equal(await page.locator('datalist option').last().getAttribute('value'), reference);
  await field('other').fill(`"${await make(8)}"`);
  await press('Call');
  assert.equal(await response('OK'), '50');

  await page.getByRole('heading').getByRole('link', { name: 'test.Counter.' }).click();
  await press('Release');
  await page.getByText('This object was released').waitFor();
  assert.match(await server.call('test.Counter.value', `["${reference}"]`), /NOT_FOUND/);
});

test('objects are links within a struct and in a stream, and no other string is', async () => {
  const page =
    await openWithJson(server, 'test.Maker.make_labelled', `[["${'0'.repeat(32)}","b"]]`);
  await press('Call');
  await response('OK');
  assert.equal(await page.locator('a.object').count(), 2);
  await openWithJson(server, 'test.Maker.make_stream', '[3]');
  await press('Call');
  await response('OK');
  assert.equal(await page.locator('.item a.object').count(), 3);
});

test('an object is renewed while it is shown, and no longer', async () => {
  const brief = await startProgram('objects_server', '--object-lease', '3s');
  const alive = async (count) => await brief.call('test.Probe.alive') === `${count}`;
  const page = await open(brief, 'test.Maker.make');
  await press('Call');
  await response('OK');
  const link = await page.locator('a.object').getAttribute('href');
  // One made later, and never renewed, shows when a lease has passed.
  await setTimeout(300);
  await brief.call('test.Maker.make');
  await waitUntil(() => alive(1));
  const reference = JSON.parse(await response('OK'));
  assert.equal(await brief.call('test.Counter.value', `["${reference}"]`), '0');
  await page.goto(`${brief.url}#test.Probe`);
  await waitUntil(() => alive(0));
  await page.goto(brief.url + link);
  await page.getByText('This object was released, or has expired.').waitFor();
});

test('copied commands call an object', async () => {
  const [self, other] = [await make(0), await make(1)];
  const page = await open(server, `test.Counter.absorb?self=${self}`);
  await field('other').fill(other);
  for (const [i, language] of ['curl', 'grpcurl', 'byname', 'TypeScript'].entries()) {
    assert.deepEqual(RUNNERS[language](await copy(language)).match(/\d+/g), [`${i + 1}`], language);
  }
  await field('self').fill(await make(7));
  compileLater(await copy('C++'), (printed) => assert.equal(printed, '8\n'));

  await openWithJson(server, `test.Counter.add_all?self=${self}`, '[10,20]');
  assert.deepEqual(await languages(page), ['grpcurl', 'byname']);
  assert.equal(RUNNERS.byname(await copy('byname')), '34\n');
  assert.match(RUNNERS.grpcurl(await copy('grpcurl')), /"64"/);
});

test('a link puts nothing but a reference into a command', async () => {
  for (const self of ['%03echo%20hello%0A', '--hello', `${'0'.repeat(32)}%0Ahello`]) {
    await openWithJson(server, `test.Counter.add_all?self=${self}`, '[10,20]');
    for (const language of ['grpcurl', 'byname']) {
      assert.match(await copy(language), /add_all/);
      assert.doesNotMatch(await copy(language), /hello/);
    }
  }
});

test('a callback is explained, and only programs that can give one are written', async () => {
  const page = await open(server, 'test.Callbacks.progress');
  await page.getByText('A callback, which a browser cannot give.').waitFor();
  await field('steps').fill('3');
  await press('Call');
  assert.equal(await response('OK'), '3');

  await open(server, 'test.Callbacks.subscribe');
  await page.getByText('This method needs a callback').waitFor();
  assert.equal(await page.getByRole('button', { name: 'Call' }).count(), 0);
  assert.deepEqual(await languages(page), ['Python', 'C++']);
  compileLater(await copy('C++'), (printed) => assert.equal(printed, ''));
  await openWithJson(server, 'test.Callbacks.map', '{"values":[5,6]}');
  assert.equal(RUNNERS.Python(await copy('Python')), '[0, 0]\n');
});
