import { beforeAll, describe, expect, it } from 'vitest';
import { BASICS, compileFiles, MANIFEST } from '../support/compile.js';

const resource = (members) => ['ts', `export default defineResource({ id: 'ID', ${BASICS}, ${members} });`];
const prompt = (members) => ['ts', `export default definePrompt({ id: 'ID', ${BASICS}, ${members} });`];
const HEAD = 'id: ID\ndescription: D.\ndefaultConfiguration: { enabled: true }\npermission: []\n';
const resourceYaml = (text) => ['resource.yml', `${HEAD}${text}\n`];
const promptYaml = (text) => ['prompt.yml', `${HEAD}${text}\n`];
const template = (text) => promptYaml(`arguments: [{ name: topic }]\ntemplate: ${text}`);
const described = (property, more = '') =>
  promptYaml(`inputSchema: { properties: { a: { type: string, ${property} } }, ${more} }\ntemplate: "{{a}}"`);
const IMPORTS = "import { definePrompt, defineResource } from 'toolwright';\nimport { z } from 'zod';\n";

/** The file, then the one diagnostic's code, the text that it marks, and words of its message or hint. */
const CASES = [
  [resource("uri: 'ID://x', read: () => new Error()"), 'type-unsupported', 'new Error()', 'JSON cannot carry'],
  [
    resource("uri: 'ID://x', read: () => ({ contents: [{ uri: '', text: '' }] })"),
    'result-ambiguous',
    "{ contents: [{ uri: '', text: '' }] }",
    'sent as data',
  ],
  [resource("uri: 'myApp://{a}', read: ({ a }) => a"), 'uri-invalid', "'myApp://{a}'", 'Write `myapp://{a}`'],
  [resource('read: () => 1'), 'uri-invalid', 'defineResource', 'has no `uri`'],
  [resource("uri: 'ID://{a', read: ({ a }) => a"), 'uri-invalid', "'ID://{a'", 'do not pair up'],
  [
    resource("uri: 'ID://{slug}', read: () => 1"),
    'uri-variable-mismatch',
    "'ID://{slug}'",
    'the handler does not take',
  ],
  [
    resource("uri: 'ID://{slug}', read: (v: { slgu: string }) => 1"),
    'uri-variable-mismatch',
    'slgu',
    'Did you mean `slug`?',
  ],
  [resource("uri: 'ID://x', read: ({ slug }) => slug"), 'uri-variable-mismatch', 'slug', 'no variable `slug`'],
  [
    resource("uri: 'ID://{n}', read: (v: { n: number }) => 1"),
    'uri-variable-mismatch',
    'number',
    'arrives as a string',
  ],
  [
    resource("uri: 'ID://{a}/{b}', inputSchema: z.object({ a: z.string() }), read: () => 1"),
    'uri-variable-mismatch',
    "'ID://{a}/{b}'",
    '`inputSchema` does not take',
  ],
  [
    resource("uri: 'ID://{a}', read: ({ a }) => a, complete: { b: () => [] }"),
    'uri-variable-mismatch',
    'b',
    '`complete` names `b`',
  ],
  [resource("uri: 'ID://x', read: () => 1, list: () => []"), 'definition-invalid', 'list', 'is for a template'],
  [resource("uri: 'ID://x', handler: () => 1"), 'handler-missing', 'handler', 'Rename `handler` to `read`'],
  [resource("uri: 'ID://x', raed: () => 1"), 'handler-missing', 'raed', 'Rename `raed` to `read`'],
  [
    resource("uri: 'ID://x', file: 'a.md', checkAccess: () => false"),
    'definition-invalid',
    'checkAccess',
    'runs no code',
  ],
  [resource("uri: 'ID://x', file: 'a.md', read: () => 1"), 'definition-invalid', 'read', 'runs no code'],
  [
    resource("uri: 'ID://x', mimeType: 'markdown', read: () => 1"),
    'definition-invalid',
    "'markdown'",
    'not a media type',
  ],
  [
    resource("uri: 'ID://x', annotations: { lastModified: '2026-02-30T00:00:00Z' }, read: () => 1"),
    'definition-invalid',
    "'2026-02-30T00:00:00Z'",
    'not a date and time',
  ],
  [
    resource("uri: 'ID://x', annotations: { priority: 2 }, read: () => 1"),
    'definition-invalid',
    '2',
    'a number from 0 to 1',
  ],
  [
    ['ts', `const a = definePrompt({ id: 'ID', ${BASICS}, render: () => '' });`],
    'definition-invalid',
    'definePrompt',
    'This prompt is not exported',
  ],
  [
    ['ts', "export default definePrompt({ id: 'ID', description: 'D.', permission: [], render: () => '' });"],
    'enabled-missing',
    "'ID'",
    'leave the prompt out',
  ],
  [prompt("render: (input: { n: number }) => ''"), 'prompt-argument-invalid', 'number', 'the type `number`'],
  [prompt("render: (input: { tags: string[] }) => ''"), 'prompt-argument-invalid', 'string[]', 'the type `array`'],
  [
    prompt("inputSchema: z.object({ on: z.boolean() }), render: () => ''"),
    'prompt-argument-invalid',
    'z.boolean()',
    'the type `boolean`',
  ],
  [
    prompt("render: (input: { a: string } | { b: string }) => ''"),
    'prompt-argument-invalid',
    '{ a: string } | { b: string }',
    'one list of arguments',
  ],
  [
    prompt("render: (input: Record<string, string>) => ''"),
    'prompt-argument-invalid',
    'Record<string, string>',
    'names no argument',
  ],
  [prompt('render: (input) => input.a'), 'type-unsupported', 'input', 'destructure it'],
  [prompt("render: () => '', complete: () => []"), 'definition-invalid', 'complete', 'must be an object'],
  [prompt("template: 'Hello'"), 'definition-invalid', 'template', 'Only a manifest'],
  [resourceYaml('uri: ID://x'), 'handler-missing', 'ID', '`file`, `handler` or `upstream`'],
  [resourceYaml('uri: ID://x\nfile: a.md\nhandler: ./h.ts'), 'definition-invalid', 'handler', 'exactly one provider'],
  [resourceYaml('uri: ID://x\nfile: gone.md'), 'reference-missing', 'gone.md', 'no file `tools/gone.md`'],
  [resourceYaml('uri: ID://x\nfile: ../tools'), 'reference-missing', '../tools', 'is a folder'],
  [resourceYaml('uri: ID://x\nfile: /a.md'), 'definition-invalid', '/a.md', 'absolute path'],
  [resourceYaml('uri: ID://{a}\nfile: gone/{a}.md'), 'reference-missing', 'gone/{a}.md', 'no folder `tools/gone`'],
  [resourceYaml('uri: ID://{a}\nfile: a.md'), 'uri-variable-mismatch', 'a.md', '`file` does not use'],
  [resourceYaml('uri: ID://{slug}\nfile: ./{slgu}.md'), 'uri-variable-mismatch', './{slgu}.md', 'Did you mean `slug`?'],
  [resourceYaml('uri: ID://{a}\nfile: ./{a}/../b'), 'definition-invalid', './{a}/../b', 'after a variable'],
  [resourceYaml('uri: ID://x{?a}\nfile: ./{a}'), 'uri-variable-mismatch', './{a}', 'leave its query out'],
  [
    resourceYaml('uri: ID://{other}\nhandler: ./h.ts'),
    'uri-variable-mismatch',
    'ID://{other}',
    'the handler does not take',
  ],
  [resourceYaml('uri: ID://x\nupstream: crm'), 'upstream-missing', 'crm', 'no upstream'],
  [
    promptYaml('arguments: [{ name: n, type: integer }]\ntemplate: "{{n}}"'),
    'prompt-argument-invalid',
    'integer',
    'arrives as a string',
  ],
  [
    promptYaml('arguments: [{ name: n }, { name: "n" }]\ntemplate: "{{n}}"'),
    'prompt-argument-invalid',
    '"n"',
    'listed twice',
  ],
  [
    promptYaml('arguments: [{ name: n, enum: [a], default: b }]\ntemplate: "{{n}}"'),
    'prompt-argument-invalid',
    'b',
    'not one of its values',
  ],
  [
    promptYaml('arguments: [{ name: n, requierd: true }]\ntemplate: "{{n}}"'),
    'definition-invalid',
    'requierd',
    'Did you mean `required`?',
  ],
  [
    template('|\r\n  other\r\n  é {{#if topic}}{{other}}{{/if}}'),
    'prompt-argument-invalid',
    'other',
    'not one of the prompt',
  ],
  [template('"{{#unless other}}x{{/unless}}"'), 'prompt-argument-invalid', 'other', 'not one of the prompt'],
  [template('"{{topic.length}}"'), 'prompt-argument-invalid', 'topic.length', 'not one of the prompt'],
  [template('"About {topic}"'), 'prompt-argument-invalid', '"About {topic}"', 'Write `{{topic}}`'],
  [template('"{{@root}}"'), 'prompt-argument-invalid', '@root', 'not one of the prompt'],
  [template('"{{upper topic}}"'), 'reference-missing', 'upper', 'no helper `upper`'],
  [template('"{{#each topic}}{{this}}{{/each}}"'), 'reference-missing', 'each', 'no helper `each`'],
  [template('"{{#if (eq topic 1)}}x{{/if}}"'), 'reference-missing', 'eq', 'no helper `eq`'],
  [template('"{{> footer}}"'), 'reference-missing', '{{> footer}}', 'partial'],
  [template('"{{#if}}x{{/if}}"'), 'syntax-error', 'if', 'takes one argument'],
  [template('"{{#if topic}}x"'), 'syntax-error', '"{{#if topic}}x"', 'cannot be read'],
  [template('"a\u202e{{topic}}"'), 'text-invisible', '"a\u202e{{topic}}"', 'The template holds'],
  [
    promptYaml('messages: [{ role: user, template: a }, { role: assistant, template: "{{b}}" }]'),
    'prompt-argument-invalid',
    'b',
    'not one of the prompt',
  ],
  [template(`"${'{{topic}}'.repeat(1001)}"`), 'limit-exceeded', `"${'{{topic}}'.repeat(1001)}"`, '1,000 tags'],
  [template(`"{{topic ${'(a '.repeat(1000)}"`), 'limit-exceeded', `"{{topic ${'(a '.repeat(1000)}"`, '1,000 tags'],
  [described('default: 10'), 'schema-default-invalid', '10', 'fails `type: "string"`'],
  [described('default: abc, maxLength: 2'), 'schema-default-invalid', 'abc', 'fails `maxLength: 2`'],
  [described('minLength: 5, maxLength: 2'), 'schema-bounds-crossed', '5', 'No string meets'],
  [described('maxLenght: 2'), 'schema-keyword-unknown', 'maxLenght', 'Did you mean `maxLength`?'],
  [described('title: A', 'required: [other]'), 'schema-required-unknown', 'other', 'no such property'],
  [
    described('title: A', 'allOf: [{ properties: { b: {} } }]'),
    'prompt-argument-invalid',
    '{ properties: { a: { type: string, title: A } }, allOf: [{ properties: { b: {} } }] }',
    'one list of arguments',
  ],
  [
    resourceYaml('uri: ID://{a}\nfile: ./{a}\ninputSchema: { properties: { a: { pattern: ^(a+)+$ } } }'),
    'pattern-slow',
    '^(a+)+$',
    'exponentially',
  ],
  [promptYaml('messages: [{ role: system, template: a }]'), 'definition-invalid', 'system', '`user` or `assistant`'],
].map(([[ending, text], code, at, words], index) => ({
  file: `tools/c${index}.${ending}`,
  text: (ending === 'ts' ? IMPORTS : '') + text.replaceAll('ID', `c${index}`),
  at: at.replaceAll('ID', `c${index}`),
  code,
  words,
}));

