import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { resourceAt } from '../../support/content.js';
import { gatewayOf } from '../../support/gateway.js';
import { ERAS } from '../../support/mcp.js';
import { hear, lookOften, until } from './notice-cases.js';

lookOften();

const root = mkdtempSync(join(tmpdir(), 'toolwright-files-'));
afterAll(() => rmSync(root, { recursive: true }));
const files = {
  'outside.md': 'private',
  'pages-private/a.md': 'private',
  'pages/.env': 'private',
  'pages/.md': 'private',
  'pages/.git/config': 'private',
  'pages/a\\b.md': 'private',
  'pages/intro.md': '\uFEFF# Intro',
  'pages/50%25.md': 'Percent',
  'pages/guide/start.md': 'Start',
  'pages/logo.png': Buffer.of(0x89, 0x50),
  'pages/latin.txt': Buffer.of(0xe9),
  'pages/main.ts': 'export {};',
  'pages/doc': 'No ending',
  'pages/large.md': 'x'.repeat(101),
};
for (const [name, bytes] of Object.entries(files)) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), bytes);
}
const links = {
  'out.md': '../outside.md',
  up: '..',
  near: '../pages-private',
  'env.md': '.env',
  'same.md': 'intro.md',
};
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, 'pages', name));
execFileSync('mkfifo', [join(root, 'pages/pipe.md')]);

const fileAt = (path, uri, folder, ...file) => resourceAt(path, uri, { provider: { kind: 'file', folder, file } });
const resources = [
  fileAt('page', 'page://{slug}', 'pages', { variable: 'slug' }, '.md'),
  fileAt('any', 'any://{+path}', pathToFileURL(join(root, 'pages')), { variable: 'path', isPath: true }),
  fileAt('linked', 'linked://one', 'pages', 'out.md'),
  fileAt('lost', 'lost://one', 'pages', 'lost.md'),
];
const { http, logs } = gatewayOf([], { registry: { resources }, directory: root, limits: { maxResponseBytes: 100 } });
const read = (uri) => http('~read', { body: { uri } });

test.each([
  ['page://intro', { mimeType: 'text/markdown', text: '# Intro' }],
  ['page://same', { mimeType: 'text/markdown', text: '# Intro' }],
  ['page://50%2525', { mimeType: 'text/markdown', text: 'Percent' }],
  ['any://guide/start.md', { mimeType: 'text/markdown', text: 'Start' }],
  ['any://logo.png', { mimeType: 'image/png', blob: 'iVA=' }],
  ['any://main.ts', { mimeType: 'text/typescript', text: 'export {};' }],
  ['any://doc', { mimeType: 'text/plain', text: 'No ending' }],
  ['any://latin.txt', { mimeType: 'text/plain', blob: '6Q==' }],
  ['linked://one', { mimeType: 'text/markdown', text: 'private' }],
])('%s is read', async (uri, expected) => {
  expect((await read(uri)).body.contents).toEqual([{ uri, ...expected }]);
});

test.each([
  'page://missing',
  'page://..%2Foutside',
  'page://%2E%2E%2Foutside',
  'page://%252E%252E%252Foutside',
  'page://guide%2Fstart',
  'page://a%5Cb',
  'page://intro.md%00',
  'page://out',
  'page://env',
  'page://pipe',
  `page://${'x'.repeat(300)}`,
  'any://../outside.md',
  'any://guide/../../outside.md',
  'any://guide/../intro.md',
  `any://${root}/outside.md`,
  'any://up/outside.md',
  'any://near/a.md',
  'any://.env',
  'any://.git/config',
  'any://guide',
  'any://intro.md/x',
])('%s is not found', async (uri) => {
  const { status, body } = await read(uri);
  expect([status, body.code]).toEqual([404, 'not_found']);
});

test('an empty variable cannot name a hidden file', async () => {
  expect((await http('page/~read', { body: { slug: '' } })).status).toBe(404);
});

test('a file over the limit is refused', async () => {
  expect((await read('page://large')).body.message).toBe('The resource is larger than the limit of 100 bytes.');
});

test('a named file that is gone is a fault, and only the log has its path', async () => {
  const { status, body } = await read('lost://one');
  expect([status, body.message.includes(root)]).toEqual([500, false]);
  expect(logs.at(-1).cause).toContain('lost.md');
});

test.each(ERAS)('a %s subscriber hears when a file that it may read is edited, made or deleted', async (era) => {
  const write = (name) => {
    writeFileSync(join(root, 'draft'), String(performance.now()));
    renameSync(join(root, 'draft'), join(root, name));
  };
  const [edited, made] = [`edited-${era}`, `made-${era}`];
  const { connect } = gatewayOf([], { registry: { resources }, directory: root });
  const uris = ['page://out', 'any://.env', 'page://intro', `page://${edited}`, `page://${made}`];
  const { heard } = await hear(era, await connect(era), uris);
  for (const name of ['outside.md', 'pages/.env', `pages/${edited}.md`]) write(name);
  await until(() => expect(heard).toEqual([`page://${edited}`]));
  write(`pages/${edited}.md`);
  await until(() => expect(heard).toHaveLength(2));
  write(`pages/${made}.md`);
  await until(() => expect(heard).toHaveLength(3));
  rmSync(join(root, `pages/${edited}.md`));
  await until(() => expect(heard).toEqual([edited, edited, made, edited].map((name) => `page://${name}`)));
});
