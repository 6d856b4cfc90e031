import { setMember } from '../../../model/places.js';
import ts from '../compiler.js';
import { spanOf } from '../syntax.js';

/**
 * What the evaluator gives: JSON, `undefined`, and at any depth a `LibrarySchema`, an `Unknown` or a `Deferred`. An
 * object with one unknown member is still of use for its others.
 */
export type Value = unknown;

export type Container = Record<string, Value> | Value[];

/** A value that a build cannot know. A function is one, too. */
export class Unknown {
  constructor(
    readonly node: ts.Node,
    /** Ends the sentence "This value cannot be known at build time: …". For a limit, it is a whole sentence. */
    readonly reason: string,
    readonly cause?: 'limit' | 'environment',
  ) {}

  get function(): ts.FunctionLikeDeclaration | undefined {
    return ts.isFunctionLike(this.node) ? (this.node as ts.FunctionLikeDeclaration) : undefined;
  }
}

/** A schema of Zod's or another library's. It stays in the sandbox until its JSON Schema is asked for. */
export class LibrarySchema {
  constructor(
    readonly handle: number,
    readonly node: ts.Node,
  ) {}
}

/** A member that needs the sandbox, and so is evaluated only when `force` reads it. */
export class Deferred {
  #result: { value: Value } | undefined;

  constructor(private readonly evaluate: () => Value) {}

  get value(): Value {
    this.#result ??= { value: this.evaluate() };
    return this.#result.value;
  }
}

/** How an object came to be a definition. */
export interface Origin {
  /** Such as `defineTool`. */
  readonly definer: string;
  readonly call: ts.Node;
  /** The outermost call that led to it, such as a factory's, and how many definitions that had made before. */
  readonly outer: ts.Node;
  readonly ordinal: number;
}

const origins = new WeakMap<object, Origin>();
const nodes = new WeakMap<object, Map<string, ts.Node>>();
const containers = new WeakSet<object>();

export function createObject(): Record<string, Value> {
  return adopt({});
}

export function adopt<T extends Container>(container: T): T {
  containers.add(container);
  return container;
}

export function isContainer(value: Value): value is Container {
  return typeof value === 'object' && value !== null && containers.has(value);
}

export function isPrimitive(value: Value): value is string | number | boolean | null | undefined {
  return value === null || (typeof value !== 'object' && typeof value !== 'function');
}

/** `node` is the property or element that gave the member. */
export function put(container: Container, key: string | number, value: Value, node: ts.Node | undefined): void {
  const written = node && (ts.isPropertyAssignment(node) ? node.initializer : node);
  const name = node && ts.isObjectLiteralElement(node) ? node.name : undefined;
  const place = written && {
    value: spanOf(ts.isFunctionLike(written) ? (name ?? written) : written),
    key: name && spanOf(name),
  };
  setMember(container as never, key, value as never, place);
  if (node) nodes.set(container, (nodes.get(container) ?? new Map()).set(String(key), node));
}

export function nodeOf(container: Container, key: string | number): ts.Node | undefined {
  return nodes.get(container)?.get(String(key));
}

export function force(value: Value): Value {
  return value instanceof Deferred ? value.value : value;
}

export function markDefinition(members: Container, origin: Origin): void {
  origins.set(members, origin);
}

/** Undefined unless the value is what `defineTool` or its like gave. */
export function originOf(value: Value): Origin | undefined {
  return isContainer(value) ? origins.get(value) : undefined;
}
