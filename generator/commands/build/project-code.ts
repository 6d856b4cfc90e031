// The project's part of a bundle: the registry, the handlers and their dependencies. Its names are kept, and it is mapped.
import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join, parse, posix, resolve } from 'node:path';
import { build, type Metafile, type OnResolveResult, type Plugin } from 'esbuild';
import { readOutput } from '../../output/plan.js';
import { OWN_ENTRY_POINTS, packageRoot } from '../../package-files.js';
import { isInside, portablePath } from '../../source/paths.js';
import type { BundlePlan, Program } from './plan.js';
import { packedRegistry } from './registry-pack.js';
import { REQUIRE_PRELUDE } from './require-prelude.js';
import { WORKER_OPTIONS } from './targets/worker-code.js';
import { packedValidators } from './validator-packs.js';

/** A file that went into a bundle. */
export interface Input {
  readonly file: string;
  /** False if the bundler found no use for any of it. */
  readonly isUsed: boolean;
  readonly isEsm: boolean;
  /** Whether it, or a module that it imports, awaits at its top level. */
  readonly isAsync: boolean;
  readonly imports: readonly { readonly file: string; readonly specifier: string }[];
  /** The specifiers that it leaves to the platform. */
  readonly externals: readonly string[];
}

export interface ProjectCode {
  readonly program: Program;
  readonly inputs: readonly Input[];
  readonly code: string;
  readonly map: string;
  /** The specifiers that it still imports when it runs. */
  readonly imports: readonly string[];
}

const ENTRY = 'toolwright-entry.js';

// CommonJS dependencies expect these three. With `var`, a module may declare its own.
const PRELUDE = `#!/usr/bin/env node
// Built by Toolwright. Do not edit: change the source, and run \`toolwright build\`.
import { dirname as __toolwrightDirname } from 'node:path';
import { fileURLToPath as __toolwrightPath } from 'node:url';
${REQUIRE_PRELUDE}
var __filename = __toolwrightPath(import.meta.url);
var __dirname = __toolwrightDirname(__filename);`;

// The runtime shares a scope with the project's top-level names, so a `process` or `Response` among them would hide the
// global. esbuild renames whatever clashes with a global that it sees in use. Libraries probe for the last four.
const GLOBALS = [
  ...Object.getOwnPropertyNames(globalThis),
  '__filename',
  '__dirname',
  'navigator',
  'window',
  'self',
  'document',
];
const USE_GLOBALS = `() => [${GLOBALS.filter((name) => /^[a-z_]\w*$/i.test(name)).join()}];`;

export async function projectCode(plan: BundlePlan, program: Program, tracing?: Plugin): Promise<ProjectCode> {
  const { root, tsconfig, external } = plan;
  const { outputFiles, metafile } = await build({
    ...(program.entry
      ? { stdin: { contents: program.entry + USE_GLOBALS, resolveDir: root, sourcefile: ENTRY } }
      : { entryPoints: [program.module] }),
    absWorkingDir: root,
    tsconfig,
    // At the root, so that the map names each source as the metafile does.
    outfile: 'bundle.mjs',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // Without this, esbuild prefers a package's `module` export, which Node never loads.
    conditions: [],
    external: [...external],
    banner: { js: PRELUDE },
    minifyWhitespace: true,
    keepNames: true,
    sourcemap: 'external',
    sourcesContent: false,
    metafile: true,
    write: false,
    logLevel: 'silent',
    ...(program.kind === 'worker' && WORKER_OPTIONS),
    plugins: [ownModules(plan, program), ...(tracing ? [tracing] : [])],
  });
  const textOf = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
  const map = JSON.parse(textOf('.map'));
  const toRoot = '../'.repeat(program.file.split('/').length);
  map.sources = map.sources.map((source: string) => toRoot + anonymous(root, source));
  // What follows this code is not mapped. Without a mark, it would be taken for more of the last source.
  map.mappings += `${';'.repeat(textOf('.mjs').split('\n').length - map.mappings.split(';').length)}A;`;
  return {
    program,
    inputs: inputsOf(root, metafile, textOf('.mjs')),
    // esbuild names each module's initialiser after its path. Padding keeps the columns that the map counts on.
    code: textOf('.mjs').replace(
      /(?<=__(?:esm|commonJS)\d*\(\{(?:async)?)"((?:\.\.\/|[A-Za-z]:)[^"\n]+)"(?=\()/g,
      (key, path) => `"${anonymous(root, path)}"`.padEnd(key.length),
    ),
    map: JSON.stringify(map),
    imports: Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path)),
  };
}

