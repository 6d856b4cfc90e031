import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runImport } from '../../../generator/commands/import/run.js';
import { outcomesOf } from '../../../generator/commands/import/summary.js';
import { compile } from '../../../generator/compile.js';
import { startContentSite } from '../../providers/support/remote.js';
import { MANIFEST } from '../../support/compile.js';
import { ERAS } from '../../support/mcp.js';
import { createProject } from '../../support/project.js';
import { serveProject } from '../../support/serve.js';

const BOTH = { with: ['resources', 'prompts'] };
const statuses = (report) => Object.fromEntries(outcomesOf(report).map(({ name, status }) => [name, status]));
const home = { uri: 'docs://home', name: 'Home page', mimeType: 'text/html' };
const review = { name: 'review', description: 'Reviews.', arguments: [{ name: 'code', required: true }] };

/** With no `tools`, the site does not know `tools/list`. */
async function setUp(lists, files) {
  const site = await startContentSite({
    ...(lists.tools && { 'tools/list': () => ({ tools: lists.tools }) }),
    'resources/list': () => ({ resources: lists.resources ?? [] }),
    ...(lists.templates && { 'resources/templates/list': () => ({ resourceTemplates: lists.templates }) }),
    'prompts/list': () => ({ prompts: lists.prompts ?? [] }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: '<p>', _meta: { ui: { prefersBorder: true } } }] }),
  });
  const project = createProject({ 'toolwright.config.json': { upstreams: { site: { url: site.url } } }, ...files });
  const run = (options) => runImport({ root: project.root, upstream: 'site', ...options });
  return { project, run, files: () => readdirSync(join(project.root, 'tools/site')).sort() };
}

test('a pipeline that does not ask for resources and prompts gets none, and sees no drift', async () => {
  const { run, files, project } = await setUp({ tools: [{ name: 'review' }], resources: [home], prompts: [review] });
  const first = await run({ prefix: 'site', permission: ['use site'] });
  expect(first).toEqual({
    upstream: 'site',
    tools: [expect.objectContaining({ status: 'created' })],
    notes: [expect.stringContaining('--with resources --with prompts')],
  });
  expect(statuses(await run({ check: true }))).toEqual({ review: 'unchanged' });
  expect(files()).toEqual(['review.tool.yml']);

  const { prompts } = await run({ with: ['prompts'] });
  expect(parse(project.read(prompts[0].file))).toMatchObject({
    id: expect.stringMatching(/^site\/review_\w{8}$/),
    upstreamName: 'review',
    permission: 'use site',
  });
  expect(Object.keys(await run())).toEqual(['upstream', 'tools', 'prompts', 'notes']);
  await expect(run({ with: ['tools'] })).rejects.toThrow('--with takes');
});

test('a server with no tools imports, and later imports keep edits', async () => {
  const lists = { resources: [home, { uri: 'docs://old', name: 'old' }], prompts: [review, { name: 'off' }] };
  const { run, files, project } = await setUp(lists);
  expect((await run({ ...BOTH, permission: ['p'] })).notes).toEqual([]);
  const edit = (name, from, to) =>
    project.write({ [`tools/site/${name}`]: project.read(`tools/site/${name}`).replace(from, to) });
  edit('Home_page.resource.yml', 'description: Home page', 'description: Mine');
  edit('off.prompt.yml', 'enabled: true', 'enabled: false');
  lists.resources = [home, { uri: 'docs://new', name: 'new' }];
  lists.prompts[0] = { ...review, arguments: [{ name: 'code' }] };
  const drift = await run({ check: true });
  expect(statuses(drift)).toMatchObject({ 'docs://new': 'added', 'docs://old': 'removed', off: 'disabled' });
  expect(drift.prompts[1].changes).toEqual(['arguments.code.required']);
  expect(statuses(await run({ prune: true }))).toEqual({
    'docs://home': 'edited',
    'docs://new': 'created',
    'docs://old': 'deleted',
    off: 'disabled',
    review: 'updated',
  });
  expect(files()).toEqual(['Home_page.resource.yml', 'new.resource.yml', 'off.prompt.yml', 'review.prompt.yml']);
  expect(parse(project.read('tools/site/new.resource.yml')).permission).toBe('p');
});

test('whatever a server lists, the project compiles', async () => {
  const templates = ['docs://p/{id}', 'docs://p/{+path}', 'docs://q{/a*}'].map((uriTemplate) => ({ uriTemplate }));
  const odd = { name: 'x', mimeType: 'text', size: -1, annotations: { priority: 7, lastModified: 'today' } };
  const resources = ['docs://p/1', 'docs://a b', 'docs://mine', 'docs://x', 'docs://x', 'docs://y', 7].map((uri) => ({
    ...odd,
    uri,
  }));
  const prompts = [
    { name: 'a b', arguments: [{ name: 'n', title: null }, { name: 'n' }, {}] },
    { name: 'x', arguments: null },
  ];
  const mine = { ...MANIFEST, id: 'mine', uri: 'docs://mine', file: 'mine.txt' };
  const { run, project } = await setUp(
    { templates, resources, prompts },
    { 'tools/mine.resource.json': mine, 'tools/mine.txt': '' },
  );
  const report = await run({ ...BOTH, permission: ['p'] });
  const named = (wanted) => report.resources.filter(({ status }) => status === wanted).map(({ name }) => name);
  expect(named('created')).toEqual(['docs://p/{id}', 'docs://x', 'docs://y']);
  expect(named('skipped')).toEqual(['docs://mine', 'docs://p/{+path}', 'docs://q{/a*}', 'docs://a b', 'docs://x', '']);
  const { entries, diagnostics } = await compile({ root: project.root });
  expect(diagnostics).toEqual([]);
  expect(entries.filter(({ upstreamList }) => upstreamList).map(({ uri }) => uri)).toEqual(['docs://p/{id}']);
  expect(new Set(outcomesOf(await run({ check: true })).map(({ status }) => status))).toEqual(
    new Set(['unchanged', 'skipped']),
  );
});

test("a tool's App is imported even if the server does not list it", async () => {
  const _meta = { ui: { resourceUri: 'ui://site/view.html' } };
  const { run, project } = await setUp({ tools: [{ name: 'show', _meta }] });
  await run({ with: ['resources'], permission: [] });
  const { client, list } = await (await serveProject(project)).connect(ERAS[0]);
  expect((await list()).find(({ name }) => name === 'show')._meta).toEqual(_meta);
  expect((await client.readResource({ uri: _meta.ui.resourceUri })).contents).toEqual([
    { uri: _meta.ui.resourceUri, text: '<p>', _meta: { ui: { prefersBorder: true } } },
  ]);
});
