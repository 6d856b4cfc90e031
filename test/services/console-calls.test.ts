import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { eventually, PHONE, shows } from '../console/browser.js';
import { MARKUP, PROJECT } from '../console/project.js';
import { serveConsole } from '../console/serve.js';
import { typecheck } from '../support/compile.js';
import { createProject, runNode } from '../support/project.js';

const project = createProject(PROJECT);
const { key, http, open } = await serveConsole(project);

describe('a form', () => {
  test('makes a call, beside the hints and schemas', async () => {
    const { page, field, press, notesOf, shownJson } = await open('form/echo');
    await shows(page.getByRole('main'), 'read-only\nidempotent\nopen world');
    await page.getByText('Output schema').click();
    await shows(page.getByRole('main'), 'Whatever came in.');
    await press('Call');
    await eventually(() => notesOf('name')).toContain('This is required');

    await field('name').fill('two\nlines');
    await field('ratio').fill('1,5');
    await press('Call');
    await eventually(() => notesOf('ratio')).toBe('Write a number, with a dot for decimals. For example: 1');
    await field('ratio').fill('0');
    await field('loud').selectOption('false');
    await field('size').selectOption({ label: '1' });
    await field('region').fill('Köln ');
    await press('Call');
    expect(await shownJson()).toEqual({
      name: 'two\nlines',
      count: 3,
      ratio: 0,
      loud: false,
      size: 1,
      region: 'Köln ',
    });
  });

  test('has fields for objects, lists and unions, and puts the gateway’s errors beside them', async () => {
    const { page, field, press, notesOf, result, shownJson, audit } = await open('travel/book');
    await field('date').fill('31/01/2031');
    for (const name of ['Ada', 'Nobody', 'Bo']) {
      await press('Add an item to travellers');
      await eventually(() => page.evaluate(() => document.activeElement.value)).toBe('');
      await page.keyboard.type(name);
    }
    await press('Remove travellers 2');
    await field('age').last().fill('-1');
    await field('Kind of payment').selectOption({ label: 'invoice' });
    await field('email').fill('ada');
    await press('Call');
    await eventually(() => notesOf('date')).toMatch(/must match format "date"\. For example: 2031-01-31$/);
    expect(await notesOf('email')).toContain('For example: name@example.com');
    expect(await field('age').evaluateAll((fields) => fields.map((each) => each.ariaInvalid))).toEqual([
      'false',
      'true',
    ]);
    expect(await field('date').evaluate((date) => date === document.activeElement)).toBe(true);
    expect(await result.locator('.error code').allTextContents()).toEqual([
      'invalid_argument: ',
      'date',
      'travellers[1].age',
      'payment.email',
    ]);
    await audit('form-errors');

    await field('date').fill('2031-01-31');
    expect(await notesOf('date')).toBe('The day of departure.');
    await field('age').last().fill('9');
    await field('email').fill('ada@example.com');
    await press('Add pickup');
    await field('street').fill('Main Street');
    await field('city').fill('Lille');
    await field('Kind of reference').selectOption({ label: 'number' });
    await field('reference value').fill('42');
    await press('Call');
    const booking = {
      date: '2031-01-31',
      travellers: [{ name: 'Ada' }, { name: 'Bo', age: 9 }],
      payment: { method: 'invoice', email: 'ada@example.com' },
      pickup: { street: 'Main Street', city: 'Lille' },
      reference: 42,
    };
    expect(await shownJson()).toEqual(booking);
    await press('JSON');
    expect(JSON.parse(await field('Arguments').inputValue())).toEqual(booking);
    await press('Form');
    expect(await field('email').inputValue()).toBe('ada@example.com');
    await audit('form');
  });

  test('stays in JSON for what it cannot hold', async () => {
    const { page, field, press, shownJson } = await open('form/echo');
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

  test('sends a number exactly, or refuses it', async () => {
    const { field, press, notesOf, requests, shownJson } = await open('form/echo');
    await field('name').fill('1234567890123456789');
    await field('count').fill('1234567890123456789');
    await field('extra').fill('{"id": [1234567890123456789]}');
    await press('Call');
    await eventually(() => notesOf('extra')).toContain('cannot be sent exactly');
    expect(await notesOf('count')).toContain('cannot be sent exactly');
    expect(requests).not.toContain('POST ~mcp');
    await field('count').fill('9007199254740991');
    await field('extra').fill('"1234567890123456789"');
    await press('Call');
    expect(await shownJson()).toEqual({
      name: '1234567890123456789',
      count: 9007199254740991,
      extra: '1234567890123456789',
    });
  });

  test('is kept through Refresh and a visit to another tool', async () => {
    const { field, press, visit, requests } = await open('form/echo');
    await field('ratio').fill('1,5');
    await press('Refresh');
    await eventually(() => requests.filter((each) => each === 'GET form/echo/~help').length).toBe(2);
    expect(await field('ratio').inputValue()).toBe('1,5');
    await visit('form/say');
    await visit('form/echo');
    expect(await field('ratio').inputValue()).toBe('1,5');
  });
});

describe('a call', () => {
  test('runs once for a double click, however slow, for a double tap and for a held Enter', async () => {
    const { page, shownJson } = await open('form/count');
    const call = page.getByRole('button', { name: 'Call' });
    await call.click();
    expect(await shownJson()).toEqual({ count: 1 });
    // The second half of that click, after the first call has ended.
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    expect(await shownJson()).toEqual({ count: 1 });
    await call.evaluate((button) => [button.click(), button.click()]);
    expect(await shownJson()).toEqual({ count: 2 });
    await page.keyboard.down('Enter');
    expect(await shownJson()).toEqual({ count: 3 });
    await page.keyboard.down('Enter');
    expect(await shownJson()).toEqual({ count: 3 });
    expect((await http('form/count', { key, body: {} })).body).toEqual({ count: 4 });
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

  test('is refused by the gateway if the page has read an older, harmless definition', async () => {
    const { page, press, result } = await open('form/wipe');
    const { body } = await http('form/wipe/~help', { key });
    const json = { ...body, annotations: { ...body.annotations, destructiveHint: false } };
    await page.route('**/form/wipe/~help', (route) => route.fulfill({ json }));
    await press('Call');
    await shows(result, 'conflict: The tool is now marked as destructive.');
  });

  test('that gets no answer is said to have possibly run', async () => {
    const { page, press, result } = await open('form/say');
    await page.route('**/~mcp', (route) => route.abort(), { times: 1 });
    await press('Call');
    await eventually(() => result.innerText()).toMatch(/The gateway did not answer\.\s+The call may have run\./);
    await page.route('**/~mcp', (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' }));
    await press('Call');
    await shows(result, 'HTTP 502');
  });

  test('on a phone brings its result into view', async () => {
    const { field, result, shownJson } = await open('form/echo', { viewport: PHONE });
    await field('name').fill('Ada');
    await field('name').press('Enter');
    await shownJson();
    const { y, height } = await result.locator('pre').boundingBox();
    expect([y >= 0, y + height <= PHONE.height]).toEqual([true, true]);
  });

  test('shows its progress and logs, goes on behind another page, and can be cancelled', async () => {
    const { page, press, visit, result, focused, audit } = await open('travel/sync');
    await press('Call');
    await shows(result, '2 of 5: Reading the night trains.');
    await visit('form/say');
    await visit('travel/sync');
    expect(await page.getByRole('progressbar').evaluate((bar) => bar.position)).toBe(0.4);
    await shows(page.getByRole('log'), MARKUP);
    await audit('progress');
    await press('Cancel call');
    await shows(result, 'The call was cancelled.');
    expect(await focused()).toBe('Result');
    await press('Call');
    await shows(page.getByRole('log'), '{"cancelled":1}');
  });

  test('is in the history, from where it runs again as curl, as a typed call and in the form', async () => {
    const { page, field, press, follow, visit, shownJson, audit } = await open('form/echo');
    const name = `it's $(exit 1) \`id\` "\\ \n @file é \u202e`;
    await field('name').fill(name);
    await press('Call');
    await shownJson();
    await field('name').fill('later');
    await visit('odd/fail');
    await press('Call');
    await follow('History');
    await eventually(() => page.locator('.item .subject').allTextContents()).toEqual(['odd/fail', 'form/echo']);
    await page.locator('.item summary').last().click();
    await page.getByText('Copy as code').click();
    const curl = await page.locator('.snippet pre').textContent();
    expect(await page.getByRole('main').innerText()).not.toContain('\u202e');
    await audit('history');
    await press('Typed client');
    await shows(page.locator('.snippet'), 'createClient');
    const typed = await page.locator('.snippet pre').textContent();
    expect(curl + typed).not.toContain(key);

    const env = { PATH: process.env.PATH, TOOLWRIGHT_KEY: key };
    expect(JSON.parse((await promisify(exec)(curl, { env })).stdout)).toEqual({ name, count: 3 });
    project.write({ 'again.ts': `${typed}\nconsole.log(JSON.stringify(result));` });
    expect(
      await typecheck(project, ['again.ts'], { noEmit: false, outDir: 'out', rootDir: '.', noImplicitAny: false }),
    ).toBe('');
    expect(JSON.parse((await runNode(['out/again.js'], { cwd: project.root, env })).stdout)).toEqual({
      name,
      count: 3,
    });

    await follow('Open in the form');
    expect(await field('name').inputValue()).toBe(name);
  });
});

describe('a tool’s questions', () => {
  test('are answered by hand: a form, a link, the model’s reply and the roots', async () => {
    const { page, field, press, notesOf, result, shownJson, audit } = await open('travel/plan');
    await press('Call');
    await shows(result, 'Where to?');
    await press('Answer');
    await eventually(() => notesOf('city')).toBe('This is required.');
    await field('city').fill('Oslo');
    await field('seat').selectOption({ label: 'Window' });
    await audit('question');
    await press('Answer');
    const link = page.getByRole('link', { name: 'Open pay.example.com in a new tab' });
    expect([await link.getAttribute('href'), await link.getAttribute('rel')]).toEqual([
      'https://pay.example.com/7',
      'noopener noreferrer',
    ]);
    await press('Continue');
    await shows(result, 'Name a sight.');
    await field('reply').fill('The opera.');
    await press('Answer');
    await press('Add an item to roots');
    await field('roots 1').fill('file:///srv/trips');
    await press('Answer');
    expect(await shownJson()).toEqual([
      { city: 'Oslo', nights: 2, seat: 'w' },
      'accept',
      'The opera.',
      [{ uri: 'file:///srv/trips' }],
    ]);
  });

  test('can be declined, and the call cancelled while it waits', async () => {
    const { press, result } = await open('travel/plan');
    await press('Call');
    await press('Decline');
    await eventually(() => result.locator('pre').textContent()).toBe('decline');
    await press('Call');
    await shows(result, 'waiting for you');
    await press('Cancel call');
    await shows(result, 'The call was cancelled.');
  });
});

describe('other entries', () => {
  test('a resource is read with completed variables, and its HTML stays text', async () => {
    const { page, field, press, visit, notesOf, result, audit } = await open('guides/city');
    await shows(page.getByRole('status').first(), '2 resources, 1 prompt');
    await press('Read');
    await eventually(() => notesOf('city')).toBe('This is required.');
    await field('city').fill('Li');
    await eventually(() => page.locator('.suggestions button').allTextContents()).toEqual(['Lisbon', 'Lille']);
    await press('Lille');
    await press('Read');
    await shows(result, '<b>Lille</b> in en');
    await page.getByText('Listed resources').click();
    const listed = JSON.parse(await page.locator('details', { hasText: 'Listed' }).locator('pre').textContent());
    expect(listed.map(({ uri }) => uri)).toEqual(['guides://cities/Oslo']);
    await audit('resource');
    await field('city').fill('São Paulo, 100%?');
    await field('lang').selectOption('fr');
    await press('Read');
    await shows(result, '<b>São Paulo, 100%?</b> in fr');

    await visit('guides/map');
    await press('Read');
    const link = result.getByRole('link', { name: 'Download 4 bytes' });
    expect(await link.getAttribute('href')).toBe('data:application/octet-stream;base64,AQIDBA==');
  });

  test('a prompt is rendered, and its completions know the other arguments', async () => {
    const { field, press, notesOf, result, audit } = await open('guides/postcard');
    await field('from').fill('Oslo');
    await press('Get');
    await eventually(() => notesOf('to')).toContain('is required');
    await field('to').fill('Ada');
    await press('Ada near Oslo');
    await press('Get');
    await shows(result, 'Write to Ada near Oslo from Oslo.');
    await audit('prompt');
  });
});
