import { expect, test } from 'vitest';
import { Compiler } from '../../../generator/compile.js';
import { isUsablePattern } from '../../../generator/frontends/openapi/schemas/patterns.js';
import { createProject } from '../../support/project.js';
import { apiFiles, compileApi, found, json, posting, ref, text } from './support.js';

const range = (length) => Array.from({ length }, (_, at) => at);

test.each([
  `^${'a?'.repeat(40)}${'a'.repeat(40)}$`,
  `^${'(a|a)'.repeat(40)}$`,
  '^((a|a){20}){20}$',
  '^((ab){1,1500}|ab)+$',
  '^\\d{1,900}\\d{1,900}\\d{1,900}\\d{1,900}$',
  '^((){9999}){9999}$',
  '^\\d+\\d+$',
  '^.*ab.*ab.*ab.*c$',
  '(ab)*c',
  '^.*a+b',
  '^(a+b)+$',
  '^a*a{99999}b',
])('the pattern %s is never run', (pattern) => {
  expect(isUsablePattern(pattern)).toBe(false);
});

test.each([
  '^[a-z]+$',
  '^[a-z]+@[a-z]+\\.[a-z]+$',
  '^\\d{4}-\\d{2}(-\\d{2})?$',
  '^[\\w.-]{1,4096}$',
  '^(ab)+$',
  '^(\\d{1,3}\\.){3}\\d{1,3}$',
])('the pattern %s is kept', (pattern) => {
  expect(isUsablePattern(pattern)).toBe(true);
});

test.each([
  ['anyOf', Array(20_000).fill(true)],
  ['allOf', Array(20_000).fill(true)],
  ['required', Array(20_000).fill('a')],
  ['default', ['a'.repeat(400_000)]],
])('an operation whose references multiply a long `%s` fails no other', async (keyword, value) => {
  const Wide = { [keyword]: value };
  const bomb = { properties: Object.fromEntries(range(1000).map((at) => [`p${at}`, ref('Wide')])) };
  const paths = { '/a': posting('bomb', bomb), '/b': posting('good', text, { responses: { 200: json(text) } }) };
  const compiled = await compileApi({ components: { schemas: { Wide } }, paths });
  expect(found(compiled)).toEqual(['operation-unsupported post']);
  expect(compiled.tools.map(({ path }) => path)).toEqual(['good']);
});

test("a source's limit counts its schemas, and not only their text", async () => {
  // The text alone comes to 19.5 MB.
  const described = { ...text, description: 'a'.repeat(985) };
  const Wide = { properties: Object.fromEntries(range(150).map((at) => [`p${at}`, described])) };
  const paths = range(126).map((at) => [`/${at}`, posting(`a${at}`, { properties: { it: ref('Wide') } })]);
  const { root } = createProject(apiFiles({ components: { schemas: { Wide } }, paths: Object.fromEntries(paths) }));
  const { diagnostics } = await new Compiler({ root }).run('check');
  expect(diagnostics.map(({ code }) => code)).toEqual(paths.map(() => 'operation-simplified'));
});

test('a reserved name does not collide with the name that it is given', async () => {
  const compiled = await compileApi({ paths: { '/a': posting('tb_a', text), '/b': posting('api_tb_a', text) } });
  expect(found(compiled)).toEqual([]);
});

test("an operation for the document's second server is not sent to the first", async () => {
  const [api, uploads] = [{ url: 'https://api.example' }, { url: 'https://uploads.example' }];
  const paths = {
    '/a': posting('upload', text, { servers: [uploads] }),
    '/b': posting('either', text, { servers: [uploads, api] }),
  };
  const urlsWith = async (source) =>
    (await compileApi({ servers: [api, uploads], paths }, source)).tools.map(({ provider }) => provider.url);
  expect(await urlsWith({})).toEqual(['https://api.example/b', 'https://uploads.example/a']);
  expect(await urlsWith({ baseUrl: 'https://mine.example' })).toEqual(['https://mine.example/b']);
});

test('a default is described with the digits that the document wrote', async () => {
  const { tool } = await compileApi(`
openapi: 3.0.3
servers: [{ url: 'https://api.example' }]
paths:
  /a:
    get:
      parameters:
        - { name: a, in: query, schema: { type: integer, default: 9007199254740993 } }
        - { name: b, in: query, schema: { type: string, default: 1.10 } }`);
  const descriptions = Object.values(tool('get_a').inputSchema.properties).map(({ description }) => description);
  expect(descriptions).toEqual(['Default: 9007199254740993.', 'Default: "1.10".']);
});

test('a referenced file that was missing is read once it is there', async () => {
  const project = createProject(apiFiles({ paths: { '/a': posting('a', { $ref: 'later.json' }) } }));
  const compiler = new Compiler({ root: project.root });
  expect((await compiler.run('check')).diagnostics[0].message).toContain('does not exist');
  project.write({ 'api/later.json': text });
  expect(compiler.refresh()).toBe(true);
  expect((await compiler.run('check')).entries).toHaveLength(1);
});
