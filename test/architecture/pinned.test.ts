// Toolwright uses parts of these libraries that are not public. Each is pinned, and an upgrade must pass these tests.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { McpServer as ModernMcpServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { repository } from '../support/project.js';

const { dependencies } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
const installed = (file) => readFileSync(join(repository, 'node_modules', file), 'utf8');

test.each([
  'libsql',
  '@modelcontextprotocol/sdk',
  '@modelcontextprotocol/server',
  'ajv',
  'ajv-formats',
  'php-parser',
  '@ts-morph/common',
])('%s is pinned to the version that is tested', (name) => {
  expect(dependencies[name]).toBe(JSON.parse(installed(`${name}/package.json`)).version);
});

test('libsql finds its binding in the way that a build replaces, and names the platform as a build does', () => {
  expect(installed('libsql/index.js').split('require(`@libsql/${target}`)')).toHaveLength(2);
  expect(installed('libsql/index.js').split('let target = currentTarget();')).toHaveLength(2);
  const fromLibsql = createRequire(join(repository, 'node_modules/libsql/index.js'));
  const binding = `@libsql/${fromLibsql('@neon-rs/load').currentTarget()}`;
  expect(fromLibsql('./package.json').optionalDependencies).toHaveProperty([binding]);
  expect(fromLibsql.resolve(binding)).toMatch(/\.node$/);
});

test.each([
  ['sdk', McpServer],
  ['server', ModernMcpServer],
])(
  'the %s package keeps its handlers where attach() looks for them, and sets them with its first tool',
  async (_name, Host) => {
    const host = new Host({ name: 'host', version: '1' });
    const handlers = host.server._requestHandlers;
    expect(handlers.has('tools/list')).toBe(false);
    host.registerTool('own', {}, () => ({ content: [] }));
    expect(await handlers.get('tools/list')({ method: 'tools/list' }, {})).toMatchObject({ tools: [{ name: 'own' }] });
    expect(handlers.has('tools/call')).toBe(true);
    expect(handlers.has('initialize')).toBe(true);
  },
);

test('the newer SDK checks `requestState` inside the stored handler, which attach() passes by for its own tools', async () => {
  const verify = () => Promise.reject(new Error('Not mine.'));
  const host = new ModernMcpServer({ name: 'host', version: '1' }, { requestState: { verify } });
  host.registerTool('own', {}, () => ({ content: [] }));
  const call = host.server._requestHandlers.get('tools/call');
  const request = { method: 'tools/call', params: { name: 'own' } };
  await expect(call(request, { mcpReq: { requestState: () => 'state' } })).rejects.toThrow(/requestState/);
});

test('the server SDK imports its schema compiler under the name that a build replaces', () => {
  const { exports } = JSON.parse(installed('@modelcontextprotocol/server/package.json'));
  expect(exports).toHaveProperty(['./_shims']);
});
