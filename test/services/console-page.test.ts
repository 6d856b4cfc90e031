import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually, launchChromium, openConsole, PHONE, proxyTo, shows, signIn } from '../console/browser.js';
import { MARKUP, PROJECT } from '../console/project.js';
import { gatewayOf, listen, requestJson } from '../support/gateway.js';
import { createProject, runNode, startNode, temporaryDirectory } from '../support/project.js';
import { toolAt } from '../support/registry.js';

const browser = await launchChromium();

// The gateway is the minified bundle, away from the project, since that is the hardest place for the page to survive.
const project = createProject(PROJECT);
const built = await project.run(['build', '--no-typecheck']);
expect(built.code, built.stdout + built.stderr).toBe(0);
const cwd = temporaryDirectory();
cpSync(join(project.root, 'dist'), cwd, { recursive: true });
const keys = (...args) => runNode(['server.mjs', 'keys', ...args], { cwd });
const createKey = async (...args) => JSON.parse((await keys('create', ...args, '--json')).stdout);
const { secret: key } = await createKey('operator', '--allow', '**:read,call');
const base = (await startNode(['server.mjs', 'serve', '--port', '0', '--base', '/tools'], { cwd }).listening()).replace(
  '~mcp',
  '',
);

const open = (path, options) => openConsole(browser, base, { key, at: `~ui#${path}`, ...options });

