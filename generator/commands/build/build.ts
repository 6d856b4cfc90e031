import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { resolveFindings } from '../../check/resolve.js';
import { Compiler } from '../../compile.js';
import { hasErrors, type Verdict } from '../../diagnostics/diagnostic.js';
import { toolsOf } from '../../kinds/tool/tool.js';
import { packageRoot } from '../../package-files.js';
import { applyCompilation } from '../generate.js';
import { type BuiltFile, writeDist } from './dist.js';
import { externalsManifest } from './externals.js';
import { sqliteBindings, thisPlatform } from './native.js';
import { type BundlePlan, OPTIONAL_MODULES, planBundle } from './plan.js';
import { shipResourceFiles } from './resource-files.js';
import type { Bundled } from './worker.js';

interface BuildOptions {
  readonly root: string;
  readonly typecheck: boolean;
  /** Whose SQLite bindings to copy. Empty means this machine's. */
  readonly platforms: readonly string[];
  /** With more warnings than this, dist/ is left as it was. */
  readonly maxWarnings?: number;
  readonly onProgress: (step: string) => void;
}

export interface Build extends Verdict {
  /** By their path under dist/. Empty if the build failed, in which case dist/ was not touched. */
  readonly files: ReadonlyMap<string, BuiltFile>;
}

/** Generates, type-checks and bundles to dist/. */
export async function build({ root, typecheck, platforms, maxWarnings, onProgress }: BuildOptions): Promise<Build> {
  const files = new Map<string, BuiltFile>(sqliteBindings(root, platforms).map(([name, bytes]) => [name, { bytes }]));
  const bundleInBackground = startBundler();
  onProgress('generating');
  const compiler = new Compiler({ root });
  const { workspace } = compiler;
  const compilation = await compiler.run('emit');
  const { diagnostics, summary } = applyCompilation(compilation);
  const failed = { root, diagnostics, summary, files: new Map() };
  const { config } = compilation;
  const tools = toolsOf(compilation.entries);
  if (!config || hasErrors(compilation) || diagnostics.length > (maxWarnings ?? Infinity)) return failed;

  const otherPlatforms = platforms.filter((platform) => platform !== thisPlatform());
  const served = shipResourceFiles(compilation.entries, config);
  const plan = { ...planBundle(config, tools, compilation, otherPlatforms), folders: served.folders };
  const bundling = bundleInBackground(plan);
  // A type error is the better account of a fault that both would report.
  bundling.catch(() => {});
  if (typecheck) {
    const findings = await (await import('./type-check.js')).typeCheck({
      compiler,
      config,
      entries: compilation.entries,
      roots: plan.programs.map(({ module }) => module),
      onFile: (done, total) => onProgress(`checking types: ${Math.floor((100 * done) / total)}%`),
    });
    if (findings.length > 0)
      return { ...failed, diagnostics: [...diagnostics, ...resolveFindings(findings, { root, workspace })] };
  }
  onProgress('bundling');
  const bundled = await bundling;
  const findings = await compiler.ignores.apply([...served.findings, ...bundled.findings]);
  const all = [...diagnostics, ...resolveFindings(findings, { root, workspace, rules: config.rules })];
  if (hasErrors({ diagnostics: all }) || all.length > (maxWarnings ?? Infinity)) return { ...failed, diagnostics: all };
  for (const [name, file] of [...served.files, ...bundled.files]) files.set(name, file);
  const manifest = externalsManifest(config, bundled.imports, workspace);
  if (manifest) files.set('package.json', { bytes: Buffer.from(manifest) });
  writeDist(join(root, 'dist'), files);
  return { root, diagnostics: all, summary, files };
}

/** If the build fails before there is anything to bundle, the thread holds nothing up. */
function startBundler(): (plan: BundlePlan) => Promise<Bundled> {
  const worker = new Worker(join(packageRoot, 'lib/generator/commands/build/worker.js'), {
    workerData: OPTIONAL_MODULES,
  });
  const answer = once(worker, 'message');
  answer.catch(() => {});
  worker.unref();
  return async (plan) => {
    worker.ref();
    worker.postMessage(plan);
    return (await answer)[0];
  };
}
