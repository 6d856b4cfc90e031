import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { packageRoot } from '../../package-files.js';
import type { ValidatorRequest, ValidatorResult } from './index.js';

const WORTH_A_THREAD = 50;

let waiting: Worker | undefined;
let isFirstRun = true;

/** Lets the thread load Ajv while the sources are still being read. If it is never used, it holds nothing up. */
export function expectValidators(count: number): void {
  // In a new process, loading Ajv is itself worth a thread.
  const isWorthIt = count >= WORTH_A_THREAD || isFirstRun;
  isFirstRun = false;
  if (!isWorthIt || waiting) return;
  waiting = new Worker(join(packageRoot, 'lib/generator/emit/validators/worker.js'), { execArgv: [] });
  waiting.unref();
}

export function isThreadWaiting(): boolean {
  return waiting !== undefined;
}

/** Lets the thread compile a validator that is likely to be asked for. */
export function foreseeValidator(request: ValidatorRequest): void {
  waiting?.postMessage(request);
}

/** Ajv is the largest cost of a build, so for many tools it runs beside the other emitters. */
export async function compileAllValidators(requests: readonly ValidatorRequest[]): Promise<ValidatorResult[]> {
  if (requests.length === 0) return [];
  expectValidators(requests.length);
  const worker = waiting;
  if (!worker) return requests.map((await import('./index.js')).compileValidators);
  waiting = undefined;
  worker.ref();
  worker.postMessage(requests);
  return (await once(worker, 'message'))[0];
}
