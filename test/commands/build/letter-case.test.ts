// dist/ on a disk that ignores case, as those of Windows and macOS do.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeDist } from '../../../generator/commands/build/dist.js';
import { temporaryDirectory, writeFiles } from '../../support/project.js';
import { snapshot } from './support.js';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  const { basename, dirname, join } = await import('node:path');
  const onDisk = (path) => {
    if (typeof path !== 'string' || fs.existsSync(path)) return path;
    const [folder, name] = [onDisk(dirname(path)), basename(path)];
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return join(folder, names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name);
  };
  const byPath = 'statSync readFileSync readdirSync rmSync rmdirSync mkdirSync writeFileSync existsSync'.split(' ');
  return {
    ...fs,
    ...Object.fromEntries(byPath.map((name) => [name, (path, ...rest) => fs[name](onDisk(path), ...rest)])),
    renameSync: (from, to) => fs.renameSync(onDisk(from), onDisk(to)),
  };
});

// The tests' set-up has loaded some of the source with the real disk.
vi.hoisted(() => vi.resetModules());

const only = (name, text) => new Map([[name, { bytes: Buffer.from(text) }]]);

test.each([
  ['files/note.txt', 'same'],
  ['files/note.txt', 'edited'],
  ['files/pages/Note.txt', 'same'],
])('a file that is renamed to %s and is the %s is still shipped', (name, text) => {
  const dist = temporaryDirectory();
  writeDist(dist, only(name.includes('pages') ? 'files/Pages/Note.txt' : 'files/Note.txt', 'same'));
  writeDist(dist, only(name, text));
  expect(snapshot(dist)).toEqual({ '.toolwright-build.json': expect.any(String), [join(name)]: text });
});

test("the user's own file is not replaced under another spelling", () => {
  const dist = temporaryDirectory();
  writeFiles(dist, { dockerfile: 'mine' });
  expect(() => writeDist(dist, only('Dockerfile', 'built'))).toThrow('was not built by Toolwright');
  expect(snapshot(dist)).toEqual({ dockerfile: 'mine' });
});
