// Calls from a page of another origin, with @connectrpc/connect-web and with grpc-web.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { chromium } from 'playwright-core';

const imports = { 'grpc-web': '/node_modules/grpc-web/index.esm.js' };
for (const [name, parts] of Object.entries({
  '@bufbuild/protobuf': ['', '/codegenv2', '/wire', '/wkt'],
  '@connectrpc/connect': ['', '/protocol', '/protocol-connect', '/protocol-connect-websocket',
    '/protocol-grpc-web'],
  '@connectrpc/connect-web': [''],
})) {
  for (const part of parts) imports[name + part] = `/node_modules/${name}/dist/esm${part}/index.js`;
}

async function serveSite({ url }, response) {
  if (url === '/') {
    response.setHeader('content-type', 'text/html');
    return response.end(`<link rel="icon" href="data:,">
      <script type="importmap">${JSON.stringify({ imports })}</script>`);
  }
  response.setHeader('content-type', 'text/javascript');
  const file = { '/schema': process.env.SCHEMA, '/page.js': new URL('page.js', import.meta.url) };
  return response.end(await readFile(file[url] ?? new URL(`../../..${url}`, import.meta.url)));
}

test('in Chromium', async (context) => {
  const site = createServer(serveSite).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const browser = await chromium.launch({
    executablePath: process.env.BYNAME_CHROMIUM ?? '/usr/bin/chromium',
    args: ['--disable-gpu', '--disable-quic'],
  });
  context.after(() => browser.close().then(() => site.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${site.address().port}/`);

  for (const library of ['connect', 'connect in JSON', 'connect-web as gRPC-Web', 'grpc-web',
    'grpc-web as text']) {
    const call = (name, request, options = {}, address = process.env.ADDRESS) => page.evaluate(
      async (words) => (await import('/page.js')).call(...words),
      [library, `http://${address}`, name, request, options]);
    const count = async (what) => Number((await call(`test.Calls/${what}`, {})).replies[0].result);

    await context.test(library, async () => {
      const value = '18446744073709551615';
      assert.deepEqual((await call('test.Echo/uint64', { value })).replies, [{ result: value }]);
      const large = 'é'.repeat(200_000);
      assert.equal((await call('test.Echo/string', { value: large })).replies[0].result, large);

      const labelled = await call('test.Calls/label', {});
      assert.deepEqual([labelled.header, labelled.trailer], ['first', '/w']);
      const sent = await call('test.Calls/metadata', { key: 'x-sent' }, { headers: { 'x-sent': 'a' } });
      assert.deepEqual(sent.replies, [{ result: btoa('a') }]);

      const failed = await call('test.Calls/fail', { code: 5 });
      assert.deepEqual([failed.code, failed.message], [5, 'café 100%']);
      const streamed = await call('test.Streams/count', { to: 500, then_fail: true });
      assert.deepEqual(streamed.replies.map((reply) => reply.result), [...Array(500).keys()]);
      assert.deepEqual([streamed.code, streamed.message], [10, 'ran out']);

      // In its binary form, grpc-web gives nothing until the response is whole.
      if (library !== 'grpc-web') {
        const before = await count('stopped');
        await call('test.Streams/count', { to: 2 ** 31 - 1 }, { leaveAfter: 3 });
        while (await count('stopped') === before);
      }

      const foreign = await call('test.Calls/run', {}, {}, process.env.CLOSED_ADDRESS);
      assert.ok(foreign.code > 0 && foreign.replies.length === 0);
    });
  }

  const runs = await fetch(`http://${process.env.CLOSED_ADDRESS}/rpc/test.Calls.runs`, { method: 'POST' });
  assert.equal(await runs.json(), 0);
});
