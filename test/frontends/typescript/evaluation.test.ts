import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Compiler } from '../../../generator/compile.js';
import { BASICS, compileFiles, IMPORTS, LEAN } from '../../support/compile.js';
import { createProject, repository } from '../../support/project.js';

// Each row: the code before the tool, and its description. What Node makes of the same code is the expected value.
const PURE = [
  [
    "function list(names: string[]) { let text = ''; for (const name of names) if (name) text += name; return text; }",
    "list(['a', '', 'b'])",
  ],
  ['const sizes = { s: 1, m: 2 };', 'Object.entries(sizes).filter(([, n]) => n > 1).map(([key]) => key).join()'],
  ['', "JSON.stringify([...new Set(['a', 'b', 'a'])])"],
  [
    'class Text { #parts: string[] = []; constructor(private glue: string) {} add(part: string) { this.#parts.push(part); return this; } toString() { return this.#parts.join(this.glue); } }',
    "`${new Text('-').add('a').add('b')}`",
  ],
  ['function* count() { yield 1; yield 2; }', '[...count()].join()'],
  [
    "const safe = (text: string) => { try { const value = JSON.parse(text); return 'valid'; } catch { return 'invalid'; } };",
    "safe('{')",
  ],
  ["namespace Words { export const a = 'a'; export const b = a + 'b'; }", 'Words.b'],
  ['const first = <T,>(items: T[], fallback?: T): T => items[0] ?? fallback!;', "first<string>([], 'none')"],
  ["const tag = (parts: TemplateStringsArray, ...values: unknown[]) => parts.join('|') + values;", 'tag`a${1}b`'],
  [
    '',
    "['b', 'A', 'a', 'é', 'Z'].sort((left, right) => left.localeCompare(right)).join() + (1234.5).toLocaleString('en-US')",
  ],
  ['', "new Date('2020-01-02T03:04:05Z').toISOString() + structuredClone({ a: [1] }).a"],
  ['const depth = (n: number): number => (n === 0 ? 0 : 1 + depth(n - 1));', 'String(depth(150))'],
  ["const { a, b: [c] = ['c'], ...rest } = { a: 'a', d: 'd' } as any;", 'a + c + rest.d'],
  ["namespace A.B { export const c = 'c'; }", 'A.B.c'],
  [`const a0 = 'a';${Array.from({ length: 400 }, (_, n) => `const a${n + 1} = a${n} + 'a';`).join('')}`, 'a400'],
  // Changes that are followed.
  ["class App { static names = ['a']; static add() { this.names.push('b'); } } App.add();", 'App.names.join()'],
  ["const rows: any[] = ['a']; rows.push({ n: 1 }); rows.filter((row) => row.n)[0].n++;", 'JSON.stringify(rows)'],
  ["const names = ['a']; const early = [...names]; names.push('b');", '`${early} ${names}`'],
  [
    "const names = ['a']; const early = names.join(); const add = (list: string[]) => list.push('b'); add(names);",
    'early',
  ],
  ["const names = ['a']; const both = { left: names, right: names }; both.right.push('b');", 'both.left.join()'],
  ["const names = ['a']; Reflect.apply(Array.prototype.push, names, ['b']);", 'names.join()'],
  ['const day = new Date(0); day.setUTCFullYear(2000);', 'day.toISOString()'],
  [
    "const page = () => { const all: string[] = []; return { line: (text: string) => all.push(text), text: () => all.join() }; }; const { line, text } = page(); line('a');",
    'text()',
  ],
  [
    "const names = ['a']; Array.prototype.push.call(names, 'b'); const method = 'push'; names[method]('c');",
    'names.join()',
  ],
  ["const names = ['a']; const lists = new Map([['key', names]]); lists.get('key')!.push('b');", 'names.join()'],
  [
    "const names = ['a']; const fill = (list: string[]) => new Promise(() => list.push('b')); fill(names);",
    'names.join()',
  ],
  ["const names = ['a']; names.push('b');", 'names.join()'],
  ["const names = ['a']; const alias = names; alias.push('b');", 'names.join()'],
  ["const names = ['a']; let alias; alias = names; alias.push('b');", 'names.join()'],
  ["const names = ['a']; const holder = { names }; holder.names[0] = 'b';", 'names.join()'],
  ["const outer = { inner: ['a'] }; const { inner } = outer; inner.push('b');", 'outer.inner.join()'],
  ["const names = ['a']; function add(list: string[]) { list.push('b'); } add(names);", 'names.join()'],
  [
    "const names = ['a']; function add(name: string) { names.push(name); } add('b'); ['c'].forEach(add);",
    'names.join()',
  ],
  ["const names = ['a']; const get = () => names; get().push('b');", 'names.join()'],
  ["const names = ['a']; const run = (work: () => void) => work(); run(() => names.push('b'));", 'names.join()'],
  ["const names = ['b', 'a']; const sorted = names.sort();", 'names.join()'],
  ["const names = ['a'], count = names.push('b');", 'names.join()'],
  [
    'const rows = [{ n: 1 }]; for (const row of rows) row.n++; rows.forEach((row) => { row.n *= 5; }); rows.find(Boolean)!.n += 1;',
    'JSON.stringify(rows)',
  ],
  ["const base = { tags: ['a'] }; const copy = { ...base }; copy.tags.push('b');", 'base.tags.join()'],
  [
    'const table: any = { a: 1 }; Object.assign(table, { b: 2 }); delete table.a; [table.c] = [3];',
    'JSON.stringify(table)',
  ],
  [
    "const seen = new Map<string, number>(); for (const key of ['a', 'b']) seen.set(key, seen.size);",
    '[...seen].join()',
  ],
  ["let text = 'a'; if (text) text += 'b'; (() => { text += 'c'; })();", 'text'],
  [
    "class List { items: string[] = []; add(item: string) { this.items.push(item); } } const list = new List(); list.add('a');",
    'list.items.join()',
  ],
  [
    "const names = ['a']; class Adder { constructor(private list: string[]) {} add() { this.list.push('b'); } } new Adder(names).add();",
    'names.join()',
  ],
  ["const kit = { items: ['a'], add(item: string) { this.items.push(item); } }; kit.add('b');", 'kit.items.join()'],
];

