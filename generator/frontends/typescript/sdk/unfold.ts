// One call inside a wrapper or a loop registers many tools. Where a value is unknown only for want of a parameter, a
// loop's variable or `this`, the call is read again for each caller, round or subclass, and so on outward.
import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { Unknown } from '../evaluate/values.js';
import type { Walk } from '../sandbox/protocol.js';
import { type Binding, Bindings, binderOf, instanceOf } from '../slice/bindings.js';
import { pieceOf } from '../slice/order.js';
import { contains, declarationOf, hasStatements } from '../slice/scopes.js';
import { unwrap } from '../syntax.js';
import type { Callers, Use } from './callers.js';
import { constantBehind } from './partial.js';

const MAX_DEPTH = 12;
const MAX_READINGS = 25_000;

/** What a call was given under some bindings. */
interface Reading {
  readonly unknowns: readonly Unknown[];
  readonly isNamed: boolean;
}

/** Ways to go on from some bindings. An `Unknown` stands for those that cannot be found. */
type Choices = (Binding | Unknown)[];

export class Unfolder {
  readonly #none = new Bindings();
  readonly #bindings = new Map<unknown, Map<ts.Node, Binding[]>>();

  constructor(
    private readonly callers: Callers,
    private readonly evaluator: Evaluator,
    private readonly checker: ts.TypeChecker,
  ) {}

  /** One reading for each time that the call may run. `gaps` gets the reasons why some may be missing. */
  unfold<Result extends Reading>(
    call: ts.Node,
    read: (bindings: Bindings) => Result,
    gaps: Unknown[],
  ): [Result, Bindings][] {
    let readings = 0;
    const visit = (bindings: Bindings): [Result, Bindings][] => {
      if (this.#isSkipped(call, bindings)) return [];
      const reading = read(bindings);
      const canGoOn = bindings.all.length < MAX_DEPTH && readings++ < MAX_READINGS;
      for (const unknown of canGoOn ? reading.unknowns : []) {
        const choices = this.#choices(unknown, bindings, 0);
        const next = choices.filter((choice): choice is Binding => !(choice instanceof Unknown));
        // With its name known, the tool is still there, whatever else is not.
        if (next.length === 0 && (choices.length === 0 || reading.isNamed)) continue;
        gaps.push(...choices.filter((choice) => choice instanceof Unknown));
        return next.flatMap((binding) => visit(bindings.with(binding)));
      }
      return [[reading, bindings]];
    };
    return visit(this.#none);
  }

  /**
   * Lists that together hold all that an unknown list may: a filter or a condition that only the deployment can decide
   * is taken to let everything through, as an `if` is.
   */
  widen(expression: ts.Expression): readonly ts.Expression[] {
    const node = unwrap(expression);
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if (ts.isArrayLiteralExpression(node) && node.elements.every(ts.isSpreadElement))
      return node.elements.filter(ts.isSpreadElement).map(({ expression }) => expression);
    const callee = ts.isCallExpression(node) ? node.expression : undefined;
    if (callee && ts.isPropertyAccessExpression(callee) && callee.name.text === 'filter') return [callee.expression];
    const value = constantBehind(node, this.checker);
    return value ? this.widen(value) : [];
  }

  #choices(unknown: Unknown, bindings: Bindings, depth: number): Choices {
    const { node } = unknown;
    const isThis = ts.isPropertyAccessExpression(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword;
    const owner = isThis && !instanceOf(bindings) && ts.findAncestor(node, ts.isClassLike);
    if (owner) return this.#instances(owner);
    const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
    const scope = declaration && binderOf(pieceOf(declaration));
    if (!scope || bindings.of(scope) || depth > MAX_DEPTH) return [];
    const isLoop = ts.isForOfStatement(scope) || ts.isForInStatement(scope);
    const walk = !isLoop ? 'callback' : ts.isForOfStatement(scope) ? 'values' : 'keys';
    const choices = (isLoop ? [{ list: scope.expression }] : this.callers.usesOf(scope)).flatMap((use) =>
      this.#choicesAt(use, scope, walk, bindings, depth),
    );
    return [...new Set(choices)];
  }

  #choicesAt(use: Use, scope: ts.Node, walk: Walk, bindings: Bindings, depth: number): Choices {
    const node = 'call' in use ? use.call : use.list;
    if (ts.isFunctionLike(scope) && contains(scope, node)) return [new Unknown(node, 'its function calls itself')];
    if ('list' in use) return this.#rounds(scope, use.list, walk, bindings, depth);
    return [this.#intern(node, 0, { kind: 'call', scope, call: use.call })];
  }

  #instances(scope: ts.ClassLikeDeclaration): Choices {
    const { callers } = this;
    return [
      ...callers.instancesOf(scope).map((type) => this.#intern(type, 0, { kind: 'instance', scope, type })),
      ...callers
        .lostSubclassesOf(scope)
        .map((name) => new Unknown(name, "a subclass's import does not lead to the class's source")),
    ];
  }

  #rounds(scope: ts.Node, list: ts.Expression, walk: Walk, bindings: Bindings, depth: number): Choices {
    const count = this.evaluator.countRounds(list, walk, bindings);
    if (count === 0 && depth === 0) return [new Unknown(list, 'the list is empty until other code fills it')];
    if (typeof count === 'number') {
      return Array.from({ length: Math.min(count, MAX_READINGS) }, (_, index) =>
        this.#intern(list, index, { kind: 'round', scope, list, walk, index }),
      );
    }
    const wider = depth > MAX_DEPTH ? [] : this.widen(list);
    if (wider.length > 0) return wider.flatMap((each) => this.#rounds(scope, each, walk, bindings, depth + 1));
    const outer = this.#choices(count, bindings, depth + 1);
    return outer.length > 0 ? outer : [count];
  }

  #intern(source: unknown, index: number, binding: Binding): Binding {
    const byScope = remember(this.#bindings, source, () => new Map<ts.Node, Binding[]>());
    const known = remember(byScope, binding.scope, () => []);
    known[index] ??= binding;
    return known[index];
  }

  /** Only a condition that the bindings decide counts, such as `if (tool.hidden) continue`. Any other may be a setting. */
  #isSkipped(call: ts.Node, bindings: Bindings): boolean {
    if (bindings.all.length === 0) return false;
    const calls = [call, ...bindings.all.flatMap((binding) => (binding.kind === 'call' ? binding.call : []))];
    return calls.flatMap(conditionsOf).some(([condition, needed]) => {
      const value = this.evaluator.evaluate(condition, bindings);
      const isAgainst = !(value instanceof Unknown) && Boolean(value) !== needed;
      return isAgainst && this.evaluator.evaluate(condition) instanceof Unknown;
    });
  }
}

/** The conditions on the way to a node, each with the value that lets it run. */
function conditionsOf(node: ts.Node): [ts.Expression, boolean][] {
  const { parent } = node;
  if (!parent) return [];
  const outer = conditionsOf(parent);
  if (ts.isIfStatement(parent) && node !== parent.expression)
    return [...outer, [parent.expression, node === parent.thenStatement]];
  const earlier = hasStatements(parent) ? parent.statements.filter(({ end }) => end <= node.pos) : [];
  const exits = earlier.filter(ts.isIfStatement).filter(({ thenStatement }) => leaves(thenStatement));
  return [...outer, ...exits.map(({ expression }): [ts.Expression, boolean] => [expression, false])];
}

function leaves(statement: ts.Statement | undefined): boolean {
  if (statement && ts.isBlock(statement)) return leaves(statement.statements.at(-1));
  return statement !== undefined && (ts.isContinueStatement(statement) || ts.isReturnStatement(statement));
}
