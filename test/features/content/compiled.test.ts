// From sources to the commands, with nothing made by hand in between.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Core } from '../../../runtime/core/core.js';
import { contentFeature } from '../../../runtime/features/content/index.js';
import { runChecks } from '../../../runtime/node/verify-checks.js';
import { BASICS, importRegistry, LEAN, MANIFEST } from '../../support/compile.js';
import { resourceAt } from '../../support/content.js';
import { listen } from '../../support/gateway.js';
import { createProject } from '../../support/project.js';
import { serveProject } from '../../support/serve.js';

const project = createProject({
  ...LEAN,
  'tools/docs.ts': `
    import { definePrompt, defineResource } from 'toolwright';
    import { z } from 'zod';
    export const echo = defineResource({
      id: 'echo', uri: 'echo://{a}/{+b}{?c,d}', ${BASICS},
      read: (variables: { a: string; b: string; c?: string; d?: 'x' | 'y' }) => variables,
    });
    export const repeat = definePrompt({
      id: 'repeat', ${BASICS},
      inputSchema: z.object({ count: z.string().regex(/^\\d$/).transform(Number), word: z.enum(['a', 'b']).default('a') }),
      render: ({ count, word }) => word.repeat(count + 1),
    });`,
  'tools/files.resource.yml': [
    { id: 'docs/guide', uri: 'docs://{+path}', file: '../guides/{path}.md', ...MANIFEST },
    { id: 'docs/readme', uri: 'docs://readme', file: '../README.md', ...MANIFEST },
  ],
  'tools/greet.prompt.yml': {
    id: 'greet',
    arguments: [{ name: 'who', required: true }],
    template: 'Greet {{who}}.',
    ...MANIFEST,
  },
  'README.md': '# Hello',
  'guides/setup/first steps.md': 'Begin.',
});
const { gateway, http } = await serveProject(project);
const url = await listen(gateway.listener);
const run = (...args) => project.run([...args, '--url', url]);

test('`read` takes a URI, or a path and variables, and prints the content exactly', async () => {
  expect(await run('read', 'docs://readme')).toMatchObject({ code: 0, stdout: '# Hello' });
  expect((await run('read', 'docs://setup/first%20steps')).stdout).toBe('Begin.');
  expect((await run('read', 'docs/guide', '{"path":"setup/first steps"}')).stdout).toBe('Begin.');
  expect(await run('read', 'docs://../README')).toMatchObject({ code: 1, stderr: expect.stringMatching(/^not_found/) });
  expect((await run('read', 'docs://readme', '{}')).code).toBe(2);
});

test("`get` prints a template's messages, and a library judges and converts the arguments", async () => {
  expect((await run('get', 'greet', '{"who":"<Ada>"}')).stdout).toBe('[user]\nGreet <Ada>.\n');
  expect((await run('get', 'repeat', '{"count":"2"}')).stdout).toBe('[user]\naaa\n');
  expect((await run('get', 'repeat', '{"count":"x"}')).stderr).toMatch(/^invalid_argument: `count`/);
});

test('`tree` and `describe` say what each entry is', async () => {
  expect((await run('tree')).stdout).toMatch(/readme +\(resource\).*greet +\(prompt\)/s);
  expect((await run('describe', 'docs/guide')).stdout).toMatch(/URI +docs:\/\/\{\+path\}\nType +text\/markdown\n/);
});

test.each([
  { a: 'x/y?z#', b: 'p/q r/%41', c: 'a&b=c+d' },
  { a: 'é,;', b: '?#', d: 'y' },
])('the URI of a read by path gives the same variables again: %j', async (variables) => {
  const [{ uri }] = (await http('echo/~read', { body: variables })).body.contents;
  expect(JSON.parse((await http('~read', { body: { uri } })).body.contents[0].text)).toEqual(variables);
});

test('`verify` loads handlers and templates, and looks for files', async () => {
  const compiled = await importRegistry(project);
  const registry = { ...compiled, resources: [...compiled.resources, resourceAt('unread', 'u://1', { read: null })] };
  const core = new Core({ registry, localAccount: {} }, (made) => [contentFeature(made)]);
  for (const name of ['README.md', 'guides']) rmSync(join(project.root, name), { recursive: true });
  expect(await runChecks(await core.features[0].verify())).toEqual({
    checked: { resources: 4, prompts: 2 },
    problems: [
      { group: 'resources', name: 'docs/guide', message: expect.stringMatching(/^There is no readable folder at /) },
      { group: 'resources', name: 'docs/readme', message: expect.stringMatching(/no readable file at .*README\.md/) },
      { group: 'resources', name: 'unread', message: 'Its `read` is not a function.' },
    ],
  });
});
