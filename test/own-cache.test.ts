import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { keep, recall } from '../generator/own-cache.js';
import { repository, temporaryDirectory } from './support/project.js';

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

test('a damaged file is not used', () => {
  const { name, file } = keptFrom(Infinity);
  writeFileSync(file, readFileSync(file, 'utf8').replace('from one', 'from two'));
  expect(recall(name)).toBeUndefined();
});
