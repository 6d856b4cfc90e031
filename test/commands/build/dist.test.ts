// One project that uses every part, run from a copy of its dist/.
import { cpSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { JSON_TYPE, startService } from '../../providers/support/remote.js';
import { connectHttp, connectStdio, ERAS, textOf } from '../../support/mcp.js';
import {
  createProject,
  repository,
  runNode,
  startNode,
  temporaryDirectory,
  writeFiles,
} from '../../support/project.js';
import { manifest, shipped, snapshot, tool } from './support.js';

const SECRET = 'secret-in-the-environment';
const external = {
  'node_modules/heavy/package.json': { name: 'heavy', version: '3.1.4', type: 'module', main: 'index.js' },
  'node_modules/heavy/index.js': "export const weight = 'HEAVY_CODE';",
};
const project = createProject({
  ...external,
  '.env': `TOKEN=${SECRET}`,
  'toolwright.config.json': {
    deliveryKey: '_delivery',
    search: true,
    build: { external: ['heavy'] },
    upstreams: { child: { command: ['node', '${CHILD}'] } },
  },
  'node_modules/legacy/package.json': { name: 'legacy' },
  'node_modules/legacy/index.js': `console.log('a dependency that prints');
    module.exports = { where: () => require('path').basename(__filename) + ' ' + typeof __dirname };`,
  'tools/modules.d.ts': "declare module 'legacy'; declare module 'heavy';",
  'tools/legacy.ts': tool('legacy', 'execute: () => `${legacy.where()} ${weight} ${typeof require("node:os").EOL}`', {
    head: `import { createRequire } from 'node:module'; import legacy from 'legacy'; import { weight } from 'heavy';
      const require = createRequire(import.meta.url); export const __dirname = import.meta.url;`,
  }),
  'tools/shout.ts': tool('shout', 'execute: ({ word }) => ({ word })', {
    head: "import { z } from 'zod';",
    fields: `inputSchema: z.object({
      word: z.string().refine((word) => word !== 'no', 'Not that word').transform((word) => word.toUpperCase()),
      from: z.email().optional() }),`,
  }),
  'tools/ask.ts': tool(
    'ask',
    `async execute(_: {}, gateway) {
      const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } } as const;
      return JSON.stringify(await gateway.elicit('who', { message: 'Who?', requestedSchema }));
    }`,
  ),
  'tools/my folder/crash.ts': `import { Tool, ToolPluginBase } from 'toolwright';
function explode(): never {
  throw new Error('Boom');
}
@Tool({ id: 'crash', description: 'Fails.', permission: [] })
export class CrashTool extends ToolPluginBase {
  protected override defaultConfiguration() { return { enabled: true }; }
  execute(): string { return explode(); }
}`,
  'tools/door.ts': tool('door', "execute: () => 'DEVICE_CODE'", { fields: "device: 'lobby', delivery: 'both'," }),
  'tools/remote.tool.json': [
    manifest('steps', { upstream: 'child', upstreamName: 'about' }),
    manifest('issue', { http: { method: 'GET', url: '${API}/issue', headers: { authorization: '${TOKEN}' } } }),
  ],
});
const state = {};
const server = (...args) => runNode(['server.mjs', ...args], { cwd: state.cwd });
const createKey = async (...flags) => JSON.parse((await server('keys', 'create', 'k', '--json', ...flags)).stdout);

beforeAll(async () => {
  const built = await project.spawn(['build'], { env: { TOKEN: SECRET } });
  expect(built.code, built.stdout + built.stderr).toBe(0);
  state.files = snapshot(join(project.root, 'dist'));
  state.cwd = shipped(project.root);
  writeFiles(state.cwd, external);
  const api = await startService(({ headers }, response) =>
    response.writeHead(200, JSON_TYPE).end(JSON.stringify({ isSigned: headers.authorization === SECRET })),
  );
  state.env = { TOKEN: SECRET, API: api.origin, CHILD: join(repository, 'test/providers/support/stdio-server.mjs') };
  state.key = (await createKey('--allow', '**:read,call')).secret;
  state.gateway = startNode(['server.mjs', 'serve', '--port', '0'], state);
  state.url = await state.gateway.listening();
});

const onElicit = () => ({ action: 'accept', content: { name: 'Ada' } });
const transports = {
  http: (era) => connectHttp(era, state.url, { key: state.key, onElicit }),
  stdio: (era) => connectStdio(era, ['server.mjs', 'serve', '--stdio'], { ...state, onElicit }),
};

describe.each(ERAS)('a %s client', (era) => {
  test.each(Object.keys(transports))('uses every kind of tool over %s', async (transport) => {
    const { call, names, close } = await transports[transport](era);
    expect(await names()).toEqual(expect.arrayContaining(['shout', 'door', 'tb_search']));
    expect((await call('shout', { word: 'hi' })).structuredContent).toEqual({ word: 'HI' });
    expect(textOf(await call('shout', { word: 'no' }))).toContain('Not that word');
    expect(textOf(await call('shout', { word: 'hi', from: 'x' }))).toMatch(/^invalid_argument: .*from/);
    expect(textOf(await call('legacy', {}))).toBe('index.js string HEAVY_CODE string');
    expect((await call('steps', {})).structuredContent.cwd).toBe(state.cwd);
    expect((await call('issue', {})).structuredContent).toEqual({ isSigned: true });
    expect(textOf(await call('tb_search', { query: 'shout' }))).toContain('The tool shout.');
    if (transport === 'stdio' || era === ERAS[1]) expect(textOf(await call('ask', {}))).toContain('Ada');
    await close();
  });
});

test('a device runs from its one file', async () => {
  const cwd = temporaryDirectory();
  cpSync(join(state.cwd, 'devices/lobby.mjs'), join(cwd, 'lobby.mjs'));
  const { call } = await transports.http(ERAS[0]);
  const { operation } = (await call('door', { _delivery: 'mailbox' })).structuredContent;
  const env = { TOOLWRIGHT_KEY: (await createKey('--device', 'lobby')).secret };
  const device = startNode(['lobby.mjs', '--url', state.url.replace('/~mcp', '')], { cwd, env });
  const read = async () =>
    textOf(await call('tb_device_operations', { action: 'get', operationId: operation.operationId }));
  await expect.poll(read, { timeout: 60_000 }).toContain('DEVICE_CODE');
  expect(await device.stop()).toBe(0);
});

test.each([[[]], [['--enable-source-maps']]])(
  "a stack trace names the project's code, with flags %j",
  async (flags) => {
    const { call, stderr, close } = await connectStdio(ERAS[0], [...flags, 'server.mjs', 'serve', '--stdio'], state);
    expect(textOf(await call('crash', {}))).toMatch(/^internal/);
    await expect.poll(stderr).toMatch(/Error: Boom\\n +at explode \([^()]*tools\/my folder\/crash\.ts:3:9\)/);
    expect(stderr()).toMatch(/at _?CrashTool\.execute \([^()]*tools\/my folder\/crash\.ts:8:30\)/);
    expect(stderr()).toMatch(/:8:30\)\\n +at [^()]*\([^()]*server\.mjs:/);
    await close();
  },
);

test('each program holds only its own code', () => {
  const { 'server.mjs': gateway, 'devices/lobby.mjs': device } = state.files;
  expect([gateway, device].map((code) => code.includes('DEVICE_CODE'))).toEqual([false, true]);
  expect([gateway, device].map((code) => code.includes('Not that word'))).toEqual([true, false]);
  expect(gateway).not.toMatch(/HEAVY_CODE|createSourceFile|Handlebars|ESBUILD_BINARY_PATH/);
  expect(JSON.parse(state.files['package.json']).dependencies).toEqual({ heavy: '3.1.4' });
});

test('dist/ holds no secret, and no path of the build machine', () => {
  const folders = [project.root, repository, realpathSync(join(repository, 'node_modules'))];
  const traces = [SECRET, ...folders.map((folder) => folder.slice(1)), '../../../'];
  for (const [name, text] of Object.entries(state.files).filter(([name]) => !name.endsWith('.node')))
    expect([name, traces.filter((trace) => text.includes(trace))]).toEqual([name, []]);
});

test('a missing SQLite binding is explained', async () => {
  const cwd = shipped(project.root);
  writeFiles(cwd, external);
  rmSync(join(cwd, 'native'), { recursive: true });
  const { code, stderr } = await runNode(['server.mjs', 'keys', 'create', 'k', '--store', 'keys.db'], { cwd });
  expect(code).toBe(2);
  expect(stderr).toMatch(
    /^error: Cannot open the store keys.db: native\/libsql-.* build with `--platform [\w-]+`.*\n$/,
  );
});