describe('the page', () => {
  test('needs no key, and is the same whatever the gateway serves', async () => {
    const { status, headers, body } = await requestJson(`${base}~ui`);
    expect([status, headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8']);
    expect(body).toBe((await gatewayOf([toolAt('other')]).http('~ui')).body);
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+';/,
    );
    expect(body.length).toBeLessThan(110_000);
  });

  test('has a policy that stops markup, other styles, other origins and framing', async () => {
    const { page, faults } = await open('');
    const other = await listen((_request, response) =>
      response.setHeader('content-type', 'text/html').end(`<iframe src="${base}~ui"></iframe>`),
    );
    await page.getByRole('tree').waitFor();
    await page.evaluate(async (url) => {
      await Promise.allSettled([
        (async () => document.body.insertAdjacentHTML('beforeend', '<b>'))(),
        (async () => document.body.setAttribute('style', 'color: red'))(),
        fetch(url),
      ]);
    }, other);
    await eventually(() => faults.toSorted()).toEqual([
      'CSP: connect-src',
      'CSP: require-trusted-types-for',
      'CSP: style-src-attr',
    ]);
    faults.length = 0;

    const framer = await browser.newPage();
    await framer.goto(other);
    expect(framer.frames()[1].url()).toMatch(/^chrome-error:/);
    await framer.close();
  });

  test('works behind a proxy that rewrites paths, with a slash at the end', async () => {
    const ui = await openConsole(browser, await proxyTo(base), { key, at: '~ui/#form/say' });
    await ui.field('text').fill('through');
    await ui.press('Call');
    await shows(ui.result, 'through');
  });

  test('needs no key where the host knows the user by a cookie', async () => {
    const identity = { id: 'u1', name: 'member', permissions: [], scopes: [] };
    const authenticate = (request) => (request.headers.get('cookie') === 'session=u1' ? identity : null);
    const origin = await listen(gatewayOf([toolAt('hidden')], { authenticate }).gateway.listener);
    const storageState = { cookies: [{ name: 'session', value: 'u1', domain: '127.0.0.1', path: '/' }] };
    const { page } = await openConsole(browser, `${origin}/`, { storageState });
    await shows(page.getByRole('banner'), 'as member');
    await shows(page.getByRole('main'), '0 tools');
    expect(await page.getByText('Forget key').count()).toBe(0);
  });

  test('can be tried again when the gateway is down, at the start and later', async () => {
    const { page, press, field, row, audit } = await open('form/say', { key: undefined });
    const goDown = () => page.route(/~(describe|help)$/, (route) => route.abort());
    await goDown();
    await page.reload();
    await shows(page.getByRole('alert'), 'The gateway did not answer.');
    await audit('unreachable');
    await page.unrouteAll();
    await press('Try again');
    await signIn(page, key);
    await field('text').waitFor();

    await goDown();
    await row('form/echo').click();
    await shows(page.getByRole('alert'), 'The gateway did not answer.');
    await page.unrouteAll();
    await press('Try again');
    await field('name').waitFor();
  });

  test.each(['', 'mcp', 'mcp/'])('is pointed to from /%s', async (at) => {
    const { page, follow, audit } = await openConsole(browser, base, { at });
    await shows(page.getByRole('main'), `${base}~mcp`);
    if (at === '') await audit('pointer');
    await follow('Open the console');
    await page.getByLabel('Key').waitFor();
  });

  test('gives a phone the tree or the page, by turns', async () => {
    const { page, field, visit } = await open('form/say', { viewport: PHONE });
    await field('text').waitFor();
    expect(await page.getByRole('tree').isVisible()).toBe(false);
    await field('Search').fill('wipe');
    await visit('form/wipe');
    await page.getByRole('tree').waitFor({ state: 'hidden' });
  });

  test('has settings for each client, which name the key’s variable', async () => {
    const { page, press, follow, audit } = await open('', { permissions: ['clipboard-read', 'clipboard-write'] });
    await page.getByRole('tree').waitFor();
    await audit('overview');
    await follow('Connect');
    await press('Cursor');
    await press('Copy the settings');
    await shows(page.getByRole('main'), 'Copied.');
    expect(JSON.parse(await page.evaluate(() => navigator.clipboard.readText()))).toEqual({
      mcpServers: { acme: { url: `${base}~mcp`, headers: { Authorization: 'Bearer ${env:TOOLWRIGHT_KEY}' } } },
    });
    await audit('connect');
  });
});

describe('a key', () => {
  test('is checked, kept only in memory, and forgotten', async () => {
    const { page, press, requests, audit } = await open('', { key: 'wrong' });
    await shows(page.getByRole('alert'), 'The key is unknown, revoked or expired.');
    await audit('sign-in');
    await signIn(page, 'ключ');
    await shows(page.getByRole('alert'), 'only ASCII');
    await signIn(page, ` ${key} `);
    await shows(page.getByRole('banner'), 'as operator');
    expect([page.url(), await page.content(), ...requests].join()).not.toContain(key);
    expect(await page.context().storageState({ indexedDB: true })).toEqual({ cookies: [], origins: [] });
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);

    await page.reload();
    await signIn(page, key);
    await press('Forget key');
    expect(await page.getByLabel('Key').inputValue()).toBe('');
    expect(await page.getByRole('tree').count()).toBe(0);
  });

  test('sees only its own tools, and is signed out once it is revoked', async () => {
    const reader = await createKey('reader', '--allow', 'form/say:read');
    const { page, row, rows, press, requests } = await open('form/wipe', { key: reader.secret });
    await shows(page.getByRole('main'), 'There is nothing at "form/wipe" that you can see.');
    expect(requests.join()).not.toContain('wipe');
    expect(await rows()).toEqual(['form', 'form/say']);
    await row('form/say').click();
    expect(await page.getByRole('button', { name: 'Call' }).isDisabled()).toBe(true);

    await keys('revoke', reader.id);
    await press('Refresh');
    await page.getByLabel('Key').waitFor();
    await shows(page.getByRole('alert'), 'revoked');
  });

  test('that is refused for a while finds its work again, but one that is forgotten does not', async () => {
    const { page, field, press } = await open('form/say');
    await field('text').fill('draft');
    const json = { code: 'unauthenticated', message: 'The token has expired.', retryable: false };
    await page.route('**/~describe', (route) => route.fulfill({ status: 401, json }), { times: 1 });
    await press('Refresh');
    await page.getByText('The token has expired.').waitFor();
    await signIn(page, key);
    expect(await field('text').inputValue()).toBe('draft');
    await press('Forget key');
    await signIn(page, key);
    expect(await field('text').inputValue()).toBe('');
  });
});

