// Reading @types/node takes longer than reading a hundred tools, and most definitions cannot depend on it.
import { looksAtResults } from './ambiguous-result.js';
import ts from './compiler.js';
import { AUTHORING_FILE, followAlias } from './symbols.js';
import { isForeign } from './syntax.js';

/**
 * For a program without Node's types: whether it gives the same definitions as it would with them. That is so if each
 * name stands for something of the project's, Toolwright's or the standard library's. The body of a tool's handler
 * is passed over where no check asks for a type in it.
 */
export function isSelfContained(program: ts.Program): boolean {
  const checker = program.getTypeChecker();
  const isKnown = (declaration: ts.Node): boolean => {
    const file = declaration.getSourceFile();
    return !isForeign(file) || program.isSourceFileDefaultLibrary(file) || AUTHORING_FILE.test(file.fileName);
  };
  const reachesOut = (node: ts.Node): boolean => {
    if (ts.isImportDeclaration(node) || isUnreadBody(node)) return false;
    if (
      ts.isModuleDeclaration(node) ||
      ts.isImportTypeNode(node) ||
      ts.isMetaProperty(node) ||
      node.kind === ts.SyntaxKind.ImportKeyword
    )
      return true;
    if (ts.isExportDeclaration(node) && node.moduleSpecifier)
      return !checker.getSymbolAtLocation(node.moduleSpecifier)?.declarations?.every(isKnown);
    if (!ts.isIdentifier(node)) return ts.forEachChild(node, reachesOut) ?? false;
    if (!isReference(node)) return false;
    const symbol = ts.isShorthandPropertyAssignment(node.parent)
      ? checker.getShorthandAssignmentValueSymbol(node.parent)
      : checker.getSymbolAtLocation(node);
    const { declarations = [] } = symbol ? followAlias(checker, symbol) : {};
    return declarations.length === 0 || !declarations.every(isKnown);
  };
  try {
    return (
      program
        .getSourceFiles()
        .filter((file) => !isForeign(file) && !AUTHORING_FILE.test(file.fileName))
        // A script adds to the global scope, and JavaScript has types in its comments.
        .every((file) => ts.isExternalModule(file) && /\.[cm]?tsx?$/.test(file.fileName) && !reachesOut(file))
    );
  } catch (error) {
    // Code that nests very deeply has its own diagnostic.
    if (error instanceof RangeError) return false;
    throw error;
  }
}

function isReference(name: ts.Identifier): boolean {
  const { parent } = name;
  if (name.text === 'undefined' || ts.isConstTypeReference(parent)) return false;
  const isUse =
    ts.isShorthandPropertyAssignment(parent) || ts.isPropertyAccessExpression(parent) || ts.isExportSpecifier(parent);
  return isUse || (parent as ts.NamedDeclaration).name !== name;
}

function isUnreadBody(node: ts.Node): boolean {
  const handler = node.parent as ts.FunctionLikeDeclaration | undefined;
  if (!handler || handler.body !== node || !ts.isFunctionLike(handler)) return false;
  return ts.getNameOfDeclaration(handler)?.getText() === 'execute' && !looksAtResults(handler);
}
