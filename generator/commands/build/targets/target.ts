import type { HostInterface } from '../../../../runtime/shared/registry.js';
import type { Config } from '../../../config/config.js';
import type { Report } from '../../../diagnostics/finding.js';
import type { Entry } from '../../../model/entry.js';
import type { Workspace } from '../../../source/workspace.js';
import type { BuiltFile } from '../dist.js';
import type { BundlePlan } from '../plan.js';
import type { ResourceFiles } from '../resource-files.js';
import type { Bundled } from '../worker.js';

export interface Project {
  readonly config: Config;
  readonly entries: readonly Entry[];
  readonly host?: HostInterface;
  readonly workspace: Workspace;
  readonly resourceFiles: ResourceFiles;
  /** As given with `--platform`. */
  readonly platforms: readonly string[];
}

/** By their path under dist/. */
export type Files = ReadonlyMap<string, BuiltFile>;

export interface Shipping {
  readonly plan: BundlePlan;
  /** All that dist/ is to hold. */
  filesOf(bundled: Bundled): Files;
}

/** Adapts the plan of the `node` target. Both steps may report, and an error leaves dist/ as it was. */
export type Target = (project: Project, plan: BundlePlan, report: Report) => Shipping;

/** The files and folders directly in dist/. */
export function topNames(files: Files): string[] {
  return [...new Set(Array.from(files.keys(), (path) => path.replace(/\/.*/s, '')))].sort();
}

export function textFile(text: string): BuiltFile {
  return { bytes: Buffer.from(text) };
}

export function jsonFile(value: object): BuiltFile {
  return textFile(`${JSON.stringify(value, null, 2)}\n`);
}
