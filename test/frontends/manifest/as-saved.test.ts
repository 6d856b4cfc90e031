import { describe, expect, test } from 'vitest';
import { compileFiles, MANIFEST } from '../../support/compile.js';

const YAML = `id: ping
description: Prüft 接続.
defaultConfiguration:
  enabled: true
permission: []
http: { method: GET, url: "https://example.com/" }
`;
const DATA = {
  ...MANIFEST,
  id: 'ping',
  description: 'Prüft 接続.',
  http: { method: 'GET', url: 'https://example.com/' },
};
const JSON_TEXT = JSON.stringify(DATA, null, 2);

describe('a manifest gives the same tool', () => {
  test.each([
    ['with CRLF and a BOM', 'a.tool.yml', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
    ['with comments and document markers', 'a.tool.yaml', `# Top\n---\n${YAML.replace('ping', 'ping # the id')}...\n`],
    ['with TRUE', 'a.tool.yml', YAML.replace('true', 'TRUE')],
    ['with tabs after colons', 'a.tool.yml', YAML.replace('id: ', 'id:\t')],
    ['with a trailing empty document', 'a.tool.yml', `${YAML}---\n`],
    ['in a folder with spaces and other scripts', 'мои инструменты/a b.tool.yml', YAML],
    [
      'as JSON with tabs, CRLF and a BOM',
      'a.tool.json',
      `\ufeff${JSON.stringify(DATA, null, '\t').replaceAll('\n', '\r\n')}`,
    ],
    [
      'as JSON with comments and a trailing comma',
      'a.tool.json',
      JSON_TEXT.replace('{\n', '{ // note\n/* "more" */').replace(/\n}$/, ',\n}'),
    ],
    [
      'as JSON on one line, with escapes',
      'a.tool.json',
      JSON.stringify(DATA).replace('ü', '\\u00fc').replaceAll('/', '\\/'),
    ],
  ])('%s', async (_how, name, text) => {
    const { diagnostics, tools } = await compileFiles({ [`tools/${name}`]: text });
    expect(diagnostics).toEqual([]);
    expect(tools).toMatchObject([
      { path: 'ping', description: 'Prüft 接続.', provider: { url: 'https://example.com/' } },
    ]);
  });
});

