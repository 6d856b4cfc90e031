import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../support/gateway.js';

export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('These tests need `chromium` on PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * Opens the console, and signs in if there is a `key`. The test then fails on a CSP violation, an uncaught error, or a
 * request for anything but the page and the API under `base`.
 */
export async function openConsole(browser, base, { key, at = '~ui', ...options } = {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults = [];
  const requests = [];
  await page.exposeFunction('noteViolation', (directive) => faults.push(`CSP: ${directive}`));
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => window.noteViolation(event.effectiveDirective)),
  );
  page.on('pageerror', (error) => faults.push(error.message));
  context.on('request', (sent) => {
    const url = sent.url();
    if (url.startsWith('data:')) return;
    requests.push(`${sent.method()} ${url.slice(base.length)}`);
    if (!url.startsWith(base) || !['document', 'fetch'].includes(sent.resourceType())) faults.push(`request: ${url}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });

  await page.goto(base + at);
  if (key) await signIn(page, key);
  const result = page.getByRole('region', { name: 'Result' });
  return {
    page,
    faults,
    requests,
    result,
    field: (name) => page.getByLabel(name, { exact: true }),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    rows: () => page.getByRole('treeitem').evaluateAll((rows) => rows.map((row) => row.ariaLabel)),
    shownJson: async () => JSON.parse(await result.locator('pre').textContent()),
  };
}

export async function signIn(page, key) {
  await page.getByLabel('Key').fill(key);
  await page.keyboard.press('Enter');
}

/** Serves `target` under `/proxied/` on another port, passing the Host header on as proxies are usually told to. */
export async function proxyTo(target) {
  const origin = await listen((incoming, outgoing) => {
    if (!incoming.url.startsWith('/proxied/')) return outgoing.writeHead(404).end();
    const { method, headers, url } = incoming;
    const forwarded = request(target + url.slice('/proxied/'.length), { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded).on('error', () => outgoing.destroy());
  });
  return `${origin}/proxied/`;
}
