// Names are looked up by syntax alone, because the checker sees only the declaration files of a compiled package.
import ts from '../compiler.js';
import { hasModifier } from '../syntax.js';

const scopes = new WeakMap<ts.Node, ReadonlyMap<string, ts.Declaration>>();

/** What declares a name; undefined for a global, and for what is merely `declare`d. */
export function declarationOf(name: ts.Identifier): ts.Declaration | undefined {
  for (let node = name.parent; node; node = node.parent) {
    const declaration = namesIn(node)?.get(name.text);
    if (declaration) return declaration;
  }
  return undefined;
}

export function namesIn(scope: ts.Node): ReadonlyMap<string, ts.Declaration> | undefined {
  const known = scopes.get(scope);
  if (known) return known;
  const declarations = declaredIn(scope);
  if (!declarations) return undefined;
  const names = new Map<string, ts.Declaration>();
  for (const declaration of declarations.flatMap(boundBy)) {
    const { text } = (declaration as ts.NamedDeclaration).name as ts.Identifier;
    if (!names.has(text)) names.set(text, declaration);
  }
  scopes.set(scope, names);
  return names;
}

/** The declarations of single names in a declaration, which may be a pattern. */
export function boundBy(declaration: ts.NamedDeclaration): ts.Declaration[] {
  const { name } = declaration;
  if (!name || ts.isIdentifier(name)) return name ? [declaration] : [];
  if (!ts.isObjectBindingPattern(name) && !ts.isArrayBindingPattern(name)) return [];
  return (name.elements as readonly ts.Node[]).filter(ts.isBindingElement).flatMap(boundBy);
}

/** The values that a statement declares, patterns left whole. */
export function declaredBy(statement: ts.Statement): readonly ts.NamedDeclaration[] {
  if (ts.isImportDeclaration(statement)) {
    const clause = statement.importClause;
    const named = clause?.namedBindings;
    return clause ? [clause, ...(named && ts.isNamedImports(named) ? named.elements : named ? [named] : [])] : [];
  }
  if (hasModifier(statement as ts.DeclarationStatement, ts.ModifierFlags.Ambient)) return [];
  if (ts.isVariableStatement(statement)) return statement.declarationList.declarations;
  if (ts.isFunctionDeclaration(statement)) return statement.body ? [statement] : [];
  if (ts.isModuleDeclaration(statement)) return holdsValues(statement) ? [statement] : [];
  const declares =
    ts.isClassDeclaration(statement) || ts.isEnumDeclaration(statement) || ts.isImportEqualsDeclaration(statement);
  return declares ? [statement] : [];
}

function holdsValues({ body }: ts.ModuleDeclaration): boolean {
  return !body || !ts.isModuleBlock(body) || body.statements.some((statement) => declaredBy(statement).length > 0);
}

function declaredIn(node: ts.Node): readonly ts.NamedDeclaration[] | undefined {
  if (hasStatements(node)) return node.statements.flatMap(declaredBy);
  if (ts.isCaseBlock(node)) return node.clauses.flatMap(({ statements }) => statements.flatMap(declaredBy));
  if (ts.isFunctionLike(node)) {
    return [...node.parameters, ...hoistedIn(node), ...(ts.isFunctionExpression(node) ? [node] : [])];
  }
  if (ts.isClassExpression(node)) return [node];
  if (ts.isEnumDeclaration(node)) return node.members;
  if (ts.isCatchClause(node)) return node.variableDeclaration ? [node.variableDeclaration] : [];
  if (ts.isForStatement(node) || ts.isForOfStatement(node) || ts.isForInStatement(node)) {
    return node.initializer && ts.isVariableDeclarationList(node.initializer) ? node.initializer.declarations : [];
  }
  return undefined;
}

function hoistedIn(node: ts.Node, found: ts.VariableDeclaration[] = []): ts.VariableDeclaration[] {
  ts.forEachChild(node, (child) => {
    if (ts.isVariableDeclarationList(child) && !(child.flags & ts.NodeFlags.BlockScoped))
      found.push(...child.declarations);
    else if (!ts.isFunctionLike(child) && !ts.isExpression(child)) hoistedIn(child, found);
  });
  return found;
}

export type Body = ts.SourceFile | ts.Block | ts.ModuleBlock;

export function hasStatements(node: ts.Node): node is Body {
  return ts.isSourceFile(node) || ts.isBlock(node) || ts.isModuleBlock(node);
}

/** The statement that a node is in, or is. */
export function statementOf(node: ts.Node): ts.Statement {
  return ts.findAncestor(node, ({ parent }) => hasStatements(parent)) as ts.Statement;
}

export function contains(outer: ts.Node, inner: ts.Node): boolean {
  return outer.pos <= inner.pos && inner.end <= outer.end && outer.getSourceFile() === inner.getSourceFile();
}

/** Whether an identifier stands for a value, as opposed to naming a member, a label or a declaration. */
export function isReference(node: ts.Identifier): boolean {
  const parent = node.parent as ts.Node & { name?: ts.Node; propertyName?: ts.Node; label?: ts.Node };
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  return parent.name !== node && parent.propertyName !== node && parent.label !== node;
}

export function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  const kind = ts.isBinaryExpression(node) ? node.operatorToken.kind : 0;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

/** Whether an expression is written to, by itself or as a part of a pattern. */
export function isWritten(node: ts.Node): boolean {
  const { parent } = node;
  if (isAssignment(parent)) return parent.left === node;
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent))
    return parent.operator === ts.SyntaxKind.PlusPlusToken || parent.operator === ts.SyntaxKind.MinusMinusToken;
  const isPassedOn =
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isObjectLiteralElement(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isParenthesizedExpression(parent) ||
    ts.isAssertionExpression(parent) ||
    ts.isNonNullExpression(parent);
  return isPassedOn && isWritten(parent);
}

/** A member's name, if it is written out. */
export function keyOf(name: ts.Node | undefined): string | undefined {
  if (name && ts.isComputedPropertyName(name))
    return ts.isStringLiteralLike(name.expression) ? name.expression.text : undefined;
  return name && (ts.isMemberName(name) || ts.isStringLiteralLike(name) || ts.isNumericLiteral(name))
    ? name.text
    : undefined;
}

/** The property or element of a literal that gave a member. */
export function memberNode(literal: ts.Node, key: string): ts.Node | undefined {
  if (ts.isArrayLiteralExpression(literal))
    return literal.elements.some(ts.isSpreadElement) ? undefined : literal.elements[Number(key)];
  const { properties } = literal as ts.ObjectLiteralExpression;
  return (
    properties.findLast(({ name }) => keyOf(name) === key) ?? properties.find(({ name }) => keyOf(name) === undefined)
  );
}
