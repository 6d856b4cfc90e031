import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { sourcesOf } from '../generator/commands/build/own-code.js';
import { keep, recall } from '../generator/own-cache.js';
import { repository, temporaryDirectory, writeFiles } from './support/project.js';

function keptFrom(readSince) {
  const [name, source] = [`test-${randomUUID()}`, join(temporaryDirectory(), 'source.js')];
  const file = join(repository, '.cache', name);
  onTestFinished(() => rmSync(file, { force: true }));
  writeFileSync(source, 'one');
  keep(name, [source], readSince, () => Buffer.from('made\nfrom one'));
  return { name, source, file };
}

test('what was kept is gone once a source is rewritten, even with the same size and modification time', async () => {
  const { name, source } = keptFrom(Infinity);
  expect(String(recall(name))).toBe('made\nfrom one');
  const { atime, mtime } = statSync(source);
  // Past one tick of the file system's clock.
  await sleep(20);
  writeFileSync(source, 'two');
  utimesSync(source, atime, mtime);
  expect(recall(name)).toBeUndefined();
});

test('nothing is kept if a source changed while it was being read', () => {
  expect(recall(keptFrom(0).name)).toBeUndefined();
});

test.each([
  ['its link is moved, as by pnpm', 'node_modules/library'],
  ['a nearer one is installed', 'node_modules/gateway/node_modules/library'],
])('a kept bundle is gone when the old version of a package stays, and %s', async (_how, link) => {
  const [root, name] = [temporaryDirectory(), `test-${randomUUID()}`];
  onTestFinished(() => rmSync(join(repository, '.cache', name), { force: true }));
  const version = (folder) => ({ [`${folder}/package.json`]: {}, [`${folder}/index.js`]: '' });
  const entry = 'node_modules/gateway/index.js';
  writeFiles(root, {
    ...version('old'),
    [entry]: "require('library');",
    'node_modules/gateway/node_modules/.keep': '',
  });
  symlinkSync(join(root, 'old'), join(root, 'node_modules/library'));
  const options = { absWorkingDir: repository, bundle: true, write: false, metafile: true };
  const { metafile } = buildSync({ ...options, entryPoints: [join(root, entry)] });
  keep(name, sourcesOf(metafile.inputs), Infinity, () => Buffer.from('old'));
  await sleep(20);
  writeFiles(root, version('new'));
  expect(String(recall(name))).toBe('old');
  rmSync(join(root, link), { force: true });
  symlinkSync(join(root, 'new'), join(root, link));
  expect(recall(name)).toBeUndefined();
});

test('a damaged file is not used', () => {
  const { name, file } = keptFrom(Infinity);
  writeFileSync(file, readFileSync(file, 'utf8').replace('from one', 'from two'));
  expect(recall(name)).toBeUndefined();
});