// The rest of the module would fail, hang or reach outside if it ran.
const SLICED = [
  [
    'const label = ({ name, key, ...rest }: any) => name + rest.end;',
    "label({ name: 'a', key: process.env.KEY, other: connect(), end: '!' })",
    'a!',
  ],
  ["const [first, second] = [...['a', process.env.X]];", 'first', 'a'],
  [
    "const settings = { name: 'a', key: '' }; const load = (into: any) => { into.key = process.env.KEY; }; load(settings);",
    '`${settings.name}!`',
    'a!',
  ],
  [
    "import { readFileSync } from 'node:fs'; const key = readFileSync('key'); while (true) {} const text = 'a'.repeat(2);",
    'text',
    'aa',
  ],
  [
    "const settings = { name: 'a'.repeat(2), key: process.env.KEY }; const { name, key } = { ...settings };",
    'name',
    'aa',
  ],
  [
    'const label = (name: string, client: unknown) => { const key = process.env.KEY; return name; };',
    "label('a', connect())",
    'a',
  ],
  [
    "class Service extends Missing { static readonly title = 'a'.repeat(2); static client = connect(); }",
    'Service.title',
    'aa',
  ],
  ["const names = ['a']; const copy = [...names]; copy.push(process.env.X); serve(names);", 'names.join()', 'a'],
  [
    "const state = { names: ['a'], calls: [] }; const { names, calls } = state; export function note() { calls.length; }",
    'names.join()',
    'a',
  ],
  [
    'const named = (name: string, client: unknown) => name; const kit = { named, label(name: string) { return name; } }; class Kit { static label(name: string, ...more: unknown[]) { return name; } }',
    "kit.named('a', connect()) + kit.label('b', Date.now()) + Kit.label('c', process.env.X)",
    'abc',
  ],
  [
    'const label = (name: string, now = Date.now(), { KEY }: any) => { const { PORT } = process.env; let n = Math.random(); return name; };',
    "label('a', undefined, process.env)",
    'a',
  ],
  ["const app = { names: ['a'], keys: new Set() }; app.keys.add(process.env.KEY);", 'app.names.join()', 'a'],
  [
    "const api = { name: 'a', delete: (id: string) => fetch(id) }; export const drop = () => api.delete('b');",
    'api.name',
    'a',
  ],
  // What is made from a value is changed, and the value is not.
  [
    "const api = { base: 'a' + 'b' }; const url = new URL(api.base); url.searchParams.set('key', process.env.KEY);",
    'api.base',
    'ab',
  ],
  [
    "import { BASE } from '../names.js'; const client = connect(BASE); client.headers.set('a', 'b');",
    '`${BASE}!`',
    'a!',
  ],
  [
    "import { Client, open } from 'absent'; const app = { scopes: ['a'] }; open(app).defaults.timeout = 1; new Client(app).cache.clear();",
    'app.scopes.join()',
    'a',
  ],
  [
    "const names = ['a']; const rows = names.map((name) => ({ name })); for (const row of rows) row.at = Date.now();",
    'names.join()',
    'a',
  ],
  [
    "class App { static readonly title = 'a'; static at = 0; static set() { App.at = Date.now(); } } App.set();",
    'App.title',
    'a',
  ],
  ["import { TITLE } from 'compiled';", 'TITLE', 'From ESM: a,b'],
  ["import { TITLE } from 'common';", 'TITLE', 'From CommonJS: 1'],
  ["import common from 'common';", 'common.TITLE', 'From CommonJS: 1'],
  ["import * as source from 'workspace';", "source.title('a')", 'From source: a'],
  ["import { Stated, Mode } from 'typed';", 'Stated + Mode.Fast', 'statedfast'],
];

