// Takes the steps of docs/moving.md with its own samples, and compares each with the server that it starts from.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../../../runtime/index.js';
import { LEAN } from '../../../support/compile.js';
import { keyWith } from '../../../support/gateway.js';
import { connectStdio, ERAS, textOf } from '../../../support/mcp.js';
import { cliPath, createProject, repository } from '../../../support/project.js';
import { serveProject } from '../../../support/serve.js';
import { serverProject, startServer } from './servers.js';

const guide = readFileSync(join(repository, 'docs/moving.md'), 'utf8');
const blocks = Array.from(guide.matchAll(/^```(?:ts|yaml)\n([\s\S]*?)^```/gm), ([, code]) => code);
const samples = (...names) =>
  Object.fromEntries(names.map((name) => [name, blocks.find((code) => code.split('\n')[0].endsWith(` ${name}`))]));

const project = serverProject({ ...samples('src/server.ts'), 'notes/a.txt': 'Buy milk.' });
const env = { NOTES_FOLDER: join(project.root, 'notes') };
const original = await startServer(project, env);

async function expectSameAnswers(client) {
  const answerOf = async (from, name) => {
    const { content, isError = false } = await from.call('read-note', { name });
    return { content, isError };
  };
  expect(textOf(await client.call('read-note', { name: 'a.txt' }))).toBe('Buy milk.');
  for (const name of ['a.txt', 'b.txt']) expect(await answerOf(client, name)).toEqual(await answerOf(original, name));
}

test('an unchanged server is checked, and `diff` sees a breaking edit', async () => {
  const edited = serverProject(samples('src/server.ts'));
  expect(await edited.run(['check', 'src'])).toMatchObject({ code: 0, stdout: expect.stringContaining('1 tool') });
  expect((await edited.run(['generate', 'src', '--out', '.toolwright'])).code).toBe(0);
  expect(edited.read('.toolwright/types.ts')).toContain('read-note');
  expect(edited.read('.toolwright/client.ts')).toContain('createClient');
  edited.write({ 'old.json': edited.read('.toolwright/catalog.json') });
  edited.write({ 'src/server.ts': edited.read('src/server.ts').replace('{ name: z', '{ size: z.number(), name: z') });
  await edited.run(['generate', 'src', '--out', '.toolwright']);
  const diff = await edited.run(['diff', 'old.json', '.toolwright/catalog.json']);
  expect(diff).toMatchObject({ code: 1, stdout: expect.stringContaining('size') });
});

test('it is served behind keys', async () => {
  project.write(samples('toolwright.config.yml'));
  vi.stubEnv('NOTES_FOLDER', env.NOTES_FOLDER);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(join(project.root, 'toolwright.config.yml'));
  });
  const store = await openStore(':memory:');
  const { connect, http } = await serveProject(project, { store });
  const reader = await connect(ERAS[0], await keyWith(store, ['read-*']));
  expect(await reader.names()).toEqual(await original.names());
  await expectSameAnswers(reader);
  expect(await (await connect(ERAS[0], await keyWith(store, ['write-*']))).names()).toEqual([]);
  expect((await http('read-note', { body: { name: 'a.txt' } })).status).toBe(401);
});

test('moved tools keep their names, schemas and answers', async () => {
  const moved = createProject({
    ...LEAN,
    ...samples('tools/read-note.ts', 'toolwright.host.ts', 'tools/add.ts', 'tools/greet.ts', 'src/tools/greet.ts'),
    'toolwright.config.yml': blocks.find((code) => code.startsWith('wireHyphens')),
  });
  const client = await connectStdio(ERAS[0], [cliPath, 'serve', '--stdio'], { cwd: moved.root, env });
  expect(await client.names()).toEqual(['add', 'greet-user', 'read-note']);
  await expectSameAnswers(client);
  expect(textOf(await client.call('add', { a: 1, b: 2 }))).toBe('3');
  expect((await client.call('add', { a: 1e308, b: 1e308 })).isError).toBe(true);
  expect(textOf(await client.call('greet-user', { name: 'Ada' }))).toBe('Hello, Ada!');
  await project.run(['generate', 'src']);
  const diff = await moved.run(['diff', join(project.root, 'generated/catalog.json'), 'generated/catalog.json']);
  expect(diff).toMatchObject({ code: 0, stdout: expect.stringContaining('greet-user') });
}, 60_000);
