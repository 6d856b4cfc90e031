// Writes one argument as text, in the styles that OpenAPI defines. A value that would be read back as another is refused.

import { GatewayError } from '../../shared/errors.js';
import { isObject, type Json } from '../../shared/json.js';
import type { HttpSerialisation } from '../../shared/registry-http.js';

/** An argument, or a member of one, on its way into a request. */
export interface Outgoing extends HttpSerialisation {
  readonly argument: string;
  /** Its name in the request. */
  readonly name: string;
  readonly value: Json;
  /** Completes "The argument goes in …". */
  readonly destination: string;
}

export type Pair = readonly [name: string, text: string];
type Encode = (text: string) => string;

const DELIMITERS: Readonly<Record<string, string>> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

export const asIs: Encode = (text) => text;

export function refusal({ argument, destination }: Pick<Outgoing, 'argument' | 'destination'>, rule: string): Error {
  return new GatewayError('invalid_argument', `The argument "${argument}" goes in ${destination}, so it ${rule}.`);
}

export function textOf(value: Json, outgoing: Outgoing): string {
  if (typeof value === 'object') return JSON.stringify(value);
  // `String` would write an id of 22 digits as `1e+21`.
  if (typeof value === 'number' && Math.abs(value) >= 1e21) return value.toLocaleString('en', { useGrouping: false });
  if (/\p{Surrogate}/u.test(String(value))) throw refusal(outgoing, 'must be valid Unicode');
  return String(value);
}

/** For a query, a form or cookies. The names are not encoded, and the texts are. */
export function pairsOf(outgoing: Outgoing, encode: Encode): Pair[] {
  const { name, value, style, explode } = outgoing;
  const pair = ([key, member]: [string, Json]): Pair => [key, encode(textOf(member, outgoing))];
  if (value === null) return [];
  if (style === 'json') return [pair([name, JSON.stringify(value)])];
  if (style === 'deepObject') return bracketed(name, value).map(pair);
  if (style && !explode && typeof value === 'object') {
    const delimiter = DELIMITERS[style];
    return [[name, joined(outgoing, wordsOf(outgoing), delimiter ? encode(delimiter) : ',', encode)]];
  }
  const members = style && isObject(value) ? Object.entries(value) : [[name, value] as const];
  return members.flatMap(([key, member]) => [member].flat().flatMap((it) => (it === null ? [] : [pair([key, it])])));
}

/** For a path segment or a header. */
export function inlineText(outgoing: Outgoing, encode: Encode): string {
  const { name, value, style, explode } = outgoing;
  if (style === 'json') return encode(JSON.stringify(value));
  const mark = style === 'label' ? '.' : style === 'matrix' ? ';' : '';
  const lead = style === 'matrix' ? `;${encode(name)}=` : mark;
  if (typeof value !== 'object') return lead + encode(textOf(value, outgoing));
  if (!style || value === null) throw refusal(outgoing, 'must be a string, number or boolean');
  const delimiter = DELIMITERS[style];
  if (!explode) return lead + joined(outgoing, wordsOf(outgoing), delimiter ? encode(delimiter) : ',', encode);
  if (Array.isArray(value)) return lead + joined(outgoing, wordsOf(outgoing), lead || ',', encode);
  const members = Object.entries(value).flatMap(([key, member]) =>
    member === null ? [] : joined(outgoing, [textOf(key, outgoing), textOf(member, outgoing)], '=', encode),
  );
  return mark + joined(outgoing, members, mark || ',', asIs);
}

/** A list's items, or an object's keys and values in turn. */
function wordsOf(outgoing: Outgoing): string[] {
  const { value } = outgoing;
  const words = isObject(value) ? Object.entries(value).filter(([, member]) => member !== null) : value;
  return ([words].flat(2) as Json[]).flatMap((word) => (word === null ? [] : textOf(word, outgoing)));
}

function joined(outgoing: Outgoing, words: readonly string[], delimiter: string, encode: Encode): string {
  const encoded = words.map(encode);
  if (!encoded.some((word) => word.includes(delimiter))) return encoded.join(delimiter);
  throw refusal(outgoing, `cannot have a member that holds ${JSON.stringify(decodeURIComponent(delimiter))}`);
}

function bracketed(name: string, value: Json): [string, Json][] {
  if (value === null) return [];
  if (typeof value !== 'object') return [[name, value]];
  return Object.entries(value).flatMap(([key, member]) => bracketed(`${name}[${key}]`, member));
}

/** A space is `%20`, which unlike `+` means the same in a query and in a form. */
export function encodeForForm(text: string): string {
  return new URLSearchParams({ v: text }).toString().slice(2).replaceAll('+', '%20');
}

export function formText(pairs: readonly Pair[]): string {
  return pairs.map(([name, text]) => `${encodeForForm(name)}=${text}`).join('&');
}
