import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { beforeAll, describe, expect, it } from 'vitest';
import { applyCompilation } from '../../generator/commands/generate.js';
import { BASICS, compileFiles, importRegistry, MANIFEST, typecheck, validatorsOf } from '../support/compile.js';
import { repository } from '../support/project.js';

const FILES = {
  'tools/docs.ts': `
    import { definePrompt, defineResource } from 'toolwright';
    import * as v from 'valibot';
    import { z } from 'zod';

    export const page = defineResource({
      id: 'docs/page', uri: 'docs://pages/{slug}{?lang}', mimeType: 'text/markdown', ${BASICS},
      read: ({ slug, lang = 'en' }: { slug: string; lang?: 'en' | 'fr' }) => \`\${slug} in \${lang}\`,
      list: () => [{ uri: 'docs://pages/intro' }],
      complete: { slug: (prefix) => [prefix] },
      checkAccess: () => true,
    });
    export const readme = defineResource({ id: 'docs/readme', uri: 'docs://pages/readme', file: '../README.md', ${BASICS} });
    export const untyped = defineResource({ id: 'untyped', uri: 'u://{a}/{+b}', ${BASICS}, read: ({ a, b }) => a + b });
    export const whole = defineResource({ id: 'whole', uri: 'w://{a}', ${BASICS}, read: async (variables) => new ArrayBuffer(Number(variables.a)) });
    export const picked = defineResource({ id: 'picked', uri: 'p://{a}', ${BASICS},
      inputSchema: v.object({ a: v.picklist(['x', 'y']) }), read: ({ a }) => a });
    export const off = defineResource({ id: 'off', uri: 'broken', enabled: false });

    const table = (name: string) => defineResource({ id: \`db/\${name}\`, uri: \`db://\${name}/{id}\`, ${BASICS},
      read: ({ id }: { id: string }) => ({ name, id }) });
    export const tables = ['users', 'orders'].map(table);

    /** Asks for a review. */
    export const review = definePrompt({
      id: 'code/review', enabled: true, permission: 'review',
      render: (input: { /** The source. */ code: string; language?: 'ts' | 'php' }) => \`Review \${input.code}\`,
    });
    export const plain = definePrompt({ id: 'plain', ${BASICS}, render: ({ topic, tone = 'dry' }) => topic + tone });
    export const zodded = definePrompt({
      id: 'zodded', ${BASICS},
      inputSchema: z.object({ count: z.string().transform(Number), mode: z.enum(['a', 'b']).default('a') }),
      render: ({ count, mode }) => mode.repeat(count),
    });`,
  'tools/more.resource.yml': [
    { id: 'guides', uri: 'guides://{+path}', file: '../guides/{path}.md', ...MANIFEST },
    {
      id: 'user',
      uri: 'users://{id}',
      handler: './user.ts#read',
      inputSchema: { properties: { id: { type: 'string', pattern: '^\\d+$' } } },
      ...MANIFEST,
    },
    { id: 'remote', uri: 'crm://{id}', upstream: 'crm', ...MANIFEST },
  ],
  'tools/user.ts': `export const read = ({ id }: { id?: string }) => ({ id });
    export const ask = ({ name }: { name: string }) => name;`,
  'tools/more.prompt.yml': [
    {
      id: 'greet',
      ...MANIFEST,
      arguments: [
        { name: 'log', required: true },
        { name: 'tone', enum: ['warm', 'dry'] },
      ],
      template: 'Greet {{log}}{{#if tone}}, {{tone}}{{else}}.{{/if}} \\{{text}} */ `${x}`',
    },
    { id: 'ask', handler: './user.ts#ask', arguments: [{ name: 'name', default: 'you' }], ...MANIFEST },
    { id: 'far', upstream: 'crm', upstreamName: 'Far', ...MANIFEST },
  ],
  'toolwright.config.yml': { upstreams: { crm: { url: 'http://127.0.0.1:1/mcp' } } },
  'README.md': '# Hello',
  'guides/a.md': 'A',
};

