import { expect, test } from 'vitest';
import { compiledRegistry } from '../../../generator/commands/cli/sources.js';
import { OWN_FLAGS, YIELDING_FLAGS } from '../../../generator/frontends/typescript/host/check-settings.js';
import { generate } from '../../../generator/index.js';
import { addGatewayCommands } from '../../../runtime/node/gateway-commands.js';
import { addHostFlags } from '../../../runtime/node/host-flags.js';
import { createProgram } from '../../../runtime/node/program.js';
import { BASICS, compileFiles, IMPORTS, LEAN, MANIFEST, typecheck } from '../../support/compile.js';
import { createProject } from '../../support/project.js';
import { serveProject } from '../../support/serve.js';

const HOST = 'toolwright.host.ts';
const IMPORT = "import { defineHost } from 'toolwright';\n";
const hostWith = (members, before = '') => `${IMPORT}${before}\nexport default defineHost({ ${members} });`;
// A project of manifests alone, which would not load the TypeScript front end.
const TOOL = {
  'tools/a.tool.json': {
    ...MANIFEST,
    id: 'a',
    inputSchema: { type: 'object' },
    http: { method: 'GET', url: 'https://example.com/a' },
  },
};
const problemsOf = async (source, more) => (await compileFiles({ ...TOOL, [HOST]: source, ...more })).problems();

test('options are read without running the module', async () => {
  const before = "const shared = { env: 'A' } as const;\nconst wrap = <T>(hook: T) => hook;\nthrow new Error('ran');";
  const members =
    "options: { a: { ...shared, default: `x${1}` } }, args: { name: 'folder' }, authenticate: wrap(() => null)";
  const { host, diagnostics } = await compileFiles({ ...TOOL, [HOST]: hostWith(members, before) });
  expect(diagnostics).toEqual([]);
  expect(host).toEqual({ options: { a: { env: 'A', default: 'x1' } }, args: { name: 'folder' }, authenticates: true });
});

test('each mistake in an option is reported at its place', async () => {
  const cases = [
    ['port: {}', 'port', "the flag `--port`, which is one of Toolwright's own"],
    ["auth: { type: 'boolean' }", 'auth', 'the flag `--auth`'],
    ['baseUrl: {}, baseURL: {}', 'baseURL', 'the flag `--base-url`, and so does `baseUrl`'],
    ["cache: { type: 'boolean' }, noCache: {}", 'noCache', 'the flag `--no-cache`'],
    ["key: { env: 'KEY', secret: true }, keyFile: { env: 'KEY_FILE' }", 'env', 'the variable `KEY_FILE`'],
    ["'dry run': {}", "'dry run'", 'cannot be turned into a flag'],
    ["a: { env: '$A' }", 'env', 'is not the name of a variable'],
    ["b: { env: 'TOOLWRIGHT_STORE' }", 'env', 'starts with `TOOLWRIGHT_`'],
    ["c: { type: 'boolean', required: true }", 'required', 'is a boolean'],
    ["d: { secret: true, default: 'hush-hush' }", 'default', 'would be shown in help'],
    ["e: { secret: true, type: 'number' }", 'secret', 'must be free text'],
    ["f: { required: true, default: 'x' }", 'default', 'is required, but has a default'],
    ['g: { default: 3 }', 'default', 'has a default that is not text'],
    ["h: { list: true, default: 'x' }", 'default', 'is a list, but its default is not'],
    ["i: { choices: ['a'], default: 'b' }", 'default', 'is not one of "a"'],
    ['j: { choices: [1] }', 'choices', 'has a choice that is not text'],
  ];
  const problems = await problemsOf(hostWith(`options: {\n${cases.map(([text]) => text).join(',\n')} }`));
  expect(problems.map(({ line, at, message, severity }) => [line, at, message, severity])).toEqual(
    cases.map(([, at, message], index) => [index + 4, at, expect.stringContaining(message), 'error']),
  );
  expect(problems.map(({ code }) => code)).toEqual([
    ...Array(5).fill('option-conflict'),
    ...Array(11).fill('host-invalid'),
  ]);
});

test('unknown members and wrong shapes', async () => {
  const members =
    "options: { a: { requird: true, type: 'bool' } }, args: {}, autenticate() {}, stop: 1, middleware: () => 1, refreshIdentity() {}";
  expect((await problemsOf(hostWith(members))).map(({ at, hint }) => [at, hint])).toEqual([
    ['requird', 'Did you mean `required`?'],
    ["'bool'", expect.stringContaining('`boolean`')],
    ['args', 'Add `name`.'],
    ['autenticate', 'Did you mean `authenticate`?'],
    ['stop', 'Write `stop(…) { … }`.'],
    ['middleware', expect.stringContaining('middleware: [')],
    ['refreshIdentity', expect.stringContaining('Add that')],
  ]);
});

test.each([
  [hostWith('options: { a: { default: process.env.A } }'), {}, 'value-not-static', /env: 'NAME'/],
  [`${IMPORT}export const host = defineHost({});`, {}, 'host-invalid', /export default defineHost/],
  ['export default { start() {} };', {}, 'host-invalid', /export default defineHost/],
  [hostWith('options: {'), {}, 'syntax-error', /./],
  [hostWith(''), { 'toolwright.host.mjs': hostWith('') }, 'host-invalid', /Keep one/],
])('a module that cannot be used %#', async (source, more, code, hint) => {
  expect(await problemsOf(source, more)).toMatchObject([{ code, hint: expect.stringMatching(hint) }]);
});

