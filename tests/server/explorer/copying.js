// Each copied command is run, and the server then says what reached it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { choose, field, openWithJson, startServer } from './harness.js';
import { RUNNERS, compileLater, copy } from './runners.js';
import { AWKWARD, EVERYTHING } from './samples.js';

const server = await startServer();
const openWith = (method, json) => openWithJson(server, method, json);

const CASES = [
  { name: 'every type', method: 'keep', json: `{"value":${EVERYTHING}}`, kept: [EVERYTHING] },
  {
    name: 'awkward text and a 64-bit integer',
    method: 'note',
    json: `{"text":${JSON.stringify(AWKWARD)},"number":"9007199254740993","from":-2}`,
    kept: [`"from":${JSON.stringify(AWKWARD)}`, '"u64":9007199254740993', '"f64":-2'],
  },
  {
    name: 'JSON as people write it',
    method: 'keep',
    json: `{"Value":{"scalars":{"color":"BLUE","i32":null},"maybeList":[1],"fixed":[4,5],
      "when":"2030-01-02 03:04 +01","marks":[59]}}`,
    kept: ['"i32":5', '"color":"blue"', '"maybe_list":[1]', '"when":"2030-01-02T02:04:00Z"',
      '"marks":[";"]'],
  },
  { name: 'streamed requests', method: 'gather', json: '[[1,2],[]]', kept: ['"grid":[[1,2],[]]'] },
];

async function assertKept(parts, command) {
  const kept = await server.call('lab.Lab.take');
  for (const part of parts) assert.ok(kept.includes(part), `${command}\ngave ${kept}`);
}

for (const { name, method, json, kept } of CASES) {
  test(`copied commands carry ${name}`, async () => {
    await openWith(`lab.Lab.${method}`, json);
    for (const [language, runner] of Object.entries(RUNNERS)) {
      if (['curl', 'TypeScript'].includes(language) && method === 'gather') continue;
      const command = await copy(language);
      runner(command);
      await assertKept(kept, command);
    }
    const program = await copy('C++');
    compileLater(program, () => assertKept(kept, program));
  });
}

test('copied commands print a stream', async () => {
  await openWith('lab.Lab.count', '{"to":3}');
  for (const [language, runner] of Object.entries(RUNNERS)) {
    const printed = runner(await copy(language));
    assert.deepEqual(printed.match(/\d/g), ['1', '2', '3'], language);
  }
  compileLater(await copy('C++'), (printed) => assert.equal(printed, '1\n2\n3\n'));
});

test('arguments that the server would refuse are not copied as others', async () => {
  const page = await openWith('lab.Lab.keep', '');
  await choose('Python');
  for (const [value, said] of [
    ['{"scalars":{"i32":"007"}}', 'value.scalars.i32: expected int32, got "007"'],
    ['{"scalars":{"f64":"+1"}}', 'value.scalars.f64: expected double, got "+1"'],
    ['{"scalars":{"f64":1e999}}', 'expected double'],
    ['{"by_number":{"01":[]}}', 'value.by_number: expected int64, got "01"'],
    ['{"by_color":{"red":1,"RED":2}}', 'value.by_color: the key "red" is given twice'],
    ['{"wait":"1.5"}', 'expected duration'],
    ['{"when":"2030-01-02T03:04:05"}', 'expected timestamp'],
    ['{"blob":"not base64!"}', 'expected bytes'],
    ['{"marks":["12"]}', 'expected char'],
    ['null', 'value: required'],
  ]) {
    assert.match(await server.call('lab.Lab.keep', `[${value}]`), /INVALID_ARGUMENT/);
    await field('Arguments as JSON').fill(`[${value}]`);
    assert.ok((await page.locator('.commands pre').textContent()).includes(said), value);
    assert.ok(await page.locator('.commands button').isDisabled());
  }
});
