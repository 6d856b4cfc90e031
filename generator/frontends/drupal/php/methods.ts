import type { Span } from '../../../model/places.js';
import type { Assignment, Call, Expression, Method, Statement } from './ast.js';
import { type PhpClass, type Reference, shortName } from './declarations.js';
import type { Evaluator } from './evaluator.js';
import type { Found } from './hierarchy.js';
import { applyBinary, notAKey } from './operators.js';
import { classNamed, isLoaded, type Scope } from './scope.js';
import {
  argument,
  type Entry,
  isScalar,
  notStatic,
  PhpArray,
  PhpObject,
  toBoolean,
  toKey,
  Unknown,
  type Value,
} from './values.js';

/** What a statement gives when it does not return. */
const CONTINUES: Entry = { value: null };

/**
 * Follows simple methods: assignments to local variables, conditions that can be decided, `return`, and calls to
 * other such methods. Anything else makes the result unknown.
 */
export class Methods {
  readonly #running = new Set<string>();

  constructor(private readonly evaluator: Evaluator) {}

  /** Calls a method as `start` has or inherits it, with `called` as `$this`. */
  call(start: PhpClass | Reference, name: string, args: PhpArray, span: Span, called?: PhpClass): Entry {
    const { hierarchy, builtIns } = this.evaluator;
    const callBuiltIn = (target: string | undefined): Entry | undefined =>
      target === undefined ? undefined : builtIns.call({ target, method: name.toLowerCase(), args, span, called });
    const loaded = isLoaded(start) ? start : hierarchy.load(start);
    if (loaded instanceof Unknown) return { value: loaded };
    if (!loaded) return callBuiltIn(start.name) ?? dynamicCall(name, span);
    const found = hierarchy.findMethod(loaded, name);
    if (found instanceof Unknown) return { value: found };
    if (found) return this.#invoke(found, args, span, called ?? loaded);
    return callBuiltIn(hierarchy.lineage(loaded).base?.name) ?? dynamicCall(name, span);
  }

  evaluateCall({ what, arguments: nodes, loc }: Call, scope: Scope): Entry | undefined {
    const span = scope.names.span({ loc });
    const args = this.evaluator.evaluateArguments(nodes, scope);
    if (args.rest) return { value: args.rest };
    if (what.kind === 'name') return mergeArrays(shortName(what.name), args, span) ?? dynamicCall(what.name, span);
    if ((what.kind !== 'staticlookup' && what.kind !== 'propertylookup') || what.offset.kind !== 'identifier') {
      return undefined;
    }
    const { name } = what.offset;
    if (what.kind === 'staticlookup') {
      const target = classNamed(what.what, scope);
      if (target instanceof Unknown) return { value: target };
      return this.call(target, name, args, span, what.what.kind === 'name' ? undefined : scope.called);
    }
    if (scope.called && what.what.kind === 'variable' && what.what.name === 'this') {
      return this.call(scope.called, name, args, span, scope.called);
    }
    const target = this.evaluator.evaluate(what.what, scope).value;
    if (!(target instanceof PhpObject)) return dynamicCall(name, span);
    return this.evaluator.builtIns.call({ target, method: name.toLowerCase(), args, span }) ?? dynamicCall(name, span);
  }

  #invoke({ member, declarer, owner }: Found<Method>, args: PhpArray, span: Span, called: PhpClass): Entry {
    const key = `${owner.name} ${declarer.name} ${member.name.name}`;
    if (this.#running.has(key)) return { value: notStatic(span, `\`${member.name.name}()\` calls itself.`) };
    const variables = new Map<string, Entry>();
    const scope: Scope = { kind: 'method', names: declarer.names, self: owner, called, variables };
    this.#running.add(key);
    for (const [index, { name, value }] of member.arguments.entries()) {
      const given = argument(args, index, name.name);
      const entry = given ?? (value && this.evaluator.evaluate(value, scope));
      if (entry) variables.set(name.name, entry);
    }
    const result = this.#execute(member.body, scope);
    this.#running.delete(key);
    return result === CONTINUES ? { value: null, place: { value: scope.names.span(member.name) } } : result;
  }

  #execute(statement: Statement | null, scope: Scope): Entry {
    if (!statement) return CONTINUES;
    const span = scope.names.span(statement);
    return this.evaluator.guard(span, () => {
      switch (statement.kind) {
        case 'noop':
          return CONTINUES;
        case 'block':
          for (const child of statement.children) {
            const result = this.#execute(child, scope);
            if (result !== CONTINUES) return result;
          }
          return CONTINUES;
        case 'return':
          return statement.expr
            ? this.evaluator.evaluate(statement.expr, scope)
            : { value: null, place: { value: span } };
        case 'if': {
          const holds = toBoolean(this.evaluator.evaluate(statement.test, scope).value);
          if (holds instanceof Unknown) return { value: holds };
          return this.#execute(holds ? statement.body : statement.alternate, scope);
        }
        case 'expressionstatement':
          if (statement.expression.kind === 'assign' && this.#assign(statement.expression, scope)) return CONTINUES;
      }
      return { value: notStatic(span, 'The effect of this statement is known only on the running site.') };
    });
  }

  /** False for an assignment to anything but a local variable or one of its elements. */
  #assign({ left, operator, right, loc }: Assignment, scope: Scope): boolean {
    const span = scope.names.span({ loc });
    const variable = left.kind === 'offsetlookup' ? left.what : left;
    if (variable.kind !== 'variable' || typeof variable.name !== 'string' || operator === '??=') return false;
    const evaluate = (node: Expression): Entry => this.evaluator.evaluate(node, scope);
    let entry = evaluate(right);
    if (operator !== '=') {
      const value = applyBinary(operator.slice(0, -1), evaluate(left).value, entry.value, span);
      entry = this.evaluator.guard(span, () => ({ value, place: { value: span } }));
    }
    if (left.kind === 'offsetlookup') {
      const array = scope.variables?.has(variable.name) ? evaluate(variable).value : new PhpArray();
      const key = left.offset ? evaluate(left.offset).value : undefined;
      entry = { value: withElement(array, key, entry, span), place: { value: span } };
    }
    scope.variables?.set(variable.name, entry);
    return true;
  }
}

function dynamicCall(name: string, span: Span): Entry {
  return { value: notStatic(span, `The result of \`${name}()\` is known only on the running site.`) };
}

function withElement(array: Value, key: Value | undefined, entry: Entry, span: Span): Value {
  if (key !== undefined && !isScalar(key)) return notAKey(key, span);
  const result = new PhpArray();
  if (array instanceof PhpArray) {
    for (const [existing, kept] of array.entries) result.set(existing, kept);
    result.rest = array.rest;
  } else result.rest = array instanceof Unknown ? array : notStatic(span, 'This is not an array.');
  if (key === undefined) result.push(entry);
  else result.set(toKey(key), entry);
  return result;
}

/** `array_merge`, and `array_replace`, which differs only in keeping integer keys. */
function mergeArrays(name: string, args: PhpArray, span: Span): Entry | undefined {
  const isReplace = name.toLowerCase() === 'array_replace';
  if (!isReplace && name.toLowerCase() !== 'array_merge') return undefined;
  const merged = new PhpArray();
  for (const { value } of args.entries.values()) {
    if (value instanceof Unknown) merged.spread(value);
    else if (!(value instanceof PhpArray)) return undefined;
    else if (!isReplace || value.rest) merged.spread(value);
    else for (const [key, entry] of value.entries) merged.set(key, entry);
  }
  return { value: merged, place: { value: span } };
}
