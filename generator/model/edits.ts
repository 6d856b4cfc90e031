import type { Json } from '../../runtime/shared/json.js';
import type { Place, Span } from './places.js';

/** Replaces a span with text. Together, a finding's edits are its one right fix. */
export interface Edit {
  readonly span: Span;
  readonly text: string;
}

/**
 * An edit as a phase states it that sees values and no text. It is put into the file's own syntax later, and dropped if
 * the file does not spell the value out there, as when a constant or an alias supplies it.
 */
export type Amendment =
  | { readonly kind: 'key'; readonly span: Span; readonly from: string; readonly to: string }
  | { readonly kind: 'value'; readonly span: Span; readonly from: Json; readonly to: Json }
  /** Adds a member after the one called `after`, which stands at `place`. */
  | { readonly kind: 'add'; readonly place: Place; readonly after: string; readonly key: string; readonly to: Json }
  /** Removes the characters that a reader cannot see, of which the value has `count`. */
  | { readonly kind: 'reveal'; readonly span: Span; readonly count: number };

export interface Fix {
  readonly edits?: readonly Edit[];
  readonly amendments?: readonly Amendment[];
  /** Whether it turns a tool on, or changes what runs or what is checked, and so is applied only on request. */
  readonly isUnsafe?: boolean;
}

/** An edit inside a part that another replaces is dropped. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, offset] = ['', 0];
  const sorted = edits.toSorted((left, right) => left.span.start - right.span.start || left.span.end - right.span.end);
  for (const { span, text: replacement } of sorted) {
    if (span.start >= offset) [result, offset] = [result + text.slice(offset, span.start) + replacement, span.end];
  }
  return result + text.slice(offset);
}
