// Writes a client for each server, compiles them with the files of checks/, and runs those checks
// in Node.js and, from another origin, in Chromium.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { BUILD, blankPage, scratchFolder, startProgram } from '../../server/explorer/harness.js';

const TSC = '../../node_modules/.bin/tsc';
const STRICTEST = ['--strict', '--noUncheckedIndexedAccess', '--exactOptionalPropertyTypes',
  '--noUnusedLocals', '--noUnusedParameters', '--noImplicitOverride', '--noImplicitReturns',
  '--noFallthroughCasesInSwitch', '--noPropertyAccessFromIndexSignature', '--erasableSyntaxOnly',
  '--verbatimModuleSyntax', '--declaration', '--target', 'es2022', '--module', 'nodenext'];

/** The server for each module of checks. */
const SUITES = {
  arrays: 'arrays_server',
  calls: 'explorer_server',
  details: 'hooks_server',
  objects: 'objects_server',
};

const folder = scratchFolder();
const byname = (...words) => execFileSync(`${BUILD}/bin/byname`, words, { encoding: 'utf8' });

/** A server on loopback, which ends with the tests. */
async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  server.unref();
  after(() => server.closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function compile(...words) {
  const { status, stdout } = spawnSync(TSC,
    ['--skipLibCheck', '--typeRoots', `${folder}/none`, ...words], { encoding: 'utf8' });
  assert.equal(status, 0, stdout);
}

const site = await serve(({ url }, response) => {
  const script = /^\/\w+\.js$/.test(url);
  response.setHeader('content-type', script ? 'text/javascript' : 'text/html');
  response.end(script ? readFileSync(folder + url) : '');
});
const servers = {};
for (const program of [...Object.values(SUITES), 'awkward_names_server']) {
  const server = servers[program] = await startProgram(program, '--allow-origin', site);
  if (program === 'explorer_server') await server.call('odd.Names.publish', '[true]');
  writeFileSync(`${folder}/${program}.ts`, byname('schema', server.address, '--typescript'));
}
cpSync('checks', folder, { recursive: true });
writeFileSync(`${folder}/package.json`, '{"type":"module"}');
compile(...STRICTEST, ...readdirSync(folder).filter((name) => name.endsWith('.ts'))
  .map((name) => `${folder}/${name}`));

const page = await blankPage();
await page.goto(site);
const suites = await Promise.all(Object.entries(SUITES).map(async ([module, program]) =>
  ({ module, address: servers[program].address, ...await import(`${folder}/${module}.js`) })));
const { connect } = await import(`${folder}/explorer_server.js`);
const objects = await import(`${folder}/objects_server.js`);
const { address } = servers.explorer_server;
const source = readFileSync(`${folder}/explorer_server.ts`, 'utf8');

for (const { module, address, checks } of suites) {
  for (const [name, check] of Object.entries(checks)) {
    test(`Node.js: ${name}`, () => check(address));
    test(`Chromium: ${name}`, () => page.evaluate(
      async ([path, key, server]) => (await import(path)).checks[key](server),
      [`/${module}.js`, name, address]));
  }
}

test('--out writes the same client, which needs no compiler option but --strict', () => {
  byname('schema', address, '--typescript', '--out', `${folder}/saved`);
  assert.equal(readFileSync(`${folder}/saved/api.ts`, 'utf8'), source);
  assert.ok(existsSync(`${folder}/saved/byname-schema.json`));
  compile('--strict', '--noEmit', `${folder}/saved/api.ts`);
});

test('docs and defaults are comments, and a method that is left out says why', () => {
  assert.match(source, /\/\*\* Places a purchase\. \*\/\n +order\(/);
  assert.match(source, /\/\*\* @defaultValue 2 \*\/\n +divisor\?: number/);
  assert.match(source, /\/\*\* An address book\. \*\\\/ throw 1; \/\* \*\//);
  assert.match(source, /\/\/ "gather" reads a stream, so fetch cannot call it\./);
  assert.doesNotMatch(source, /^import /m);
});

test('a token, headers and a timeout go with each call', async () => {
  const seen = [];
  const url = await serve(({ url, headers }, response) => {
    seen.push([url, headers.authorization, headers.team, headers['byname-timeout']
      ?.replace(/^([345]\d{4}|60000)ms$/, 'what is left')]);
    response.writeHead(200, { 'content-type': 'application/json', 'region': 'north' }).end('0');
  });
  const { Lab } = connect(`${url}/v1`,
    { token: async () => `t${seen.length}`, headers: { team: 'red' }, timeoutMs: 60_000 }).lab;
  await Lab.streams();
  const onHeaders = (headers) => seen.push(headers.get('region'));
  await Lab.streams({}, { headers: { Team: 'blue' }, timeoutMs: Infinity, onHeaders });
  assert.deepEqual(seen, [['/v1/rpc/lab.Lab.streams', 'Bearer t0', 'red', 'what is left'],
    ['/v1/rpc/lab.Lab.streams', 'Bearer t1', 'blue', undefined], 'north']);
});

test('objects are renewed while they can be reached, and let Node.js end', async () => {
  const brief = await startProgram('objects_server', '--object-lease', '3s');
  const script = `
    import { connect } from '${folder}/objects_server.js';
    import { until } from '${folder}/expect.js';
    const { Maker, Probe } = connect('${brief.address}').test;
    const destroyed = [];
    const hasGone = (label) => async () => {
      gc();
      destroyed.push(...await Probe.destroyed());
      return destroyed.includes(label);
    };
    const child = await (await Maker.make({ start: 5, label: 'maker' })).child();
    await Maker.make({ label: 'dropped' });
    await until(hasGone('dropped'));
    const clone = await (await Maker.make({ start: 6, label: 'cloned' })).clone();
    await until(hasGone('cloned'));
    // One made later, and never renewed, shows when a lease has passed.
    await fetch('${brief.url}rpc/test.Maker.make',
      { method: 'POST', headers: { 'content-type': 'application/json' }, body: '[0,"late"]' });
    await until(hasGone('late'));
    console.log(await child.value(), await clone.value());`;
  assert.equal(execFileSync(process.execPath, ['--expose-gc', '--input-type=module'],
    { input: script, encoding: 'utf8', timeout: 60_000 }), '5n 6n\n');
});

test('the objects of a stream wait for a slow loop, and go when it is left', async () => {
  const brief = await startProgram('objects_server', '--object-lease', '3s');
  const { Maker, Probe } = objects.connect(brief.address).test;
  const { until } = await import(`${folder}/expect.js`);
  const alive = (count) => until(async () => Number(await Probe.alive()) === count);
  const items = Maker.make_stream({ count: 5 });
  const first = (await items.next()).value;
  await alive(5);
  // One made later, and never renewed, shows when a lease has passed.
  await brief.call('test.Maker.make', '[0,"late"]');
  await until(async () => (await Probe.destroyed()).includes('late'));
  const second = (await items.next()).value;
  await items.return();
  await alive(2);
  assert.deepEqual([await first.value(), await second.value()], [0n, 1n]);
});

test('a stream of objects that is read ahead loses no item, and fails last', async () => {
  const body = `${'null\n'.repeat(2500)}{"error":{"code":10,"status":"ABORTED","message":"no"}} \n`;
  const { Maker } = objects.connect(address, {
    fetch: async () => new Response(body, { headers: { 'content-type': 'application/x-ndjson' } }),
  }).test;
  const got = [];
  await assert.rejects(async () => {
    for await (const item of Maker.make_stream({ count: 1 })) got.push(await setImmediate(item));
  }, { code: 'ABORTED' });
  assert.deepEqual(got, Array(2500).fill(null));
});

test('a signal and a timeout each end the wait for a token', async () => {
  const { Lab } = connect(address, { token: () => new Promise(() => {}) }).lab;
  await assert.rejects(Lab.streams({}, { timeoutMs: 20 }), { code: 'DEADLINE_EXCEEDED' });
  const stopper = new AbortController();
  const waiting = Lab.streams({}, { signal: stopper.signal });
  stopper.abort(new RangeError('enough'));
  await assert.rejects(waiting, RangeError);
});

test('a string beside a long integer may have millions of escapes', async () => {
  const long = `${'\n'.repeat(6e6)}":1234567890123456789\\`;
  const body = `{"sku":${JSON.stringify(long)},"count":9007199254740993}`;
  const { Lab } = connect(address, {
    fetch: async () =>
      new Response(`{"lines":[${body}]}`, { headers: { 'content-type': 'application/json' } }),
  }).lab;
  assert.deepEqual((await Lab.order({})).lines, [{ sku: long, count: 9007199254740993n }]);
});

const FAULTS = [
  ['a proxy that has no server', 'UNAVAILABLE', /got HTTP 502 with text\/html/,
    (response) => response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>No</h1>')],
  ['a page in place of the server', 'UNKNOWN', /got HTTP 200 with text\/html/,
    (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Hi</h1>')],
  ['a server that hangs up', 'UNAVAILABLE', /lab\.Lab\.count: /, (response) => response.destroy()],
  ['a stream that is cut', 'UNAVAILABLE', /lab\.Lab\.count: /, (response) =>
    response.writeHead(200, { 'content-type': 'application/x-ndjson' })
      .write('1\n', () => response.destroy())],
  ['a server that never answers', 'DEADLINE_EXCEEDED', /within 50 ms/, () => {}, 50],
];

for (const [name, code, message, answer, timeoutMs] of FAULTS) {
  test(`${name} gives ${code}`, async () => {
    const client = connect(await serve((_, response) => answer(response)), { timeoutMs });
    await assert.rejects(async () => {
      for await (const item of client.lab.Lab.count({ to: 2 })) assert.equal(item, 1n);
    }, { name: 'BynameError', code, message, notStarted: false });
  });
}
