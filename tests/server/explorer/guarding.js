// Servers with tokens, roles and TLS.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { field, open, press, response, scratchFolder, startServer, useToken } from './harness.js';
import { RUNNERS, compileLater, copy } from './runners.js';

const ADMIN = 'admin-0123456789abcdef';
const GUEST = 'guest-0123456789abcdef';

const folder = scratchFolder();
writeFileSync(`${folder}/tokens`, `root ${ADMIN} admin\nguest ${GUEST}\n`, { mode: 0o600 });
const startGuarded = (...flags) => startServer('--tokens', `${folder}/tokens`, ...flags);

test('it asks for a token, and shows each caller only what that caller may use', async () => {
  const server = await startGuarded();
  assert.equal(await server.call('lab.Lab.secret', '{}', ADMIN), '42');
  const page = await open(server, '/live');
  const ticks = page.locator('button.held');
  await useToken('wrong-0123456789abcdef');
  await page.getByText('The server refused that token.').waitFor();
  await page.keyboard.press('Escape');
  assert.equal(await ticks.count(), 0);

  await press('Token');
  await useToken(` Bearer ${GUEST} `);
  await page.getByText('No method has been called yet.').waitFor();
  assert.equal(await ticks.count(), 1);
  await page.getByRole('navigation').getByRole('link', { name: 'lab.Lab', exact: true }).click();
  await page.getByRole('main').getByText('Places a purchase.').waitFor();
  assert.doesNotMatch(await page.content(), /secret/);
  await page.goto(`${server.url}#lab.Lab.secre`);
  assert.doesNotMatch(await page.getByRole('alert').textContent(), /secret/);
  await page.goto(`${server.url}#lab.Lab.secret`);
  await page.getByRole('alert').getByText(/"lab.Lab.secret"/).waitFor();

  await ticks.click();
  await useToken(ADMIN);
  await press('Call');
  assert.equal(await response('OK'), '42');
  assert.match(await page.content(), /Bearer \$BYNAME_TOKEN/);
  assert.ok(!(await page.content()).includes(ADMIN));
});

test('what was typed outlasts giving a token, but not forgetting it', async () => {
  const page = await open(await startGuarded(), 'lab.Lab.note');
  await useToken(GUEST);
  await field('text').fill('kept');
  await page.evaluate('sessionStorage.setItem("byname-token", "revoked-0123456789abcdef")');
  await press('Call');
  await useToken(ADMIN);
  assert.equal(await field('text').inputValue(), 'kept');

  await page.locator('button.held').click();
  await Promise.all([page.waitForEvent('load'), press('Forget token')]);
  await useToken(GUEST);
  assert.equal(await field('text').inputValue(), '');
});

test('over TLS the page calls with its token, and so do the commands that it writes', async () => {
  const [certificate, key] = [`${folder}/server.pem`, `${folder}/server.key`];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256',
    '-nodes', '-days', '2', '-subj', '/CN=server', '-addext', 'subjectAltName=IP:127.0.0.1',
    '-out', certificate, '-keyout', key], { stdio: 'pipe' });
  const server = await startGuarded('--tls-cert', certificate, '--tls-key', key);
  await open(server, 'lab.Lab.secret');
  await useToken(ADMIN);
  await press('Call');
  assert.equal(await response('OK'), '42');

  const trust = ['BYNAME_CA', 'CURL_CA_BUNDLE', 'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
    'NODE_EXTRA_CA_CERTS'].map((name) => [name, certificate]);
  const environment = { BYNAME_TOKEN: ADMIN, ...Object.fromEntries(trust) };
  for (const language of ['curl', 'byname', 'Python', 'TypeScript']) {
    assert.equal(RUNNERS[language](await copy(language), environment).trim(), '42', language);
  }
  compileLater(await copy('C++'), (printed) => assert.equal(printed, '42\n'),
    { ...environment, SSL_CERT_FILE: certificate });
  assert.match(await copy('grpcurl'), /^grpcurl -H "authorization/);
});