describe('each mistake gives one diagnostic, at its place', () => {
  let compiled;
  beforeAll(async () => {
    const files = Object.fromEntries(CASES.map(({ file, text }) => [file, text]));
    compiled = await compileFiles({ ...files, 'tools/a.md': 'A', 'tools/h.ts': 'export default () => 1;' });
  });

  it.each(CASES)('$code: $words', ({ file, code, at, words }) => {
    const found = compiled.problems(file).map((each) => [each.code, each.at, `${each.message} ${each.hint}`]);
    expect(found).toEqual([[code, at, expect.stringContaining(words)]]);
  });
});

describe('two resources', () => {
  const problemsOf = async (...uris) => {
    const resources = uris.map((uri, index) => ({ id: `r${index}`, uri, upstream: 'crm', ...MANIFEST }));
    const config = { upstreams: { crm: { url: 'http://127.0.0.1:1/' } } };
    return (await compileFiles({ 'tools/a.resource.json': resources, 'toolwright.config.yml': config })).problems();
  };

  it('may be a fixed URI and a template that matches it, or templates that share no URI', async () => {
    const uris = [
      'd://p/index',
      'd://p/{a}',
      'd://p/{a}/history',
      'd://p/{a}/v/{+b}',
      'd://f/{a}.md',
      'd://f/{a}.txt',
      'd://s',
      'd://s{?q}',
    ];
    expect(await problemsOf(...uris)).toEqual([]);
  });

  it.each([
    [['d://a', 'd://a'], 'both have the URI `d://a`'],
    [['d://{a}', 'd://{b}'], 'both match `d://x`'],
    [['d://{a}/index', 'd://other/{a}/{b}', 'd://pages/{b}'], 'both match `d://pages/index`'],
    [['d://{+path}', 'd://pages/{slug}.md'], 'both match `d://pages/x.md`'],
    [['d://s{?a}', 'd://s{?b}'], 'both match `d://s`'],
  ])('conflict if they are %j', async (uris, words) => {
    expect(await problemsOf(...uris)).toMatchObject([
      { code: 'uri-conflict', message: expect.stringContaining(words), related: [{}] },
    ]);
  });
});

