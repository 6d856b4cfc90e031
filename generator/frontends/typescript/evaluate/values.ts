import { setMember } from '../../../model/places.js';
import ts from '../compiler.cjs';
import { spanOf } from '../syntax.js';

/**
 * What the evaluator works with: JSON, `undefined`, regular expressions, Zod's objects, and `Unknown` at any depth. An
 * object with one unknown member is still of use for its others.
 */
export type Value = unknown;

export type Container = Record<string, Value> | Value[];

export class Unknown {
  constructor(
    readonly node: ts.Node,
    /** Ends the sentence "This value cannot be known at build time: …". */
    readonly reason: string,
    readonly isLimit = false,
  ) {}

  get function(): ts.FunctionLikeDeclaration | undefined {
    return ts.isFunctionLike(this.node) ? (this.node as ts.FunctionLikeDeclaration) : undefined;
  }
}

/** A getter, which is evaluated only when it is read, because Zod spells recursion with one. */
export class Deferred {
  constructor(readonly evaluate: () => Value) {}
}

const nodes = new WeakMap<object, Map<string, ts.Node>>();
const containers = new WeakSet<object>();

export function createObject(): Record<string, Value> {
  return adopt({});
}

export function adopt<T extends Container>(container: T): T {
  containers.add(container);
  return container;
}

/** Whether the evaluator made this array or object, as opposed to Zod. */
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
  return value instanceof Deferred ? value.evaluate() : value;
}
