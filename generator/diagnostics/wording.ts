import type { Json } from '../../runtime/shared/json.js';

/** Users' text inside a message: marked off, on one line, and short. */
export function quoted(text: string): string {
  const line = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\(["\\])/g, '$1');
  return `\`${line.length > 80 ? `${line.slice(0, 79)}…` : line}\``;
}

export function oneOf(choices: readonly string[]): string {
  return choices.length < 2 ? choices.join('') : `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

export function describeValue(value: Json): string {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : 'a list';
  if (typeof value === 'object') return 'an object';
  if (typeof value === 'string') return value === '' ? 'empty text' : `the text ${quoted(value)}`;
  return typeof value === 'number' ? `the number ${value}` : `\`${value}\``;
}
