import type { Config, Source } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Definition } from '../model/definition.js';
import type { Span } from '../model/places.js';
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

/** A manifest's `handler`, which only the TypeScript front end can look into. */
export interface HandlerRequest {
  readonly file: string;
  readonly exportName: string;
  readonly span: Span;
  /** Whether the manifest leaves that schema to the handler's types. */
  readonly needsInput: boolean;
  readonly needsOutput: boolean;
}

export interface ManifestEntry {
  /** Without a provider, if it has a `handler`. */
  readonly definition: Definition;
  readonly handler?: HandlerRequest;
}