test('markup stays text in descriptions, names, results and errors', async () => {
  const { page, field, press, row, result, shownJson, audit } = await open('');
  const visit = async (path) => {
    expect(await page.evaluate(() => [window.planted, document.querySelector('b, main script, [onerror]')])).toEqual([
      undefined,
      null,
    ]);
    await row(path).click();
    await page.getByText(`POST /tools/${path}`).waitFor();
  };
  await shows(page.getByRole('main'), MARKUP);

  await visit('odd/markup');
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(MARKUP);
  await field(MARKUP).fill(MARKUP);
  await field('constructor').fill('data');
  await field('requestSubmit').press('Enter');
  await page.getByRole('dialog').waitFor();
  await audit('confirm');
  await press('Call it');
  expect(await shownJson()).toEqual({ [MARKUP]: MARKUP, choice: MARKUP, constructor: 'data' });

  await visit('odd/fail');
  await press('Call');
  await shows(result, `tool_error: ${MARKUP}`);

  await visit('odd/picture');
  await press('Call');
  await shows(result, 'The browser cannot read this image/png.');
  await shows(result, MARKUP);
  await eventually(() => result.getByRole('img').evaluate((image) => image.naturalWidth)).toBe(120);
  await eventually(() => result.locator('audio').evaluate((audio) => audio.duration)).toBeCloseTo(0.1);
  expect(await result.getByRole('link').count()).toBe(0);
  await visit('form/say');
});

test('search finds a path by its start, a label, and a misspelt word, all by keyboard', async () => {
  const { page, field, result, rows, audit } = await open('');
  for (const [query, first] of [
    ['fo', 'form/count'],
    ['/form/w', 'form/wipe'],
    ['ta', 'form/count'],
    ['Book a', 'travel/book'],
  ]) {
    await field('Search').fill(query);
    await eventually(async () => (await rows())[0]).toBe(first);
  }
  await audit('search');
  await page.getByRole('tree').focus();
  // A filter in the page would find nothing for this.
  await page.keyboard.type('/greting');
  await page.keyboard.press('Enter');
  await field('text').waitFor();
  await eventually(rows).toEqual(['form/say']);
  for (const _ of ['Form', 'JSON', 'text']) await page.keyboard.press('Tab');
  await page.keyboard.type('a/b');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('c\n');
  expect(await result.locator('pre').textContent()).toBe('a/b\nc');
});

test('thousands of tools are browsed by keyboard and filtered in the page, a screenful at a time', async () => {
  const paths = Array.from({ length: 5000 }, (_, index) => `many/tool${String(index).padStart(4, '0')}`);
  const { gateway } = gatewayOf(
    [...paths, 'one', 'one/below'].map((path) => toolAt(path, path === 'one' ? { title: 'The First' } : {})),
  );
  const { page, rows, requests } = await openConsole(browser, `${await listen(gateway.listener)}/`);
  const type = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await eventually(rows).toEqual(['many', 'one']);
  await type('ArrowDown', 'ArrowRight', 'End', 'ArrowUp', 'Enter');
  await page.getByRole('heading', { name: 'many/tool4999' }).waitFor();
  expect((await rows()).length).toBeLessThan(60);
  await page.getByRole('tree').evaluate((tree) => tree.scrollTo(0, tree.scrollHeight / 2));
  await eventually(rows).toContain('many/tool2505');

  // A tool can have tools below it.
  await type('ArrowLeft', 'ArrowLeft', 'ArrowDown', 'ArrowRight');
  await eventually(rows).toEqual(['many', 'one', 'one/below']);
  await page.keyboard.type('/MANY 123');
  await shows(page.getByRole('status').first(), '15 matches');
  await page.getByLabel('Search').fill('the first');
  await eventually(rows).toEqual(['one']);
  expect(requests).not.toContain('POST ~search');

  await page.evaluate(() => location.assign('#many/tool3000'));
  await page.reload();
  await page.getByRole('treeitem', { name: 'tool3000', selected: true }).waitFor();
});
