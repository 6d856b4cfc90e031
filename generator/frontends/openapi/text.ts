import { shorten } from '../../../runtime/shared/errors.js';
import type { Json } from '../../../runtime/shared/json.js';
import { findInvisible } from '../../diagnostics/invisible.js';

/** A document's words, fit for a model: nothing in them is hidden from someone who reviews the tool. */
export function proseOf(value: Json | undefined, maxLength: number): string {
  if (typeof value !== 'string') return '';
  const text = value.slice(0, maxLength * 4).replace(/\r\n?|[\u2028\u2029]/g, '\n');
  const invisible = findInvisible(text);
  const visible = invisible.size === 0 ? text : text.replace(/[^\n -~]/gu, (it, at) => (invisible.has(at) ? '' : it));
  return shorten(visible.trim(), maxLength);
}

/** For a name that must be ASCII, in which `é` is better kept as `e` than dropped. */
export function withoutAccents(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '');
}
