import type { Failure, Link, Source } from '../protocol.js';
import { ask, failedValue, failureOf, known, raise, refuse, state, tolerate } from './failures.js';
import { definitions, isObjectLike, isPlain } from './origins.js';

type Exports = Record<string, unknown>;

interface Cell {
  value: unknown;
}

const cells = new Map<number, Cell>();
const pieces = new Map<number, 'running' | 'done' | Failure>();
const linked = new Map<number, { readonly piece: number; readonly cell: Cell }>();
const commonJsModules = new Map<number, { module: { exports: unknown }; exports: unknown }>();
export const libraries = new Map<string, Exports>();
export const loading = { isLibrary: false, hooks: undefined as unknown };

/** Runs a piece by itself: what it does cannot depend on which value asked for it first. */
export function runPiece(piece: number): unknown {
  const { site, outer, piece: reader, made } = state;
  Object.assign(state, { site: piece > 0 ? 0 : site, outer: piece > 0 ? 0 : outer, piece, made: new Map() });
  try {
    // biome-ignore lint/security/noGlobalEval: this is the sandbox's own `eval`, and running the piece is its job.
    return tolerate(piece, () => globalThis.eval(ask('code', piece))(loading.hooks));
  } finally {
    Object.assign(state, { site, outer, piece: reader, made });
  }
}

// Each constant that waits for another takes room on the stack, so a long chain of them is run from its far end.
const LONG_CHAIN = 24;
let waiting = 0;

function settle(piece: number): void {
  if (pieces.has(piece)) return;
  pieces.set(piece, 'running');
  try {
    if (++waiting % LONG_CHAIN === 0) ask('beneath', piece).forEach(settle);
    pieces.set(piece, failureOf(runPiece(piece)) ?? 'done');
  } finally {
    waiting--;
  }
}

function runOnce(piece: number): void {
  settle(piece);
  const outcome = pieces.get(piece);
  if (typeof outcome === 'object') raise(outcome);
}

export function define(id: number, value: unknown): void {
  cells.set(id, { value });
}

/** The variable that a name stands for, once all that makes or changes its value has run. */
export function cell(use: number): Cell {
  const last = linked.get(use);
  if (last?.piece === state.piece) return last.cell;
  const found = follow(use, []) ?? refuse(use, 'it does not resolve');
  linked.set(use, { piece: state.piece, cell: found });
  return found;
}

function follow(use: number, path: readonly string[]): Cell | undefined {
  const link: Link = ask('link', use, path, state.piece);
  switch (link.kind) {
    case 'refused':
      return raise(link);
    case 'absent':
      return undefined;
    case 'inherited':
      return { value: () => ({}) };
    case 'namespace':
      return { value: namespace(use, path) };
    case 'loaded':
      return { value: fromLoaded(link) };
    case 'cell': {
      link.run.forEach(runOnce);
      const found = cells.get(link.cell) ?? refuse(use, 'it is defined in terms of itself');
      known(found.value);
      const { early } = link;
      if (early && (early.steps.some((step) => pieces.has(step)) || !isFlat(found.value))) raise(early.failure);
      return link.keys.length === 0 ? found : { value: link.keys.reduce(memberOf, found.value) };
    }
  }
}

function isFlat(value: unknown): boolean {
  if (value instanceof Set || value instanceof Map) return ![...value.keys(), ...value.values()].some(isObjectLike);
  if (!isPlain(value)) return !isObjectLike(value);
  return Object.values(Object.getOwnPropertyDescriptors(value)).every((each) => !each.get && !isObjectLike(each.value));
}

const memberOf = (owner: unknown, key: string): unknown => (owner as Exports)[key];

function fromLoaded({ sources, keys, isNodeImport }: Link & { kind: 'loaded' }): unknown {
  const [name] = keys;
  for (const source of sources) {
    const exports = exportsOf(source) as Exports;
    const isWhole = source.kind === 'commonjs' && name === 'default' && (isNodeImport || !exports.__esModule);
    if (isWhole || name === undefined) return keys.slice(1).reduce(memberOf, exports);
    if (source === sources.at(-1) || name in exports) return keys.reduce(memberOf, exports);
  }
  return undefined;
}

/** A module whose members run only when they are read. */
function namespace(use: number, path: readonly string[]): object {
  const read = (key: string | symbol): Cell | undefined =>
    typeof key === 'string'
      ? (follow(use, [...path, key]) ?? (key === '__esModule' ? { value: true } : undefined))
      : undefined;
  let names: Set<string> | undefined;
  const namesOf = (): Set<string> => {
    const found = names ? undefined : ask('names', use, path, state.piece);
    names ??= new Set([
      ...(found?.names ?? []),
      ...(found?.sources ?? []).flatMap((each) => Object.keys(exportsOf(each) as object)),
    ]);
    return names;
  };
  return new Proxy(Object.create(null), {
    get: (_, key) => read(key)?.value,
    has: (_, key) => namesOf().has(key as string),
    ownKeys: () => [...namesOf()],
    getOwnPropertyDescriptor: (_, key) =>
      namesOf().has(key as string) ? { get: () => read(key)?.value, enumerable: true, configurable: true } : undefined,
  });
}

export function commonJs(id: number): { module: { exports: unknown }; exports: unknown } {
  const exports = {};
  const module = commonJsModules.get(id) ?? { module: { exports }, exports };
  commonJsModules.set(id, module);
  return module;
}

function exportsOf(source: Source): unknown {
  if (source.kind === 'toolwright') return toolwright;
  if (source.kind === 'library') return library(source.path);
  // In a circle of `require`s, the exports are as far as they have got.
  if (!source.run.some((piece) => pieces.get(piece) === 'running')) source.run.forEach(runOnce);
  return commonJs(source.module).module.exports;
}

export function library(path: string): Exports {
  if (!libraries.has(path)) {
    loading.isLibrary = true;
    const problem = ask('load', path);
    loading.isLibrary = false;
    if (problem) refuse(0, problem);
  }
  return libraries.get(path) as Exports;
}

class ToolPluginBase {
  defaultConfiguration(): object {
    return {};
  }
}

/** `defineTool` and its like only note what they were given. The rest of the package is for handlers. */
const toolwright = new Proxy({} as Exports, {
  get(_, name) {
    if (name === 'ToolPluginBase') return ToolPluginBase;
    if (name === '__esModule') return true;
    if (typeof name !== 'string' || !/^define[A-Z]/.test(name))
      return known(failedValue({ at: 0, reason: `\`${String(name)}\` is for use in a handler` }));
    return (definition: unknown) => {
      const { site: call, outer, made } = state;
      const ordinal = made.get(outer) ?? 0;
      made.set(outer, ordinal + 1);
      if (isObjectLike(definition) && !definitions.has(definition))
        definitions.set(definition, { definer: name, call, outer, ordinal });
      return definition;
    };
  },
});
