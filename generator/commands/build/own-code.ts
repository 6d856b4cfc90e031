// Toolwright's part of a bundle. It is built apart from the project's part, so that it can be fully minified, and so
// that neither the project's `build.external` nor the substitutions made here can reach the other side.
import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Metafile, type Plugin, version } from 'esbuild';
import { keep, recall } from '../../own-cache.js';
import { packageRoot } from '../../package-files.js';
import { digest } from '../../source/workspace.js';
import { manifestLookups, packageAround, packageNameOf } from './installed.js';
import { packedLibraries } from './packed-libraries.js';
import type { Program } from './plan.js';

const BINDING_LOOKUP = 'require(`@libsql/${target}`)';
// On Linux this makes a whole process report, which takes a tenth of a start. With glibc, libsql then overrules it anyway.
const PLATFORM_LOOKUP = 'let target = currentTarget();';
const QUICK_PLATFORM_LOOKUP =
  "let target = /64$/.test(process.arch) && familySync() === GLIBC ? 'linux-' + process.arch + '-gnu' : currentTarget();";
const LEFT_OUT = 'No tool needed this part, so it was left out.';
const NO_STORE = 'this package was built without one. Leave out --store, and unset TOOLWRIGHT_STORE';

export const embedded = (name: string): string => join(packageRoot, `lib/generator/commands/build/embedded/${name}.js`);

/** Declares the function that a bundle's entry point calls. Being hoisted, it can follow the project's code. */
export async function runtimeCode(kind: Program['kind'], unused: readonly string[]): Promise<string> {
  const name = `${kind}-${digest(String([version, ...unused])).slice(0, 16)}.js`;
  const kept = recall(name);
  if (kept) return kept.toString();
  const readSince = Date.now();
  const inputs: Metafile['inputs'][] = [];
  const { outputFiles, metafile } = await build({
    absWorkingDir: packageRoot,
    metafile: true,
    entryPoints: [embedded(kind)],
    bundle: true,
    minify: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    tsconfigRaw: {},
    external: ['pg-native'],
    write: false,
    logLevel: 'silent',
    plugins: [
      leaveOut(unused),
      ...(kind === 'worker' ? [workerStandIns] : [bindingBesideBundle, packedLibraries(inputs)]),
    ],
  });
  const code = `function __toolwrightRuntime(){const module={};${outputFiles[0]?.text}return module.exports}\n`;
  const sources = [fileURLToPath(import.meta.url), ...[metafile.inputs, ...inputs].flatMap(sourcesOf)];
  keep(name, [...new Set(sources)], readSince, () => Buffer.from(code));
  return code;
}

/** A bundle's files, and the ways to its packages: an upgrade may move a link, as pnpm does, and keep the old files. */
export function sourcesOf(inputs: Metafile['inputs']): string[] {
  return Object.entries(inputs).flatMap(([path, { imports }]) => {
    const file = resolve(packageRoot, path);
    const names = imports.flatMap(({ original = '', external }) => (external ? [] : (packageNameOf(original) ?? [])));
    return [file, ...names.flatMap((name) => manifestLookups(name, packageAround(file) ?? packageRoot))];
  });
}

function leaveOut(unused: readonly string[]): Plugin {
  const files = new Set(unused.map((module) => join(packageRoot, 'lib/runtime', module)));
  return {
    name: 'toolwright-leave-out',
    setup(bundler) {
      bundler.onLoad({ filter: /[\\/]runtime[\\/](providers|features|node|core|store|console)[\\/]/ }, ({ path }) => {
        const message = basename(dirname(path)) === 'store' ? NO_STORE : LEFT_OUT;
        return files.has(path) ? { contents: `throw new Error(${JSON.stringify(message)});` } : undefined;
      });
      // A bundle's registry is always generated with it, so nothing is compiled on demand.
      bundler.onLoad({ filter: /[\\/]validators[\\/]on-demand\.js$/ }, () => ({
        contents: "throw new Error('This bundle holds no schema compiler.');",
      }));
      bundler.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, () => ({
        path: embedded('no-schema-compiler'),
      }));
    },
  };
}

/** The runtime's modules that need Node, with the module of embedded/ that takes the place of each. */
const WORKER_STAND_INS = {
  'features/content/resources/file.js': 'worker-files',
  'providers/remote/proxy.js': 'worker-network',
  'providers/remote/stdio-link.js': 'worker-network',
};

const workerStandIns: Plugin = {
  name: 'toolwright-worker-stand-ins',
  setup(bundler) {
    for (const [module, standIn] of Object.entries(WORKER_STAND_INS)) {
      const contents = `export * from ${JSON.stringify(embedded(standIn))};`;
      bundler.onLoad({ filter: new RegExp(`${basename(module)}$`) }, ({ path }) =>
        path === join(packageRoot, 'lib/runtime', module) ? { contents } : undefined,
      );
    }
  },
};

const bindingBesideBundle: Plugin = {
  name: 'toolwright-sqlite-binding',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]libsql[\\/]index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes(BINDING_LOOKUP)) throw new Error('This version of libsql cannot be bundled. Use 0.5.29.');
      const lookup = `require(${JSON.stringify(embedded('sqlite-binding'))}).loadBinding(target)`;
      return {
        contents: source.replace(BINDING_LOOKUP, () => lookup).replace(PLATFORM_LOOKUP, () => QUICK_PLATFORM_LOOKUP),
      };
    });
  },
};
