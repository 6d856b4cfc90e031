import type { HostInterface } from '../../runtime/shared/registry.js';
import type { Compilation, Compiler } from '../compile.js';
import { type ProjectOptions, resolveRoot } from '../config/project.js';
import { hasErrors, type Verdict } from '../diagnostics/diagnostic.js';
import { readCache, writeCache } from '../output/cache.js';
import { type Drift, findDrift, NO_DRIFT, writeOutput } from '../output/plan.js';

export interface GenerateOptions extends ProjectOptions {
  /** Only compare; write nothing. */
  readonly check?: boolean;
}

export interface Generation extends Verdict {
  /** Absolute. Absent if the configuration cannot be used. */
  readonly out?: string;
  /** How `out` differed before this run. Empty if there are errors, since nothing is written then. */
  readonly drift: Drift;
  /** @internal */
  readonly tsconfig?: string;
  /** @internal */
  readonly host?: HostInterface;
}

/** Reports every problem, and writes nothing. */
export async function check(options: ProjectOptions = {}): Promise<Verdict> {
  return verdictOf(await (await createCompiler(options)).run('check'));
}

/** Checks, and if there are no errors brings `out` up to date. */
export async function generate(options: GenerateOptions = {}): Promise<Generation> {
  const cached = readCache(resolveRoot(options.root), options);
  if (cached)
    return { ...cached.verdict, out: cached.out, tsconfig: cached.tsconfig, host: cached.host, drift: NO_DRIFT };
  const compiler = await createCompiler(options);
  const compilation = await compiler.run('emit');
  const generation = applyCompilation(compilation, options);
  if (generation.out && !options.check && !hasErrors(generation)) {
    writeCache(
      { verdict: verdictOf(compilation), out: generation.out, tsconfig: generation.tsconfig, host: generation.host },
      options,
      compiler.workspace,
      compilation.files,
    );
  }
  return generation;
}

export function applyCompilation(compilation: Compilation, { check }: { check?: boolean } = {}): Generation {
  const verdict = { ...verdictOf(compilation), host: compilation.host };
  const out = compilation.config?.out;
  if (!out || hasErrors(verdict)) return { ...verdict, out, drift: NO_DRIFT };
  const drift = findDrift(out, compilation.files);
  if (!check) writeOutput(out, compilation.files, drift);
  return { ...verdict, out, drift, tsconfig: compilation.tsconfig };
}

async function createCompiler(options: ProjectOptions): Promise<Compiler> {
  return new (await import('../compile.js')).Compiler(options);
}

export function verdictOf({ root, diagnostics, summary }: Verdict): Verdict {
  return { root, diagnostics: diagnostics.map(({ edits, ...diagnostic }) => diagnostic), summary };
}
