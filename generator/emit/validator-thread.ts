import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { packageRoot } from '../package-files.js';
import type { ValidatorRequest, ValidatorResult } from './validators.js';

const WORTH_A_THREAD = 50;

/** Ajv is the largest cost of a build, so for many tools it runs beside the other emitters. */
export async function compileAllValidators(requests: readonly ValidatorRequest[]): Promise<ValidatorResult[]> {
  if (requests.length < WORTH_A_THREAD) return requests.map((await import('./validators.js')).compileValidators);
  const worker = new Worker(join(packageRoot, 'lib/generator/emit/validator-worker.js'), {
    workerData: requests,
    execArgv: [],
  });
  return (await once(worker, 'message'))[0];
}
