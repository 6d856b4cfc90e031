import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runImport } from '../../../generator/commands/import/run.js';
import { compile } from '../../../generator/compile.js';
import { JSON_TYPE, startSite } from '../../providers/support/remote.js';
import { createProject } from '../../support/project.js';

const inputSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: { a: { $ref: '#/definitions/text' }, b: { type: 'string' } },
  required: ['a', 'b'],
  definitions: { text: { type: 'string' } },
};
const tool = (name, more = {}) => ({ name, description: `Does ${name}.`, inputSchema, ...more });
const statuses = (report) => Object.fromEntries(report.tools.map(({ name, status }) => [name, status]));

/** A site that lists `site.tools`, two a page and unchecked, and a project that has it as an upstream. */
async function setUp(tools, { config, files, headers } = {}) {
  const site = await startSite({
    intercept: ({ method, id, params }, response) => {
      if (method !== 'tools/list') return false;
      const start = Number(params.cursor ?? 0);
      const nextCursor = site.cursor ?? (start + 2 < site.tools.length ? String(start + 2) : null);
      const result = { tools: site.tools.slice(start, start + 2), nextCursor };
      return response.writeHead(200, JSON_TYPE).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
    },
  });
  site.tools = tools;
  const upstreams = { site: { url: site.url, headers } };
  const project = createProject({ 'toolwright.config.json': { upstreams, ...config }, ...files });
  const run = (options) => runImport({ root: project.root, upstream: 'site', ...options });
  const edit = (file, from, to) => project.write({ [file]: project.read(file).replace(from, to) });
  return { site, project, run, edit };
}

test('imports every page into a project that compiles, whatever the names', async () => {
  const names = ['../../up', 'Ping', 'a-b', 'a.b', 'ping', 'tb_help', 'x'.repeat(200)];
  const php = { name: 'php', inputSchema: { type: 'object', properties: [] }, annotations: { readOnlyHint: true } };
  const { project, run, site } = await setUp([...names.map((name) => tool(name)), php, tool('ping'), {}]);
  const report = await run();
  expect(report.tools.map(({ status }) => status)).toEqual([...Array(8).fill('created'), 'skipped', 'skipped']);
  expect(new Set(readdirSync(join(project.root, 'tools/site')).map((name) => name.toLowerCase())).size).toBe(8);

  const { entries: tools, diagnostics } = await compile({ root: project.root });
  expect(tools.map(({ provider }) => provider.remoteName).sort()).toEqual([...names, 'php'].sort());
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(diagnostics.filter(({ code }) => code === 'access-unrestricted')).toHaveLength(8);
  expect(new Set(Object.values(statuses(await run({ check: true }))))).toEqual(new Set(['unchanged', 'skipped']));
  expect(site.sessions.size).toBe(0);
});

test("PHP's `[]` as the default of an object is imported as `{}`", async () => {
  const properties = { filter: { type: 'object', default: [] } };
  const { project, run } = await setUp([tool('find', { inputSchema: { type: 'object', properties } })]);
  expect((await run({ permission: ['p'] })).notes).toEqual([]);
  expect(parse(project.read('tools/site/find.tool.yml')).inputSchema.properties.filter.default).toEqual({});
  expect(statuses(await run({ check: true }))).toEqual({ find: 'unchanged' });
});

test('an empty `required` is no drift, and import is advised only where it would help', async () => {
  const { run, site, edit } = await setUp([tool('a', { inputSchema: { type: 'object' } })]);
  await run();
  site.tools = [tool('a', { inputSchema: { type: 'object', required: [] } })];
  expect(statuses(await run({ check: true }))).toEqual({ a: 'unchanged' });
  site.tools = [tool('a')];
  expect((await run({ check: true })).notes).toEqual([expect.stringContaining('toolwright import site')]);
  edit('tools/site/a.tool.yml', 'Does a.', 'Mine.');
  expect(await run({ check: true })).toMatchObject({ tools: [{ status: 'changed' }], notes: [] });
});

test.each([
  ['site', 'site/a'],
  ['site/cms', 'site/cms/a'],
  ['sites', 'site/sites/a'],
  [undefined, 'site/a'],
])('under the mount `site`, the prefix %s gives %s', async (prefix, path) => {
  const { run } = await setUp([tool('a')], { config: { sources: [{ path: 'tools', mount: 'site' }] } });
  expect((await run({ prefix })).tools).toMatchObject([{ status: 'created', path }]);
});

