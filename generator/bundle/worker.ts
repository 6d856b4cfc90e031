// esbuild's plugins answer on the thread that started it, so on the main one they would wait for the type check.
import { basename } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { explainFailure } from './errors.js';
import { runtimeCode } from './own-code.js';
import type { BundlePlan, Program } from './plan.js';
import { projectCode } from './project-code.js';

export interface Bundle {
  /** Relative to dist/. */
  readonly file: string;
  readonly code: string;
  readonly map: string;
  readonly imports: readonly string[];
}

const plan: BundlePlan = workerData;
const runtimes: Partial<Record<Program['kind'], Promise<string>>> = {};

async function bundle(program: Program): Promise<Bundle> {
  const { file, kind } = program;
  runtimes[kind] ??= runtimeCode(kind, plan.unused);
  const [runtime, project] = await Promise.all([runtimes[kind], projectCode(plan, program)]);
  return { ...project, file, code: `${project.code}${runtime}//# sourceMappingURL=${basename(file)}.map\n` };
}

parentPort?.postMessage(await Promise.all(plan.programs.map(bundle)).catch(explainFailure));