describe('a manifest is refused, with the cause', () => {
  const nested = (depth) =>
    depth === 0 ? { type: 'string' } : { type: 'object', properties: { a: nested(depth - 1) } };
  const doubling = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [
      `d${n}`,
      n === 0 ? { type: 'string' } : { anyOf: [{ $ref: `#/$defs/d${n - 1}` }, { $ref: `#/$defs/d${n - 1}` }] },
    ]),
  );
  const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n');
  const json = (more) => JSON.stringify({ ...DATA, ...more });

  test.each([
    [
      'yes for true',
      YAML.replace('true', 'yes'),
      { code: 'definition-invalid', at: 'yes', hint: 'Write `true`, without quotes.' },
    ],
    ['a numeric id', YAML.replace('ping', '007'), { code: 'definition-invalid', at: '007', hint: 'Put it in quotes.' }],
    ['a duplicate key', `${YAML}id: pong\n`, { code: 'syntax-error', line: 7, related: [{ line: 1 }] }],
    [
      'a colon in plain text',
      YAML.replace('Prüft', 'Note: this'),
      { code: 'syntax-error', line: 2, hint: expect.stringContaining('quotes') },
    ],
    ['a Markdown fence', `\`\`\`yaml\n${YAML}\`\`\`\n`, { hint: expect.stringContaining('fence') }],
    ['a no-break space', YAML.replace('id: ', 'id:\u00a0'), { hint: expect.stringContaining('U+00A0') }],
    ['a quoted number', `${YAML}timeoutMs: "500"\n`, { at: '"500"', hint: 'Remove the quotes.' }],
    ['an empty file', '# Nothing yet.\n', { code: 'definition-invalid', message: 'This manifest is empty.' }],
    ['UTF-16', Buffer.from(`\ufeff${YAML}`, 'utf16le'), { code: 'syntax-error', hint: 'Save it as UTF-8.' }],
    [
      'Latin-1',
      Buffer.from(YAML.replace('接続', ''), 'latin1'),
      { code: 'syntax-error', line: 2, hint: 'Save it as UTF-8.' },
    ],
    [
      'over 2 MB',
      `${YAML}#${'x'.repeat(2 << 20)}`,
      { code: 'limit-exceeded', message: expect.stringContaining('2 MB') },
    ],
    [
      'aliases that multiply',
      `a0: &a0 x\n${aliases}`,
      { code: 'limit-exceeded', message: expect.stringContaining('aliases') },
    ],
    ['an alias inside itself', 'a: &a [*a]', { code: 'limit-exceeded' }],
    ['endless brackets', '['.repeat(200_000), { code: expect.stringMatching(/limit-exceeded|syntax-error/) }],
    [
      'a schema 65 levels deep',
      json({ inputSchema: nested(65) }),
      { code: 'limit-exceeded', message: expect.stringContaining('64') },
    ],
    [
      'references that multiply',
      json({ inputSchema: { properties: { a: { $ref: '#/$defs/d39' } }, $defs: doubling } }),
      { code: 'limit-exceeded', message: expect.stringContaining('1 MB') },
    ],
    [
      '20,001 tools',
      json({ derivatives: Object.fromEntries(Array.from({ length: 20_001 }, (_, n) => [`d${n}`, {}])) }),
      { code: 'limit-exceeded', message: expect.stringContaining('20,000') },
    ],
  ])('%s', async (_how, text, problem) => {
    expect((await compileFiles({ 'tools/a.tool.yml': text })).problems()).toMatchObject([problem]);
  });

  test('but not thousands of aliases, each of which means the latest anchor of its name', async () => {
    // Looking each one up in the whole document would take minutes.
    const text = `${YAML}_meta: { a: [&x 1, ${'*x, '.repeat(20_000)}&x 2, *x] }`;
    expect((await compileFiles({ 'tools/a.tool.yml': text })).tools[0]._meta.a.slice(-3)).toEqual([1, 2, 2]);
  });

  test('but not a schema 64 levels deep', async () => {
    expect((await compileFiles({ 'tools/a.tool.json': json({ inputSchema: nested(64) }) })).files.size).toBeGreaterThan(
      0,
    );
  });
});

describe('the configuration', () => {
  const withConfig = (name, text) => compileFiles({ [name]: text, 'tools/a.tool.yml': YAML });

  test.each([
    ['toolwright.config.yml', '\ufeffsearch: TRUE # on\r\nrules:\r\n  # none yet\r\n'],
    ['toolwright.config.yml', 'sources:\r  - tools\rsearch: true\r'],
    ['toolwright.config.yaml', 'search: true\nsources:\n  - ./tools/\n  - tools'],
    ['toolwright.config.json', '{\n\t// on\n\t"search": true,\n}'],
  ])('is read from %s', async (name, text) => {
    expect(await withConfig(name, text)).toMatchObject({
      diagnostics: [],
      config: { search: true, name: 'acme' },
      summary: { tools: 1 },
    });
  });

  test('may be empty', async () => expect((await withConfig('toolwright.config.yml', '')).diagnostics).toEqual([]));

  test('exits 2 when it is wrong, with no secret in the output of a right one', async () => {
    const { project } = await withConfig(
      'toolwright.config.yml',
      'upstreams: { a: { url: "https://example.com", headers: { Authorization: "${TOKEN}" } } }',
    );
    await project.run(['generate'], { env: { TOKEN: 'hunter2' } });
    expect(project.read('generated/registry.ts')).toContain("Authorization: '${TOKEN}'");
    project.write({ 'toolwright.config.yml': 'search: [' });
    expect((await project.run(['check'])).code).toBe(2);
  });

  test('tunes a rule, and excuses single tools', async () => {
    const open = (id) => ({ ...DATA, id, permission: undefined });
    const { problems } = await compileFiles({
      'toolwright.config.yml': 'rules: { access-unrestricted: { level: error, except: [public/**] } }',
      'tools/a.tool.json': [open('public/a'), open('private/a')],
    });
    expect(problems()).toMatchObject([{ severity: 'error', at: '"private/a"' }]);
  });
});
