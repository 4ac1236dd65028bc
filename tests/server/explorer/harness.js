// Starts the fixture server and Chromium, and opens the page, which must raise no error of its own.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { after, afterEach } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';

export const BUILD = process.env.BYNAME_BUILD;

const browser = await chromium.launch({
  executablePath: process.env.BYNAME_CHROMIUM,
  args: ['--disable-gpu', '--disable-quic'],
});
// Every test shares one page, as a new one takes a second.
const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
page.setDefaultTimeout(20_000);
const processes = [];
const faults = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('console', (message) => {
  if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
});

afterEach(() => assert.deepEqual(faults.splice(0), []));
after(async () => {
  await browser.close();
  await Promise.all(processes.map((child) => child.kill() && once(child, 'exit')));
});

export async function startServer(...flags) {
  const child = spawn(`${BUILD}/tests/bin/explorer_server`,
    ['--listen', '127.0.0.1:0', '--admin-listen', '127.0.0.1:0', '--grace', '1s',
      '--log-level', 'error', ...flags],
    { stdio: ['ignore', 'pipe', 'inherit'] });
  processes.push(child);
  const { value: banner } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  assert.ok(banner, 'the server did not start');
  const url = `http://${banner.match(/Listening on (\S+)/)[1]}/`;
  return {
    url,
    /** The response's text. */
    async call(name, body = '{}', token = '') {
      const headers = { 'content-type': 'application/json' };
      if (token) headers.authorization = `Bearer ${token}`;
      const reply = await fetch(`${url}rpc/${name}`, { method: 'POST', headers, body });
      return (await reply.text()).trim();
    },
  };
}

/** Loads the page afresh. */
export async function open(server, link = '', width = 1100) {
  await page.goto('about:blank');
  await page.setViewportSize({ width, height: 700 });
  await page.goto(`${server.url}#${link}`);
  return page;
}

export const field = (path) => page.getByLabel(path, { exact: true });
export const press = (name) => page.getByRole('button', { name, exact: true }).click();
export const choose = (name) => page.getByRole('radio', { name, exact: true }).check();

/** Waits for the response to have this status, and gives its text. */
export async function response(status) {
  await page.locator('.badge').getByText(status, { exact: true }).waitFor();
  return page.locator('.output').textContent();
}

export async function waitUntil(condition) {
  for (const end = Date.now() + 20_000; !await condition(); await setTimeout(20)) {
    assert.ok(Date.now() < end, 'the condition never came true');
  }
}
