// What the compiler may call. Each answer is an `Outcome` as JSON.
import type { Advertiser, Outcome, Walk } from '../protocol.js';
import { advertise } from './advertise.js';
import { rounds } from './bindings.js';
import { convert } from './convert.js';
import { encode, schemas } from './encode.js';
import { failureOf, known, state, tolerate } from './failures.js';
import { prepareGlobals } from './globals.js';
import { hooks } from './hooks.js';
import { libraries, loading, runPiece } from './modules.js';

prepareGlobals();
loading.hooks = hooks;

function answer(piece: number, work: () => unknown): string {
  Object.assign(state, { pending: undefined, site: 0, outer: 0, piece });
  const result = tolerate(0, work);
  const failure = state.pending ?? failureOf(result);
  return JSON.stringify((failure ? { failure } : { result }) satisfies Outcome<unknown>);
}

export function evaluate(question: string): string {
  const piece: number = JSON.parse(question);
  return answer(piece, () => encode(known(runPiece(piece))));
}

export function toJsonSchema(question: string): string {
  const [piece, given, role, advertiser]: [number, number | [string, number][], 'input' | 'output', Advertiser?] =
    JSON.parse(question);
  const isShape = Array.isArray(given);
  const schema = isShape ? Object.fromEntries(given.map(([key, handle]) => [key, schemas[handle]])) : schemas[given];
  return answer(piece, () =>
    advertiser ? advertise(schema, isShape, role, advertiser) : convert(schema, isShape, role),
  );
}

export function countRounds(question: string): string {
  const [piece, walk]: [number, Walk] = JSON.parse(question);
  return answer(piece, () => rounds(piece, walk).length);
}

export function forgetSchemas(): string {
  schemas.length = 0;
  return 'null';
}

export function receiveLibrary(path: string, exports: Record<string, unknown>): void {
  libraries.set(path, exports);
}