function inputsOf(root: string, { inputs, outputs }: Metafile, code: string): Input[] {
  const awaiting = new Set(Array.from(code.matchAll(/__esm\d*\(\{async"([^"\n]+)"/g), ([, path]) => path));
  const used = Object.assign({}, ...Object.values(outputs).map((output) => output.inputs));
  // Modules that a plugin made up have a namespace before their path.
  const files = Object.entries(inputs).filter(([path]) => path !== ENTRY && !/^\w\w+:/.test(path));
  return files.map(([path, { format, imports }]) => ({
    file: resolve(root, path),
    isUsed: used[path]?.bytesInOutput > 0,
    isEsm: format === 'esm',
    isAsync: awaiting.has(path),
    imports: imports.flatMap((edge) =>
      edge.external ? [] : { file: resolve(root, edge.path), specifier: edge.original ?? edge.path },
    ),
    externals: imports.flatMap((edge) => (edge.external ? edge.path : [])),
  }));
}

/** A path relative to the project, cut where it would tell how the build machine is laid out. */
function anonymous(root: string, path: string): string {
  if (!/^(\.\.\/|[A-Za-z]:)/.test(path)) return path;
  const installed = path.lastIndexOf('/node_modules/');
  if (installed >= 0) return path.slice(installed + 1);
  const top = resolve(root, /^(\.\.\/)*/.exec(path)?.[0] ?? '');
  const isNeighbour = top !== root && top !== parse(top).root;
  return isNeighbour ? path : posix.basename(path);
}

/** The project need not have Toolwright installed, and its registry and validators are packed. */
function ownModules(plan: BundlePlan, { kind }: Program): Plugin {
  // Not by their paths, whose lengths would show in the bundle. The ending marks them as ES modules.
  const named = (file: string): OnResolveResult => ({
    path: portablePath(packageRoot, file).replace(/\.js$/, '.mjs'),
    namespace: 'toolwright',
    pluginData: file,
  });
  return {
    name: 'toolwright-own-modules',
    setup(bundler) {
      bundler.onResolve({ filter: /^toolwright(\/|$)/ }, ({ path }) => {
        const own = OWN_ENTRY_POINTS.get(path);
        return own ? named(join(packageRoot, `${own}.js`)) : undefined;
      });
      bundler.onResolve({ filter: /^(\/|[A-Za-z]:).*\.js$/ }, ({ path }) =>
        isInside(join(packageRoot, 'lib'), path) ? named(path) : undefined,
      );
      bundler.onResolve({ filter: /^\./, namespace: 'toolwright' }, ({ path, resolveDir }) =>
        named(join(resolveDir, path)),
      );
      bundler.onLoad({ filter: /./, namespace: 'toolwright' }, ({ pluginData: file }) => ({
        contents: readFileSync(file),
        resolveDir: dirname(file),
      }));
      bundler.onLoad({ filter: /[\\/]folders\.mjs$/ }, ({ path }) =>
        plan.folders && path === realpathSync(join(plan.out, 'folders.mjs')) ? { contents: plan.folders } : undefined,
      );
      bundler.onLoad({ filter: /[\\/]registry\.ts$/ }, ({ path }) => {
        if (path !== realpathSync(join(plan.out, 'registry.ts'))) return undefined;
        const registry = readOutput(plan.out, 'registry.ts');
        return { contents: kind === 'worker' ? registry : packedRegistry(registry), loader: 'ts' };
      });
      // A Worker cannot load code from text.
      if (kind === 'worker') return;
      bundler.onLoad({ filter: /[\\/]validators\.mjs$/ }, ({ path }) =>
        path === realpathSync(join(plan.out, 'validators.mjs')) ? { contents: packedValidators(plan) } : undefined,
      );
    },
  };
}
