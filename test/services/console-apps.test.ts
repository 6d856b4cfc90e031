import { expect, test } from 'vitest';
import { createAppProject } from '../console/app-project.js';
import { eventually, shows } from '../console/browser.js';
import { serveConsole } from '../console/serve.js';
import { listen } from '../support/gateway.js';

const { browser, base, key, http, open } = await serveConsole(createAppProject());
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
  await shows(app.locator('p'), 'From 4 to 5');
  await shows(page.getByRole('region', { name: 'App' }), 'counter/add');
  await audit('app');

  await app.getByText('Reset').click();
  await shows(page.getByRole('dialog'), 'Let the App call counter/reset?');
  const refusalOf = (name) =>
    frame.evaluate((tool) => window.app.callServerTool({ name: tool }).catch((error) => error.message), name);
  expect(await refusalOf('counter__reset')).toContain('did not confirm');
  await press('Cancel');
  await shows(app.locator('p'), 'did not confirm');
  expect(await count()).toBe(5);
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
