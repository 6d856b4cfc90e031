import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runChecks } from '../../../runtime/node/verify-checks.js';
import { LEAN } from '../../support/compile.js';
import { createProject, runNode } from '../../support/project.js';
import { manifest, shipped, tool } from './support.js';

const UPSTREAM = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools: [{ name: 'plain', inputSchema: {} }, { name: 'strict', inputSchema: { required: ['id'] } }] },
  }[method];
  if (method === 'tools/call') require('fs').writeFileSync('called', '');
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) }));
});`;
const CALLED = "execute(): void { writeFileSync('called', ''); }";
const handler = (id, head = '', fields = '') =>
  tool(id, CALLED, { head: `import { writeFileSync } from 'node:fs'; ${head}`, fields });
const remote = (id, upstream) => manifest(id, { upstream, inputSchema: { type: 'object', properties: {} } });
const SOUND = {
  ...LEAN,
  'upstream.cjs': UPSTREAM,
  'toolwright.config.json': { upstreams: { up: { command: ['node', 'upstream.cjs'] } } },
  'tools/fine.ts': handler('fine', "console.log('chatter'); setInterval(() => {}, 1000);"),
  'tools/plain.tool.json': remote('plain', 'up'),
  'tools/web.tool.json': manifest('web', { http: { method: 'GET', url: '${VERIFY_API}/a' } }),
};

test('a sound project passes, calls no tool and leaves no store', async () => {
  const project = createProject(SOUND);
  expect(await project.spawn(['verify'], { env: { VERIFY_API: 'http://127.0.0.1' } })).toMatchObject({
    code: 0,
    stdout:
      'stores: 1 of 1 ok\nvalidators: 3 of 3 ok\nhandlers: 1 of 1 ok\nvariables: 1 of 1 ok\nupstreams: 1 of 1 ok\nno problems\n',
  });
  expect(['called', '.toolwright/store.db'].filter((name) => existsSync(join(project.root, name)))).toEqual([]);
});

test('dist/ names every problem, and `build --verify` fails on them', async () => {
  const project = createProject({
    ...SOUND,
    'toolwright.config.json': {
      upstreams: {
        up: { command: ['node', 'upstream.cjs'] },
        down: { command: ['node', '-e', 'console.error("no licence"); process.exit(1)'] },
      },
    },
    'broken.db': 'This is not a database, whatever its name says.',
    'tools/throws.ts': handler(
      'throws',
      "if (process.pid) throw new Error('No client', { cause: new Error(`bad ${process.env.MY_TOKEN}`) });",
    ),
    'tools/exits.ts': handler('exits', 'if (process.pid) process.exit(0);'),
    'tools/stray.ts': handler('stray', "Promise.reject(new Error('Forgotten'));"),
    'tools/door.ts': handler('door', "if (process.pid) throw new Error('No door');", "device: 'lobby',"),
    'tools/more.tool.json': [remote('gone', 'up'), remote('strict', 'up'), remote('far', 'down')],
  });
  const built = await project.run(['build', '--no-typecheck', '--verify']);
  expect(built.code).toBe(1);
  expect(built.stderr).toMatch(
    /handlers: 1 of 4 ok.*verifying dist\/devices\/lobby\.mjs.*door: No door\n1 problem\n$/s,
  );

  const args = [join(shipped(project.root), 'server.mjs'), 'verify', '--json', '--store', 'broken.db'];
  const { code, stdout } = await runNode(args, { cwd: project.root, env: { MY_TOKEN: 'secret-value' } });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).problems.map(({ name, message }) => `${name}: ${message}`)).toEqual(
    [
      'configured: Cannot open the store broken.db',
      'exits: It calls `process.exit`',
      'stray: Forgotten',
      'throws: No client: bad ${MY_TOKEN}',
      'VERIFY_API: It is not set, and the tool "web" needs it.',
      '| no licence',
      'up: It does not list "gone"',
      'up: Its "strict" requires the argument "id"',
    ].map((part) => expect.stringContaining(part)),
  );
});

test('a check that never ends is a problem, and the next still runs', async () => {
  const checks = [() => new Promise(() => {}), () => []].map((run, at) => ({ group: 'things', name: `${at}`, run }));
  expect(await runChecks(checks, 0.01)).toEqual({
    checked: { things: 2 },
    problems: [{ group: 'things', name: '0', message: 'It did not finish within 0.01 s.' }],
  });
});