describe('a project of resources and prompts, with no tool', () => {
  let compiled;
  let registry;
  const entry = (path) => [...registry.resources, ...registry.prompts].find((each) => each.path === path);

  beforeAll(async () => {
    compiled = await compileFiles(FILES);
    expect(compiled.problems()).toEqual([]);
    applyCompilation(compiled);
    registry = await importRegistry(compiled.project);
  });

  it('lists what is enabled, by path', () => {
    expect(registry.tools).toEqual([]);
    expect(registry.resources.map(({ wireName }) => wireName).join(' ')).toBe(
      'db__orders db__users docs__page docs__readme guides picked remote untyped user whole',
    );
    expect(registry.prompts.map(({ path }) => path).join(' ')).toBe('ask code/review far greet plain zodded');
  });

  it('says what a handler takes and has', async () => {
    expect(entry('docs/page')).toMatchObject({
      matcher: { prefix: 'docs://pages/', groups: ['slug'], query: ['lang'] },
      arguments: [
        { name: 'slug', required: true },
        { name: 'lang', required: false, choices: ['en', 'fr'] },
      ],
      provider: { kind: 'handler', checksAccess: true, lists: true, completes: ['slug'] },
    });
    expect(entry('docs/page').validators).toBeUndefined();
    expect(entry('code/review')).toMatchObject({
      description: 'Asks for a review.',
      permissions: ['review'],
      arguments: [
        { name: 'code', description: 'The source.', required: true },
        { name: 'language', choices: ['ts', 'php'] },
      ],
    });
    expect(entry('plain').arguments).toEqual([
      { name: 'topic', required: true },
      { name: 'tone', required: false },
    ]);
    expect((await entry('db/orders').provider.load()).read({ id: '7' })).toEqual({ name: 'orders', id: '7' });
    expect((await entry('ask').provider.load()).render({ name: 'Ada' })).toBe('Ada');
  });

  it('has validators only where a schema says more than a list of strings', async () => {
    expect(entry('zodded').arguments).toEqual([
      { name: 'count', required: true },
      { name: 'mode', required: false, choices: ['a', 'b'], default: 'a' },
    ]);
    expect(entry('picked').arguments).toEqual([{ name: 'a', required: true, choices: ['x', 'y'] }]);
    expect((await validatorsOf(compiled, 'zodded')).hasLibraryInput).toBe(true);
    const { input } = await validatorsOf(compiled, 'user');
    expect([input({ id: '12' }), input({ id: 'x' })]).toEqual([true, false]);
    expect([...compiled.files.keys()].filter((name) => name.startsWith('validators/'))).toHaveLength(3);
  });

  it('points at files, and takes their type from their names', () => {
    const { root } = compiled.project;
    expect(entry('docs/readme')).toMatchObject({
      mimeType: 'text/markdown',
      provider: { kind: 'file', file: ['README.md'] },
    });
    expect(String(entry('docs/readme').provider.folder)).toBe(`file://${root}/`);
    expect(entry('guides').provider.file).toEqual([{ variable: 'path', isPath: true }, '.md']);
    expect(String(entry('guides').provider.folder)).toBe(`file://${root}/guides/`);
  });

  it('precompiles a template that escapes nothing', async () => {
    const { default: Handlebars } = await import('handlebars/runtime.js');
    const [{ role, template }] = await entry('greet').provider.load();
    expect([role, Handlebars.template(template)({ log: '<a>' })]).toEqual(['user', 'Greet <a>. {{text}} */ `${x}`']);
  });

  it('names upstreams', () => {
    expect(entry('remote').provider).toEqual({ kind: 'upstream', upstream: 'crm' });
    expect(entry('far').provider).toEqual({ kind: 'upstream', upstream: 'crm', remoteName: 'Far' });
  });

  it('generates code that passes tsc', async () => {
    expect(await typecheck(compiled.project, ['generated'], { noUnusedLocals: true })).toBe('');
  });
});

it("the editor's schemas take these manifests, and refuse a misspelt key", () => {
  const ajv = new Ajv({ strict: false });
  for (const name of ['manifest', 'resource', 'prompt']) {
    ajv.addSchema(
      JSON.parse(readFileSync(join(repository, `schemas/${name}.schema.json`), 'utf8')),
      `${name}.schema.json`,
    );
  }
  for (const kind of ['resource', 'prompt']) {
    const definitions = FILES[`tools/more.${kind}.yml`];
    const judge = (value) => ajv.validate(`${kind}.schema.json`, value);
    expect([judge(definitions), judge(definitions[0]), judge({ ...definitions[0], lable: 'A' })]).toEqual([
      true,
      true,
      false,
    ]);
  }
});
