import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { JSON_TYPE, startService, startSite } from '../../providers/support/remote.js';
import { createProject, repository } from '../../support/project.js';

const env = { SITE_TOKEN: 'site-secret-value', GATEWAY_SECRET: 'gateway-secret-value' };
const serverPath = (name) => join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const project = createProject({ 'data/note.txt': 'Hello from disk.' });
const client = new Client({ name: 'test', version: '1' });
const call = (name, input = {}, options = {}) => client.callTool({ name, arguments: input }, undefined, options);
const state = {};

async function run(...args) {
  const { code, stdout, stderr } = await project.run(args, { env });
  expect({ code, stderr }, stdout).toMatchObject({ code: 0 });
  return JSON.parse(stdout);
}

beforeAll(async () => {
  state.site = await startSite({ list: () => ({ tools: [{ name: 'cache:flush', inputSchema: { type: 'object' } }] }) });
  state.api = await startService(({ url }, response) =>
    response.writeHead(url.endsWith('/7') ? 200 : 404, JSON_TYPE).end('{"title":"Seven","internal":true}'),
  );
  const headers = { Authorization: 'Bearer ${SITE_TOKEN}' };
  project.write({
    'toolwright.config.json': {
      upstreams: {
        files: { command: [process.execPath, serverPath('filesystem'), 'data'] },
        all: { command: [process.execPath, serverPath('everything'), 'stdio'], env: { OWN: 'own value' } },
        site: { url: state.site.url, headers },
      },
    },
    'tools/issue.tool.json': {
      id: 'api/issue',
      description: 'Reads an issue.',
      defaultConfiguration: { enabled: true },
      permission: [],
      http: { method: 'GET', url: `${state.api.origin}/issues/{id}`, headers },
      inputSchema: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
      outputSchema: { type: 'object', properties: { title: { type: 'string' } }, additionalProperties: false },
    },
  });
  state.imported = {};
  for (const name of ['files', 'all', 'site']) {
    state.imported[name] = await run('import', name, '--prefix', name, '--permission', 'use tools', '--json');
  }
  const scopes = ['files/read_*', 'all/**', 'site/**', 'api/**'].flatMap((glob) => ['--allow', `${glob}:read,call`]);
  state.key = (await run('keys', 'create', 'reader', ...scopes, '--permission', 'use tools', '--json')).secret;
  state.gateway = project.start(['serve', '--port', '0'], { env });
  const requestInit = { headers: { authorization: `Bearer ${state.key}`, cookie: `key=${state.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(await state.gateway.listening()), { requestInit }));
});

afterAll(() => client.close());

test('every tool of the reference servers is compiled, with no drift', async () => {
  const { tools } = JSON.parse(project.read('generated/catalog.json'));
  for (const name of ['files', 'all']) {
    const paths = state.imported[name].tools.map(({ path }) => path);
    expect(paths.length).toBeGreaterThan(10);
    expect(tools.map(({ path }) => path).filter((path) => path.startsWith(`${name}/`))).toEqual(paths);
    await run('import', name, '--check', '--json');
  }
});

test('a scoped key reads files, and can neither see nor call the tools that write', async () => {
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toContain('files__read_text_file');
  expect(names.filter((name) => /^files__(?!read_)/.test(name))).toEqual([]);
  const read = await call('files__read_text_file', { path: join(project.root, 'data/note.txt') });
  expect(read.structuredContent).toEqual({ content: 'Hello from disk.' });
  expect((await call('files__read_text_file', { path: join(project.root, 'data/absent') })).isError).toBe(true);
  const path = join(project.root, 'data/new.txt');
  await expect(call('files__write_file', { path, content: '' })).rejects.toMatchObject({ code: -32602 });
  expect(existsSync(path)).toBe(false);
});

test('images, progress and tasks come through from server-everything', async () => {
  const updates = [];
  const onprogress = (update) => updates.push(update);
  const [image, , report] = await Promise.all([
    call('all__get_tiny_image'),
    call('all__trigger_long_running_operation', { duration: 1, steps: 4 }, { onprogress }),
    call('all__simulate_research_query', { topic: 'lichen' }),
  ]);
  expect(image.content).toContainEqual(expect.objectContaining({ type: 'image', mimeType: 'image/png' }));
  expect(updates[0]).toEqual({ progress: 1, total: 4 });
  expect(report).toEqual({ content: [{ type: 'text', text: expect.stringContaining('lichen') }] });
});

test('an http tool’s result is pruned, and its 404 is a failed call', async () => {
  expect((await call('api__issue', { id: 7 })).structuredContent).toEqual({ title: 'Seven' });
  expect(await call('api__issue', { id: 8 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^not_found: .*HTTP 404/) }],
  });
});

test('no upstream sees the caller’s key or the gateway’s secrets', async () => {
  const { site, api, key, gateway } = state;
  expect((await call('site__cache_flush')).content).toEqual([{ type: 'text', text: 'ran cache:flush' }]);
  await call('api__issue', { id: 7 });
  const requests = [...site.requests, ...api.requests];
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${env.SITE_TOKEN}`]));
  expect(JSON.stringify(requests)).not.toContain(key);

  const childEnvironment = (await call('all__get_env')).content[0].text;
  expect(childEnvironment).toContain('own value');
  for (const secret of [key, ...Object.values(env)]) expect(childEnvironment + gateway.output()).not.toContain(secret);
});

test('the gateway ends its session when it stops', async () => {
  await call('site__cache_flush');
  expect(state.site.sessions.size).toBe(1);
  await state.gateway.stop();
  expect(state.site.sessions.size).toBe(0);
});
