import { beforeAll, describe, expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS, importRegistry, MANIFEST, typecheck } from '../../support/compile.js';
import { gatewayOf } from '../../support/gateway.js';
import { ERAS, textOf } from '../../support/mcp.js';
import { toolAt } from '../../support/registry.js';

const icons = [{ src: 'https://example.com/a.png', mimeType: 'image/png', sizes: ['48x48'], theme: 'dark' }];
const _meta = { 'example.com/kind': { a: [1] } };
const FIELDS = { title: 'Reader', annotations: { readOnlyHint: true, openWorldHint: false }, icons, _meta };
const READS = { readOnlyHint: true, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const written = JSON.stringify(FIELDS).slice(1, -1);
const manifest = (id, fields) => ({ ...MANIFEST, id, http: { method: 'GET', url: 'https://example.com' }, ...fields });

describe('title, annotations, icons and _meta', () => {
  let compiled = {};
  beforeAll(async () => {
    compiled = await compileFiles({
      'tools/code.ts': `${IMPORTS}
        export const object = defineTool({ id: 'object', ${BASICS}, ${written}, execute: () => '' });
        @Tool({ id: 'class', description: 'A tool.', permission: [], ${written} })
        export class Reader extends ToolPluginBase {
          protected override defaultConfiguration() { return { enabled: true }; }
          execute() { return ''; }
        }`,
      'tools/data.tool.json': [
        manifest('manifest', FIELDS),
        manifest('base', { label: 'Base', readOnly: false, derivatives: { own: FIELDS } }),
        manifest('shared', { ...FIELDS, derivatives: { same: {}, other: { label: 'Writer', readOnly: false } } }),
      ],
    });
    await compiled.project.run(['generate']);
  });

  test.each(ERAS)('reach a %s client from every form, with no warning', async (era) => {
    expect(compiled.problems()).toEqual([]);
    const { connect, http } = gatewayOf((await importRegistry(compiled.project)).tools);
    const listed = await (await connect(era)).list();
    const expected = { title: 'Reader', annotations: READS, icons, _meta };
    for (const name of ['object', 'class', 'manifest', 'base__own', 'shared__same']) {
      expect(listed.find((tool) => tool.name === name)).toMatchObject(expected);
    }
    expect((await http('object/~help')).body).toMatchObject(expected);
    expect(JSON.parse(compiled.files.get('catalog.json')).tools[0]).toMatchObject(expected);
  });

  test('a derivative overrides a field in either spelling', () => {
    const annotations = { readOnlyHint: false, destructiveHint: true };
    expect(compiled.tool('shared__other')).toMatchObject({ title: 'Writer', annotations });
  });

  test('pass the type checker', async () => {
    expect(await typecheck(compiled.project)).toBe('');
  });
});

test.each([
  [{ label: 'A', title: 'B' }, '"B"', /`title` is .*B.*, but `label` is .*A/],
  [{ title: 'A', annotations: { title: 'B' } }, '"B"', /`annotations.title` is .*, but `title` is/],
  [{ idempotent: true, annotations: { idempotentHint: false } }, 'false', /`annotations.idempotentHint` is/],
  [{ derivatives: { a: { label: 'A', title: 'B' } } }, '"B"', /`title` is/],
  [{ annotations: { readonlyHint: true } }, '"readonlyHint"', /is not a known key/],
  [{ icons: [{ src: './icon.png' }] }, '"./icon.png"', /not at an address that a client can load/],
  [{ _meta: 'text' }, '"text"', /`_meta` must be an object/],
])('refuses %j', async (fields, at, message) => {
  const { problems } = await compileFiles({ 'tools/a.tool.json': manifest('a', fields) });
  expect(problems()).toMatchObject([{ code: 'definition-invalid', at, message: expect.stringMatching(message) }]);
});

test('spellings that agree are accepted, and a stated contradiction is still suspect', async () => {
  const { problems } = await compileFiles({
    'tools/a.tool.json': manifest('a', { label: 'A', title: 'A', readOnly: true, annotations: { readOnlyHint: true } }),
    'tools/b.tool.json': manifest('b', { annotations: { readOnlyHint: true, destructiveHint: true } }),
  });
  expect(problems()).toMatchObject([{ code: 'hints-suspect', file: 'tools/b.tool.json' }]);
});

test('the control tools keep an app-only tool from the model, and its app can still call it', async () => {
  const tools = [toolAt('board/show'), toolAt('board/refresh', { _meta: { ui: { visibility: ['app'] } } })];
  const { call } = await gatewayOf(tools, { registry: { search: true, listing: 'compact' } }).connect(ERAS[0]);
  for (const [name, input] of [
    ['tb_list_nodes', {}],
    ['tb_search', { query: 'board' }],
    ['tb_help', { path: 'board' }],
  ]) {
    expect(textOf(await call(name, input)).match(/board\/\w+/)).toContain('board/show');
    expect(textOf(await call(name, input))).not.toContain('refresh');
  }
  expect(textOf(await call('tb_call', { path: 'board/refresh' }))).toMatch(/^not_found/);
  expect(textOf(await call('board__refresh', {}))).toBe('board/refresh');
});
