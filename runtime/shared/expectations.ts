// The wording of what a value should have been. The compiler writes it into validators, and the gateway into refusals.
import { shorten } from './errors.js';
import type { Json } from './json.js';

/** A validator stops at this many issues. A refusal shows half as many, since several may say the same. */
export const MAX_ISSUES = 16;

const MAX_CHOICES = 25;

/** Such as `one of "a", "b" or a number`. */
export function describeExpected(values: readonly Json[], types: readonly string[] = []): string {
  const texts = [...new Set(values.map((value) => shorten(JSON.stringify(value))))];
  const choices = texts.length > 1 ? [`one of ${listOf(texts)}`] : texts;
  return [...choices, ...new Set(types.map(withArticle))].join(' or ');
}

export function withArticle(type: string): string {
  return type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
}

export function listOf(texts: readonly string[]): string {
  const rest = texts.length - MAX_CHOICES;
  return texts.slice(0, MAX_CHOICES).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
