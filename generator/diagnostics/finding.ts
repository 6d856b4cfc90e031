import type { Span } from '../model/places.js';
import type { Code } from './catalogue/index.js';

/** A problem as a phase reports it. The catalogue and `rules` settle its severity later. */
export interface Finding {
  readonly code: Code;
  /** The cause, as one sentence that names the value. */
  readonly message: string;
  /** The fix; without it, the catalogue's. May have several lines, for code to paste. */
  readonly hint?: string;
  /** Absent only for a problem with the project as a whole. */
  readonly span?: Span;
  readonly related?: readonly { readonly message: string; readonly span: Span }[];
  /** The path of the tool concerned, so that `rules` can excuse it. */
  readonly tool?: string;
  /** In place of the catalogue's default, where that depends on the case. `rules` still has the last word. */
  readonly severity?: 'error' | 'warning';
}

export type Report = (finding: Finding) => void;
