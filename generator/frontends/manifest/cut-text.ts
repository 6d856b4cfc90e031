import type { Json } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { placeOf } from '../../model/places.js';
import { lineAfter } from '../../source/layout.js';

const PROSE_KEYS = ['description', 'label', 'title'];

/** In `description: Posts to #general`, YAML takes the last word for a comment. A meant one has a space after `#`. */
export function checkForCutText(root: Json, text: string, report: Report): void {
  if (!/\S +#\S/.test(text)) return;
  const values = [root];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const [key, member] of Object.entries(value)) {
      values.push(member);
      const span = typeof member === 'string' && PROSE_KEYS.includes(key) ? placeOf(value, key)?.value : undefined;
      if (!span || /["'|>]/.test(text.charAt(span.start))) continue;
      const [comment] = /^ +#[^\s#].*/.exec(text.slice(span.end, span.end + 200)) ?? [];
      if (comment === undefined) continue;
      const whole = { ...span, end: span.end + lineAfter(text, span.end).trimEnd().length };
      const written = text.slice(whole.start, whole.end);
      report({
        code: 'text-cut-short',
        message: `YAML reads the rest of this \`${key}\` as a comment.`,
        span: { ...span, start: span.end + comment.indexOf('#'), end: span.end + comment.length },
        // If it is a comment after all, models would read it.
        ...(!/[\r\n]/.test(written) && { edits: [{ span: whole, text: JSON.stringify(written) }], isUnsafe: true }),
      });
    }
  }
}
