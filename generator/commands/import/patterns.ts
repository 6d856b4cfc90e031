// Servers in other languages write patterns that JavaScript refuses under the `u` flag, with which validators run them.

import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import { patternProblem } from '../../schema/keywords.js';

const TOKEN = /\[\^?\]?(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}|\(\?P<|[{}\]]/gsu;
const ANCHORS: Readonly<Record<string, string>> = { '\\A': '^', '\\Z': '$', '\\z': '$', '(?P<': '(?<' };
const NEEDLESS_ESCAPE = /^\\[^a-zA-Z0-9^$\\.*+?()[\]{}|/]$/u;
// A POSIX class and `{,3}` would pass for plain characters once their brackets were escaped.
const FOREIGN = /\[:\w+:\]|\{,\d+\}/;

/** The schema with patterns that JavaScript reads. One with no such form is left to the upstream, and reported. */
export function mendPatterns(schema: JsonObject, onDropped: () => void): JsonObject {
  const mended = { ...schema };
  const drop = (...keywords: string[]): void => {
    for (const keyword of keywords) delete mended[keyword];
    onDropped();
  };
  if (typeof schema.pattern === 'string') {
    const pattern = translate(schema.pattern);
    if (pattern === undefined) drop('pattern');
    else mended.pattern = pattern;
  }
  if (isObject(schema.patternProperties)) {
    const members = Object.entries(schema.patternProperties).map(([key, value]) => [translate(key), value]);
    // The properties that it matched would otherwise count as additional.
    if (members.some(([key]) => key === undefined))
      drop('patternProperties', 'additionalProperties', 'unevaluatedProperties');
    else mended.patternProperties = Object.fromEntries(members);
  }
  return mended;
}

function translate(pattern: string): string | undefined {
  if (!patternProblem(pattern)) return pattern;
  if (FOREIGN.test(pattern)) return undefined;
  const translated = pattern.replace(TOKEN, (token) => {
    if (token.startsWith('[')) return translateClass(token);
    return token.length === 1 ? `\\${token}` : (ANCHORS[token] ?? unescaped(token));
  });
  return patternProblem(translated) ? undefined : translated;
}

function translateClass(text: string): string {
  const opening = text.startsWith('[^') ? '[^' : '[';
  const members = text.slice(opening.length, -1).match(/\\[pP]\{[^}]*\}|\\.|./gsu) ?? [];
  const isSet = (member: string | undefined): boolean => /^\\[dswp]/i.test(member ?? '');
  const translated = members.map((member, at) => {
    // Beside a set such as `\w`, a hyphen makes no range.
    const isPlainHyphen = member === '\\-' || (member === '-' && (isSet(members[at - 1]) || isSet(members[at + 1])));
    if (isPlainHyphen) return '\\-';
    return member === ']' ? '\\]' : unescaped(member);
  });
  return `${opening}${translated.join('')}]`;
}

function unescaped(token: string): string {
  return NEEDLESS_ESCAPE.test(token) ? token.slice(1) : token;
}
