// Writes each contender's project, outside the checkout.
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { indexesBelow, nameOf, toolwrightSource, toolwrightZodSource, zodSource } from './tools.js';

export const benchPath = (path) => fileURLToPath(new URL(path, import.meta.url));
export const toolwrightCli = benchPath('../../lib/generator/cli/main.js');

const PACKAGE = { name: 'bench', version: '1.0.0', type: 'module' };
const COMPILER_OPTIONS = { target: 'ES2022', lib: ['ES2023'], types: ['node'], strict: true, skipLibCheck: true };

export function toolwrightProject(root, size, files = {}, moreLinks = {}) {
  const compilerOptions = { ...COMPILER_OPTIONS, module: 'NodeNext', noEmit: true };
  const links = { 'node_modules/toolwright': '../..', 'node_modules/@types/node': '../../node_modules/@types/node' };
  return writeProject(
    root,
    { ...links, ...moreLinks },
    {
      'package.json': PACKAGE,
      'tsconfig.json': { compilerOptions, include: ['tools', 'generated'] },
      ...toolFiles('tools', size, toolwrightSource),
      ...files,
    },
  );
}

export function toolwrightZodProject(root, size) {
  const links = { 'node_modules/zod': '../../node_modules/zod' };
  return toolwrightProject(root, size, toolFiles('tools', size, toolwrightZodSource), links);
}

export async function xmcpProject(root, size) {
  const compilerOptions = { ...COMPILER_OPTIONS, module: 'ESNext', moduleResolution: 'Bundler' };
  const config = { http: { host: '127.0.0.1', port: await freePort() }, paths: { prompts: false, resources: false } };
  return writeProject(
    root,
    { node_modules: 'node_modules' },
    {
      'package.json': { ...PACKAGE, type: undefined },
      'tsconfig.json': { compilerOptions, include: ['src'] },
      'xmcp.config.ts': `export default ${JSON.stringify(config)};\n`,
      ...toolFiles('src/tools', size, zodSource),
    },
  );
}

/** For a peer that has no build of its own. It is bundled too, which is the quickest way to start it. */
export async function bundledProject(root, size, server) {
  const names = indexesBelow(size).map(nameOf);
  const main = [
    `import { serve } from ${JSON.stringify(benchPath(`servers/${server}.js`))};`,
    ...names.map((name) => `import * as ${name} from './tools/${name}.ts';`),
    `await serve([${names.join(', ')}]);`,
  ];
  const files = { 'package.json': PACKAGE, 'main.js': main.join('\n'), ...toolFiles('tools', size, zodSource) };
  const project = writeProject(root, { node_modules: 'node_modules' }, files);
  await bundle(root);
  return project;
}

export async function bundle(root) {
  const { build } = await import('esbuild');
  await build({
    entryPoints: [join(root, 'main.js')],
    outfile: join(root, 'dist/server.mjs'),
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    // fastmcp loads these only for schemas that are not Zod's.
    external: ['@valibot/to-json-schema', 'effect', 'sury'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    logLevel: 'error',
  });
}

function toolFiles(folder, size, sourceOf) {
  return Object.fromEntries(indexesBelow(size).map((index) => [`${folder}/${nameOf(index)}.ts`, sourceOf(index)]));
}

export function writeProject(root, links, files) {
  const pathOf = (name) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    return join(root, name);
  };
  const write = (name, content) =>
    writeFileSync(pathOf(name), typeof content === 'string' ? content : JSON.stringify(content));
  for (const [name, target] of Object.entries(links)) symlinkSync(benchPath(target), pathOf(name), 'junction');
  for (const [name, content] of Object.entries(files)) write(name, content);
  const sources = readdirSync(root);
  return {
    root,
    write,
    /** Removes all output and every cache. */
    clean() {
      const made = readdirSync(root).filter((name) => !sources.includes(name));
      for (const name of [...made, 'node_modules/.cache']) rmSync(join(root, name), { recursive: true, force: true });
    },
    bundleBytes: () =>
      readdirSync(join(root, 'dist'), { recursive: true })
        .filter((name) => !name.endsWith('.map'))
        .map((name) => statSync(join(root, 'dist', name)))
        .reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0),
  };
}

/** xmcp and fastmcp do not say which port they got when asked for port 0. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
