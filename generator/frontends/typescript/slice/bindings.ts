// An expression inside a function or a loop has one value for each call and each round. Bindings say which is meant.
import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import type { Walk } from '../sandbox/protocol.js';
import { contains } from './scopes.js';

interface Call {
  readonly kind: 'call';
  readonly scope: ts.Node;
  readonly call: ts.CallExpression | ts.NewExpression;
}

/** The scope is a loop, or the callback of a `forEach`. */
interface Round {
  readonly kind: 'round';
  readonly scope: ts.Node;
  readonly list: ts.Expression;
  readonly walk: Walk;
  readonly index: number;
}

/** The scope is a class, and `type` is that class or one that extends it. */
interface Instance {
  readonly kind: 'instance';
  readonly scope: ts.Node;
  readonly type: ts.Type;
}

export type Binding = Call | Round | Instance;

/** What an expression is evaluated under: the class that `this` stands for, or a set of bindings. */
export type Context = ts.Type | Bindings;

/** The same bindings in the same order are the same object, so that what was evaluated under them is reused. */
export class Bindings {
  readonly #longer = new Map<Binding, Bindings>();
  readonly #empty: Bindings;

  constructor(
    readonly all: readonly Binding[] = [],
    empty?: Bindings,
  ) {
    this.#empty = empty ?? this;
  }

  with(binding: Binding): Bindings {
    return remember(this.#longer, binding, () => new Bindings([...this.all, binding], this.#empty));
  }

  without(binding: Binding): Bindings {
    return this.all.reduce((rest, each) => (each === binding ? rest : rest.with(each)), this.#empty);
  }

  of(scope: ts.Node | undefined): Binding | undefined {
    return this.all.find((binding) => binding.scope === scope);
  }
}

/** The function or loop that gives a parameter or a loop's variable its value. */
export function binderOf(declaration: ts.Node): ts.Node | undefined {
  if (ts.isParameter(declaration)) return declaration.parent;
  const owner = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : undefined;
  return owner && (ts.isForOfStatement(owner) || ts.isForInStatement(owner)) ? owner : undefined;
}

export function instanceOf(context: Context | undefined): ts.Type | undefined {
  return context instanceof Bindings ? context.all.find((each) => each.kind === 'instance')?.type : context;
}

/** Undefined if the declaration has the same value under every context, and so needs to run only once. */
export function contextFor(declaration: ts.Node, context: Context | undefined): Context | undefined {
  const isBound = ({ scope }: Binding): boolean => scope !== declaration && contains(scope, declaration);
  if (context instanceof Bindings && context.all.some(isBound)) return context;
  return instanceOf(context) && ts.findAncestor(declaration.parent, ts.isClassLike) ? context : undefined;
}

/** The code of a bound variable's value; undefined if it is not bound. `pieceOf` numbers an expression that it reads. */
export function boundValue(
  declaration: ts.Node,
  context: Context | undefined,
  pieceOf: (node: ts.Node, context: Context) => number,
): string | undefined {
  const binding = context instanceof Bindings ? context.of(binderOf(declaration)) : undefined;
  if (!(context instanceof Bindings) || !binding || binding.kind === 'instance') return undefined;
  const parameter = ts.isParameter(declaration) ? declaration : undefined;
  const position = parameter?.parent.parameters.filter(({ name }) => name.getText() !== 'this').indexOf(parameter) ?? 0;
  const given = (node: ts.Node): string => `$tw.given(${pieceOf(node, context)})`;
  const pick = (list: string): string =>
    parameter?.dotDotDotToken ? `$tw.seal(${list}.slice(${position}))` : `${list}[${position}]`;
  let value: string;
  if (binding.kind === 'round')
    value = pick(`$tw.round(${pieceOf(binding.list, context.without(binding))}, '${binding.walk}', ${binding.index})`);
  else {
    const all = (binding.call.arguments ?? ([] as readonly ts.Expression[])).map((each) =>
      ts.isSpreadElement(each) ? `...$tw.loose(${given(each.expression)})` : given(each),
    );
    const needsAll = parameter?.dotDotDotToken || binding.call.arguments?.some(ts.isSpreadElement);
    value = needsAll ? pick(`[${all}]`) : (all[position] ?? 'undefined');
  }
  const fallback = parameter?.initializer;
  return fallback ? `(($value) => $value === undefined ? ${given(fallback)} : $value)(${value})` : value;
}
