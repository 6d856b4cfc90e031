import type { Span } from '../../../model/places.js';
import { replace, safe } from '../fixes.js';
import type { Expression } from './ast.js';
import { type Names, type PhpClass, type Reference, writtenName } from './declarations.js';
import { type Entry, invalid, notStatic, type PhpArray, type PhpObject, type Unknown, type Value } from './values.js';

/** Where an expression stands, which decides what its names mean and what PHP allows in it. */
export interface Scope {
  readonly kind: 'attribute' | 'constant' | 'method';
  readonly names: Names;
  readonly self?: PhpClass;
  /** In a method, what `static` and `$this` mean. */
  readonly called?: PhpClass;
  readonly variables?: Map<string, Entry>;
}

export interface BuiltInCall {
  /** The name of a class, or an object. */
  readonly target: string | PhpObject;
  /** In lower case. */
  readonly method: string;
  readonly args: PhpArray;
  readonly span: Span;
  /** `$this`, for an inherited method. */
  readonly called?: PhpClass;
}

/** The behaviour of classes whose source is not read. Each answers undefined for what it does not know. */
export interface BuiltIns {
  construct(className: string, args: PhpArray, span: Span): Value | undefined;
  constant(className: string, name: string, span: Span): Value | undefined;
  call(call: BuiltInCall): Entry | undefined;
}

/** The class that the left side of `::`, or the operand of `new`, names. */
export function classNamed(node: Expression, scope: Scope): PhpClass | Reference | Unknown {
  const span = scope.names.span(node);
  const keyword = node.kind === 'name' ? writtenName(node).toLowerCase() : node.kind.replace('reference', '');
  const hint = 'Name the class.';
  if (keyword === 'self') return scope.self ?? invalid(span, '`self` is used outside a class.', hint);
  if (keyword === 'parent') return scope.self?.parent ?? invalid(span, 'There is no parent class here.', hint);
  if (keyword === 'static') {
    const message = 'PHP refuses `static` in an attribute or a constant.';
    return scope.called ?? invalid(span, message, 'Write `self`.', safe(replace(span, 'self')));
  }
  return node.kind === 'name' ? scope.names.reference(node) : notStatic(span, 'This class is chosen at run time.');
}

export function isLoaded(target: PhpClass | Reference): target is PhpClass {
  return 'names' in target;
}
