import type { Report } from '../../../diagnostics/finding.js';
import { MAX_NESTING, MAX_SCHEMA_BYTES } from '../../../model/limits.js';
import type { Span } from '../../../model/places.js';
import { quotingFix, replace, safe, translationFix } from '../fixes.js';
import type { Argument, ArrayLiteral, Binary, Expression, Lookup } from './ast.js';
import { Constants } from './constants.js';
import type { Hierarchy } from './hierarchy.js';
import { decodeNumber, decodeString } from './literals.js';
import { Methods } from './methods.js';
import { applyBinary, applyCast, applyUnary, elementOf, notAKey } from './operators.js';
import { type BuiltIns, classNamed, type Scope } from './scope.js';
import {
  depthOf,
  type Entry,
  invalid,
  isScalar,
  notStatic,
  PhpArray,
  PhpObject,
  pastLimit,
  sizeOf,
  toBoolean,
  toKey,
  toText,
  typeName,
  Unknown,
  type Value,
} from './values.js';

// A schema level takes two levels of arrays.
const MAX_VALUE_DEPTH = MAX_NESTING * 2 + 16;
// Expressions, constants and calls within each other. The stack holds several times as many.
const MAX_RECURSION = 400;
const MAX_STEPS = 1_000_000;
const TOO_LONG = 'This value is past the limit of 1,000,000 steps of evaluation.';
const TOO_LARGE = 'This value expands past the limit of 1 MB.';

/** Evaluates PHP expressions without running anything. What cannot be known comes back as an `Unknown`. */
export class Evaluator {
  readonly methods: Methods = new Methods(this);
  readonly #constants: Constants = new Constants(this);
  #recursion = 0;
  #steps = 0;

  constructor(
    readonly hierarchy: Hierarchy,
    readonly builtIns: BuiltIns,
    private readonly report: Report,
  ) {}

