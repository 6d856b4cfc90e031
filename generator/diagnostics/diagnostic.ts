import type { Edit } from './finding.js';

/** Lines and columns count from 1; `file` is relative to the project, with forward slashes. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** A finding as users see it. Only a problem with the project as a whole has no position. */
export interface Diagnostic extends Partial<Position> {
  readonly code: string;
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly hint: string;
  readonly related: readonly (Position & { readonly message: string })[];
  /** `safe` if `check --fix` can mend it, and `unsafe` if that takes `--fix-unsafe`. */
  readonly fixable?: 'safe' | 'unsafe';
  /** @internal Only a `Compilation` has them. */
  readonly edits?: readonly Edit[];
}

export interface Summary {
  readonly tools: number;
  /** These two are absent where there are none. */
  readonly resources?: number;
  readonly prompts?: number;
  /** Definitions left out by `enabled: false`. */
  readonly disabled: number;
  /** Drupal Tool API tools that no bridge config makes into MCP tools. */
  readonly unbridged: number;
  /** The size of the tool list that a client with every permission is sent, without the gateway's own tools. */
  readonly listBytes: number;
  readonly largest?: { readonly path: string; readonly bytes: number };
}

/** What every reporter prints. */
export interface Verdict {
  /** Absolute; positions are relative to it. */
  readonly root: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly summary: Summary;
}

export function hasErrors(verdict: Pick<Verdict, 'diagnostics'>): boolean {
  return verdict.diagnostics.some((diagnostic) => diagnostic.severity === 'error');
}