it('a prompt cannot have the path of a tool', async () => {
  const { problems } = await compileFiles({
    'tools/a.prompt.yml': { id: 'a', template: 'x', ...MANIFEST },
    'tools/a.tool.yml': { id: 'a', http: { method: 'GET', url: 'http://127.0.0.1:1/' }, ...MANIFEST },
  });
  expect(problems()).toMatchObject([{ code: 'name-duplicate' }]);
});

describe("other programs' files with the same endings", () => {
  const TOOL = { 'tools/a.tool.yml': { id: 'a', http: { method: 'GET', url: 'http://127.0.0.1:1/' }, ...MANIFEST } };

  it('are left alone', async () => {
    const { diagnostics, files } = await compileFiles({
      ...TOOL,
      'tools/summarise.prompt.yml':
        'name: Summarise\nmodel: openai/gpt-4o\nmessages:\n  - role: user\n    content: "{{input}}"\n',
      'tools/kernel.prompt.yaml': 'name: Story\ntemplate: "{{$topic}}"\ntemplate_format: semantic-kernel\n',
      'tools/rest.resource.yml': 'langcode: en\nid: entity.node\nuri: /node\ndependencies: {}\n',
      'tools/node.type.prompt.yml': 'uuid: 1\nid: prompt\ntemplate: x\n',
      'tools/tool.resource.yml': 'id: tool\nlabel: Resource\n',
      'tools/broken.prompt.yml': '{{ not: yaml',
      'tools/noted.prompt.yml': '# defaultConfiguration: none\nname: a\n',
      'tools/quoting.prompt.yml': '---\nname: a\nmessages:\n- content: |\n    Explain\n    defaultConfiguration: {}\n',
      'tools/empty.resource.json': '',
    });
    expect([diagnostics, [...files]]).toEqual([[], [...(await compileFiles(TOOL)).files]]);
  });

  it('do not hide one of ours that was saved as UTF-16', async () => {
    const saved = Buffer.from(`\ufeff${HEAD}template: Hello\n`, 'utf16le');
    const { problems } = await compileFiles({ ...TOOL, 'tools/b.prompt.yml': saved });
    expect(problems()).toMatchObject([{ code: 'syntax-error', hint: 'Save it as UTF-8.' }]);
  });

  it('draw only a warning where they could be ours', async () => {
    const { problems } = await compileFiles({
      ...TOOL,
      'tools/b.prompt.yml': 'id: b\nenabled: true\ntemplate: Hello\n',
    });
    expect(problems()).toMatchObject([
      { code: 'tool-undeclared', severity: 'warning', hint: expect.stringContaining('defaultConfiguration') },
    ]);
  });
});
