// The record of the last build that succeeded. If every input and output still has the same content, its verdict is
// the answer, and the compiler is not even loaded. No modification time of a project's file is trusted.
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HostInterface } from '../../runtime/shared/registry.js';
import type { ProjectOptions } from '../config/project.js';
import type { Verdict } from '../diagnostics/diagnostic.js';
import { packageRoot } from '../package-files.js';
import { digest, type Observation, Workspace } from '../source/workspace.js';
import { writeAtomically } from './atomic.js';
import { listOutput, readOutput } from './plan.js';

interface LastBuild {
  readonly verdict: Verdict;
  readonly out: string;
  readonly tsconfig?: string;
  readonly host?: HostInterface;
}

interface CacheFile extends LastBuild {
  readonly key: string;
  readonly hidden: readonly string[];
  readonly inputs: readonly Observation[];
  readonly outputs: Readonly<Record<string, string>>;
  /** Whatever else is in `out`. */
  readonly others: readonly string[];
}

/** The folder for what Toolwright keeps for itself. It ignores itself in git, since the default store lives there too. */
export function stateDirectory(root: string): string {
  const directory = join(root, '.toolwright');
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, '.gitignore'), '*\n');
  return directory;
}

export function readCache(root: string, options: ProjectOptions): LastBuild | undefined {
  try {
    const cache: CacheFile = JSON.parse(readFileSync(join(root, '.toolwright/last-build.json'), 'utf8'));
    const workspace = new Workspace();
    for (const path of cache.hidden) workspace.hidden.add(path);
    const holds =
      cache.key === keyOf(root, options) &&
      cache.inputs.every((observation) => workspace.stillHolds(observation)) &&
      listOutput(cache.out).every((name) => Object.hasOwn(cache.outputs, name) || cache.others.includes(name)) &&
      Object.entries(cache.outputs).every(([name, hash]) => digest(readOutput(cache.out, name)) === hash);
    return holds ? cache : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(
  build: LastBuild,
  options: ProjectOptions,
  workspace: Workspace,
  files: ReadonlyMap<string, string>,
): void {
  const { root } = build.verdict;
  const cache: CacheFile = {
    ...build,
    key: keyOf(root, options),
    hidden: [...workspace.hidden],
    inputs: workspace.observations(),
    outputs: Object.fromEntries(Array.from(files, ([name, text]) => [name, digest(text)])),
    others: listOutput(build.out).filter((name) => !files.has(name) && !name.includes('.toolwright-')),
  };
  try {
    writeAtomically(join(stateDirectory(root), 'last-build.json'), JSON.stringify(cache));
  } catch {
    // A read-only project, with `out` elsewhere, still builds; it only misses the short cut.
  }
}

/** Installing or rebuilding Toolwright rewrites its files, which a version number would not show. */
export function keyOf(root: string, { paths, out }: ProjectOptions): string {
  const { ctimeMs } = statSync(join(packageRoot, 'lib/generator/compile.js'));
  return JSON.stringify([packageRoot, ctimeMs, root, paths ?? [], out]);
}
