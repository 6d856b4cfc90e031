import { MAX_SCHEMA_BYTES } from '../../model/limits.js';
import type { Span } from '../../model/places.js';
import { argument, invalid, isScalar, PhpArray, pastLimit, toText, Unknown, type Value } from './php/values.js';

const ENTITIES: Readonly<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": '#039' };
const MAX_PLACEHOLDERS = 100;

/** A `TranslatableMarkup` as its untranslated text, with the placeholders filled as Drupal fills them. */
export function renderMarkup(args: PhpArray, span: Span): Value {
  const text = argument(args, 0, 'string')?.value;
  const placeholders = argument(args, 1, 'arguments')?.value ?? new PhpArray();
  if (text instanceof Unknown) return text;
  if (placeholders instanceof Unknown) return placeholders;
  const misuse = invalid(span, 'This takes a string, and then an array of placeholders.', 'Correct the arguments.');
  if (typeof text !== 'string' || !(placeholders instanceof PhpArray)) return misuse;
  if (placeholders.rest) return placeholders.rest;
  if (placeholders.entries.size > MAX_PLACEHOLDERS) {
    return pastLimit(span, `This text is past the limit of ${MAX_PLACEHOLDERS} placeholders.`);
  }
  const replacements: [key: string, html: string][] = [];
  for (const [key, { value }] of placeholders.entries) {
    if (!isScalar(value)) return value instanceof Unknown ? value : misuse;
    const html = toText(value).replace(/[&<>"']/g, (character) => `&${ENTITIES[character]};`);
    if (typeof key === 'string')
      replacements.push([key, key[0] === '%' ? `<em class="placeholder">${html}</em>` : html]);
  }
  // As in PHP's `strtr`, the longest key wins and nothing is replaced twice.
  replacements.sort(([left], [right]) => right.length - left.length);
  let rendered = '';
  let end = 0;
  for (const { index } of text.matchAll(/[@%:]/g)) {
    const found = index >= end && replacements.find(([key]) => text.startsWith(key, index));
    if (!found) continue;
    rendered += text.slice(end, index) + found[1];
    end = index + found[0].length;
    // The evaluator refuses it, and the rest need not be built.
    if (rendered.length > MAX_SCHEMA_BYTES) break;
  }
  return rendered + text.slice(end);
}
