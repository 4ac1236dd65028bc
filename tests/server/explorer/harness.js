// Starts the fixture server and Chromium, and opens the page, which must raise no error of its own.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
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
const context = await browser.newContext(
  { permissions: ['clipboard-read', 'clipboard-write'], ignoreHTTPSErrors: true });
context.setDefaultTimeout(20_000);
const page = await context.newPage();
const processes = [];
const folders = [];
const faults = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('console', (message) => {
  if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
});

// A failure outside any test skips `after`.
process.on('exit', () => processes.forEach((child) => child.kill()));
afterEach(() => assert.deepEqual(faults.splice(0), []));
after(async () => {
  await browser.close();
  await Promise.all(processes.map((child) => child.kill() && once(child, 'exit')));
  for (const folder of folders) rmSync(folder, { recursive: true });
});

/** It is removed when the tests end. */
export function scratchFolder() {
  folders.push(mkdtempSync(`${tmpdir()}/byname-`));
  return folders.at(-1);
}

export const startServer = (...flags) => startProgram('explorer_server', ...flags);

export async function startProgram(program, ...flags) {
  const child = spawn(`${BUILD}/tests/bin/${program}`,
    ['--listen', '127.0.0.1:0', '--admin-listen', '127.0.0.1:0', '--grace', '1s',
      '--log-level', 'error', ...flags],
    { stdio: ['ignore', 'pipe', 'inherit'] });
  processes.push(child);
  const { value: banner } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  assert.ok(banner, 'the server did not start');
  const [, address] = banner.match(/Listening on (\S+)/);
  const url = `${flags.includes('--tls-cert') ? 'https' : 'http'}://${address}/`;
  return {
    address,
    url,
    process: child,
    /** The response's text. */
    async call(name, body = '{}', token = '') {
      const headers = { 'content-type': 'application/json' };
      if (token) headers.authorization = `Bearer ${token}`;
      const reply = await fetch(`${url}rpc/${name}`, { method: 'POST', headers, body });
      return (await reply.text()).trim();
    },
  };
}

export async function blankPage() {
  // The explorer keeps its token and what was typed for as long as its tab.
  await page.evaluate('try { sessionStorage.clear(); } catch {}');
  await page.goto('about:blank');
  return page;
}

/** Loads the page afresh. */
export async function open(server, link = '', width = 1100) {
  await blankPage();
  await page.mouse.move(0, 0);
  await page.setViewportSize({ width, height: 700 });
  await page.goto(`${server.url}#${link}`);
  return page;
}

export const field = (path) => page.getByLabel(path, { exact: true });
export const press = (name) => page.getByRole('button', { name, exact: true }).click();
export const choose = (name) => page.getByRole('radio', { name, exact: true }).check();

export async function openWithJson(server, link, json) {
  await open(server, link);
  await choose('JSON');
  await field('Arguments as JSON').fill(json);
  return page;
}

/** Presses a card's Copy button, and gives what it copied. */
export async function copyFrom(card) {
  await page.getByRole('region', { name: card }).getByRole('button', { name: /^Cop/ }).click();
  return page.evaluate('navigator.clipboard.readText()');
}

export async function useToken(token) {
  await field('Bearer token').fill(token);
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
}

export const isInView = (locator) => locator.evaluate((element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
});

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
