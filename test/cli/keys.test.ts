import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseExpiry, parseScopes } from '../../runtime/features/admin/grants.js';
import { createProject } from '../support/project.js';

test('a key is created, changed one list at a time, and revoked', async () => {
  const project = createProject();
  const keys = async (...args) => JSON.parse((await project.run(['keys', ...args, '--json'])).stdout);
  expect(await keys('list')).toEqual([]);
  expect(existsSync(join(project.root, '.toolwright'))).toBe(false);

  const created = await keys(
    'create',
    'ci',
    '--allow',
    '/a/**',
    '--deny',
    'a/b',
    '--permission',
    'p q',
    '--device',
    'd',
    '--expires',
    '1d',
  );
  expect(created).toEqual({ id: expect.any(String), name: 'ci', secret: expect.any(String) });
  const { id, secret } = created;
  const [listed] = await keys('list');
  expect(listed).toMatchObject({
    id,
    state: 'active',
    allow: ['a/**:read,call'],
    deny: ['a/b:read,call,admin'],
    device: 'd',
  });

  expect(await keys('update', id, '--allow', 'c:read', '--allow', 'e:admin')).toEqual({
    ...listed,
    allow: ['c:read', 'e:admin'],
  });
  const cleared = await keys('update', id, '--deny', '', '--device', '', '--expires', 'never');
  expect(cleared).toEqual({
    ...listed,
    allow: ['c:read', 'e:admin'],
    deny: [],
    device: undefined,
    expiresAt: undefined,
  });

  expect(await project.run(['keys', 'revoke', 'ci'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`name of ${id}`),
  });
  expect((await project.run(['keys', 'revoke', secret])).stderr).not.toContain(secret);
  expect((await project.spawn(['keys', 'revoke', id])).stdout).toMatch(
    /^ID .*\n\S+ +ci +revoked +c:read e:admin +- +p q /,
  );
  expect(await project.run(['keys', 'update', id, '--expires', 'never'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('final'),
  });

  const folder = join(project.root, '.toolwright');
  for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name), 'latin1')).not.toContain(secret);
});

test('a key for a device that no tool could name is refused, and not stored', async () => {
  const project = createProject();
  expect(await project.run(['keys', 'create', 'door', '--device', 'front door'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No tool can have the device "front door"'),
  });
  expect((await project.run(['keys', 'list'])).stdout).not.toContain('door');
});

test.each([
  ['a:write', /"write" is not one of read, call, admin/],
  ['a:', /"" is not one of/],
  ['a:read,b:call', /more than one colon/],
  [':read', /A glob is/],
  ['a//b', /A glob is/],
  ['{a,b}/*', /A glob is/],
  ['a/:call', /everything under a, use 'a\/\*\*'/],
  ['a/b**', /whole segment/],
])('the scope %j is refused, since it would not do what it seems to', (text, message) => {
  expect(() => parseScopes('deny', [text])).toThrow(message);
});

const now = Date.parse('2030-01-01T00:00Z');

test.each([
  ['90s', '2030-01-01T00:01:30Z'],
  ['2w', '2030-01-15T00:00Z'],
  ['2031-01-31', '2031-01-31T00:00Z'],
  ['2031-01-31T12:00+02:00', '2031-01-31T10:00Z'],
])('--expires %s', (text, time) => {
  expect(parseExpiry(text, now)).toBe(Date.parse(time));
});

test.each(['30', '', '0d', '2029-01-01', '2031-02-30', '2031-01-31T12:00', '1/2/2031', '99999999999w'])(
  '--expires %j is refused',
  (text) => {
    expect(() => parseExpiry(text, now)).toThrow(/^--expires /);
  },
);

test('operators, rates, `mounts` and `audit`, with the store named in a file', async () => {
  const project = createProject({ 'store.txt': '\uFEFFdata/keys.db\r\n' });
  const run = (...args) => project.run(args, { env: { TOOLWRIGHT_STORE_FILE: 'store.txt' } });
  const json = async (...args) => JSON.parse((await run(...args, '--json')).stdout);
  for (const command of ['mounts', 'audit']) {
    expect(await run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no store here') });
  }
  const { id } = await json('keys', 'create', 'root', '--operator', '--rate', '100/min');
  expect(existsSync(join(project.root, 'data/keys.db'))).toBe(true);
  expect(await json('keys', 'update', id, '--allow', '**')).toMatchObject({ operator: true, rate: '100/min' });
  const plain = await json('keys', 'update', id, '--no-operator', '--rate', '');
  expect([plain.operator, plain.rate]).toEqual([false, undefined]);
  expect(await run('keys', 'update', id, '--rate', '0/min')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--rate '0/min' is not a rate"),
  });
  await run('unmount', '/');
  expect((await run('mounts')).stdout).toBe('/\n');

  const actor = { via: 'cli', name: expect.stringContaining('@') };
  expect(await json('audit')).toMatchObject([
    { action: 'unmount', target: '/', actor },
    { action: 'key.update', target: id, actor, changes: { operator: false, rate: null } },
    { action: 'key.update', changes: { allow: ['**:read,call'] } },
    { action: 'key.create', actor, changes: { name: 'root', operator: true } },
  ]);
  expect(await run('audit', '--limit', '1')).toMatchObject({
    stdout: expect.stringMatching(/^TIME +ACTION.*\n\S+ +unmount +\/ +cli .*\n$/),
    stderr: expect.stringContaining('There are older changes'),
  });
  const both = await project.run(['audit'], { env: { TOOLWRIGHT_STORE_FILE: 'store.txt', TOOLWRIGHT_STORE: 'b.db' } });
  expect(both).toMatchObject({ code: 2, stderr: expect.stringContaining('Both TOOLWRIGHT_STORE and') });
});
