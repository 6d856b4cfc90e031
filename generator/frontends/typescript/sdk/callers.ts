import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import { keyOf } from '../slice/scopes.js';
import { ancestry, resolveSymbol } from '../symbols.js';
import { forEachDescendant, hasModifier, unwrap } from '../syntax.js';

const WALKS_A_LIST = /^(forEach|map|flatMap)$/;

/** A call of a function, or a list whose every member it is called with. */
export type Use = { readonly call: ts.CallExpression | ts.NewExpression } | { readonly list: ts.Expression };

/** Where a server's own functions are called, and which of its classes extend which. */
export class Callers {
  /** By the name that the function has at that place. */
  readonly #uses = new Map<string, [name: ts.Node, use: Use][]>();
  readonly #renamings: [own: string, local: string][] = [];
  readonly #classes: ts.ClassLikeDeclaration[] = [];

  constructor(
    files: readonly ts.SourceFile[],
    private readonly checker: ts.TypeChecker,
  ) {
    for (const file of files) forEachDescendant(file, (node) => this.#note(node));
  }

  usesOf(scope: ts.Node): Use[] {
    const holder = ts.findAncestor(scope.parent, (node) => unwrap(node as ts.Expression) !== scope) as ts.Node;
    const list = ts.isCallExpression(holder) && listOf(holder);
    if (list) return [{ list }];
    if (ts.isCallExpression(holder)) return unwrap(holder.expression) === scope ? [{ call: holder }] : [];
    const isValue = ts.isArrowFunction(scope) || ts.isFunctionExpression(scope) || ts.isConstructorDeclaration(scope);
    const declaration = (isValue ? holder : scope) as ts.NamedDeclaration;
    const names = new Set([keyOf(declaration.name), 'default']);
    for (const [own, local] of this.#renamings) if (names.has(own)) names.add(local);
    return [...names]
      .flatMap((name) => this.#uses.get(name ?? '') ?? [])
      .filter(([name]) => this.#standsFor(name, declaration))
      .sort(([left], [right]) => (left.getSourceFile() === right.getSourceFile() ? left.pos - right.pos : 0))
      .map(([, use]) => use);
  }

  /** The classes that `this` may be an instance of, inside `base`. */
  instancesOf(base: ts.ClassLikeDeclaration): ts.Type[] {
    const typeOf = (node: ts.Node): ts.Type =>
      this.checker.getDeclaredTypeOfSymbol(this.checker.getTypeAtLocation(node).symbol);
    const all = this.#classes
      .filter((each) => !hasModifier(each, ts.ModifierFlags.Abstract))
      .map(typeOf)
      .filter((type) => ancestry(this.checker, type).some(({ symbol }) => symbol?.valueDeclaration === base));
    const subclasses = all.filter(({ symbol }) => symbol.valueDeclaration !== base);
    return subclasses.length > 0 ? subclasses : all;
  }

  /** The clauses that extend a class of this name, but by way of a package whose types lead elsewhere or nowhere. */
  lostSubclassesOf(base: ts.ClassLikeDeclaration): ts.Node[] {
    return this.#classes
      .flatMap(({ heritageClauses = [] }) => heritageClauses.flatMap(({ types }) => types))
      .map(({ expression }) => expression)
      .filter((name) => name.getText() === base.name?.text && !this.#standsFor(name, base));
  }

  #note(node: ts.Node): void {
    if (ts.isClassLike(node)) this.#classes.push(node);
    else if (ts.isImportClause(node) && node.name) this.#renamings.push(['default', node.name.text]);
    else if (ts.isImportOrExportSpecifier(node) && node.propertyName)
      this.#renamings.push([node.propertyName.text, node.name.text]);
    if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) return;
    this.#add(node.expression, { call: node });
    const list = ts.isCallExpression(node) && listOf(node);
    if (list) this.#add(node.arguments[0] as ts.Expression, { list });
  }

  #add(expression: ts.Expression, use: Use): void {
    const callee = unwrap(expression);
    const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    if (ts.isMemberName(name)) remember(this.#uses, name.text, () => []).push([name, use]);
  }

  #standsFor(name: ts.Node, declaration: ts.Node): boolean {
    const { checker } = this;
    const symbol = checker.getSymbolAtLocation(name);
    const found = (symbol && resolveSymbol(checker, symbol).declarations) ?? [];
    // As in `return { add }` or `module.exports = { add }`.
    const passedOn = found.flatMap((each) =>
      ts.isShorthandPropertyAssignment(each)
        ? (checker.getShorthandAssignmentValueSymbol(each)?.declarations ?? [])
        : [],
    );
    return [...found, ...passedOn].some((each) => each === declaration);
  }
}

function listOf({ expression, arguments: given }: ts.CallExpression): ts.Expression | undefined {
  const walks = ts.isPropertyAccessExpression(expression) && WALKS_A_LIST.test(expression.name.text);
  return walks && given.length > 0 ? expression.expression : undefined;
}
