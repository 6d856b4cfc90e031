// Where a file's comments are, by the parser of its language, so that text in a string is never taken for one.
import { yaml } from '../source/yaml.js';

/** From a comment's opening mark to its end. */
export type Range = readonly [start: number, end: number];

export async function commentsIn(file: string, text: string): Promise<Range[]> {
  if (/\.ya?ml$/.test(file)) return yamlComments(text);
  if (file.endsWith('.json')) return jsonComments(text);
  if (file.endsWith('.php')) return (await import('./drupal/php/parse.js')).phpComments(text);
  return /\.[cm]?[jt]sx?$/.test(file) ? (await import('./typescript/comments.js')).scriptComments(file, text) : [];
}

function yamlComments(text: string): Range[] {
  const ranges: Range[] = [];
  const pending: unknown[] = [...new (yaml().Parser)().parse(text.replace(/\r(?!\n)/g, '\n'))];
  for (const token of pending) {
    if (typeof token !== 'object' || token === null) continue;
    const { type, offset, source } = token as { type?: string; offset: number; source: string };
    if (type === 'comment') ranges.push([offset, offset + source.length]);
    else for (const part of Object.values(token)) pending.push(part);
  }
  return ranges;
}

function jsonComments(text: string): Range[] {
  return [...text.matchAll(/"(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?\*\//g)]
    .filter(([match]) => match.startsWith('/'))
    .map(({ 0: match, index }) => [index, index + match.length]);
}
