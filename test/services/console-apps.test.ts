import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { serveOfficialHost } from '../console/app-host.js';
import { createAppProject } from '../console/app-project.js';
import { eventually, shows } from '../console/browser.js';
import { serveConsole } from '../console/serve.js';
import { listen } from '../support/gateway.js';
import { startNode, temporaryDirectory } from '../support/project.js';

const project = createAppProject();
const { browser, base, key, http, open } = await serveConsole(project);
const count = async () => (await http('counter/peek', { key, body: {} })).body.count;

async function openApp() {
  const ui = await open('counter/show');
  await ui.field('start').fill('4');
  await ui.press('Call');
  const app = ui.page.frameLocator('iframe');
  await shows(app.locator('p'), 'From 4 to 4');
  return { ...ui, app, frame: ui.page.frames()[1] };
}

test('an App gets the result, and calls tools by the console’s rules', async () => {
  const { page, press, app, frame, audit } = await openApp();
  await app.getByText('Add one').click();
  await shows(page.getByRole('dialog'), 'Let the App call counter/add?');
  expect(await count()).toBe(4);
  await press('Allow it');
  await shows(app.locator('p'), 'From 4 to 5');
  await app.getByText('Add one').click();
  await shows(app.locator('p'), 'From 4 to 6');
  await shows(page.getByRole('region', { name: 'App' }), 'counter/add');
  await audit('app');

  await app.getByText('Reset').click();
  await shows(page.getByRole('dialog'), 'Let the App call counter/reset?');
  const refusalOf = (name) =>
    frame.evaluate((tool) => window.app.callServerTool({ name: tool }).catch((error) => error.message), name);
  expect(await refusalOf('counter__reset')).toContain('did not confirm');
  await press('Cancel');
  await shows(app.locator('p'), 'did not confirm');
  expect(await count()).toBe(6);
  await app.getByText('Reset').click();
  await press('Call it');
  await shows(app.locator('p'), 'From 4 to 0');

  expect(await refusalOf('counter__peek')).toContain('not visible to Apps');
  expect(await refusalOf('tb_help')).toContain('Unknown tool');
  await frame.evaluate(() =>
    Promise.all(['https://example.com/a', 'mailto:a@example.com'].map((url) => window.app.openLink({ url }))),
  );
  await shows(page.getByRole('region', { name: 'App' }), 'This is not a web address');
  await eventually(() => page.getByRole('region', { name: 'App' }).getByRole('link').allInnerTexts()).toEqual([
    'Open example.com in a new tab',
  ]);
  expect(page.context().pages()).toHaveLength(1);
});

test('an App that was refused a change is not asked about again, and can still read', async () => {
  const { press, app, frame } = await openApp();
  await app.getByText('Add one').click();
  await press('Cancel');
  await shows(app.locator('p'), 'did not confirm');
  const outcomes = await frame.evaluate(async () => [
    await window.app.callServerTool({ name: 'counter__add' }).catch((error) => error.message),
    (await window.app.callServerTool({ name: 'counter__show', arguments: { start: 4 } })).structuredContent,
  ]);
  expect(outcomes).toEqual([expect.stringContaining('did not confirm'), { count: 4 }]);
});

test('an App reaches neither the page, nor storage, nor the network', async () => {
  const { frame, faults } = await openApp();
  const reached = [];
  const other = await listen((request, response) => response.end(String(reached.push(request.url))));
  const outcomes = await frame.evaluate(
    async (urls) => {
      const image = (src) => Object.assign(new Image(), { src }).decode();
      const attempts = [
        () => parent.document.title,
        () => localStorage.length,
        () => document.cookie,
        () => image(urls[1]),
      ];
      const settled = await Promise.allSettled(
        [...attempts, ...urls.map((url) => () => fetch(url, { mode: 'no-cors' }))].map(async (each) => each()),
      );
      return [origin, ...new Set(settled.map(({ status }) => status))];
    },
    [`${base}~health`, other],
  );
  expect(outcomes).toEqual(['null', 'rejected']);
  await frame.evaluate((url) => location.assign(url), other);
  await eventually(() => faults).toContain('CSP: frame-src');
  expect(reached).toEqual([]);
  faults.length = 0;
});

test('another site cannot frame the sandbox', async () => {
  const page = await browser.newPage();
  const html = `<iframe src="${base}~ui/sandbox"></iframe>`;
  await page.goto(await listen((_request, response) => response.setHeader('content-type', 'text/html').end(html)));
  expect(page.frames()[1].url()).toMatch(/^chrome-error:/);
  await page.close();
});

describe('outside the console', async () => {
  const [built, host] = await Promise.all([project.run(['build', '--no-typecheck']), serveOfficialHost()]);
  expect(built.code, built.stdout + built.stderr).toBe(0);
  // Away from the project, where only what is in the bundle can be found.
  const cwd = temporaryDirectory();
  cpSync(join(project.root, 'dist'), cwd, { recursive: true });
  const url = await startNode(['server.mjs', 'serve', '--no-auth', '--port', '0', '--allow-origin', host], {
    cwd,
  }).listening();

  test.each(['2025-11-25', '2026-07-28'])('a bundled App runs against the official host bridge, in %s', async (era) => {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(host);
    expect(await page.evaluate((given) => window.showApp(...given), [url, era])).toEqual({
      isApp: true,
      app: 'counter',
      era,
    });
    const app = page.frameLocator('iframe');
    await shows(app.locator('p'), 'From 7 to 7');
    await app.getByText('Add one').click();
    await shows(app.locator('p'), 'From 7 to 8');
    expect(await app.locator('output').evaluate((output) => getComputedStyle(output).fontSize)).toBe('32px');
    expect(errors).toEqual([]);
    await page.close();
  });
});
