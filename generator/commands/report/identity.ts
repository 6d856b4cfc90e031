import type { Diagnostic } from '../../diagnostics/diagnostic.js';

export type Identified = Pick<Diagnostic, 'file' | 'code' | 'message'>;

/**
 * What identifies a finding from one commit to the next: its file, its code and the names that its message quotes.
 * The other words are left out, so that a stored baseline still matches when a size changes or a message is reworded.
 * A rewording must therefore quote the same names.
 */
export function identityOf({ file = '', code, message }: Identified): string {
  return JSON.stringify([file, code, (message.match(/`[^`]*`/g) ?? []).toSorted()]);
}

/** Counts calls for each key, from 1, to tell twins apart. */
export function createCounter(): (key: string) => number {
  const counts = new Map<string, number>();
  return (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) as number;
}
