import type { Kind } from '../../model/definition.js';
import ts from './compiler.js';
import { isConstant, unwrap } from './syntax.js';

export const AUTHORING_FILE = /\/runtime\/authoring\/[a-z-]+(\.d)?\.ts$/;
const MAX_RENAMINGS = 100;

export function followAlias(checker: ts.TypeChecker, symbol: ts.Symbol): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** What a name stands for in the end, through imports, re-exports, namespaces and `const a = b`. */
export function resolveName(checker: ts.TypeChecker, expression: ts.Expression, depth = 0): ts.Symbol | undefined {
  const node = unwrap(expression);
  if (depth > MAX_RENAMINGS) return undefined;
  const symbol = ts.isPropertyAccessExpression(node)
    ? exportOf(checker, resolveName(checker, node.expression, depth + 1), node.name.text)
    : ts.isIdentifier(node)
      ? checker.getSymbolAtLocation(node)
      : undefined;
  return symbol && resolveSymbol(checker, symbol, depth);
}

export function resolveSymbol(checker: ts.TypeChecker, symbol: ts.Symbol, depth = 0): ts.Symbol {
  const target = followAlias(checker, symbol);
  const declaration = target.valueDeclaration;
  if (declaration && ts.isBindingElement(declaration) && isConstant(declaration.parent.parent)) {
    const source = declaration.parent.parent.initializer;
    const name = (declaration.propertyName ?? declaration.name).getText();
    const member = source && exportOf(checker, resolveName(checker, source, depth + 1), name);
    return member ? resolveSymbol(checker, member, depth + 1) : target;
  }
  const value = initialValue(target);
  return (value && resolveName(checker, value, depth + 1)) ?? target;
}

/** The expression of a `const` or an `export default`. */
export function initialValue({ valueDeclaration: declaration }: ts.Symbol): ts.Expression | undefined {
  if (declaration && ts.isExportAssignment(declaration)) return unwrap(declaration.expression);
  return declaration && isConstant(declaration) && declaration.initializer
    ? unwrap(declaration.initializer)
    : undefined;
}

function exportOf(checker: ts.TypeChecker, module: ts.Symbol | undefined, name: string): ts.Symbol | undefined {
  return module && module.flags & ts.SymbolFlags.Module ? checker.tryGetMemberInModuleExports(name, module) : undefined;
}

/** Whether Toolwright itself declares this symbol, under the given name. */
export function isOurs(symbol: ts.Symbol | undefined, name: string): boolean {
  const declaration = symbol?.name === name ? symbol.declarations?.[0] : undefined;
  return declaration !== undefined && AUTHORING_FILE.test(declaration.getSourceFile().fileName);
}

export function isCallTo(name: string, node: ts.Node, checker: ts.TypeChecker): node is ts.CallExpression {
  return ts.isCallExpression(node) && isOurs(resolveName(checker, node.expression), name);
}

/** The class and its ancestors, nearest first. */
export function ancestry(checker: ts.TypeChecker, type: ts.Type): ts.Type[] {
  const chain = new Set([type]);
  for (const link of chain) {
    const declared = (link as ts.TypeReference).target ?? link;
    const bases = link.isIntersection()
      ? link.types
      : declared.isClassOrInterface()
        ? checker.getBaseTypes(declared)
        : [];
    for (const base of bases) chain.add(base);
  }
  return [...chain];
}

/** The checker's stand-in for a type that it could not resolve, as opposed to a written `any`. */
export function isUnresolved(checker: ts.TypeChecker, type: ts.Type): boolean {
  return (type.flags & ts.TypeFlags.Any) !== 0 && type !== checker.getAnyType();
}

const DEFINERS = new Map<string, Kind>([
  ['defineTool', 'tool'],
  ['defineResource', 'resource'],
  ['definePrompt', 'prompt'],
]);

export function kindDefinedBy(definer: string | undefined): Kind | undefined {
  return DEFINERS.get(definer ?? '');
}

/** The name of the function, if the node is a call of Toolwright's `defineTool`, `defineResource` or `definePrompt`. */
export function definerOf(node: ts.Node, checker: ts.TypeChecker): string | undefined {
  const symbol = ts.isCallExpression(node) ? resolveName(checker, node.expression) : undefined;
  return symbol && DEFINERS.has(symbol.name) && isOurs(symbol, symbol.name) ? symbol.name : undefined;
}
