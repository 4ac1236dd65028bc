// @grpc/grpc-js calls methods by name, knowing nothing but byname/v1/dispatcher.proto.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';

const file = fileURLToPath(
  new URL('../../../../proto/byname/v1/dispatcher.proto', import.meta.url));
const { Dispatcher } = grpc.loadPackageDefinition(loadSync(file, { longs: String })).byname.v1;
const client = new Dispatcher(process.env.ADDRESS, grpc.credentials.createInsecure());
const [list, resolve, call] = ['List', 'Resolve', 'Call'].map((name) =>
  promisify(client[name].bind(client)),
);
after(() => client.close());

test('List gives names and docs', async () => {
  const { services } = await list({ prefix: 'shop.' });
  assert.deepEqual(
    services.map(({ name, doc }) => [name, doc]),
    [['shop.Inventory', 'Counts stock.']],
  );
});

test('Call takes a name, or the id that Resolve gives', async () => {
  const name = 'shop.Inventory.restock';
  const { method } = await resolve({ name });
  assert.equal((await call({ name, json: '{"sku":"N1","count":3}' })).json, '3');
  assert.equal((await call({ id: method.id, json: '["N1"]' })).json, '4');
});

test('an id is the FNV-1a hash of the documented text', async () => {
  const hash = (text, bits, basis, prime) =>
    [...Buffer.from(text)].reduce((h, byte) => BigInt.asUintN(bits, (h ^ BigInt(byte)) * prime), basis);
  const field = (name) => `${name}=${20000n + (hash(name, 32, 2166136261n, 16777619n) % 242144n)}`;
  const text = `shop.Inventory.restock struct(${field('sku')}:string,${field('count')}:int64) int64`;
  const { method } = await resolve({ name: 'shop.Inventory.restock' });
  assert.equal(BigInt(method.id), hash(text, 64, 14695981039346656037n, 1099511628211n), text);
});

test('a failure is the status, and says whether the method ran', async () => {
  const outcome = (request) =>
    call(request).catch(({ code, metadata }) => [code, metadata.get('byname-not-started').length]);
  assert.deepEqual(await outcome({ name: 'nope', json: '' }), [grpc.status.UNIMPLEMENTED, 1]);
  assert.deepEqual(await outcome({ name: 'test.Calls.fail', json: '[5]' }), [grpc.status.NOT_FOUND, 0]);
});

test('Pipe answers each call once, whatever the others do', async () => {
  const pipe = client.Pipe();
  const numbers = [1, 200, 3];
  pipe.end({ calls: numbers.map((n) => ({ tag: n, name: 'test.Echo.int8', json: `[${n}]` })) });
  const answers = [];
  for await (const { replies } of pipe) {
    answers.push(...replies.map(({ tag, code, json }) => [tag, code || json]));
  }
  assert.deepEqual(answers.sort(), [['1', '1'], ['200', grpc.status.INVALID_ARGUMENT], ['3', '3']]);
});
