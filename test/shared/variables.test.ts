import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Secrets } from '../../runtime/providers/remote/secrets.js';
import { expand, missingVariables, readSecret } from '../../runtime/shared/variables.js';
import { temporaryDirectory, writeFiles } from '../support/project.js';

test('warns once for each unset variable, naming what needs it', () => {
  const registry = {
    upstreams: [
      { name: 'site', url: '${SET}/mcp', headers: { Authorization: 'Bearer ${SHARED}' } },
      { name: 'local', command: ['run', '${EMPTY}'], env: { A: '${constructor}' } },
    ],
    tools: [
      { path: 'a', provider: { kind: 'http', url: '${SET}/{id}?key=${SHARED}' } },
      { path: 'b', provider: { kind: 'handler' } },
    ],
  };
  expect(missingVariables(registry, { SET: 'x', EMPTY: '' })).toEqual([
    expect.stringContaining('SHARED is not set, so the upstream "site" and 1 more are unavailable'),
    expect.stringContaining('constructor is not set, so the upstream "local" is unavailable'),
  ]);
});

test('a value is text, not another template', () => {
  expect(expand('${A} $B {c}', { A: '$& ${B}', B: 'no' })).toBe('$& ${B} $B {c}');
});

test('redacts values as servers echo them, short ones as whole words, and before cutting', () => {
  const headers = { Authorization: '${AUTH}', 'X-Api-Key': 'written-in-full', Accept: 'text/plain' };
  const secrets = new Secrets(
    { url: 'https://${REGION}.example', headers },
    { AUTH: 'Bearer a/b+cdefgh\n', REGION: 'eu' },
  );
  expect(secrets.quote('a\\/b+cdefgh a%2Fb%2Bcdefgh\nwritten-in-full text/plain queue eu')).toBe(
    '${AUTH} ${AUTH} [redacted] text/plain queue ${REGION}',
  );
  expect(secrets.quote(`${'x'.repeat(995)}a/b+cdefgh`)).not.toContain('a/b');
});

test('NAME_FILE stands in for NAME, is redacted like it, and says why it cannot', () => {
  const folder = temporaryDirectory();
  writeFiles(folder, { token: '\uFEFFfrom-the-file\r\n', empty: '\n', wide: Buffer.from('\uFEFFa', 'utf16le') });
  const env = { A_FILE: join(folder, 'token'), LOG: 'debug', LOG_FILE: join(folder, 'token') };
  expect(expand('${A} ${LOG}', env)).toBe('from-the-file debug');
  expect(new Secrets({ url: 'https://x.example/${A}' }, env).quote('bad from-the-file')).toBe('bad ${A}');
  expect(readSecret(env, 'A')).toBe('from-the-file');
  expect(() => readSecret(env, 'LOG')).toThrow('Both LOG and LOG_FILE are set');

  const registry = { upstreams: [{ name: 'site', url: '${A}' }], tools: [] };
  expect(missingVariables(registry, env)).toEqual([]);
  const problems = { empty: 'is empty', wide: 'is not UTF-8 text', hunter2: 'cannot be read (ENOENT)' };
  for (const [name, problem] of Object.entries(problems)) {
    expect(missingVariables(registry, { A_FILE: join(folder, name) })).toEqual([
      `The file that A_FILE names ${problem}, so the upstream "site" is unavailable. Set it and restart the gateway.`,
    ]);
  }
});