  /** Runs one level of evaluation within the limits. The outermost level starts a new count of steps. */
  guard(span: Span, work: () => Entry): Entry {
    const refuse = (message: string): Entry => ({ value: pastLimit(span, message), place: { value: span } });
    if (this.#recursion === 0) this.#steps = 0;
    if (this.#steps > MAX_STEPS) return refuse(TOO_LONG);
    if (this.#recursion >= MAX_RECURSION) {
      return refuse(`This value is past the limit of ${MAX_RECURSION} nested expressions, constants and calls.`);
    }
    this.#recursion++;
    const entry = work();
    this.#recursion--;
    // Whoever receives a value may copy it.
    const { value } = entry;
    this.#steps += 1 + (value instanceof PhpArray ? value.entries.size : isScalar(value) ? sizeOf(value) >> 6 : 0);
    if (sizeOf(value) > MAX_SCHEMA_BYTES) return refuse(TOO_LARGE);
    if (depthOf(value) > MAX_VALUE_DEPTH)
      return refuse(`This value is past the limit of ${MAX_NESTING} levels of nesting.`);
    return entry;
  }

  /** The place of a constant's value is where the constant is defined, since that is where to correct it. */
  evaluate(node: Expression, scope: Scope): Entry {
    const span = scope.names.span(node);
    return this.guard(span, () => this.#follow(node, scope, span) ?? placed(this.#compute(node, scope, span), span));
  }

  /** Positional arguments get integer keys, and named ones their names. */
  evaluateArguments(nodes: readonly Argument[], scope: Scope): PhpArray {
    const args = new PhpArray();
    let hasNamed = false;
    for (const node of nodes) {
      const span = scope.names.span(node);
      if (node.kind === 'namedargument') {
        hasNamed = true;
        const key = { ...span, end: span.start + node.name.length };
        if (!args.entries.has(node.name)) args.set(node.name, keyed(this.evaluate(node.value, scope), key));
        else args.rest ??= invalid(key, `The argument \`${node.name}\` is given twice.`, 'Remove one of them.');
      } else if (hasNamed) {
        args.rest ??= invalid(span, 'PHP refuses a positional argument after a named one.', 'Name this argument.');
      } else args.push(this.evaluate(node, scope));
    }
    return args;
  }

  /** For expressions whose value was written somewhere else. */
  #follow(node: Expression, scope: Scope, span: Span): Entry | undefined {
    switch (node.kind) {
      case 'name':
        return this.#constants.global(node, scope);
      case 'staticlookup':
        return this.#constants.ofClass(node, scope);
      case 'propertylookup':
        return this.#property(node, scope, span);
      case 'bin':
        return this.#binary(node, scope);
      case 'offsetlookup':
        return node.offset ? this.#element(node.what, node.offset, scope, span) : undefined;
      case 'retif': {
        const test = this.evaluate(node.test, scope);
        const holds = toBoolean(test.value);
        if (holds instanceof Unknown) return placed(holds, span);
        const branch = holds ? node.trueExpr : node.falseExpr;
        return branch ? this.evaluate(branch, scope) : test;
      }
      case 'new': {
        const value = this.#construct(node.what, node.arguments, scope, span);
        const isText = typeof value === 'string' && node.what.kind === 'name';
        return { ...placed(value, span), ...(isText && { className: scope.names.reference(node.what).name }) };
      }
      case 'variable':
        return typeof node.name === 'string' ? scope.variables?.get(node.name) : undefined;
      case 'call':
        return scope.kind === 'method' ? this.methods.evaluateCall(node, scope) : undefined;
      default:
        return undefined;
    }
  }

  #compute(node: Expression, scope: Scope, span: Span): Value {
    switch (node.kind) {
      case 'nullkeyword':
        return null;
      case 'boolean':
        return node.value;
      case 'number':
        return decodeNumber(node.value) ?? invalid(span, 'This is not a valid number.', 'Remove its leading zero.');
      case 'string':
      case 'nowdoc':
        return text(node.raw, span);
      case 'encapsed':
        if (node.type === 'shell') break;
        if (node.value.every((part) => part.expression.kind === 'string')) return text(node.raw, span);
        if (scope.kind === 'method') break;
        return invalid(
          span,
          'In double quotes `$` starts a variable, which PHP refuses in an attribute or a constant.',
          "Use single quotes, as in `'$ref'`.",
          quotingFix(node.value, span),
        );
      case 'magic':
        if (node.value.toUpperCase() === '__NAMESPACE__') return scope.names.namespace;
        if (node.value.toUpperCase() === '__CLASS__') return scope.self?.name ?? '';
        return notStatic(span, `\`${node.value}\` is not evaluated.`);
      case 'array':
        return this.#array(node, scope);
      case 'unary':
        return applyUnary(node.type, this.evaluate(node.what, scope).value, span);
      case 'cast':
        if (scope.kind !== 'method') {
          const isEmptyObject = node.type === 'object' && node.expr.kind === 'array' && node.expr.items.length === 0;
          const fix = isEmptyObject && scope.kind === 'attribute' ? safe(replace(span, 'new \\stdClass()')) : undefined;
          const message = 'A cast in an attribute or a constant needs PHP 8.5.';
          this.report({ code: 'php-version', message, span, ...fix });
        }
        return applyCast(node.type, this.evaluate(node.expr, scope).value, span);
    }
    if (scope.kind === 'method') return notStatic(span, 'This value is known only on the running site.');
    const isCall = node.kind === 'call';
    return invalid(
      span,
      `PHP refuses ${isCall ? 'a call' : 'this expression'} in an attribute or a constant.`,
      "Use literals, constants and operators. In an attribute, translate with `new TranslatableMarkup('…')`.",
      isCall && scope.kind === 'attribute' ? translationFix(node, scope.names) : undefined,
    );
  }

  #construct(what: Expression, nodes: readonly Argument[], scope: Scope, span: Span): Value {
    if (scope.kind === 'constant') {
      return invalid(
        span,
        'PHP refuses `new` in a class constant.',
        'Use a plain value, or move it into the attribute.',
      );
    }
    const target = classNamed(what, scope);
    if (target instanceof Unknown) return target;
    const args = this.evaluateArguments(nodes, scope);
    return args.rest ?? this.builtIns.construct(target.name, args, span) ?? new PhpObject(target.name, args);
  }