// Each row ends with the text that is marked.
const REFUSED = [
  ["const label = ({ isOn }: any) => (isOn ? 'a' : 'b');", 'label({ isOn: process.env.ON })', 'process.env.ON'],
  [
    "const label = ({ name, ...rest }: any) => (rest.isOn ? 'a' : 'b');",
    'label({ isOn: process.env.ON })',
    'process.env.ON',
  ],
  ["const names = ['a']; const add = names.push.bind(names); add('b');", 'names.join()', 'names.push.bind(names)'],
  ["var text = 'a'; var text = 'b';", 'text', "text = 'b'"],
  ["const patch = () => { JSON.stringify = () => ''; return 'a'; };", 'patch()', 'JSON.stringify'],
  [
    "const names = ['a']; const adder = (list: string[]) => (name: string) => list.push(name); const add = adder(names); add('b');",
    'names.join()',
    'list.push(name)',
  ],
  ['const name = () => process.env.NAME ?? "a";', 'name()', 'process.env.NAME'],
  ["const name = () => { try { return process.env.NAME; } catch { return 'a'; } };", 'name()', 'process.env.NAME'],
  ["const name = () => { const isOn = process.env.ON; return isOn ? 'a' : 'b'; };", 'name()', 'process.env.ON'],
  ["const flags = [process.env.ON, 'a'];", 'flags.filter(Boolean).join()', 'process.env.ON'],
  ["import { readFileSync } from 'node:fs';", "readFileSync('a', 'utf8').trim()", "readFileSync('a', 'utf8')"],
  ["import * as os from 'os';", 'os.hostname()', 'os.hostname()'],
  ['', 'String(Math.random())', 'Math.random()'],
  ['', 'new Date().toISOString()', 'new Date()'],
  ['', 'String(new Date(0).getHours())', 'new Date(0).getHours()'],
  ['', '(1000).toLocaleString()', '(1000).toLocaleString()'],
  ['const units = { m: 1 };', '`In ${units}.`', '`In ${units}.`'],
  ['', 'import.meta.url', 'import.meta.url'],
  ['const text = await load();', 'text', 'await load()'],
  ["import { region } from 'compiled';", "'a' + region()", 'region()'],
  ["const fail = () => { throw new Error('No.'); };", "'a' + fail()", 'fail()'],
  ["const names = ['a']; if (process.env.MORE) names.push('b');", 'names.join()', 'process.env.MORE'],
  ["const names = ['a']; const early = { names }; names.push('b');", 'early.names.join()', "names.push('b')"],
  ["const rows = [['a']]; const early = [...rows]; rows[0].push('b');", 'early.join()', "rows[0].push('b')"],
  ["const names = ['a']; const early = names.join(); names.push('b');", 'names.join() + early', "names.push('b')"],
  [
    'const counter = () => { let n = 0; return () => ++n; }; const id = counter(); const a = id();',
    '`${id()}`',
    'id()',
  ],
  ["const items = ['a', 'b'].values(); items.next();", 'items.next().value', 'items.next()'],
  ["const label = (isOn: any) => { isOn &&= 'a'; return isOn ?? 'b'; };", 'label(process.env.ON)', 'process.env.ON'],
  ["const kit = { label: (...all: any[]) => (all[0] ? 'a' : 'b') };", 'kit.label(process.env.ON)', 'process.env.ON'],
  ["const label = (isOn = process.env.ON) => (isOn ? 'a' : 'b');", 'label()', 'process.env.ON'],
  ["const label = () => { let isOn = process.env.ON; return isOn ? 'a' : 'b'; };", 'label()', 'process.env.ON'],
  ["const label = () => { const { ON = '' } = process.env; return ON ? 'a' : 'b'; };", 'label()', 'process.env'],
  ['', "'I'.toLocaleLowerCase('tr')", "'I'.toLocaleLowerCase('tr')"],
  ['', "BigInt(1000).toLocaleString('en')", "BigInt(1000).toLocaleString('en')"],
  ["const names = ['a']; setTimeout(() => names.push('b'));", 'names.join()', "names.push('b')"],
  ['let count = 0; const next = () => ++count; const earlier = next();', '`${next()}`', '++count'],
  ["import { NAMES } from '../names.js'; NAMES.push('b');", 'NAMES.join()', "NAMES.push('b')"],
  ["import { FIRST } from '../names.js'; import '../extend.js';", 'FIRST.list[0]', "NAMES.unshift('z')"],
  [
    "const fill = (list: string[]) => list.push(process.env.X); const build = () => { const list = ['a']; const n = fill(list); return list; };",
    'build().join()',
    'process.env.X',
  ],
];