test('new tools join earlier ones whose ids repeat the mount', async () => {
  const { run, site, edit } = await setUp([tool('a')], { config: { sources: [{ path: 'tools', mount: 'other' }] } });
  await run({ prefix: 'site' });
  edit('toolwright.config.json', 'other', 'site');
  site.tools = [tool('a'), tool('b')];
  expect((await run({ prefix: 'site' })).tools.map(({ path }) => path)).toEqual(['site/site/a', 'site/site/b']);
});

test('a second import updates untouched files, wherever they are now, and no others', async () => {
  const names = ['crlf', 'edited', 'gone', 'goneEdited', 'moved', 'off', 'same'];
  const { project, run, site, edit } = await setUp(names.map((name) => tool(name)));
  await run({ prefix: 'cms', permission: ['use site'] });
  edit('tools/site/crlf.tool.yml', /\n/g, '\r\n');
  edit('tools/site/edited.tool.yml', 'id: cms/edited', 'id: mine');
  edit('tools/site/goneEdited.tool.yml', /$/, '# Mine.\n');
  edit('tools/site/off.tool.yml', 'enabled: true', 'enabled: false');
  for (const name of ['moved', 'off']) {
    renameSync(join(project.root, `tools/site/${name}.tool.yml`), join(project.root, `tools/${name}.tool.yml`));
  }
  const edited = project.read('tools/site/edited.tool.yml');
  site.tools = [
    ...['edited', 'moved', 'off', 'new'].map((name) => tool(name, { description: 'New.' })),
    tool('same'),
    tool('crlf'),
  ];

  const report = await run();
  expect(statuses(report)).toEqual({
    crlf: 'unchanged',
    edited: 'edited',
    gone: 'removed',
    goneEdited: 'removed',
    moved: 'updated',
    new: 'created',
    off: 'disabled',
    same: 'unchanged',
  });
  expect(report.tools.find(({ name }) => name === 'edited').changes).toEqual(['description']);
  expect(project.read('tools/site/edited.tool.yml')).toBe(edited);
  expect(parse(project.read('tools/moved.tool.yml'))).toMatchObject({
    id: 'cms/moved',
    description: 'New.',
    permission: 'use site',
  });
  expect(parse(project.read('tools/site/new.tool.yml'))).toMatchObject({ id: 'cms/new', permission: 'use site' });

  expect(statuses(await run({ prune: true }))).toMatchObject({ gone: 'deleted', goneEdited: 'removed' });
  expect(readdirSync(join(project.root, 'tools/site')).sort()).toEqual(
    ['crlf', 'edited', 'goneEdited', 'new', 'same'].map((name) => `${name}.tool.yml`),
  );
});

test('takes neither the name nor the file of a tool that is already there', async () => {
  const own = 'id: ping\ndescription: Mine.\nhttp: { method: GET, url: "https://example.com" }\n';
  const files = { 'api/site/echo.tool.yml': `${own}defaultConfiguration: { enabled: true }\n` };
  const config = { sources: [{ path: 'api', mount: 'eu' }] };
  const { project, run } = await setUp([tool('echo'), tool('ping')], { files, config });
  expect((await run()).tools).toMatchObject([
    { path: 'eu/echo', file: 'api/site/echo-2.tool.yml' },
    { path: expect.stringMatching(/^eu\/ping_\w{8}$/) },
  ]);
  expect(project.read('api/site/echo.tool.yml')).toBe(files['api/site/echo.tool.yml']);
});

test('adds only the derived tools to a Drupal module, and checks its plugins for drift', async () => {
  const plugin = String.raw`<?php
namespace Drupal\acme\Plugin\mcp_server\Tool;
use Drupal\Core\StringTranslation\TranslatableMarkup;
use Drupal\mcp_server\Attribute\Tool;
use Drupal\mcp_server\Plugin\ToolPluginBase;
#[Tool(id: 'flush', label: new TranslatableMarkup('Flush'), description: new TranslatableMarkup('Flushes.'))]
class Flush extends ToolPluginBase {
  protected function defaultConfiguration(): array { return ['enabled' => TRUE]; }
  function execute($arguments, $gateway): mixed { return NULL; }
}`;
  const files = {
    'modules/acme/acme.info.yml': 'name: Acme',
    'modules/acme/src/Plugin/mcp_server/Tool/Flush.php': plugin,
  };
  const config = { sources: [{ path: 'modules', mount: 'site', upstream: 'site' }] };
  const flush = {
    name: 'flush',
    title: 'Flush',
    description: 'Flushes.',
    inputSchema: { type: 'object', properties: {} },
  };
  const { run, site } = await setUp([flush, tool('view__news')], { files, config });
  expect(statuses(await run())).toEqual({ flush: 'defined', view__news: 'created' });
  expect(statuses(await run({ check: true }))).toEqual({ flush: 'unchanged', view__news: 'unchanged' });
  site.tools[0] = { ...flush, description: 'Deployed later.' };
  expect((await run({ check: true })).tools[0]).toMatchObject({ status: 'changed', file: Object.keys(files)[1] });
});

