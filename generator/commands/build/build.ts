import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { resolveFindings } from '../../check/resolve.js';
import { Compiler } from '../../compile.js';
import { hasErrors, type Verdict } from '../../diagnostics/diagnostic.js';
import { toolsOf } from '../../kinds/tool/tool.js';
import { packageRoot } from '../../package-files.js';
import { applyCompilation } from '../generate.js';
import { writeDist } from './dist.js';
import { externalsManifest } from './externals.js';
import { sqliteBindings } from './native.js';
import { type BundlePlan, OPTIONAL_MODULES, planBundle } from './plan.js';
import type { Bundle } from './worker.js';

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
  readonly files: ReadonlyMap<string, Buffer>;
}

/** Generates, type-checks and bundles to dist/. */
export async function build({ root, typecheck, platforms, maxWarnings, onProgress }: BuildOptions): Promise<Build> {
  const files = new Map(sqliteBindings(root, platforms));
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

  const plan = planBundle(config, tools, compilation.tsconfig);
  const bundling = bundleInBackground(plan);
  // A type error is the better account of a fault that both would report.
  bundling.catch(() => {});
  if (typecheck) {
    const findings = await (await import('./type-check.js')).typeCheck({
      compiler,
      config,
      tools,
      roots: plan.programs.map(({ module }) => module),
      onFile: (done, total) => onProgress(`checking types: ${Math.floor((100 * done) / total)}%`),
    });
    if (findings.length > 0)
      return { ...failed, diagnostics: [...diagnostics, ...resolveFindings(findings, { root, workspace })] };
  }
  onProgress('bundling');
  const bundles = await bundling;
  for (const { file, code, map } of bundles) files.set(`${file}.map`, Buffer.from(map)).set(file, Buffer.from(code));
  const manifest = externalsManifest(
    config,
    bundles.flatMap(({ imports }) => imports),
    workspace,
  );
  if (manifest) files.set('package.json', Buffer.from(manifest));
  writeDist(join(root, 'dist'), files);
  return { root, diagnostics, summary, files };
}

/** If the build fails before there is anything to bundle, the thread holds nothing up. */
function startBundler(): (plan: BundlePlan) => Promise<Bundle[]> {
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
