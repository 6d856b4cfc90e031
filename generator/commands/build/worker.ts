// esbuild's plugins answer on the thread that started it, so on the main one they would wait for the type check.

import { once } from 'node:events';
import { basename } from 'node:path';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { Finding } from '../../diagnostics/finding.js';
import { remember } from '../../helpers.js';
import type { BuiltFile } from './dist.js';
import { explainFailure } from './errors.js';
import { runtimeCode } from './own-code.js';
import type { BundlePlan, Program } from './plan.js';
import { projectCode } from './project-code.js';
import { isSuspect } from './suspects.js';
import { nodeOnlyCode } from './targets/worker-code.js';
import type { Traced } from './trace/trace.js';

export interface Bundled {
  /** By their path under dist/. */
  readonly files: ReadonlyMap<string, BuiltFile>;
  /** The specifiers that the bundles still import when they run. */
  readonly imports: readonly string[];
  readonly findings: readonly Finding[];
}

const port = parentPort as MessagePort;
const runtimes = new Map<string, Promise<string>>();

async function runtimeOf(kind: Program['kind'], unused: readonly string[]): Promise<string> {
  return kind === 'script' ? '' : remember(runtimes, String([kind, ...unused]), () => runtimeCode(kind, unused));
}

async function bundleProject(plan: BundlePlan): Promise<Traced> {
  const worker = plan.programs.find(({ kind }) => kind === 'worker');
  if (worker) {
    // Nothing can be shipped beside a Worker, so there is nothing to trace.
    const code = await projectCode(plan, worker);
    return { codes: [code], files: new Map(), findings: nodeOnlyCode(code, plan.out) };
  }
  const pass = await Promise.allSettled(plan.programs.map((program) => projectCode(plan, program)));
  const codes = pass.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const isPlain =
    codes.length === pass.length &&
    !codes.some(({ inputs }) => inputs.some(({ file, isUsed }) => isUsed && isSuspect(file, plan.out)));
  return isPlain ? { codes, files: new Map(), findings: [] } : (await import('./trace/trace.js')).trace(plan, pass);
}

async function bundle(plan: BundlePlan): Promise<Bundled> {
  const runtimesBuilt = plan.programs.map(({ kind }) => runtimeOf(kind, plan.unused));
  const [{ codes, findings, ...shipped }] = await Promise.all([bundleProject(plan), ...runtimesBuilt]);
  const files = new Map(shipped.files);
  for (const { program, code, map } of codes) {
    const { file, kind } = program;
    const whole = `${code}${await runtimeOf(kind, plan.unused)}//# sourceMappingURL=${encodeURI(basename(file))}.map\n`;
    files.set(`${file}.map`, { bytes: Buffer.from(map) }).set(file, { bytes: Buffer.from(whole) });
  }
  return { files, findings, imports: codes.flatMap(({ imports }) => imports) };
}

// While the sources are read, a core is free to build the gateway that most projects will turn out to need.
if (workerData) runtimeOf('server', workerData).catch(() => {});
const [plan] = (await once(port, 'message')) as [BundlePlan];
port.postMessage(await bundle(plan).catch(explainFailure));
