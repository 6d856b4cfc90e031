// The values of parameters and of loops' variables, for `slice/bindings.ts`.
import type { Walk } from '../protocol.js';
import { known, loose } from './failures.js';
import { runPiece } from './modules.js';

const values = new Map<number, unknown>();

/** The value of an expression, or a stand-in if it fails. */
export function given(piece: number): unknown {
  if (!values.has(piece)) values.set(piece, runPiece(piece));
  return values.get(piece);
}

// An iterator can be walked only once.
const walked = new Map<string, unknown[][]>();

/** What each round of a loop is given. */
export function rounds(piece: number, walk: Walk): unknown[][] {
  const key = `${walk} ${piece}`;
  if (!walked.has(key)) walked.set(key, walkThrough(known(given(piece)), walk));
  return walked.get(key) as unknown[][];
}

function walkThrough(list: unknown, walk: Walk): unknown[][] {
  if (walk === 'keys') return Object.keys(list as object).map((key) => [key]);
  if (walk === 'callback' && list instanceof Map) return Array.from(list, ([key, value]) => [value, key, list]);
  return [...(loose(list) as Iterable<unknown>)].map((member, index) => [member, index, list]);
}