const LIMITS = [
  ['const spin = () => { try { for (;;); } catch { return "a"; } };', 'spin()', 'steps'],
  ["const grow = () => { const all = []; for (;;) all.push(new Array(1e6).fill('a')); };", 'grow()', 'memory'],
  ['const dive = (): string => { try { return dive(); } catch { return "a"; } };', 'dive()', 'too deeply'],
  ['', "String(/(a+)+$/.test('a'.repeat(60) + 'b'))", 'steps'],
];

const tool = (id, before, description) => `${IMPORTS}${before}
export default defineTool({ id: '${id}', enabled: true, permission: [], execute() {}, description: ${description} });`;
const tools = (prefix, rows) =>
  Object.fromEntries(
    rows.map(([before, code], index) => [`tools/${prefix}${index}.ts`, tool(`${prefix}${index}`, before, code)]),
  );
const numbered = (rows) => rows.map((row, index) => [row[0].slice(0, 200) || row[1], index, row]);

const PACKAGES = {
  'node_modules/compiled/package.json': { type: 'module', exports: { types: './index.d.ts', import: './index.js' } },
  'node_modules/compiled/index.d.ts': 'export declare const TITLE: string; export declare function region(): string;',
  'node_modules/compiled/index.js': "export * from './text.js'; export * from './server.js';",
  'node_modules/compiled/server.js':
    "import http from 'node:http'; http.createServer(); export const region = () => process.env.REGION;",
  'node_modules/compiled/text.js': `var Kind; (function (Kind) { Kind['A'] = 'a'; Kind['B'] = 'b'; })(Kind || (Kind = {}));
    export const TITLE = 'From ESM: ' + Object.values(Kind);`,
  'node_modules/common/package.json': { main: 'index.js' },
  'node_modules/common/index.js': `'use strict'; Object.defineProperty(exports, '__esModule', { value: true });
    const fs = require('fs'); const { one } = require('./one'); fs.mkdirSync('logs');
    exports.PORT = process.env.PORT; exports.TITLE = 'From CommonJS: ' + one();`,
  'node_modules/common/one.js': 'module.exports = { one: () => 1 };',
  'node_modules/typed/package.json': { types: 'index.d.ts' },
  'node_modules/typed/index.d.ts':
    "export declare const Stated = 'stated'; export declare const enum Mode { Fast = 'fast' }",
  'packages/workspace/package.json': { type: 'module', exports: './index.ts' },
  'packages/workspace/index.ts': 'export const title = (name: string): string => `From source: ${name}`;',
  'tsconfig.json': {
    compilerOptions: {
      ...LEAN['tsconfig.json'].compilerOptions,
      paths: { workspace: ['./packages/workspace/index.ts'] },
    },
  },
};

