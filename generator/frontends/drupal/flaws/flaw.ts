import type { Finding } from '../../../diagnostics/finding.js';
import { nearest, onlyNearest } from '../../../diagnostics/suggest.js';
import type { Span } from '../../../model/places.js';
import { respell, safe } from '../fixes.js';
import type { Method } from '../php/ast.js';
import type { Site } from '../site.js';

/** What a mistake breaks: the discovery of every tool on the site, every call of this tool, or perhaps some calls. */
export type Reach = 'site' | 'tool' | 'some';

/** A mistake in a plugin's PHP. Its severity follows from its reach, and from whether the tool is served. */
export interface Flaw extends Finding {
  readonly span: Span;
  readonly reach: Reach;
  /** The method that has to run for it to break anything. */
  readonly method?: Method;
  /** Where the evaluator may stumble over the same cause. */
  readonly echoes?: readonly Span[];
  /** Whether it may itself be such an echo. */
  readonly isFromEvaluator?: boolean;
}

/** Code that is likely to fail if it is reached. */
export function suspect(span: Span, message: string, hint: string | undefined): Flaw {
  return { code: 'php-suspect', message, hint, span, reach: 'some' };
}

/** The hint and the fix for a name that is close to one of `candidates`. */
export function correction(
  { workspace }: Site,
  span: Span,
  written: string,
  candidates: Iterable<string>,
): Pick<Finding, 'hint' | 'edits'> | undefined {
  const names = [...candidates];
  const meant = nearest(written, names);
  if (meant === undefined) return undefined;
  const edit =
    onlyNearest(written, names) === undefined
      ? undefined
      : respell(workspace.read(span.file) ?? '', span, written, meant);
  return { hint: `Did you mean \`${meant}\`?`, ...(edit && safe(edit)) };
}
