import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { afterFile } from '../support/clean-up.js';
import { listen } from '../support/gateway.js';

export const PHONE = { width: 360, height: 680 };

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });
export const shows = (locator, text) => eventually(() => locator.innerText()).toContain(text);

/** It closes when the test file ends. */
export async function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('These tests need `chromium` on PATH.');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  afterFile(() => browser.close());
  return browser;
}

/** The console's pauses, between polls and after a press, are for people. No test may need them to be long. */
function shortenPauses() {
  if (top !== window) return;
  const wait = setTimeout;
  window.setTimeout = (work, ms = 0, ...given) => wait(work, ms <= 3000 ? ms / 5 : ms, ...given);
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
    addEventListener(
      'securitypolicyviolation',
      (event) => top === window && window.noteViolation(event.effectiveDirective),
    ),
  );
  await page.addInitScript(shortenPauses);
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
  const row = (path) => page.locator(`[role="treeitem"][data-path="${path}"]`);
  return {
    page,
    faults,
    requests,
    result,
    row,
    field: (name) => page.getByLabel(name, { exact: true }),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    rows: () => page.getByRole('treeitem').evaluateAll((rows) => rows.map((row) => row.dataset.path)),
    follow: (name) => page.getByRole('link', { name, exact: true }).click(),
    async visit(path) {
      await row(path).click();
      await page
        .getByRole('main')
        .getByText(new RegExp(`${path} · over MCP`))
        .waitFor();
    },
    /** The result, once the call that was just started has ended. */
    async shownJson() {
      await page.locator('form.card .primary:not([aria-disabled="true"])').waitFor();
      return JSON.parse(await result.locator('pre').first().textContent());
    },
    /** What the page says about a field, as a screen reader would hear it. */
    notesOf: (name) =>
      page
        .getByLabel(name, { exact: true })
        .evaluate((field) => document.getElementById(field.getAttribute('aria-describedby')).textContent),
    /** The label of what has the focus, or else its tag. */
    focused: () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.tagName),
    audit: (name) => audit(page, name),
  };
}

/**
 * The screen must pass axe-core, light and dark, and fit a phone. Where `CONSOLE_SHOTS` names a folder, pictures of it
 * are saved there.
 */
async function audit(page, name) {
  const shots = process.env.CONSOLE_SHOTS;
  const viewport = page.viewportSize();
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    // Only the colours differ in the dark. A frame holds a tool's own page.
    const options = {
      iframes: false,
      resultTypes: ['violations'],
      ...(colorScheme === 'dark' && { runOnly: ['color-contrast'] }),
    };
    const { violations, red } = await page.evaluate(
      async (given) => ({
        violations: (await window.axe.run(given)).violations,
        red: Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)),
      }),
      options,
    );
    expect(
      violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`),
      name,
    ).toEqual([]);
    expect(red < 128 ? 'dark' : 'light').toBe(colorScheme);
    for (const [size, each] of shots ? Object.entries({ narrow: PHONE, wide: { width: 1280, height: 860 } }) : []) {
      await page.setViewportSize(each);
      await page.screenshot({ path: join(shots, `${name}-${size}-${colorScheme}.png`), fullPage: true });
    }
  }
  await page.setViewportSize({ width: 320, height: 640 });
  const overflow = await page.evaluate(
    () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
  );
  expect(overflow, `${name} on a phone`).toBe(0);
  await page.setViewportSize(viewport);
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
