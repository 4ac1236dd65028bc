// Each copied command is run, and the server then says what reached it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { BUILD, choose, field, open, startServer } from './harness.js';
import { AWKWARD, EVERYTHING } from './samples.js';

const server = await startServer();
const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const { BYNAME_PYTHON, BYNAME_CXX, PATH } = process.env;
const env = {
  ...process.env,
  PATH: `${BUILD}/bin:${PATH}`,
  PYTHONPATH: `${near('../../../clients/python')}:${near('../../support')}`,
  no_proxy: '127.0.0.1',
};
const run = (program, flags, input) =>
  execFileSync(program, flags, { input, env, encoding: 'utf8', stdio: 'pipe' });
const shell = (text) => run('sh', ['-c', text]);

const RUNNERS = {
  curl: shell,
  grpcurl: (text) => shell(`grpcurl() { "$BYNAME_PYTHON" -B grpcurl_stand_in.py "$@"; }\n${text}`),
  byname: shell,
  Python: (text) => run(BYNAME_PYTHON, ['-B', '-'], text),
};

async function openWith(method, json) {
  const page = await open(server, method);
  await choose('JSON');
  await field('Arguments as JSON').fill(json);
  return page;
}

async function copy(page, language) {
  await choose(language);
  await page.getByRole('region', { name: 'Copy as' }).getByRole('button').click();
  return page.evaluate('navigator.clipboard.readText()');
}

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
    const page = await openWith(`lab.Lab.${method}`, json);
    for (const [language, runner] of Object.entries(RUNNERS)) {
      if (language === 'curl' && method === 'gather') continue;
      const command = await copy(page, language);
      runner(command);
      await assertKept(kept, command);
    }
  });
}

test('copied commands print a stream', async () => {
  const page = await openWith('lab.Lab.count', '{"to":3}');
  for (const [language, runner] of Object.entries(RUNNERS)) {
    assert.deepEqual(runner(await copy(page, language)).match(/\d/g), ['1', '2', '3'], language);
  }
});

test('copied C++ compiles, and carries the same values', async () => {
  // One program of them all, as each compilation takes seconds.
  const cases = [...CASES, { method: 'count', json: '{"to":3}' }];
  const programs = [];
  for (const [i, { method, json }] of cases.entries()) {
    const text = await copy(await openWith(`lab.Lab.${method}`, json), 'C++');
    programs.push(text.replace('int main()', `void case${i}()`));
  }
  const calls = cases.map((_, i) => `if (argv[1] == std::string("${i}")) case${i}();`);
  const program = `${BUILD}/tests/bin/explorer_copied`;
  const flags = `@${BUILD}/tests/server/explorer/client.flags`;
  run(BYNAME_CXX, ['-x', 'c++', '-', '-x', 'none', flags, '-o', program],
    `${programs.join('\n')}\nint main(int, char** argv) { ${calls.join(' ')} }\n`);
  for (const [i, { kept }] of CASES.entries()) {
    run(program, [`${i}`]);
    await assertKept(kept, programs[i]);
  }
  assert.equal(run(program, [`${CASES.length}`]), '1\n2\n3\n');
});
