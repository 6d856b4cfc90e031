// With Node's rules for Windows in place of this system's.
import { expect, onTestFinished, test, vi } from 'vitest';
import { packageAround } from '../../generator/commands/build/installed.js';
import { isInside, portablePath } from '../../generator/source/paths.js';
import { expand } from '../../runtime/shared/variables.js';

vi.mock('node:path', async (original) => (await original()).win32);

test.each([
  ['C:\\app', 'C:\\app\\tools\\a.ts', true],
  ['C:\\app', 'C:/app/tools/a.ts', true],
  ['c:\\App', 'C:\\app\\a.ts', true],
  ['C:\\', 'C:\\app', true],
  ['\\\\host\\share\\app', '//host/share/app/a.ts', true],
  ['C:\\app', 'C:\\application', false],
  ['C:\\app', 'D:\\app\\a.ts', false],
  ['C:\\app', 'C:\\app\\..\\a.ts', false],
])('%s holds %s: %s', (folder, path, expected) => {
  expect(isInside(folder, path)).toBe(expected);
});

test('paths in generated code and reports have forward slashes', () => {
  expect(portablePath('c:\\app\\generated', 'C:/app/tools/a.ts')).toBe('../tools/a.ts');
});

test('an installed package is found by its backslashes', () => {
  expect(packageAround('C:\\app\\node_modules\\@acme\\db\\lib\\a.js')).toBe('C:\\app\\node_modules\\@acme\\db');
});

test('the case of a variable matters everywhere but on Windows', () => {
  const env = { Path: 'C:\\bin' };
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  const on = (value) => Object.defineProperty(process, 'platform', { value }) && expand('${PATH}', env);
  expect([on('win32'), on('darwin')]).toEqual(['C:\\bin', '${PATH}']);
});
