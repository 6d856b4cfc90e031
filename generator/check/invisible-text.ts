import { codePointName, findInvisible } from '../diagnostics/invisible.js';
import type { Span } from '../model/places.js';
import type { RuleContext } from './rule.js';

const MAX_NAMED = 4;

/** The check behind `text-invisible`. */
export function checkText(
  text: string,
  subject: string,
  spanOf: () => Span | undefined,
  { report }: RuleContext,
): void {
  const found = findInvisible(text);
  if (found.size === 0) return;
  const names = [...new Set(found.values())].map(codePointName);
  const named = names.slice(0, MAX_NAMED).join(', ') + (names.length > MAX_NAMED ? ', …' : '');
  const what = found.size === 1 ? 'an invisible character' : `${found.size} invisible characters`;
  const [first = 0] = found.keys();
  const context =
    first === 0 ? 'at its start' : `after "${[...text.slice(0, first)].slice(-20).join('').replace(/\s+/g, ' ')}"`;
  const span = spanOf();
  // In a key or an allowed value, the characters are part of what callers send.
  const isProse = /description|label|title|comment|instructions|template/.test(subject);
  const amendments = span && isProse ? [{ kind: 'reveal', span, count: found.size } as const] : undefined;
  report({ message: `${subject} holds ${what} (${named}), ${context}.`, span, amendments });
}
