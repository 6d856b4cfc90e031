import type { Config, Source } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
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
}
