import type { HostInterface } from '../../runtime/shared/registry.js';
import type { Config, Source } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Definition } from '../model/definition.js';
import type { Workspace } from '../source/workspace.js';

/** A file under one of the `sources`. */
export interface SourceFile {
  /** Absolute. */
  readonly path: string;
  readonly source: Source;
}

export interface FrontEndContext {
  readonly config: Config;
  readonly workspace: Workspace;
  readonly report: Report;
  /** A slow front end hands over each definition as soon as it has it, so that work on it can start in another thread. */
  readonly foresee?: (definition: Definition) => void;
}

/** What the front ends have found. Each is handed this, and returns it with its own part added. */
export interface Found {
  readonly definitions: readonly Definition[];
  /** Drupal Tool API tools that no bridge config names. */
  readonly unbridged: number;
  /** What looks like a definition but gives none, and so counts against `no-tools`. */
  readonly skipped: number;
  /** The tsconfig to give a bundler, where it would not find the right one itself. */
  readonly tsconfig?: string;
  /** The absolute path of the host module. */
  readonly hostFile?: string;
  readonly host?: HostInterface;
}

/** It lives across builds, so it may keep results. */
export interface FrontEnd {
  read(files: readonly SourceFile[], context: FrontEndContext, found: Found): Found | Promise<Found>;
  /** Called with the files whose content has changed since the last build. */
  invalidate?(changed: readonly string[]): void;
}