test('every flag of the commands that take options is reserved', () => {
  const program = createProgram('toolwright', '');
  addGatewayCommands(program, compiledRegistry);
  const commands = program.commands.filter((command) => ['serve', 'verify'].includes(command.name()));
  const flags = commands.flatMap(({ options }) => options.map(({ long }) => long));
  expect(flags).toContain('--watch');
  expect(flags.filter((flag) => !OWN_FLAGS.has(flag) && !YIELDING_FLAGS.has(flag))).toEqual([]);
});

test.each([...YIELDING_FLAGS])("a host module's option takes the place of %s", (flag) => {
  const program = createProgram('x', 'A program.');
  addGatewayCommands(program, {});
  const serve = program.commands.find((command) => command.name() === 'serve');
  const name = flag.slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  addHostFlags(serve, { options: { [name]: {} } }, []);
  serve.parseOptions([flag, 'many']);
  expect(serve.opts()[`host:${name}`]).toBe('many');
  expect(serve.opts()[name]).not.toBe('many');
});

test('a host module that is added later is not missed by the cache', async () => {
  const project = createProject({ ...LEAN, ...TOOL });
  await generate({ root: project.root });
  expect(project.read('generated/registry.ts')).not.toMatch(/host/i);
  project.write({ [HOST]: hostWith('') });
  await generate({ root: project.root });
  expect(project.read('generated/registry.ts')).toContain("load: () => import('../toolwright.host.js')");
});

test('options may be computed, by code that the sandbox runs', async () => {
  const before =
    'const optionsFor = (names: string[]) => Object.fromEntries(names.map((name) => [name, { env: name.toUpperCase() }]));';
  const { host } = await compileFiles({ ...TOOL, [HOST]: hostWith("options: optionsFor(['user', 'team'])", before) });
  expect(host.options).toEqual({ user: { env: 'USER' }, team: { env: 'TEAM' } });
});

test("a device's handler that reads the context is warned of, in each form", async () => {
  const tool = (id, rest) => `export const ${id} = defineTool({ id: '${id}', ${BASICS}, ${rest} });`;
  const { problems } = await compileFiles({
    'tools/a.ts': [
      IMPORTS,
      tool('unpacked', "device: 'd', execute: (_: {}, { context: mine }) => void mine"),
      tool('local', 'execute: (_: {}, gateway) => void gateway.context'),
      tool('other', "device: 'd', execute: (input: { context: string }, _gateway) => input.context"),
      `@Tool({ id: 'class', description: 'A tool.', permission: [], derivatives: { a: { device: 'd' } } })
      export class Far extends ToolPluginBase {
        override defaultConfiguration() { return { enabled: true }; }
        execute(_: {}, link: ClientGateway) { void link.context; }
      }
      export function plain(_: {}, gateway: ClientGateway) { const { context } = gateway; }`,
    ].join('\n'),
    'tools/plain.tool.json': { ...MANIFEST, id: 'plain', device: 'd', handler: './a.ts#plain' },
  });
  expect(problems().map(({ code, at }) => `${code} ${at}`)).toEqual(
    ['context: mine', 'link.context', 'context'].map((at) => `context-on-device ${at}`),
  );
});

const SAME =
  'export type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;';
const USE = `{
  true satisfies Same<typeof gateway.context, { size: number; zone: 'eu' | 'us' }>;
  // @ts-expect-error
  gateway.context.missing;
  return gateway.context.size;
}`;

test.each(['module', 'commonjs'])('gateway.context is typed, and given, in all three forms: %s', async (type) => {
  const same = "import type { Same } from '../same.js';\n";
  const project = createProject({
    ...LEAN,
    'package.json': { name: 'acme', type },
    'same.ts': SAME,
    [HOST]: hostWith(
      `options: {
        a: {}, b: { default: 'x' }, c: { type: 'boolean' }, d: { type: 'integer', list: true },
        zone: { choices: ['eu', 'us'], required: true },
      },
      async start({ options, args }) {
        true satisfies Same<typeof options, { a: string | undefined; b: string; c: boolean; d: number[]; zone: 'eu' | 'us' }>;
        return { size: args.length, zone: options.zone };
      },
      stop: (context) => context.size.toFixed(),
      configure: (entry, context) => entry.readOnly || context.zone === 'eu',
      authenticate: (_request, { zone }) => ({ id: zone, name: zone, permissions: [], scopes: [{ effect: 'allow', glob: '**', actions: ['call'] }] }),
      middleware: [(call, next) => (call.context.size > 9 ? { n: 1 } : next()), passOn]`,
      `import type { Middleware } from 'toolwright';\nimport type { Same } from './same.js';
      const passOn: Middleware = async (_call, next) => ({ ...(await next()) });
      // @ts-expect-error
      export const forgetful: Middleware = async (_call, next) => { await next(); };`,
    ),
    'tools/object.ts': `${IMPORTS}${same}export default defineTool({ id: 'object', ${BASICS}, execute(_input: {}, gateway) ${USE} });`,
    'tools/class.ts': `${IMPORTS}${same}@Tool({ id: 'class', description: 'A tool.', permission: [] })
      export class Sized extends ToolPluginBase {
        override defaultConfiguration() { return { enabled: true }; }
        execute(_input: {}, gateway: ClientGateway) ${USE}
      }`,
    'tools/plain.ts': `${IMPORTS}${same}export function size(_input: {}, gateway: ClientGateway) ${USE}`,
    'tools/plain.tool.json': { ...MANIFEST, id: 'manifest', handler: './plain.ts#size' },
  });
  const { http } = await serveProject(project, { host: { options: { zone: 'eu' }, args: ['a', 'b'] } });
  for (const path of ['object', 'class', 'manifest']) expect((await http(path, { body: {} })).body).toBe('2');
  expect(await typecheck(project)).toBe('');
});
