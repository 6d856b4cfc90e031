import { expect, test } from 'vitest';
import { launchChromium, openConsole, shows } from '../console/browser.js';
import { LEAN } from '../support/compile.js';
import { createProject } from '../support/project.js';

const source = (fields) => ({
  'tools/clean.ts': `import { defineTool } from 'toolwright';
export default defineTool({ id: 'clean', description: 'Cleans up.', enabled: true, permission: [], ${fields},
  execute: ({ what }: { what: string }) => what });`,
});

const project = createProject({ ...LEAN, ...source('readOnly: true, destructive: false') });
const serving = project.start(['serve', '--watch', '--no-auth', '--port', '0']);
const browser = await launchChromium();
const base = (await serving.listening()).replace('~mcp', '');

test('a tool that has become destructive is confirmed, before the page has heard of the build', async () => {
  const { page, field, press, result } = await openConsole(browser, base, { at: '~ui#clean' });
  await field('what').fill('all');
  await shows(page.getByRole('main'), 'read-only\nopen world');
  await page.route('**/~describe', (route) => route.abort());
  project.write(source('destructive: true'));
  await serving.waitFor(/serving the new registry/);
  await press('Call');
  await shows(page.getByRole('dialog'), 'Call clean?');
  await press('Call it');
  await shows(result, 'all');
  expect(await page.getByRole('main').innerText()).not.toContain('read-only');
});

test('a broken build is shown until it is mended, and the form is kept', async () => {
  const { page, field, audit } = await openConsole(browser, base, { at: '~ui#clean' });
  const notice = page.getByRole('region', { name: 'Build' });
  await field('what').fill('typed');
  project.write(source('timeoutMs: -1'));
  await shows(notice, 'The gateway is still serving the last good build.');
  expect(await notice.innerText()).toMatch(/tools\/clean\.ts:2:\d+[\s\S]*timeoutMs/);
  await audit('build-failed');
  project.write(source("label: 'Mended'"));
  await page.getByRole('heading', { name: 'Mended' }).waitFor();
  expect([await notice.count(), await field('what').inputValue()]).toEqual([0, 'typed']);
});
