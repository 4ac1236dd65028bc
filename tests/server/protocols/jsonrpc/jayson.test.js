import assert from 'node:assert/strict';
import { test } from 'node:test';
import jayson from 'jayson/promise/index.js';

const client = jayson.Client.http(`http://${process.env.ADDRESS}/rpc`);

test('parameters come by position or by name', async () => {
  assert.equal((await client.request('shop.Inventory.restock', ['J1', 3])).result, 3);
  const found = await client.request('shop.Inventory.find', { sku: 'J1' });
  assert.deepEqual(found.result, { sku: 'J1', count: 3, note: null });
});

test('a batch gets a reply for each call but its notifications', async () => {
  const notification = client.request('shop.Inventory.restock', ['J2'], null, false);
  const calls = ['J2', 'J3'].map((sku) => client.request('shop.Inventory.find', [sku], sku, false));
  const [found, missing, ...rest] = await client.request([notification, ...calls]);
  assert.deepEqual([found.id, found.result.count, rest], ['J2', 1, []]);
  assert.deepEqual([missing.id, missing.error.data.status], ['J3', 'NOT_FOUND']);
});

test('an unknown method has the standard code', async () => {
  const { error } = await client.request('nope', []);
  assert.equal(error.code, -32601);
});
