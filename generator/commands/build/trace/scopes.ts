import ts from '../../../frontends/typescript/compiler.js';
import { remember } from '../../../helpers.js';

type Declaration = ts.NamedDeclaration & { readonly name: ts.Identifier };

/** What the names in one module stand for. It needs no type checker, so it also serves for packages' JavaScript. */
export class Scopes {
  readonly #declared = new Map<ts.Node, Map<string, Declaration>>();
  readonly #uses = new Map<string, ts.Identifier[]>();

  constructor(file: ts.SourceFile) {
    const visit = (node: ts.Node): void => {
      if (ts.isIdentifier(node) && isDeclarationName(node)) {
        const declaration = node.parent as Declaration;
        remember(this.#declared, scopeOf(declaration), () => new Map()).set(node.text, declaration);
      } else if (isUse(node)) remember(this.#uses, node.text, () => []).push(node);
      if (!isErased(node)) node.forEachChild(visit);
    };
    visit(file);
  }

  declarationOf(name: ts.Identifier): Declaration | undefined {
    const scope = ts.findAncestor(name, (node) => this.#declared.get(node)?.has(name.text) === true);
    return scope && this.#declared.get(scope)?.get(name.text);
  }

  usesOf(declaration: ts.VariableDeclaration): ts.Identifier[] {
    const named = this.#uses.get(declaration.name.getText()) ?? [];
    return named.filter((use) => this.declarationOf(use) === (declaration as ts.Node));
  }

  isGlobal(node: ts.Node, name: string): boolean {
    return isUse(node) && node.text === name && !this.declarationOf(node);
  }

  /** The value of a variable that is never assigned again. */
  constantOf(declaration: ts.Node | undefined): ts.Expression | undefined {
    if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name)) return undefined;
    const isConstant = declaration.parent.flags & ts.NodeFlags.Const || !this.usesOf(declaration).some(isAssigned);
    return isConstant ? declaration.initializer : undefined;
  }

  /** What an expression takes from another module, such as `path.join`, however it was imported or compiled. */
  importedAs(expression: ts.Node, depth = 0): string | undefined {
    const node = unwrap(expression);
    // Variables may be defined by each other.
    const follow = (next: ts.Node | undefined): string | undefined =>
      next && depth < 8 ? this.importedAs(next, depth + 1) : undefined;
    if (ts.isPropertyAccessExpression(node)) return memberOf(follow(node.expression), node.name.text);
    if (ts.isImportDeclaration(node)) return moduleNameOf(node.moduleSpecifier);
    if (ts.isAwaitExpression(node)) return follow(node.expression);
    if (ts.isCallExpression(node)) {
      const callee = node.expression.getText();
      if (/require\d*$|^import$/i.test(callee)) return moduleNameOf(node.arguments[0]);
      return /(toESM|import(Default|Star)|interop\w*)$/.test(callee) ? follow(node.arguments[0]) : undefined;
    }
    const declaration: ts.Node | undefined = ts.isIdentifier(node) ? this.declarationOf(node) : undefined;
    if (!declaration) return undefined;
    const source = ts.findAncestor(declaration, ts.isImportDeclaration);
    if (!ts.isImportSpecifier(declaration) && !ts.isBindingElement(declaration))
      return follow(source ?? this.constantOf(declaration));
    const whole = source ?? (declaration.parent.parent as ts.VariableDeclaration).initializer;
    return memberOf(follow(whole), (declaration.propertyName ?? declaration.name).getText());
  }
}

/** Without parentheses, type assertions, or the `(0, call)` that compilers write. */
export function unwrap(node: ts.Node): ts.Node {
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.CommaToken)
    return ts.isNumericLiteral(node.left) ? unwrap(node.right) : node;
  const isWrapper =
    ts.isParenthesizedExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isSatisfiesExpression(node);
  return isWrapper ? unwrap(node.expression) : node;
}

/** Whether a node is only about types, so never runs. */
export function isErased(node: ts.Node): boolean {
  const isAmbient =
    ts.isVariableStatement(node) && node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword);
  return isAmbient || ts.isInterfaceDeclaration(node) || ts.isPartOfTypeNode(node);
}

/** Whether this is a name whose variable is read or assigned, as opposed to a declaration or a property's name. */
export function isUse(node: ts.Node): node is ts.Identifier {
  if (!ts.isIdentifier(node)) return false;
  const parent: ts.Node & { name?: ts.Node; propertyName?: ts.Node } = node.parent;
  if (ts.isExportSpecifier(parent)) return (parent.propertyName ?? parent.name) === node;
  return ts.isShorthandPropertyAssignment(parent) || (parent.name !== node && parent.propertyName !== node);
}

const DECLARATIONS = [
  ts.isVariableDeclaration,
  ts.isParameter,
  ts.isBindingElement,
  ts.isFunctionDeclaration,
  ts.isClassDeclaration,
  ts.isImportClause,
  ts.isImportSpecifier,
  ts.isNamespaceImport,
];

function isDeclarationName(name: ts.Identifier): boolean {
  return (name.parent as Declaration).name === name && DECLARATIONS.some((is) => is(name.parent));
}

function scopeOf(declaration: Declaration): ts.Node {
  const isHoisted =
    ts.isVariableDeclaration(declaration) &&
    ts.isVariableDeclarationList(declaration.parent) &&
    !(declaration.parent.flags & ts.NodeFlags.BlockScoped);
  const isBlock = (node: ts.Node): boolean =>
    ts.isBlock(node) || ts.isCatchClause(node) || ts.isIterationStatement(node, false);
  const scope = ts.findAncestor(declaration.parent, (node) => ts.isFunctionLike(node) || (!isHoisted && isBlock(node)));
  return scope ?? declaration.getSourceFile();
}

function isAssigned(name: ts.Identifier): boolean {
  const { parent } = name;
  if (!ts.isBinaryExpression(parent) || parent.left !== name) return false;
  const { kind } = parent.operatorToken;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

function moduleNameOf(specifier: ts.Node | undefined): string | undefined {
  return specifier && ts.isStringLiteralLike(specifier) ? specifier.text.replace(/^node:|\/posix$/g, '') : undefined;
}

function memberOf(whole: string | undefined, name: string): string | undefined {
  return whole && (name === 'default' || name === 'posix' ? whole : `${whole}.${name}`);
}
