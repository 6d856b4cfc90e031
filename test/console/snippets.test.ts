import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandUri } from '../../runtime/console/browser/calls/request.js';
import { asClientCall, asCurl } from '../../runtime/console/browser/calls/snippets.js';
import { clientSettings } from '../../runtime/console/browser/pages/client-settings.js';

const destination = { base: "http://localhost/it's/", needsKey: true };
const tool = { kind: 'tool', path: 'a/b' };
const text = fc.string({ unit: fc.constantFrom(...'\'"\\$`!\n\r\0\x1b\x85\u202e\u{e0041} @é😀') });
const inputs = fc.sample(fc.dictionary(fc.oneof(text, fc.constant('__proto__')), text), { seed: 1, numRuns: 60 });

/** The words that a shell gives the program in each command. */
function wordsOf(program, commands) {
  const script = `${program}() { printf '%s\\0' "$@"; printf '\\1'; }\n${commands.join('\n')}`;
  const output = execFileSync('sh', {
    input: script,
    env: { PATH: process.env.PATH, TOOLWRIGHT_KEY: 'k' },
    encoding: 'utf8',
  });
  return output
    .split('\x01')
    .slice(0, -1)
    .map((line) => line.split('\0').slice(0, -1));
}

test('a shell gives curl the arguments as they were sent', () => {
  const commands = inputs.map((input) => asCurl(destination, { entry: tool, input }));
  expect(commands.join('')).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
  const words = wordsOf('curl', commands);
  expect(words.map((each) => JSON.stringify(JSON.parse(each.at(-1))))).toEqual(
    inputs.map((each) => JSON.stringify(each)),
  );
  expect(words[0].slice(0, 3)).toEqual(["http://localhost/it's/a/b", '-H', 'Authorization: Bearer k']);
});

test('a typed call has the same arguments, and its delivery', () => {
  for (const input of inputs) {
    const line = asClientCall(destination, { entry: tool, input, delivery: 'mailbox', ttlSeconds: 5 }).split(
      'await ',
    )[1];
    const given = new Function('client', `return ${line}`)({ call: (...words) => words });
    expect(JSON.stringify(given)).toBe(JSON.stringify(['a/b', input, { delivery: 'mailbox', ttlSeconds: 5 }]));
  }
});

test('a resource and a prompt have routes and methods of their own', () => {
  const snippets = (kind) =>
    [asCurl, asClientCall].map((write) => write(destination, { entry: { kind, path: 'a' }, input: {} }));
  expect(snippets('resource').join()).toMatch(/a\/~read'.*client\.read\("a", \{\}\)/s);
  expect(snippets('prompt').join()).toMatch(/a\/~get'.*client\.getPrompt\("a", \{\}\)/s);
});

test('settings are safe to paste whatever the server is called, and name no key where none is needed', () => {
  const { text: command } = clientSettings(destination, '@acme/-$(exit 1)')['Claude Code'];
  expect(wordsOf('claude', [command])).toEqual([
    [
      'mcp',
      'add',
      '--transport',
      'http',
      'exit-1',
      "http://localhost/it's/~mcp",
      '--header',
      'Authorization: Bearer k',
    ],
  ]);
  const open = Object.values(clientSettings({ ...destination, needsKey: false }, 'acme'));
  expect(open.filter(({ text }) => /key|bearer/i.test(text) || !text.includes('s/~mcp'))).toEqual([]);
});

test.each([
  ['d://{a}/{+b}', { a: 'x/y z', b: 'x/y%z' }, 'd://x%2Fy%20z/x/y%25z'],
  ['d://p{?a,b}', { b: '1&2' }, 'd://p?b=1%262'],
  ['d://p{?a,b}', {}, 'd://p'],
  ['d://p{/a}{.b}{#constructor}', { a: 'x', b: 'md' }, 'd://p/x.md'],
])('%s with %j is %s', (template, variables, uri) => {
  expect(expandUri(template, variables)).toBe(uri);
});

test.each([
  [{ a: { b: 1 } }, '`a` must be a string.'],
  [{ a: null }, '`a` must be a string.'],
  [{ a: 'x', lnag: 'fr' }, '`lnag` is not a variable of d://{a}{?lang}.'],
])('a URI is not made from %j', (variables, message) => {
  expect(() => expandUri('d://{a}{?lang}', variables)).toThrow(message);
});
