import { expect, test } from 'vitest';
import { Secrets } from '../../runtime/providers/remote/secrets.js';
import { expand, missingVariables } from '../../runtime/shared/variables.js';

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
