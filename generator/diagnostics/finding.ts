import type { Fix } from '../model/edits.js';
import type { Span } from '../model/places.js';
import type { Code } from './catalogue/index.js';

export type { Edit } from '../model/edits.js';

/** A problem as a phase reports it. The catalogue and `rules` settle its severity later. */
export interface Finding extends Fix {
  readonly code: Code;
  /** The cause, as one sentence that names the value. */
  readonly message: string;
  /** The fix; without it, the catalogue's. May have several lines, for code to paste. */
  readonly hint?: string;
  /** Absent only for a problem with the project as a whole. */
  readonly span?: Span;
  readonly related?: readonly { readonly message: string; readonly span: Span }[];
  /** The path of the entry concerned, so that `rules` can excuse it. */
  readonly entry?: string;
  /** In place of the catalogue's default, where that depends on the case. `rules` still has the last word. */
  readonly severity?: 'error' | 'warning';
  /** It matters only to a gateway, so a mere check leaves it out. */
  readonly isAboutServing?: boolean;
}

export type Report = (finding: Finding) => void;

/** Thrown to give up on a value from deep inside it. */
export class Refusal {
  constructor(readonly finding: Finding) {}
}

/** Undefined once the refusal has been reported. */
export function unlessRefused<Result>(work: () => Result, report: Report): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return void report(error.finding);
  }
}
