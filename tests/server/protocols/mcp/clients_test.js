// The official clients of both revisions, which check each result against its tool's schema.

import assert from 'node:assert/strict';
import { webcrypto } from 'node:crypto';
import { test } from 'node:test';
import Ajv2020 from 'ajv/dist/2020.js';

// Node.js 18 lacks this global.
globalThis.crypto ??= webcrypto;
const newer = {
  ...await import('@modelcontextprotocol/client'),
  ...await import('@modelcontextprotocol/client/stdio'),
};
const older = {
  ...await import('@modelcontextprotocol/sdk/client/index.js'),
  ...await import('@modelcontextprotocol/sdk/client/stdio.js'),
  ...await import('@modelcontextprotocol/sdk/client/streamableHttp.js'),
};

const { ADDRESS, ARRAYS_ADDRESS, BYNAME_BUILD } = process.env;
const item = { sku: 'a', count: 2, note: null };
const SAMPLES = {
  bool: true,
  char: 'é',
  int8: -128,
  double: 1.5,
  bytes: '/w==',
  colour: 'green',
  mode: ['read', 'top'],
  time: '2027-01-02T03:04:05Z',
  span: '1.500s',
  complex: [1, 2],
  choice: { Item: item },
  items: [item, { ...item, note: 'b' }],
  nested: {
    lists: [[1], []],
    gaps: ['a', null],
    maybe_list: null,
    maybe_twice: [null],
    maybe_map: { true: 'red' },
    shelves: { a: [item] },
    sparse: { 3: null, 4: 0.5 },
    by_pair: [[['red', 1], { a: 'AA==' }]],
    by_list: [[[1], 'a']],
    parts: [[1], null, { string: 'a' }, null],
    choices: [{ bool: true }],
    fixed: [0, 255],
    modes: [['write']],
    times: ['1970-01-01T00:00:00Z'],
  },
  tree: { value: 1, children: [{ value: 2, children: [], next: null }], next: null },
};

const ARRAY_SAMPLES = [
  ['t-Arrays-doubles', [[[1.5], [2]]]],
  ['t-Arrays-complex128s', [[1, 2]]],
  ['t-Arrays-bools', []],
  ['t-Eigen-points', [[1], [2], [3]]],
  ['t-Eigen-pose', { name: 'a', position: [1, 2, 3], weights: null }],
  ['t-Json-nlohmann', { a: [1, null, 'b'] }],
  ['t-Json-nlohmann', null],
  ['t-Json-maybe', [null]],
  ['t-Shapes-shape', { Group: { label: 'a', parts: [{ Circle: { label: 'b', radius: 2 } }, null] } }],
];

/** Each tool echoes its `value`, which must fit its schema on the way in and on the way out. */
async function checkEchoes(client, samples) {
  const { tools } = await client.listTools();
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  for (const { inputSchema, outputSchema } of tools) {
    assert.ok(ajv.validateSchema(inputSchema) && ajv.validateSchema(outputSchema), ajv.errorsText());
  }
  for (const [name, value] of samples) {
    const { inputSchema } = tools.find((tool) => tool.name === name);
    assert.ok(ajv.validate(inputSchema, { value }), `${name}: ${ajv.errorsText()}`);
    if (!name.includes('Json')) assert.ok(!ajv.validate(inputSchema, { value: [{ wrong: 1 }] }), name);
    const { structuredContent: got, content } = await client.callTool({ name, arguments: { value } });
    assert.deepEqual(got && 'result' in got ? got.result : got, value, content[0].text);
  }
}

async function check(client) {
  const use = (name, input = {}, options = undefined) => (client instanceof older.Client
    ? client.callTool({ name, arguments: input }, undefined, options)
    : client.callTool({ name, arguments: input }, options));
  const count = async (what) => (await use(`test-Calls-${what}`)).structuredContent.result;

  await checkEchoes(client,
    Object.entries(SAMPLES).map(([kind, value]) => [`test-Echo-${kind}`, value]));
  assert.equal((await use('test-Echo-double', { value: 'NaN' })).structuredContent.result, 'NaN');
  assert.deepEqual((await use('test-Streams-count', { to: 2 })).structuredContent,
    { items: [0, 1], complete: true });

  const failed = await use('shop-Inventory-find', { sku: 'none' });
  assert.ok(failed.isError);
  assert.match(failed.content[0].text, /NOT_FOUND.*no such SKU: none/);
  await assert.rejects(use('shop-Inventory-fnd'), { code: -32602 });

  const [runs, stopped] = [await count('runs'), await count('stopped')];
  const leaving = new AbortController();
  const waiting = use('test-Calls-wait', { milliseconds: 600_000 }, { signal: leaving.signal });
  while (await count('runs') === runs);
  leaving.abort();
  await assert.rejects(waiting);
  while (await count('stopped') === stopped);
}

for (const [revision, sdk, options] of [
  ['2026-07-28', newer, { versionNegotiation: { mode: 'auto' } }],
  ['2025-11-25', older, {}],
]) {
  test(`${revision} with arrays, free-form JSON and subtypes`, async (context) => {
    const client = new sdk.Client({ name: 'test', version: '1' }, options);
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL(`http://${ARRAYS_ADDRESS}/mcp`)));
    context.after(() => client.close());
    await checkEchoes(client, ARRAY_SAMPLES);
  });

  for (const [way, transport] of Object.entries({
    HTTP: () => new sdk.StreamableHTTPClientTransport(new URL(`http://${ADDRESS}/mcp`)),
    'byname mcp': () => new sdk.StdioClientTransport(
      { command: `${BYNAME_BUILD}/bin/byname`, args: ['mcp', ADDRESS] }),
  })) {
    test(`${revision} over ${way}`, async (context) => {
      const client = new sdk.Client({ name: 'test', version: '1' }, options);
      const faults = [];
      client.onerror = (fault) => faults.push(fault);
      await client.connect(transport());
      context.after(() => client.close());
      assert.equal(client.getNegotiatedProtocolVersion?.() ?? '2025-11-25', revision);
      await check(client);
      assert.deepEqual(faults, []);
    });
  }
}