describe('a value', () => {
  let result;
  beforeAll(async () => {
    result = await compileFiles({
      ...PACKAGES,
      'names.ts': "export const NAMES = ['a']; export const FIRST = { list: NAMES }; export const BASE = 'a';",
      'extend.ts': "import { NAMES } from './names.js'; NAMES.unshift('z');",
      ...tools('p', PURE),
      ...tools('s', SLICED),
      ...tools('r', REFUSED),
      ...tools('l', LIMITS),
    });
  });
  const problemsOf = (file) => result.problems().filter((each) => each.file === file || each.related[0]?.file === file);

  test.each(numbered(PURE))('is what Node makes of it: %s', async (_, index, [before, code]) => {
    const { transformSync } = await import('esbuild');
    const expected = new Function(transformSync(`${before}\nreturn ${code};`, { loader: 'ts' }).code)();
    expect(problemsOf(`tools/p${index}.ts`)).toEqual([]);
    expect(result.tool(`p${index}`).description).toBe(expected);
  });

  test.each(numbered(SLICED))('runs only what it needs: %s', (_, index, [, , expected]) => {
    expect(problemsOf(`tools/s${index}.ts`)).toEqual([]);
    expect(result.tool(`s${index}`).description).toBe(expected);
  });

  test.each(numbered(REFUSED))('is refused at the cause: %s', (_, index, [, , at]) =>
    expect(problemsOf(`tools/r${index}.ts`)).toMatchObject([{ code: 'value-not-static', at }]),
  );

  test('that reads the environment is sent to the host module', () =>
    expect(problemsOf('tools/r0.ts')[0].hint).toContain('toolwright.host.ts'));

  test.each(numbered(LIMITS))('meets a limit: %s', (_, index, [, , word]) =>
    expect(problemsOf(`tools/l${index}.ts`)).toMatchObject([
      { code: 'limit-exceeded', message: expect.stringContaining(word) },
    ]),
  );
});

test('a finding in a computed schema points at the closest source', async () => {
  const result = await compileFiles({
    'tools/a.ts': `${IMPORTS}const closed = (properties: object) => ({ type: 'object', properties: { ...properties } });
      export default defineTool({ id: 'a', ${BASICS}, execute() {}, inputSchema: closed({ 'bad key': { type: 'string' }, b: { type: 'strng' } }) });`,
  });
  expect(result.problems().map(({ at }) => at)).toEqual(["'bad key'", "'strng'"]);
});

test('a compiler that remembers notices a change to the code of a compiled package', async () => {
  const { 'node_modules/compiled/index.js': _, ...files } = PACKAGES;
  const project = createProject({
    ...files,
    'packages/built/package.json': { type: 'module', main: 'index.js' },
    'packages/built/index.d.ts': 'export declare const TITLE: string;',
    'packages/built/index.js': "export const TITLE = 'Old.';",
    'tools/a.ts': tool('a', "import { TITLE } from 'built';", 'TITLE'),
  });
  symlinkSync(join(project.root, 'packages/built'), join(project.root, 'node_modules/built'));
  const compiler = new Compiler({ root: project.root });
  expect((await compiler.run('check')).entries[0].description).toBe('Old.');
  project.write({ 'packages/built/index.js': "export const TITLE = 'New.';" });
  expect(compiler.refresh()).toBe(true);
  expect((await compiler.run('check')).entries[0].description).toBe('New.');
});

test('a project of literals and constants never loads the sandbox', () => {
  const literal = createProject({
    ...LEAN,
    'shared.ts': `export const BASICS = { ${BASICS} }; export enum Id { A = 'a' }`,
    'tools/a.ts': `${IMPORTS}import { BASICS, Id } from '../shared.js';
      export default [defineTool({ ...BASICS, id: Id.A, execute: logged(() => {}) as () => void })];`,
  });
  const computed = createProject({ ...LEAN, 'tools/a.ts': tool('a', '', "'a'.repeat(2)") });
  const script = `import { compile } from ${JSON.stringify(join(repository, 'lib/generator/compile.js'))};
    const { Memory } = WebAssembly; let made = 0;
    WebAssembly.Memory = new Proxy(Memory, { construct: (type, given) => (made++, new type(...given)) });
    for (const root of process.argv.slice(1)) console.log((await compile({ root })).entries.length, made);`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script, literal.root, computed.root]);
  expect(String(printed)).toBe('1 0\n1 1\n');
});
