// esbuild's plugins answer on the thread that started it, so on the main one they would wait for the type check.
import { basename } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { explainFailure } from './errors.js';
import { runtimeCode, validatorsCode } from './own-code.js';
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
let deviceRuntime: Promise<string> | undefined;

function ownCode({ kind }: Program): Promise<string>[] {
  if (kind === 'server') return [runtimeCode(kind, plan.unused), validatorsCode(plan.out)];
  deviceRuntime ??= runtimeCode(kind, plan.unused);
  return [deviceRuntime];
}

async function bundle(program: Program): Promise<Bundle> {
  const { file } = program;
  const [project, ...own] = await Promise.all([projectCode(plan, program), ...ownCode(program)]);
  return { ...project, file, code: `${project.code}${own.join('')}//# sourceMappingURL=${basename(file)}.map\n` };
}

parentPort?.postMessage(await Promise.all(plan.programs.map(bundle)).catch(explainFailure));
