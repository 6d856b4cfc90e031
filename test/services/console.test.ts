import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { launchChromium, openConsole, proxyTo, signIn } from '../console/browser.js';
import { MARKUP, PROJECT } from '../console/project.js';
import { gatewayOf, listen, requestJson } from '../support/gateway.js';
import { createProject, runNode, startNode, temporaryDirectory } from '../support/project.js';
import { toolAt } from '../support/registry.js';

const browser = await launchChromium();
afterAll(() => browser.close());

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
const eventually = (read) => expect.poll(read, { timeout: 30_000 });
const shows = (locator, text) => eventually(() => locator.innerText()).toContain(text);

describe('the page', () => {
  test('needs no key, and is the same whatever the gateway serves', async () => {
    const { status, headers, body } = await requestJson(`${base}~ui`);
    expect([status, headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8']);
    expect(body).toBe((await gatewayOf([toolAt('other')]).http('~ui')).body);
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+';/,
    );
    expect(body.length).toBeLessThan(50_000);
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

  test('needs no key under --no-auth', async () => {
    const url = await project.start(['serve', '--no-auth', '--port', '0']).listening();
    const ui = await openConsole(browser, url.replace('~mcp', ''), { at: '~ui#form/say' });
    await ui.field('text').fill('no key');
    await ui.press('Call');
    await shows(ui.result, 'no key');
    expect(await ui.page.getByText('Forget key').count()).toBe(0);
  });

  test('needs no key where the host knows the user by a cookie', async () => {
    const identity = { id: 'u1', name: 'member', permissions: [], scopes: [] };
    const authenticate = (request) => (request.headers.get('cookie') === 'session=u1' ? identity : null);
    const origin = await listen(gatewayOf([toolAt('hidden')], { authenticate }).gateway.listener);
    const storageState = { cookies: [{ name: 'session', value: 'u1', domain: '127.0.0.1', path: '/' }] };
    const { page } = await openConsole(browser, `${origin}/`, { storageState });
    await shows(page.getByRole('banner'), 'as member');
    await shows(page.getByRole('main'), '0 tools');
  });

  test.each(['light', 'dark'])('fits a phone, in %s', async (colorScheme) => {
    const { page, field } = await open('odd/markup', { colorScheme, viewport: { width: 320, height: 640 } });
    await field('choice').waitFor();
    await page.getByText('Input schema').click();
    const { overflows, red } = await page.evaluate(() => ({
      overflows: [document.documentElement, document.querySelector('main')].some(
        (box) => box.scrollWidth > box.clientWidth,
      ),
      red: Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)),
    }));
    expect([overflows, red < 128 ? 'dark' : 'light']).toEqual([false, colorScheme]);
  });
});

describe('a key', () => {
  test('is checked, kept only in memory, and forgotten', async () => {
    const { page, press, requests } = await open('', { key: 'wrong' });
    await shows(page.getByRole('alert'), 'The key is unknown, revoked or expired.');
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
    const { page, rows, press, requests } = await open('form/wipe', { key: reader.secret });
    await shows(page.getByRole('main'), 'There is no tool "form/wipe" that you can see.');
    expect(requests.join()).not.toContain('wipe');
    expect(await rows()).toEqual(['form', 'form/say']);
    await page.getByRole('treeitem', { name: 'form/say' }).click();
    expect(await page.getByRole('button', { name: 'Call' }).isDisabled()).toBe(true);

    await keys('revoke', reader.id);
    await press('Refresh');
    await page.getByLabel('Key').waitFor();
    await shows(page.getByRole('alert'), 'revoked');
  });
});

describe('a call', () => {
  test('is made from a form, beside the hints and schemas', async () => {
    const { page, field, press, result, shownJson } = await open('form/echo');
    await shows(page.getByRole('main'), 'read-only\nidempotent\nopen world');
    await page.getByText('Output schema').click();
    await shows(page.getByRole('main'), 'Whatever came in.');
    await press('Call');
    await shows(result, 'invalid_argument: `name` is required');

    await field('name').fill('two\nlines');
    await field('ratio').fill('1,5');
    await press('Call');
    await shows(page.getByRole('form'), 'Write a number');
    await field('ratio').fill('0');
    await field('loud').selectOption('false');
    await field('size').selectOption({ label: '1' });
    await field('tags').fill('["a"]');
    await press('Call');
    expect(await shownJson()).toEqual({ name: 'two\nlines', count: 3, ratio: 0, loud: false, size: 1, tags: ['a'] });
  });

  test('keeps its arguments between the form and JSON, or stays in JSON', async () => {
    const { page, field, press, shownJson } = await open('form/echo');
    await field('name').fill('Ada');
    await press('JSON');
    expect(JSON.parse(await field('Arguments').inputValue())).toEqual({ name: 'Ada' });
    await field('Arguments').fill('{"count": 7, "size": "1"}');
    await press('Form');
    expect(await Promise.all(['name', 'count', 'size'].map((name) => field(name).inputValue()))).toEqual([
      '',
      '7',
      '"1"',
    ]);

    await press('JSON');
    for (const [text, message] of [
      ['[]', 'must be an object'],
      ['{"__proto__": 1}', 'cannot hold what is given for "__proto__"'],
      ['{"name": ""}', 'cannot hold what is given for "name"'],
    ]) {
      await field('Arguments').fill(text);
      await press('Form');
      await shows(page.getByRole('form'), message);
    }
    await field('Arguments').press('Control+Enter');
    expect(await shownJson()).toEqual({ name: '', count: 3 });
  });

  test('to a destructive tool waits for a yes', async () => {
    const { page, press, shownJson } = await open('form/wipe');
    for (const refusal of ['Enter', 'Escape']) {
      await press('Call');
      await shows(page.getByRole('dialog'), 'Call form/wipe?');
      await page.keyboard.press(refusal);
    }
    await press('Call');
    await press('Call it');
    expect(await shownJson()).toEqual({ wipes: 1 });
  });

  test('can be found and made by keyboard alone, through the gateway’s search', async () => {
    const { page, field, result, rows } = await open('');
    await page.getByRole('tree').focus();
    // Misspelt, so a filter in the page would find nothing.
    await page.keyboard.type('/greting');
    await page.keyboard.press('Enter');
    await field('text').waitFor();
    expect(await rows()).toEqual(['form/say']);
    for (const _ of ['Form', 'JSON', 'text']) await page.keyboard.press('Tab');
    await page.keyboard.type('a/b');
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.type('c\n');
    expect(await result.locator('pre').textContent()).toBe('a/b\nc');
  });

  test('that gets no answer is said to have possibly run', async () => {
    const { page, press, result } = await open('form/say');
    await page.route('**/form/say', (route) => route.abort(), { times: 1 });
    await press('Call');
    await shows(result, 'The gateway did not answer. The call may have run.');
    await page.route('**/form/say', (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' }));
    await press('Call');
    await shows(result, 'HTTP 502');
  });
});

test('markup stays text in descriptions, names, results and errors', async () => {
  const { page, field, press, result, shownJson } = await open('');
  const visit = async (path) => {
    expect(await page.evaluate(() => [window.planted, document.querySelector('b, main script, [onerror]')])).toEqual([
      undefined,
      null,
    ]);
    await page.getByRole('treeitem', { name: path }).click();
    await page.getByText(`POST /tools/${path}`).waitFor();
  };
  await shows(page.getByRole('main'), MARKUP);

  await visit('odd/markup');
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(MARKUP);
  await field(MARKUP).fill(MARKUP);
  await field('constructor').fill('data');
  await field('requestSubmit').press('Enter');
  await press('Call it');
  expect(await shownJson()).toEqual({ [MARKUP]: MARKUP, choice: MARKUP, constructor: 'data' });

  await visit('odd/fail');
  await press('Call');
  await shows(result, `tool_error: ${MARKUP}`);

  await visit('odd/picture');
  await press('Call');
  await shows(result, 'The browser cannot read this image (image/png).');
  await shows(result, MARKUP);
  await eventually(() => result.getByRole('img').evaluate((image) => image.naturalWidth)).toBe(120);
  await eventually(() => result.locator('audio').evaluate((audio) => audio.duration)).toBeCloseTo(0.1);
  expect(await result.getByRole('link').count()).toBe(0);
  await visit('form/say');
});

describe('a device', () => {
  test('is called by each delivery, and its operations are followed and cancelled', async () => {
    const { page, field, press, result, shownJson } = await open('door/unlock');
    await shows(page.getByRole('main'), 'device lobby: offline');
    await press('Call');
    await shows(result, 'unavailable');
    await field('Delivery').selectOption('mailbox');
    await field('seconds').fill('9');
    await press('Call');
    await shows(result, 'queued');

    const { secret } = await createKey('lobby', '--device', 'lobby');
    project.start(['device', 'lobby'], { env: { TOOLWRIGHT_URL: base, TOOLWRIGHT_KEY: secret } });
    await shows(result, 'succeeded');
    expect(await shownJson()).toEqual({ seconds: 9 });
    await shows(page.getByRole('main'), 'device lobby: online');
    await field('Delivery').selectOption('fallback');
    await field('seconds').fill('');
    await press('Call');
    expect(await shownJson()).toEqual({ seconds: 5 });

    await page.getByRole('treeitem', { name: 'door/hold' }).click();
    await page.getByText('POST /tools/door/hold').waitFor();
    await press('Call');
    await shows(result, 'claimed');
    await press('Cancel operation');
    await shows(result, 'It may have');

    await page.getByRole('link', { name: 'Operations' }).click();
    const queued = page.locator('.operation', { hasText: 'succeeded' }).last();
    await queued.locator('summary').click();
    await shows(queued, '"seconds": 9');
  });

  test('that is away has its operations listed, paged, expired and cancelled', async () => {
    const { secret } = await createKey('sweeper', '--allow', 'shed/**:read,call');
    const { page, field, press, result } = await open('shed/sweep', { key: secret });
    await field('Expires after (seconds)').fill('1');
    await press('Call');
    await shows(result, 'expired');
    const queue = () => requestJson(`${base}shed/sweep`, { key: secret, body: { _delivery: 'mailbox' } });
    for (let count = 0; count < 49; count++) await queue();

    await page.getByRole('link', { name: 'Operations' }).click();
    const operations = page.locator('.operation');
    await eventually(() => operations.count()).toBe(50);
    const { operationId } = (await queue()).body.operation;
    const newest = operations.filter({ hasText: operationId });
    await newest.locator('summary').click();
    await press('Cancel operation');
    await shows(newest, 'cancelled');
    expect((await requestJson(`${base}~operations/${operationId}`, { key: secret })).body.state).toBe('cancelled');

    await press('Older');
    await eventually(() => operations.locator('.badge').allTextContents()).toEqual(['expired']);
    await press('Newer');
    await eventually(() => operations.count()).toBe(50);
  });
});

test('thousands of tools are browsed by keyboard and filtered in the page, a screenful at a time', async () => {
  const paths = Array.from({ length: 5000 }, (_, index) => `many/tool${String(index).padStart(4, '0')}`);
  const { gateway } = gatewayOf([...paths, 'one', 'one/below'].map((path) => toolAt(path)));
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
  expect(await rows()).toEqual(['many', 'one', 'one/below']);
  await page.keyboard.type('/MANY 123');
  await shows(page.getByRole('navigation'), '15 tools found');
  expect(requests).not.toContain('POST ~search');

  await page.evaluate(() => location.assign('#many/tool3000'));
  await page.reload();
  await page.getByRole('treeitem', { name: 'many/tool3000', selected: true }).waitFor();
});
