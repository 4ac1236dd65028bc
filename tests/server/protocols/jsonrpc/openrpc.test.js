import assert from 'node:assert/strict';
import { test } from 'node:test';
import schemaOfSchemas from '@json-schema-tools/meta-schema';
import openRpc from '@open-rpc/meta-schema';
import Ajv from 'ajv';

async function call(name, args) {
  const response = await fetch(`http://${process.env.ADDRESS}/rpc/${name}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(args),
  });
  return { ok: response.ok, value: await response.json() };
}

const { value: document } = await call('rpc.discover', []);
const lenient = { strict: false, validateFormats: false };

test('the document fits the OpenRPC meta-schema', () => {
  const ajv = new Ajv({ ...lenient, validateSchema: false });
  // The meta-schema refers to this one both with and without the slash that ends its id.
  ajv.addSchema(schemaOfSchemas.jsonSchema, 'https://meta.json-schema.tools');
  const fits = ajv.compile(openRpc.openrpcDocument);
  assert.ok(fits(document), JSON.stringify(fits.errors));
  assert.ok(!fits({ ...document, methods: [{ name: 'no params' }] }));
});

const nested = {
  lists: [[1, 2], []],
  gaps: [null, 'a'],
  maybe_list: [],
  maybe_twice: [null],
  maybe_map: { true: 'red' },
  shelves: { top: [{ sku: 'a', count: 1, note: null }] },
  sparse: { '-1': 'NaN' },
  by_pair: [[['green', 1], { key: 'AQID' }]],
  by_list: [[[1], 'one']],
  parts: [[0.5], null, { none: null }, null],
  choices: [{ string: 's' }, { list: [1] }],
  fixed: [0, 255],
  modes: [['read', 'top']],
  times: ['2024-05-01T12:00:00.250Z'],
};

function resultSchema(name) {
  const { schema } = document.methods.find((method) => method.name === name).result;
  return new Ajv(lenient).compile({ allOf: [schema], components: document.components });
}

test('results fit their schemas', async () => {
  const tree = { value: 1, children: [{ value: 2, children: [], next: null }], next: null };
  for (const [name, sent] of Object.entries({ nested, tree, span: '-1.500s', complex: [1, 2] })) {
    const fits = resultSchema(`test.Echo.${name}`);
    assert.deepEqual((await call(`test.Echo.${name}`, [sent])).value, sent);
    assert.ok(fits(sent), JSON.stringify(fits.errors));
  }
});

test('the schema and the server refuse the same mistakes', async () => {
  const fits = resultSchema('test.Echo.nested');
  const mistakes = [
    { fixed: [0, 256] },
    { fixed: [0] },
    { maybe_twice: 1 },
    { maybe_map: { yes: 'red' } },
    { sparse: { x: 1 } },
    { choices: [{ bool: true, string: '' }] },
    { modes: [['fly']] },
    { extra: 1 },
  ];
  for (const mistake of mistakes) {
    const { ok } = await call('test.Echo.nested', [mistake]);
    assert.deepEqual([fits(mistake), ok], [false, false], JSON.stringify(mistake));
  }
});
