import { McpError } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { mendPatterns } from '../../../generator/commands/import/patterns.js';
import { listRemote } from '../../../generator/commands/import/remote.js';
import { runImport } from '../../../generator/commands/import/run.js';
import { compile } from '../../../generator/compile.js';
import { startSite } from '../../providers/support/remote.js';
import { createProject } from '../../support/project.js';

const tool = (name, more) => ({ name, description: 'A tool.', inputSchema: { type: 'object' }, ...more });
const page = (names, nextCursor) => ({ tools: [...names].map((name) => tool(name)), nextCursor });

test.each([
  ['leads to a page', (at) => (at === undefined ? page('a', '') : at === '' ? page('b', 'x') : page('c')), 'abc'],
  [
    'leads to an empty page first',
    (at) => (at === undefined ? page('a', '') : at === '' ? page('', 'x') : page('c')),
    'ac',
  ],
  ['means the end of the only page', () => page('ab', ''), 'ab'],
  ['means the end of the last page', (at) => (at ? page('b', '') : page('a', 'x')), 'ab'],
  ['means the end of no tools', () => page('', ''), ''],
  ['is refused', (at) => (at === '' ? Promise.reject(new McpError(-32602, 'Bad cursor')) : page('a', '')), 'a'],
])('an empty cursor that %s', async (_, list, names) => {
  const { url } = await startSite({ list });
  const { items: tools, skipped } = (await listRemote({ name: 'site', url }, ['tool'], '.')).tool;
  expect([tools.map(({ name }) => name).join(''), skipped]).toEqual([names, []]);
});

test.each([
  [String.raw`^[a-z\_\-]+\_\-\ \#$`, String.raw`^[a-z_\-]+_- #$`],
  [String.raw`^[\w-.]+\@\p{L}{2,3}$`, String.raw`^[\w\-.]+@\p{L}{2,3}$`],
  [String.raw`\A(?P<id>\d+)\z`, String.raw`^(?<id>\d+)$`],
  [String.raw`^{id}[]a]]\\_$`, String.raw`^\{id\}[\]a]\]\\_$`],
  [String.raw`^\\A\.$`, String.raw`^\\A\.$`],
  ['(?i)^abc$', undefined],
  ['^[[:alpha:]]+$', undefined],
  ['^a{,3}$', undefined],
  [String.raw`^\h++$`, undefined],
])('the pattern %s becomes %s', (pattern, expected) => {
  let isReported = false;
  const mended = mendPatterns({ pattern }, () => {
    isReported = true;
  });
  expect([mended.pattern, isReported]).toEqual([expected, expected === undefined]);
});

test('icons, _meta and foreign patterns are imported into a project that compiles, and drift is seen in them', async () => {
  const icons = [{ src: 'https://example.com/a.png', sizes: ['48x48'] }];
  const _meta = { ui: { visibility: ['app'] } };
  const properties = { a: { type: 'string', pattern: '^a\\_b$' }, b: { type: 'string', pattern: '(?i)b' } };
  const inputSchema = { type: 'object', properties, patternProperties: { '(?i)^x-': {} }, additionalProperties: false };
  const tools = [
    tool('app', {
      icons: [{ ...icons[0], theme: null }, { src: 'a.png' }],
      _meta: { ..._meta, echo: 'key-0123456789' },
    }),
    tool('list', { outputSchema: { type: 'array' }, icons: null, _meta: [] }),
    tool('match', { inputSchema }),
  ];
  const { url } = await startSite({ list: () => ({ tools }) });
  const upstreams = { site: { url, headers: { 'X-Api-Key': 'key-0123456789' } } };
  const { root } = createProject({ 'toolwright.config.json': { upstreams } });
  const run = (options) => runImport({ root, upstream: 'site', ...options });
  expect(await run({ permission: ['p'] })).toMatchObject({
    tools: [
      { note: undefined },
      { note: expect.stringContaining('not an object') },
      { note: expect.stringContaining('pattern') },
    ],
    notes: [],
  });
  const [app, , match] = (await compile({ root })).entries;
  expect([app.icons, app._meta]).toEqual([icons, { ..._meta, echo: '[redacted]' }]);
  expect(match.inputSchema).toEqual({
    type: 'object',
    properties: { a: { type: 'string', pattern: '^a_b$' }, b: { type: 'string' } },
  });

  const changes = async (ignore) => (await run({ check: true, ignore })).tools.flatMap((each) => each.changes);
  expect(await changes()).toEqual([]);
  tools[0] = tool('app', { icons });
  expect([await changes(), await changes(['_meta'])]).toEqual([['_meta'], []]);
});
