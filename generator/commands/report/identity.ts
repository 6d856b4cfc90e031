import type { Diagnostic } from '../../diagnostics/diagnostic.js';

export type Identified = Pick<Diagnostic, 'file' | 'code' | 'message'>;

/** What a finding is known by from one commit to the next. It has no line, and none of the sizes that a message gives. */
export function identityOf({ file = '', code, message }: Identified): string {
  const steady = message.replace(/`[^`]*`|\d[\d,.]*/g, (part) => (part.startsWith('`') ? part : '#'));
  return JSON.stringify([file, code, steady]);
}

/** Counts calls for each key, from 1, to tell twins apart. */
export function createCounter(): (key: string) => number {
  const counts = new Map<string, number>();
  return (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) as number;
}