  #array(node: ArrayLiteral, scope: Scope): Value {
    const array = new PhpArray();
    for (const item of node.items) {
      const span = scope.names.span(item);
      if (item.kind !== 'entry') return invalid(span, 'PHP refuses an empty array element.', 'Remove the extra comma.');
      const entry = this.evaluate(item.value, scope);
      const { value } = entry;
      if (item.unpack) {
        const message = `PHP cannot spread ${typeName(value)}.`;
        const isSpreadable = value instanceof PhpArray || value instanceof Unknown;
        this.#spread(array, isSpreadable ? value : invalid(span, message, 'Remove the `...`.'));
      } else if (item.key) {
        const key = this.evaluate(item.key, scope).value;
        const keySpan = scope.names.span(item.key);
        if (isScalar(key)) array.set(toKey(key), keyed(entry, keySpan));
        else this.#spread(array, notAKey(key, keySpan));
      } else array.push(keyed(entry, undefined));
      if (array.size > MAX_SCHEMA_BYTES) return pastLimit(span, TOO_LARGE);
      if (this.#steps > MAX_STEPS) return pastLimit(span, TOO_LONG);
    }
    return array;
  }

  #spread(array: PhpArray, other: PhpArray | Unknown): void {
    if (other instanceof Unknown || other.rest) this.#steps += array.entries.size;
    array.spread(other);
  }

  /** A long concatenation leans left, so it is walked in a loop and does not count as nesting. */
  #binary(root: Binary, scope: Scope): Entry {
    const chain = [root];
    let first = root.left;
    for (; first.kind === 'bin'; first = first.left) chain.push(first);
    let entry = chain.at(-1)?.type === '??' ? this.#ifSet(first, scope) : this.evaluate(first, scope);
    for (const node of chain.reverse()) {
      const left = entry;
      entry = this.guard(scope.names.span(node), () => this.#apply(node, left, scope));
    }
    return entry;
  }

  #apply(node: Binary, left: Entry, scope: Scope): Entry {
    const span = scope.names.span(node);
    const right = (): Entry => this.evaluate(node.right, scope);
    if (node.type === '??') return left.value === null ? right() : left;
    const decisive = node.type === '||' || node.type === 'or';
    if (!decisive && node.type !== '&&' && node.type !== 'and') {
      return placed(applyBinary(node.type, left.value, right().value, span), span);
    }
    const first = toBoolean(left.value);
    return first === !decisive ? placed(toBoolean(right().value), span) : { value: first, place: left.place };
  }

  /** The left side of `??`, where a missing element is no mistake. */
  #ifSet(node: Expression, scope: Scope): Entry {
    if (node.kind !== 'offsetlookup' || !node.offset) return this.evaluate(node, scope);
    const { what, offset } = node;
    const span = scope.names.span(node);
    return this.guard(
      span,
      () => elementOf(this.#ifSet(what, scope).value, this.evaluate(offset, scope).value, span) ?? placed(null, span),
    );
  }

  #element(what: Expression, offset: Expression, scope: Scope, span: Span): Entry {
    const container = this.evaluate(what, scope).value;
    const key = this.evaluate(offset, scope).value;
    const message = `There is no element \`${isScalar(key) ? toText(key) : ''}\` here.`;
    return elementOf(container, key, span) ?? placed(invalid(span, message, 'Correct the key.'), span);
  }

  #property({ what, offset }: Lookup, scope: Scope, span: Span): Entry | undefined {
    const object = this.evaluate(what, scope).value;
    if (object instanceof Unknown) return scope.kind === 'method' ? undefined : placed(object, span);
    const isReadable = object instanceof PhpObject && object.isCase && offset.kind === 'identifier';
    return isReadable ? object.members.entries.get(offset.name) : undefined;
  }
}

function placed(value: Value, span: Span): Entry {
  return { value, place: { value: span } };
}

function keyed(entry: Entry, key: Span | undefined): Entry {
  return { ...entry, place: entry.place && { value: entry.place.value, key } };
}

function text(raw: string, span: Span): Value {
  return decodeString(raw) ?? invalid(span, 'This string is not valid UTF-8 text.', 'Correct its escapes.');
}
