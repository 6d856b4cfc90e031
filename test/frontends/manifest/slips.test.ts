import { expect, test } from 'vitest';
import { compileFiles, MANIFEST } from '../../support/compile.js';

const manifest = (rest) =>
  `id: a\ndescription: A tool.\ndefaultConfiguration: { enabled: true }\npermission: []\n${rest}`;
const HTTP = 'http: { method: POST, url: "https://example.com" }\n';

test('a property outside `properties`, and text that a comma cuts short, are not lost in silence', async () => {
  const result = await compileFiles({
    'tools/a.tool.yml': manifest(`${HTTP}inputSchema:
  city: { type: string }
  x-note: { type: string }
  properties:
    unit: { type: [string, "null"], description: Metric, or else imperial, default: null }`),
  });
  expect(result.problems()).toMatchObject([
    { code: 'schema-keyword-unknown', at: 'city', hint: expect.stringContaining('`properties`') },
    { code: 'schema-keyword-unknown', at: 'or else imperial', hint: expect.stringContaining('quotes') },
  ]);
});

test('text that a `#` cuts short is warned of, and a comment is not', async () => {
  const result = await compileFiles({
    'tools/a.tool.yml': manifest(`${HTTP}label: Post # short
inputSchema:
  properties:
    colour:
      type: string #hex
      title: "Colour" #quoted
      description: Such as #fff or red`),
  });
  expect(result.problems()).toMatchObject([{ code: 'text-cut-short', at: '#fff or red' }]);
});

test.each([
  ['tools/a.tool.yml', manifest('http: { method: GET, url: "https://example.com", headers: "X-Key: 73519" }')],
  ['tools/a.tool.yml', manifest('http: { method: GET, url: "https://example.com", headers: { X-Key: 73519 } }')],
  ['toolwright.config.yml', 'upstreams: { a: "https://example.com/?key=73519" }'],
  ['toolwright.config.yml', 'upstreams: { a: { command: run --key 73519 } }'],
])('a message on %s does not quote what may be a secret (%#)', async (name, text) => {
  const { diagnostics } = await compileFiles({ [name]: text });
  expect(diagnostics).toMatchObject([{ severity: 'error', file: name }]);
  expect(JSON.stringify(diagnostics)).not.toContain('73519');
});

test('a derivative is left out by `enabled: false`, beside its configuration or in it', async () => {
  const derivatives = { on: {}, beside: { enabled: false }, inside: { configuration: { enabled: false } } };
  const result = await compileFiles({
    'tools/a.tool.json': { ...MANIFEST, id: 'a', handler: './run.ts', derivatives },
    'tools/run.ts': 'export default () => 1;',
  });
  expect(result.problems()).toEqual([]);
  expect(result.tools.map(({ path }) => path)).toEqual(['a__on']);
});
