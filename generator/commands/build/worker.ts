// esbuild's plugins answer on the thread that started it, so on the main one they would wait for the type check.

import { once } from 'node:events';
import { basename } from 'node:path';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { remember } from '../../helpers.js';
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

const port = parentPort as MessagePort;
const runtimes = new Map<string, Promise<string>>();

function runtimeOf(kind: Program['kind'], unused: readonly string[]): Promise<string> {
  return remember(runtimes, String([kind, ...unused]), () => runtimeCode(kind, unused));
}

async function bundle(plan: BundlePlan, program: Program): Promise<Bundle> {
  const { file, kind } = program;
  const [project, runtime] = await Promise.all([projectCode(plan, program), runtimeOf(kind, plan.unused)]);
  return { ...project, file, code: `${project.code}${runtime}//# sourceMappingURL=${basename(file)}.map\n` };
}

// While the sources are read, a core is free to build the gateway that most projects will turn out to need.
runtimeOf('server', workerData).catch(() => {});
const [plan] = (await once(port, 'message')) as [BundlePlan];
port.postMessage(await Promise.all(plan.programs.map((program) => bundle(plan, program))).catch(explainFailure));
