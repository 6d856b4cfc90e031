import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createProject, temporaryDirectory } from '../support/project.js';
import { describeEncryption } from './encryption-cases.js';
import { newStoreKey, open } from './support.js';
import { describeUpgrade } from './upgrade-cases.js';

const newLocation = () => join(temporaryDirectory(), 'store.db');

// In another process, since closing a file would drop the locks that SQLite holds on it in this one.
const READ_FILES =
  "for (const end of ['', '-wal', '-shm']) process.stdout.write(fs.readFileSync(process.argv[1] + end))";
const filesOf = (file) =>
  execFileSync(process.execPath, ['-e', READ_FILES, file], { encoding: 'latin1', maxBuffer: 1 << 26 });

describeEncryption({ newLocation, filesOf });
describeUpgrade(newLocation);

it.each([
  ['', /is empty/],
  ['hunter2', /^TOOLWRIGHT_STORE_KEY must be 32 bytes as base64.*it has 7\. Make one with/],
  [`${newStoreKey()},${'ab'.repeat(32)}`, /^Key 2 of TOOLWRIGHT_STORE_KEY.*it has 64/],
])('refuses a key that is none, before it makes a store', async (key, message) => {
  const location = newLocation();
  const error = await open(location, key).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'UsageError', message: expect.stringMatching(message) });
  expect(error.message).not.toMatch(/hunter2|abab/);
  expect(existsSync(location)).toBe(false);
});

it('takes its keys from the variable, or from a file as an editor saves it', async () => {
  const [old, fresh] = [newStoreKey(), newStoreKey()];
  const project = createProject({ keys: `\uFEFF${fresh}\r\n${old}\r\n` });
  const list = (env) => project.run(['keys', 'list'], { env });
  await project.run(['keys', 'create', 'agent'], { env: { TOOLWRIGHT_STORE_KEY: old } });
  expect(await list({})).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: Cannot open .* is encrypted/),
  });
  await project.run(['migrate'], { env: { TOOLWRIGHT_STORE_KEY_FILE: 'keys' } });
  for (const env of [{ TOOLWRIGHT_STORE_KEY_FILE: 'keys' }, { TOOLWRIGHT_STORE_KEY: fresh }]) {
    expect(await list(env)).toMatchObject({ code: 0, stdout: expect.stringContaining('agent') });
  }
});

it('is encrypted, or given a new key, by `migrate` and by no other command', async () => {
  const [location, old, fresh] = [newLocation(), newStoreKey(), newStoreKey()];
  const project = createProject();
  for (const [present, key] of [
    [undefined, old],
    [old, `${fresh},${old}`],
  ]) {
    const running = await open(location, present);
    const run = (...words) => project.run([...words, '--store', location], { env: { TOOLWRIGHT_STORE_KEY: key } });
    for (const words of [['keys', 'create', 'a'], ['keys', 'list'], ['unmount', '/'], ['mounts'], ['audit']]) {
      expect((await run(...words)).code).toBe(0);
    }
    expect(await running.unmounted()).toEqual(['']);
    expect((await run('migrate')).stdout).toBe('The store is up to date, and it is encrypted.\n');
    await expect(running.unmounted()).rejects.toThrow(/can no longer use the store/);
  }
});
