import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { formatVerdict, wantsColor } from '../../../generator/commands/report/index.js';
import { temporaryDirectory, writeFiles } from '../../support/project.js';

const root = temporaryDirectory();
const summary = { tools: 0, disabled: 0, unbridged: 0, listBytes: 0 };
const problem = { code: 'name-duplicate', severity: 'error', message: 'Twice.', hint: 'Rename.', related: [] };

/** The rows of the excerpt for the span between « and ». */
function excerpt(marked) {
  const at = (text) => {
    const lines = text.replace(/^\ufeff|«/g, '').split(/\r?\n/);
    return [lines.length, lines.at(-1).length + 1];
  };
  const [[line, column], [endLine, endColumn]] = [at(marked.split('«')[0]), at(marked.split('»')[0])];
  writeFiles(root, { 'a.ts': marked.replace(/[«»]/g, '') });
  const diagnostics = [{ ...problem, file: 'a.ts', line, column, endLine, endColumn }];
  return formatVerdict({ root, summary, diagnostics }, 'pretty').split('\n').slice(3, -5);
}

afterEach(() => vi.unstubAllEnvs());

test('a conflict shows both places, the effect, a fix of several lines and the summary', () => {
  writeFiles(root, { 'tools/a.yml': 'id: ping\n', 'tools/b.ts': `${'\n'.repeat(11)}  id: 'ping',\n` });
  const related = [{ message: 'first here', file: 'tools/a.yml', line: 1, column: 5, endLine: 1, endColumn: 9 }];
  const place = { file: 'tools/b.ts', line: 12, column: 7, endLine: 12, endColumn: 13 };
  const verdict = {
    root,
    summary: { tools: 1200, disabled: 2, unbridged: 1, listBytes: 1_250_000, largest: { path: 'a/b', bytes: 4321 } },
    diagnostics: [
      { ...problem, ...place, related, hint: "Write:\n  id: 'pong'," },
      { ...problem, code: 'no-tools', severity: 'warning', message: 'None.' },
    ],
  };
  expect(formatVerdict(verdict, 'pretty')).toBe(`error[name-duplicate]: Twice.
  --> tools/b.ts:12:7
   |
12 |   id: 'ping',
   |       ^^^^^^
  ::: tools/a.yml:1:5
   |
 1 | id: ping
   |     ---- first here
   = effect: Only one of them could ever be called.
   = fix: Write:
            id: 'pong',

warning[no-tools]: None.
  = effect: The gateway would serve nothing.
  = fix: Rename.

1,200 tools, 2 disabled, 1 unbridged. The tool list is 1.3 MB; the largest is a/b (4.3 kB). 1 error, 1 warning.
`);
  const colored = formatVerdict(verdict, 'pretty', { color: true });
  expect(colored).toContain('\x1b[1;31m^^^^^^\x1b[0m');
  expect(stripVTControlCharacters(colored)).toBe(formatVerdict(verdict, 'pretty'));
});

test.each([
  ['tabs', '\tid:\t«x»', ['1 |     id:    x', '  |            ^']],
  ['wide characters', '名前: «天気🙂»', ['1 | 名前: 天気🙂', '  |       ^^^^^^']],
  ['combining marks', 'e\u0301: «x»', ['1 | e\u0301: x', '  |    ^']],
  ['a BOM', '\ufeffid: «x»', ['1 | id: x', '  |     ^']],
  ['CRLF', 'a\r\nid: «x»\r\n', ['2 | id: x', '  |     ^']],
  ['an empty span at the end', 'id:«»', ['1 | id:', '  |    ^']],
  ['controls', '\x1b[2J «\u202e»', ['1 | <U+001B>[2J <U+202E>', '  |             ^^^^^^^^']],
  ['a span that takes its line break', 'a: «b\n»c', ['1 | a: b', '  |    ^']],
  ['two lines', 'a: «{\n  b }», c', ['1 | a: {', '  |    ^', '2 |   b }, c', '  |   ^^^']],
  ['many lines', '«{\n a\n b\n c\n}»', ['1 | {', '  | ^', '2 |  a', '  |  ^', '...', '5 | }', '  | ^']],
])('the mark is under the span with %s', (_name, source, rows) => {
  expect(excerpt(source)).toEqual(rows);
});

test('a line of any length is cut around the mark, between whole characters', () => {
  const length = fc.nat(400);
  fc.assert(
    fc.property(length, length, length, (before, inside, after) => {
      const [text, marks] = excerpt(`${'a'.repeat(before)}«<${'b'.repeat(inside)}>»${'🙂'.repeat(after)}`);
      expect(text.length).toBeLessThan(190);
      expect(text).not.toContain('U+');
      expect([marks.indexOf('^'), marks.lastIndexOf('^')]).toEqual([text.indexOf('<'), text.indexOf('>')]);
    }),
    { seed: 1 },
  );
});

test('a file that is gone keeps its address, and a message cannot forge lines', () => {
  const place = { file: 'gone.ts', line: 3, column: 1, endLine: 3, endColumn: 2 };
  const diagnostics = [{ ...problem, ...place, message: 'a\nb\x1b[0m', related: [{ ...place, message: 'there' }] }];
  expect(formatVerdict({ root, summary, diagnostics }, 'pretty')).toContain(
    'error[name-duplicate]: a<U+000A>b<U+001B>[0m\n --> gone.ts:3:1\n ::: gone.ts:3:1: there\n',
  );
});

test('colour needs a terminal, and NO_COLOR forbids it', () => {
  vi.stubEnv('TERM', 'xterm').stubEnv('NO_COLOR', '');
  expect([wantsColor({ isTTY: true }), wantsColor({})]).toEqual([true, false]);
  vi.stubEnv('NO_COLOR', '1');
  expect(wantsColor({ isTTY: true })).toBe(false);
});
