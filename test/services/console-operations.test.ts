import { describe, expect, test } from 'vitest';
import { eventually, shows } from '../console/browser.js';
import { PROJECT } from '../console/project.js';
import { serveConsole } from '../console/serve.js';
import { keyWith } from '../support/gateway.js';
import { createProject } from '../support/project.js';

const { 'tools/travel.ts': _, ...files } = PROJECT;
const project = createProject(files);
const { store, base, http, open } = await serveConsole(project);
const operationsOf = async (key) => (await http('~operations', { key })).body.operations;

describe('a device', () => {
  test('is called by each delivery, and its operations are followed and cancelled', async () => {
    const { page, field, press, follow, visit, result, shownJson, audit } = await open('door/unlock');
    await shows(page.getByRole('main'), 'device lobby: offline');
    await press('Call');
    await shows(result, 'unavailable');
    await field('Delivery').selectOption('mailbox');
    await field('seconds').fill('9');
    await press('Call');
    await shows(result, 'queued');

    const { key } = await keyWith(store, [], { name: 'lobby', device: 'lobby' });
    project.start(['device', 'lobby'], { env: { TOOLWRIGHT_URL: base, TOOLWRIGHT_KEY: key } });
    await shows(result, 'succeeded');
    expect(await shownJson()).toEqual({ seconds: 9 });
    await shows(page.getByRole('main'), 'device lobby: online');
    await audit('device');
    await field('Delivery').selectOption('fallback');
    await field('seconds').fill('');
    await press('Call');
    expect(await shownJson()).toEqual({ seconds: 5 });

    await visit('door/hold');
    await press('Call');
    await shows(result, 'claimed');
    await press('Cancel operation');
    await shows(result, 'It may have');

    await follow('Operations');
    const queued = page.locator('.operation', { hasText: '{"seconds":9}' });
    await queued.locator('summary').click();
    await shows(queued, '"seconds": 9');
    await audit('operations');
  });

  test('gets the delivery that the form shows, also for a call from the history', async () => {
    const { key } = await keyWith(store, ['shed/**']);
    const { page, field, press, follow, notesOf, result } = await open('shed/sweep', { key });
    await field('Expires after (seconds)').fill('600');
    await press('Call');
    await shows(result, 'queued');
    await field('Expires after (seconds)').fill('');
    await press('JSON');
    await field('Arguments').fill('{"~delivery": "fallback"}');
    await press('Call');
    await eventually(() => notesOf('Delivery')).toContain('remove "~delivery" from the JSON');
    expect(await operationsOf(key)).toHaveLength(1);
    await follow('History');
    await page.locator('.item summary').click();
    await follow('Open in the form');
    expect(await field('Expires after (seconds)').inputValue()).toBe('600');
  });

  test('runs a call once if its answer was lost, and twice if it is really made twice', async () => {
    const { key } = await keyWith(store, ['shed/**']);
    const { page, press, result } = await open('shed/sweep', { key });
    await page.route('**/~mcp', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press('Call');
    await shows(result, 'the device still runs it only once');
    await press('Call');
    await shows(result, 'queued');
    expect(await operationsOf(key)).toHaveLength(1);
    await press('Call');
    await eventually(() => operationsOf(key)).toHaveLength(2);
  });

  test('that is away has its operations listed, told apart, paged, expired and cancelled', async () => {
    const { key } = await keyWith(store, ['shed/**']);
    const { page, field, press, follow, result } = await open('shed/sweep', { key });
    await field('Expires after (seconds)').fill('1');
    await press('Call');
    await shows(result, 'expired');
    const queue = () => http('shed/sweep', { key, body: { _delivery: 'mailbox' } });
    for (let count = 0; count < 49; count++) await queue();
    const { operationId } = (await queue()).body.operation;

    await follow('Operations');
    const operations = page.locator('.operation');
    await eventually(async () => new Set(await operations.allInnerTexts()).size).toBe(50);
    const newest = operations.filter({ hasText: operationId.slice(-8) });
    await newest.locator('summary').click();
    await page.route('**/cancel', (route) => route.abort(), { times: 1 });
    await press('Cancel operation');
    await shows(newest, 'The gateway did not answer.');
    // The list is read again meanwhile, and that succeeds.
    await Promise.all([page.waitForResponse('**/~operations'), press('Refresh')]);
    await page.waitForResponse('**/~operations');
    expect(await newest.innerText()).toContain('The gateway did not answer.');
    await press('Cancel operation');
    await shows(newest, 'cancelled');
    expect((await http(`~operations/${operationId}`, { key })).body.state).toBe('cancelled');

    await press('Older');
    await eventually(() => operations.locator('.badge').allTextContents()).toEqual(['expired']);
    await press('Newer');
    await eventually(() => operations.count()).toBe(50);
  });
});

describe('administration', async () => {
  const { key: operator } = await keyWith(store, ['**'], { name: 'ops', operator: true });

  test('is absent for anyone but an operator', async () => {
    const { page, requests } = await open('~admin/keys');
    await shows(page.getByRole('main'), 'There is nothing at "~admin/keys"');
    expect(await page.getByRole('link', { name: 'Admin' }).count()).toBe(0);
    expect(requests.filter((each) => each.startsWith('GET ~admin'))).toEqual([]);
  });

  test('previews, makes, changes and revokes a key, and shows its secret once', async () => {
    const { page, field, press, follow, focused, audit } = await open('', { key: operator });
    const previewed = () => page.locator('.preview li').allTextContents();
    await follow('Admin');
    await press('New key');
    await field('Name').fill('reports');
    await field('Allow').fill('form/**:bake');
    await shows(page.getByRole('alert'), 'bake');
    await field('Allow').fill('form/say:read,call\nform/w*:read\nform/echo:read');
    await field('Deny').fill('form/echo:read');
    await field('Expires').fill('30d');
    await eventually(previewed).toEqual(['form/saycan use', 'form/wipecan only see']);
    await audit('key-form');
    await page.getByRole('button', { name: 'Create' }).dblclick();
    const secret = await page.locator('.snippet pre').textContent();
    const say = async () => (await http('form/say', { key: secret, body: { text: 'hi' } })).status;
    expect(await say()).toBe(200);
    await audit('key-secret');
    await press('I have saved it');
    const row = page.getByRole('row', { name: /reports/ });
    await shows(row, 'deny form/echo:read');
    expect(await page.content()).not.toContain(secret);
    expect(await focused()).not.toBe('BODY');
    await audit('keys');

    await press('Open reports');
    await field('Allow').fill('form/say:read');
    await eventually(previewed).toEqual(['form/saycan only see']);
    await press('Save');
    await shows(row, 'until');
    expect(await say()).toBe(403);
    await press('Revoke reports');
    await press('Revoke it');
    await shows(row, 'revoked');
    expect(await focused()).toBe('Keys');
    expect(await say()).toBe(401);

    await follow('Audit');
    const actions = () => page.locator('td .badge').allTextContents();
    await eventually(async () => (await actions()).slice(0, 3)).toEqual(['key.revoke', 'key.update', 'key.create']);
    await shows(page.getByRole('row').nth(1), 'ops');
    await audit('audit');
  });

  test('unmounts and mounts a path', async () => {
    const { field, press, rows, audit } = await open('~admin/mounts', { key: operator });
    await field('Path').fill(' ');
    expect(await field('Path').evaluate((path) => path.validity.valid)).toBe(false);
    await field('Path').fill('odd');
    await press('Unmount');
    await press('Unmount it');
    await eventually(rows).not.toContain('odd');
    expect(await store.unmounted()).toEqual(['odd']);
    await audit('mounts');
    await press('Mount odd');
    await press('Mount it');
    await eventually(rows).toContain('odd');
  });

  test('shows the devices, and whose calls wait for one', async () => {
    const { key } = await keyWith(store, ['attic/**'], { name: 'night shift' });
    const { operationId } = (await http('attic/air', { key, body: { _delivery: 'mailbox' } })).body.operation;
    const { page, press, audit } = await open('~admin/devices', { key: operator });
    await shows(page.getByRole('row', { name: /^attic/ }), '1 queued, 0 running');
    await press('Show queue of attic');
    await shows(page.getByRole('row', { name: operationId }), 'night shift');
    await audit('devices');
  });
});
