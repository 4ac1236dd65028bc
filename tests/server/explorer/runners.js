// Runs what the page's "Copy as" wrote, as a user would, and gives what it printed.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { BUILD, choose, copyFrom, scratchFolder } from './harness.js';

const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const { BYNAME_PYTHON, BYNAME_CXX, PATH } = process.env;
const env = {
  ...process.env,
  PATH: `${BUILD}/bin:${PATH}`,
  PYTHONPATH: `${near('../../../clients/python')}:${near('../../support')}`,
  no_proxy: '127.0.0.1',
};
const run = (program, flags, input, more = {}) => execFileSync(program, flags,
  { input, env: { ...env, ...more }, encoding: 'utf8', stdio: 'pipe' });
const shell = (text, more) => run('sh', ['-c', text], '', more);

export async function copy(language) {
  await choose(language);
  return copyFrom('Copy as');
}

const OPTIONS =
  { strict: true, target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022, types: [] };
/** Reading the compiler's own libraries takes a second, so each file is read once. */
const sources = new Map();
const host = ts.createCompilerHost(OPTIONS);
host.getSourceFile = (name, version) => sources.get(name) ??
  sources.set(name, ts.createSourceFile(name, readFileSync(name, 'utf8'), version)).get(name);
/** The folder in which each command has written its client. */
const clients = new Map();

function writeClient(command, more) {
  const folder = scratchFolder();
  shell(`cd ${folder} && ${command}`, more);
  writeFileSync(`${folder}/package.json`, '{"type":"module"}');
  writeFileSync(`${folder}/api.js`,
    ts.transpile(readFileSync(`${folder}/api.ts`, 'utf8'), OPTIONS));
  return folder;
}

/** Its first line is the command that writes the client. The program must be well typed. */
function typescript(text, more) {
  const [, command] = text.match(/^\/\/ (.*)/);
  if (!clients.has(command)) clients.set(command, writeClient(command, more));
  const main = `${clients.get(command)}/main`;
  writeFileSync(`${main}.ts`, `declare const process: any;\n${text}`);
  sources.delete(`${main}.ts`);
  const program = ts.createProgram([`${main}.ts`], OPTIONS, host);
  const source = program.getSourceFile(`${main}.ts`);
  assert.equal(ts.formatDiagnostics(program.getSemanticDiagnostics(source), host), '', text);
  program.emit(source);
  return run(process.execPath, [`${main}.js`], '', more);
}

/** Each takes the text, and any further environment variables. */
export const RUNNERS = {
  curl: shell,
  grpcurl: (text) => shell(`grpcurl() { "$BYNAME_PYTHON" -B grpcurl_stand_in.py "$@"; }\n${text}`),
  byname: shell,
  Python: (text, more) => run(BYNAME_PYTHON, ['-B', '-'], text, more),
  TypeScript: typescript,
};

const copiedPrograms = [];

/** Keeps a C++ program for `runCompiled`. `check` is given what it prints. */
export function compileLater(text, check, more = {}) {
  copiedPrograms.push({ text, check, more });
}

/** They become one program, as each compilation takes seconds. */
export async function runCompiled() {
  assert.ok(copiedPrograms.length > 0);
  const functions = copiedPrograms.map(({ text }, i) =>
    text.replace('int main()', `void case${i}()`));
  const calls = functions.map((_, i) => `if (argv[1] == std::string("${i}")) case${i}();`);
  const program = `${scratchFolder()}/copied`;
  const flags = `@${BUILD}/tests/server/explorer/client.flags`;
  run(BYNAME_CXX, ['-x', 'c++', '-', '-x', 'none', flags, '-o', program],
    `${functions.join('\n')}\nint main(int, char** argv) { ${calls.join(' ')} }\n`);
  for (const [i, { check, more }] of copiedPrograms.entries()) {
    await check(run(program, [`${i}`], '', more));
  }
}
