import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { afterFile } from '../support/clean-up.js';
import { gatewayOf, keyWith, rpc } from '../support/gateway.js';
import { temporaryDirectory } from '../support/project.js';
import { toolAt } from '../support/registry.js';

const POINTER = /~ui.*~mcp|~mcp.*~ui/;

test.each([
  ['', undefined],
  ['mcp', undefined],
  ['mcp', {}],
  ['', {}],
])('/%s, with the body %j, points to the real routes', async (path, body) => {
  const answer = await gatewayOf([toolAt('a')]).http(path, { body });
  expect(answer).toMatchObject({ status: 404, body: { code: 'not_found', message: expect.stringMatching(POINTER) } });
});

test('the pointers name the base', async () => {
  const { http } = gatewayOf([toolAt('a')], { base: '/tools' });
  for (const path of ['', 'mcp', 'tools', 'tools/mcp'])
    expect((await http(path)).body.message).toMatch(/\/tools\/~ui.*\/tools\/~mcp/);
});

test('a tool that is named mcp is still called, and a hidden one is the same as none', async () => {
  expect((await gatewayOf([toolAt('mcp')]).http('mcp', { body: {} })).body).toBe('mcp');
  const refusal = async (tools) => (await gatewayOf(tools).http('mcp', { body: {} })).body.message;
  expect(await refusal([toolAt('mcp', { permissions: ['secret'] })])).toBe(await refusal([]));
  expect((await gatewayOf([]).http('mcp', { method: 'DELETE' })).status).toBe(404);
});

test('only the local account and operators hear of the build', async () => {
  const build = { id: '1', isServed: false, warnings: 0, text: 'tools/secret.ts:1' };
  const store = await openStore(join(temporaryDirectory(), 'store.db'));
  afterFile(() => store.close());
  const identity = { id: 'local', name: 'local', permissions: [], scopes: [], operator: true };
  const heard = async (options, key) =>
    (await gatewayOf([], { lastBuild: () => build, ...options }).http('~describe', key)).body;
  expect(await heard({})).toMatchObject({ build });
  expect(await heard({ store }, await keyWith(store, [], { operator: true }))).toMatchObject({ build });
  for (const body of [
    await heard({ store }, await keyWith(store, ['**:read,call,admin'])),
    await heard({ authenticate: () => identity }),
  ]) {
    expect([body.name, body.build]).toEqual(['acme', undefined]);
  }
});

test('a destructive tool refuses only a call that says it is unconfirmed', async () => {
  const { http } = gatewayOf([toolAt('safe'), toolAt('wipe', { annotations: { destructiveHint: true } })]);
  const call = async (name, _meta) =>
    (await http('~mcp', rpc('2026-07-28', 'tools/call', { name, _meta }))).body.result.content[0].text;
  const unconfirmed = { 'toolwright/unconfirmed': true };
  expect([await call('safe', unconfirmed), await call('wipe')]).toEqual(['safe', 'wipe']);
  expect(await call('wipe', unconfirmed)).toMatch(/^conflict: /);
});

test('search finds the start of a path or a label, and only what the caller sees', async () => {
  const tools = [
    toolAt('db/drop', { permissions: ['secret'] }),
    toolAt('db/dump'),
    toolAt('db/db'),
    toolAt('x', { title: 'Qr code' }),
  ];
  const { http } = gatewayOf(tools, { registry: { search: true } });
  const found = async (query) => (await http('~search', { body: { query } })).body.results.map(({ path }) => path);
  expect([await found('/db/du'), await found('d'), await found('q')]).toEqual([
    ['db/dump', 'db/db'],
    ['db/db', 'db/dump'],
    ['x'],
  ]);
});
