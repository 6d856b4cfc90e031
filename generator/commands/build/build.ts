import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { resolveFindings } from '../../check/resolve.js';
import { hasErrors, type Verdict } from '../../diagnostics/diagnostic.js';
import type { Finding } from '../../diagnostics/finding.js';
import { toolsOf } from '../../kinds/tool/tool.js';
import { packageRoot } from '../../package-files.js';
import { applyCompilation } from '../generate.js';
import { type BuiltFile, writeDistInTurn } from './dist.js';
import { resumeCompiler, saveRun } from './last-run.js';
import { checkPlatforms, otherPlatforms } from './native.js';
import { type BundlePlan, OPTIONAL_MODULES, planBundle } from './plan.js';
import { foldersModule, shipResourceFiles } from './resource-files.js';
import { TARGETS, type TargetName } from './targets/index.js';
import type { Bundled } from './worker.js';

interface BuildOptions {
  readonly root: string;
  readonly target: TargetName;
  readonly typecheck: boolean;
  /** Where dist/ will run. Empty leaves that to the target. */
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
export async function build(options: BuildOptions): Promise<Build> {
  const { root, target, typecheck, platforms, maxWarnings, onProgress } = options;
  checkPlatforms(platforms);
  const bundleInBackground = startBundler(target);
  onProgress('generating');
  const compiler = await resumeCompiler(root);
  const { workspace } = compiler;
  const compilation = await compiler.run('emit');
  const { diagnostics, summary } = applyCompilation(compilation);
  const failed = { root, diagnostics, summary, files: new Map() };
  const { config, entries, host } = compilation;
  const tools = toolsOf(entries);
  if (!config || hasErrors(compilation) || diagnostics.length > (maxWarnings ?? Infinity)) return failed;

  const resourceFiles = shipResourceFiles(entries, config);
  const findings: Finding[] = [...resourceFiles.findings];
  const judge = async (): Promise<Build['diagnostics']> => [
    ...diagnostics,
    ...resolveFindings(await compiler.ignores.apply(findings), { root, workspace, rules: config.rules }),
  ];
  const { plan, filesOf } = (await TARGETS[target]())(
    { config, entries, host, workspace, resourceFiles, platforms },
    { ...planBundle(config, tools, compilation, otherPlatforms(platforms)), folders: foldersModule(resourceFiles) },
    (finding) => findings.push(finding),
  );
  const early = await judge();
  if (hasErrors({ diagnostics: early })) return { ...failed, diagnostics: early };
  const bundling = bundleInBackground(plan);
  // A type error is the better account of a fault that both would report.
  bundling.catch(() => {});
  if (typecheck) {
    const typeErrors = await (await import('./type-check.js')).typeCheck({
      compiler,
      config,
      entries,
      roots: plan.programs.map(({ module }) => module),
      meanwhile: () => saveRun(compiler),
      onFile: (done, total) => onProgress(`checking types: ${Math.floor((100 * done) / total)}%`),
    });
    if (typeErrors.length > 0)
      return { ...failed, diagnostics: [...diagnostics, ...resolveFindings(typeErrors, { root, workspace })] };
  } else saveRun(compiler);
  onProgress('bundling');
  const bundled = await bundling;
  findings.push(...bundled.findings);
  const files = filesOf(bundled);
  const all = await judge();
  if (hasErrors({ diagnostics: all }) || all.length > (maxWarnings ?? Infinity)) return { ...failed, diagnostics: all };
  await writeDistInTurn(join(root, 'dist'), files);
  return { root, diagnostics: all, summary, files };
}

/** If the build fails before there is anything to bundle, the thread holds nothing up. */
function startBundler(target: TargetName): (plan: BundlePlan) => Promise<Bundled> {
  const worker = new Worker(join(packageRoot, 'lib/generator/commands/build/worker.js'), {
    workerData: target === 'node' || target === 'docker' ? OPTIONAL_MODULES : undefined,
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