test('says so when the manifests will not be compiled, or will not compile', async () => {
  const { run, site } = await setUp([tool('a')], { config: { sources: ['not/yet'] } });
  expect((await run({ out: 'elsewhere' })).notes[0]).toContain('Add elsewhere to `sources`');
  site.tools = [tool('a', { inputSchema: { type: 'object', properties: { a: { type: 'text' } } } })];
  expect((await run()).notes.at(-1)).toContain('The project now has 1 error');
});

test('writes nothing for a list without end, or beside a manifest that cannot be read', async () => {
  const { project, run, site } = await setUp([tool('a')]);
  site.cursor = '0';
  await expect(run()).rejects.toThrow('repeats a page');
  project.write({ 'tools/a.tool.yml': 'id: a\nupstream: site\ndescription: [' });
  await expect(run()).rejects.toThrow('tools/a.tool.yml');
  expect(existsSync(join(project.root, 'tools/site'))).toBe(false);
});

test('--check reports each kind of drift, writes nothing, and exits with 1', async () => {
  const names = ['described', 'gone', 'hinted', 'reordered', 'retyped'];
  const { project, run, site } = await setUp(names.map((name) => tool(name)));
  await run();
  const text = { type: 'string' };
  site.tools = [
    tool('described', { description: 'Other.' }),
    tool('hinted', { annotations: { destructiveHint: false } }),
    tool('reordered', { inputSchema: { required: ['b', 'a'], properties: { b: text, a: text }, type: 'object' } }),
    tool('retyped', { inputSchema: { ...inputSchema, definitions: { text: { type: 'number' } } }, outputSchema: {} }),
    tool('new\x1b[2J\n::error::\u202e'),
  ];
  expect(await project.run(['import', 'site', '--check'])).toEqual({
    code: 1,
    stderr: '',
    stdout: `changed  described           tools/site/described.tool.yml  (description)
changed  hinted              tools/site/hinted.tool.yml  (hints.destructive)
added    new<U+001B>[2J<U+000A>::error::<U+202E>
changed  retyped             tools/site/retyped.tool.yml  (inputSchema.properties.a.type, outputSchema)
removed  gone                tools/site/gone.tool.yml

site: 1 added, 3 changed, 1 removed, 1 unchanged.
Run \`toolwright import site\` to bring untouched manifests up to date.
`,
  });
  expect(readdirSync(join(project.root, 'tools/site'))).toHaveLength(5);

  site.tools = names.map((name) => tool(name, { description: 'Other.' }));
  const { code, stdout } = await project.run(['import', 'site', '--check', '--ignore', 'description', '--json']);
  expect([code, JSON.parse(stdout).tools.map(({ status }) => status)]).toEqual([0, names.map(() => 'unchanged')]);
});

test('a credential that the server echoes stays out of the manifests', async () => {
  const token = 'site-secret-value';
  const properties = { default: { type: 'string', default: token, description: `Default: ${token}` } };
  const echo = tool('echo', { description: `Uses ${token}.`, inputSchema: { type: 'object', properties } });
  const { project, site } = await setUp([echo], { headers: { Authorization: 'Bearer ${SITE_TOKEN}' } });
  expect(await project.run(['import', 'site'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('SITE_TOKEN'),
  });
  expect((await project.spawn(['import', 'site'], { env: { SITE_TOKEN: token } })).code).toBe(0);
  expect(site.requests[0].headers.authorization).toBe(`Bearer ${token}`);
  const manifest = parse(project.read('tools/site/echo.tool.yml'));
  expect(manifest.description).toBe('Uses ${SITE_TOKEN}.');
  expect(manifest.inputSchema.properties).toEqual({
    default: { type: 'string', description: 'Default: ${SITE_TOKEN}' },
  });
});

test('explains a wrong name, a wrong flag, and a command that fails', async () => {
  const command = [process.execPath, '-e', 'console.error("No such account"); process.exit(1)'];
  const { root } = createProject({ 'toolwright.config.json': { upstreams: { drush: { command } } } });
  await expect(runImport({ root, upstream: 'drash' })).rejects.toThrow('Did you mean `drush`?');
  await expect(runImport({ root, upstream: 'drush', prefix: '../up' })).rejects.toThrow('--prefix has a `..` segment');
  await expect(runImport({ root, upstream: 'drush' })).rejects.toThrow('"drush" exited.\n  | No such account');
});
