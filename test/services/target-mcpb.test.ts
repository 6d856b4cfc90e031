import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getMcpConfigForManifest } from '@anthropic-ai/mcpb';
import { beforeAll, expect, test } from 'vitest';
import { buildFor, settingsProject } from '../commands/build/target-project.js';
import { connectStdio, ERAS, textOf } from '../support/mcp.js';
import { repository, runNode, temporaryDirectory } from '../support/project.js';

const mcpb = (...args) => runNode([join(repository, 'node_modules/.bin/mcpb'), ...args]);
const project = settingsProject({ 'dist/private-notes.txt': 'mine' });
const bundle = join(project.root, 'dist/notes.mcpb');
const extensionPath = join(temporaryDirectory(), 'Application Support');
const REQUIRED = { API_TOKEN: 'abcdefgh', STATUS_URL: 'https://example.com' };
let manifest;

/** Starts the server with the command that the official library makes of a user's answers. */
async function open(era, userConfig) {
  const options = { manifest, extensionPath, userConfig, systemDirs: {}, pathSeparator: '/' };
  const { args, env } = await getMcpConfigForManifest(options);
  const client = await connectStdio(era, args, { env, cwd: '/' });
  return { ...client, args, settings: JSON.parse(textOf(await client.call('settings', {}))) };
}

beforeAll(async () => {
  await buildFor('mcpb', project);
  expect((await mcpb('unpack', bundle, extensionPath)).code).toBe(0);
  manifest = JSON.parse(readFileSync(join(extensionPath, 'manifest.json'), 'utf8'));
});

test('the official validator accepts the manifest, in which secrets are sensitive', async () => {
  const { code, stdout } = await mcpb('validate', join(extensionPath, 'manifest.json'));
  expect([code, stdout]).toEqual([0, expect.stringContaining('passes')]);
  expect(manifest).toMatchObject({ name: 'acme-notes', version: '1.2.3', author: { name: 'Acme' } });
  const sensitive = Object.keys(manifest.user_config).filter((key) => manifest.user_config[key].sensitive);
  expect(sensitive).toEqual(Object.keys(REQUIRED));
  expect(readFileSync(bundle).includes('private-notes.txt')).toBe(false);
});

test('a setting that is left empty is unset, and not its placeholder', async () => {
  const client = await open(ERAS[0], REQUIRED);
  expect(client.args.at(-1)).toBe('${user_config.TOOLWRIGHT_ARGUMENTS}');
  expect(client.settings).toEqual({ pageSize: 20, readOnly: false, tags: [], args: [], tokenLength: 8 });
  expect(textOf(await client.call('motto', {}))).toBe('Write it down.');
  expect(await client.names()).not.toContain('purge');
});

test('every kind of setting reaches the server, and no secret is on its command line', async () => {
  const answers = {
    Folder: ['/my notes', '--port'],
    Region: 'us',
    'Page size': 5,
    'Read only': true,
    Tags: 'a,b',
    'Allow "purge notes"': true,
  };
  const chosen = Object.entries(manifest.user_config).flatMap(([key, { title }]) =>
    title in answers ? [[key, answers[title]]] : [],
  );
  const client = await open(ERAS[1], { ...REQUIRED, ...Object.fromEntries(chosen) });
  expect(client.settings).toEqual({
    ...{ region: 'us', pageSize: 5, readOnly: true, tags: ['a', 'b'] },
    ...{ args: answers.Folder, tokenLength: 8 },
  });
  expect(textOf(await client.call('purge', {}))).toBe('purged');
  expect(client.args.join()).not.toContain(REQUIRED.API_TOKEN);
});

test('another folder, at another time and in another time zone, gives the same bytes', async () => {
  const twin = settingsProject();
  const built = await twin.spawn(['build', '--no-typecheck', '--target', 'mcpb'], { env: { TZ: 'Pacific/Auckland' } });
  expect(built.code).toBe(0);
  expect(readFileSync(join(twin.root, 'dist/notes.mcpb')).equals(readFileSync(bundle))).toBe(true);
});
