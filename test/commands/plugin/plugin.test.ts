import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import esbuildPlugin from '../../../generator/commands/plugin/esbuild.js';
import vitePlugin from '../../../generator/commands/plugin/vite.js';
import { LEAN } from '../../support/compile.js';
import { createProject, runNode } from '../../support/project.js';
import { manifest } from '../build/support.js';

const remote = (id, fields) => manifest(id, { http: { method: 'GET', url: 'https://example.com' }, ...fields });
const patiently = (read) => expect.poll(read, { timeout: 60_000 });

function createApp(files = { 'tools/a.tool.json': remote('first_tool') }) {
  const project = createProject({
    ...LEAN,
    'server.ts': `import { createGateway, openStore } from 'toolwright/runtime';
      import { registry } from './generated/registry.js';
      const gateway = createGateway({ registry, store: await openStore(':memory:'), localAccount: {}, log: () => {} });
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"name":"Ada"}' };
      console.log(await (await gateway.fetch(new Request('http://localhost/greet', init))).json());`,
    ...files,
  });
  const readIfThere = (name) => (existsSync(join(project.root, name)) ? project.read(name) : '');
  return { ...project, readIfThere, log: [] };
}

const greet = {
  'tools/greet.ts': `import { Tool, ToolPluginBase } from 'toolwright';
    @Tool({ id: 'greet', description: 'Greets.' })
    export class Greet extends ToolPluginBase {
      protected override defaultConfiguration() { return { enabled: true }; }
      execute({ name }: { name: string }): string { return 'Hello, ' + name; }
    }`,
};

function viteConfig({ root, log }, build) {
  const record = (message) => void log.push(message);
  return {
    root,
    configFile: false,
    logLevel: 'warn',
    plugins: [vitePlugin()],
    customLogger: { ...vite.createLogger('silent'), warn: record, error: record },
    build: { ssr: 'server.ts', outDir: 'out', rolldownOptions: { output: { codeSplitting: false } }, ...build },
  };
}

function esbuildConfig({ root, log }) {
  const record = ({ errors, warnings }) => void log.push(...[...errors, ...warnings].map(({ text }) => text));
  return {
    absWorkingDir: root,
    entryPoints: ['server.ts'],
    outdir: 'out',
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    logLevel: 'silent',
    plugins: [esbuildPlugin(), { name: 'record', setup: (bundler) => bundler.onEnd(record) }],
  };
}

const bundlers = {
  vite: {
    build: (app) => vite.build(viteConfig(app)),
    async watch(app) {
      const watcher = await vite.build(viteConfig(app, { watch: {} }));
      const state = { isIdle: false };
      watcher.on('event', ({ code }) => Object.assign(state, { isIdle: code === 'END' }));
      onTestFinished(() => watcher.close());
      return () => state.isIdle;
    },
  },
  esbuild: {
    build: (app) => esbuild.build(esbuildConfig(app)),
    async watch(app) {
      const context = await esbuild.context(esbuildConfig(app));
      onTestFinished(() => context.dispose());
      await context.watch();
      return () => true;
    },
  },
};

describe.each(Object.keys(bundlers))('%s', (name) => {
  const { build, watch } = bundlers[name];

  test('builds a working server from an empty output folder, and passes warnings on', async () => {
    const app = createApp(greet);
    await build(app);
    expect(await runNode(['out/server.js'], { cwd: app.root })).toEqual({
      code: 0,
      stdout: 'Hello, Ada\n',
      stderr: '',
    });
    expect(app.log.join('\n')).toContain('warning[access-unrestricted]');
  });

  test('compiles a `@Tool` that is imported through a file of the project', async () => {
    const app = createApp({
      'kit.ts': "export { Tool, ToolPluginBase } from 'toolwright';",
      'tools/greet.ts': greet['tools/greet.ts'].replace("'toolwright'", "'../kit.js'"),
    });
    await build(app);
    expect((await runNode(['out/server.js'], { cwd: app.root })).stdout).toBe('Hello, Ada\n');
  });

  test('a clean project draws no warning', async () => {
    const app = createApp();
    await build(app);
    expect(app.log).toEqual([]);
  });

  test('an error fails the build, although an older registry is there', async () => {
    const app = createApp();
    await app.run(['generate']);
    app.write({ 'tools/a.tool.json': remote('not a name') });
    await expect(build(app)).rejects.toThrow(/error\[name-invalid\].*\n +--> tools\/a\.tool\.json:2:9[\s\S]*\^\^\^/);
    expect(app.readIfThere('out/server.js')).toBe('');
  });

  test('watch mode follows new, broken and mended manifests', async () => {
    const app = createApp();
    const isIdle = await watch(app);
    const bundle = () => (isIdle() ? app.readIfThere('out/server.js') : '');
    await patiently(bundle).toContain('first_tool');
    app.write({ 'tools/more/b.tool.json': remote('second_tool') });
    await patiently(bundle).toContain('second_tool');
    app.write({ 'tools/more/b.tool.json': remote('not a name') });
    await patiently(() => app.log.join('\n')).toContain('error[name-invalid]');
    app.write({ 'tools/more/b.tool.json': remote('mended_tool') });
    await patiently(bundle).toContain('mended_tool');
  });
});

describe("Vite's dev server", () => {
  const start = (app) => vite.createServer({ ...viteConfig(app), server: { middlewareMode: true, ws: false } });

  test('regenerates, also after a restart, and keeps the last good registry', async () => {
    const app = createApp({ ...greet, 'tools/a.tool.json': remote('first_tool') });
    const server = await start(app);
    onTestFinished(() => server.close());
    const tools = async () => (await server.ssrLoadModule('/generated/registry.ts')).registry.tools;
    const paths = async () => (await tools()).map(({ path }) => path);
    expect(await paths()).toEqual(['first_tool', 'greet']);
    expect((await (await tools())[1].provider.load()).execute({ name: 'Ada' })).toBe('Hello, Ada');

    await server.restart();
    app.write({ 'tools/a.tool.json': remote('not a name') });
    await patiently(() => app.log.filter((line) => line.includes('error[name-invalid]')).length).toBe(1);
    expect(await paths()).toEqual(['first_tool', 'greet']);
    app.write({ 'tools/a.tool.json': remote('mended_tool') });
    await patiently(paths).toEqual(['greet', 'mended_tool']);
  });

  test('does not start on an error', async () => {
    await expect(start(createApp({ 'tools/a.tool.json': remote('not a name') }))).rejects.toThrow(
      'error[name-invalid]',
    );
  });
});
