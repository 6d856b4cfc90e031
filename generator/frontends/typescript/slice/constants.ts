import { type Json, type JsonObject, setOwn } from '../../../../runtime/shared/json.js';
import ts from '../compiler.js';
import { followAlias } from '../symbols.js';
import { hasModifier, isConstant, unwrap } from '../syntax.js';
import type { Modules } from './modules.js';

/**
 * An enum or an enum's member, or a constant whose declaration file states its value. A `const enum` has no code to
 * run, and for the others this spares running it.
 */
export function statedConstant(node: ts.Expression, modules: Modules, program: ts.Program): Json | undefined {
  const isInProgram = (each: ts.Node): boolean =>
    program.getSourceFile(each.getSourceFile().fileName) === each.getSourceFile();
  const target = modules.targetOfChain(node);
  if (target?.kind === 'namespace' || !isInProgram(node)) return undefined;
  if (target?.kind === 'loaded' && target.candidates.every(({ kind }) => kind !== 'commonjs')) return undefined;
  if (target?.kind === 'declaration' && isInProgram(target.node) && !ts.isEnumDeclaration(target.node))
    return undefined;
  const checker = program.getTypeChecker();
  const symbol = symbolOf(node, checker);
  const declaration = symbol?.valueDeclaration;
  if (!symbol || !declaration) return undefined;
  if (ts.isEnumMember(declaration)) return checker.getConstantValue(declaration);
  if (ts.isEnumDeclaration(declaration)) return enumObject(symbol, checker);
  const isFixed = isConstant(declaration) || hasModifier(declaration, ts.ModifierFlags.Readonly);
  const type = isFixed ? checker.getTypeOfSymbol(symbol) : undefined;
  return type?.isStringLiteral() || type?.isNumberLiteral() ? type.value : undefined;
}

function symbolOf(expression: ts.Expression, checker: ts.TypeChecker): ts.Symbol | undefined {
  const node = unwrap(expression);
  let symbol: ts.Symbol | undefined;
  if (ts.isPropertyAccessExpression(node)) {
    const owner = symbolOf(node.expression, checker);
    const holdsNames = owner && owner.flags & (ts.SymbolFlags.Module | ts.SymbolFlags.Enum | ts.SymbolFlags.Class);
    symbol = holdsNames ? checker.getTypeOfSymbol(owner).getProperty(node.name.text) : undefined;
  } else if (ts.isShorthandPropertyAssignment(node.parent))
    symbol = checker.getShorthandAssignmentValueSymbol(node.parent);
  else if (ts.isIdentifier(node)) symbol = checker.getSymbolAtLocation(node);
  return symbol && followAlias(checker, symbol);
}

function enumObject(symbol: ts.Symbol, checker: ts.TypeChecker): JsonObject | undefined {
  const object: JsonObject = {};
  for (const member of (symbol.declarations ?? []).filter(ts.isEnumDeclaration).flatMap(({ members }) => members)) {
    const name = (member.name as ts.Identifier).text;
    const value = checker.getConstantValue(member);
    if (value === undefined) return undefined;
    setOwn(object, name, value);
    if (typeof value === 'number') setOwn(object, String(value), name);
  }
  return object;
}
