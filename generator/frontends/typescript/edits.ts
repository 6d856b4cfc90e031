// Edits to TypeScript files, in each file's own indentation and line endings.
import { onlyNearest } from '../../diagnostics/suggest.js';
import type { Edit, Fix } from '../../model/edits.js';
import { indentAt, lineAfter, lineBefore, newlineOf } from '../../source/layout.js';
import ts from './compiler.js';
import { forEachDescendant, spanOf } from './syntax.js';

const METHOD = 'defaultConfiguration';

function insertAt(node: ts.Node, offset: number, text: string): Edit {
  return { span: { file: node.getSourceFile().fileName, start: offset, end: offset }, text };
}

/** Imports `specifier`, such as `result` or `result as mcpResult`, from Toolwright. */
export function addImport(file: ts.SourceFile, specifier: string): Edit {
  const own = importedFromToolwright(file).at(-1);
  if (own) return insertAt(file, own.end, `, ${specifier}`);
  const last = file.statements.findLast(ts.isImportDeclaration);
  const quote = last?.moduleSpecifier.getText()[0] ?? "'";
  const line = `import { ${specifier} } from ${quote}toolwright${quote};`;
  const newline = newlineOf(file.text);
  // A comment at the end of the last import's line stays with it.
  const comment = last && /^\s*\/\/.*/.exec(lineAfter(file.text, last.end))?.[0];
  if (last) return insertAt(file, last.end + (comment?.length ?? 0), newline + line);
  // What speaks of the whole file must stay at its top.
  const header = /^(?:(?:#!|\/\/\/|\/\/\s*@ts-(?:no)?check).*(?:\r\n?|\n))*/.exec(file.text)?.[0] ?? '';
  return insertAt(file, header.length, line + newline);
}

export function importedFromToolwright(file: ts.SourceFile): ts.ImportSpecifier[] {
  return file.statements.filter(ts.isImportDeclaration).flatMap(({ moduleSpecifier, importClause }) => {
    const bindings = importClause?.isTypeOnly ? undefined : importClause?.namedBindings;
    const isOwn = (moduleSpecifier as ts.StringLiteral).text === 'toolwright';
    return isOwn && bindings && ts.isNamedImports(bindings) ? [...bindings.elements] : [];
  });
}

/** Makes a name stand for Toolwright's export of that name. Undefined if the file may need its present meaning. */
export function importFix(name: ts.Node, checker: ts.TypeChecker): Fix | undefined {
  if (!ts.isIdentifier(name) || !/^(define(Tool|Resource|Prompt)|Tool)$/.test(name.text)) return undefined;
  const file = name.getSourceFile();
  const [declaration] = checker.getSymbolAtLocation(name)?.declarations ?? [];
  if (!declaration) return { edits: [addImport(file, name.text)], isUnsafe: true };
  if (!ts.isImportSpecifier(declaration) || declaration.propertyName) return undefined;
  const { moduleSpecifier } = declaration.parent.parent.parent;
  let uses = 0;
  forEachDescendant(file, (node) => void (ts.isIdentifier(node) && node.text === name.text && uses++));
  if (uses > 2 || (moduleSpecifier as ts.StringLiteral).text === 'toolwright') return undefined;
  const { elements } = declaration.parent;
  if (elements.length === 1) {
    const span = { ...spanOf(moduleSpecifier), start: moduleSpecifier.getStart() + 1, end: moduleSpecifier.end - 1 };
    return declaration.parent.parent.name ? undefined : { edits: [{ span, text: 'toolwright' }], isUnsafe: true };
  }
  const removal = removeItem(declaration, elements);
  return removal && { edits: [removal, addImport(file, name.text)], isUnsafe: true };
}

/** Takes an item out of a list, with its comma. Undefined if a comment would go with it. */
export function removeItem(item: ts.Node, list: readonly ts.Node[]): Edit | undefined {
  const index = list.indexOf(item);
  const [previous, next] = [list[index - 1], list[index + 1]];
  const span = { ...spanOf(item), ...(next ? { end: next.getStart() } : { start: previous?.end ?? item.getStart() }) };
  const removed = item.getSourceFile().text.slice(span.start, span.end);
  return (previous || next) && !removed.includes('/') ? { span, text: '' } : undefined;
}

/** Exports a definition that is a class or a constant of its own at the top of its file. */
export function exportFix(definition: ts.Node): Fix | undefined {
  const { parent } = definition;
  const isOwnConstant =
    ts.isVariableDeclaration(parent) && (parent.parent as ts.VariableDeclarationList).declarations?.length === 1;
  const statement = isOwnConstant ? parent.parent.parent : definition;
  if (!ts.isSourceFile(statement.parent) || !(ts.isVariableStatement(statement) || ts.isClassDeclaration(statement))) {
    return undefined;
  }
  if (ts.getModifiers(statement)) return undefined;
  const keyword = statement.getChildren().find(({ kind }) => kind === ts.SyntaxKind.ClassKeyword) ?? statement;
  return { edits: [insertAt(statement, keyword.getStart(), 'export ')], isUnsafe: true };
}

/** Passes an object to `defineTool`. */
export function declaringFix(object: ts.ObjectLiteralExpression): Fix | undefined {
  const file = object.getSourceFile();
  const isImported = importedFromToolwright(file).some((specifier) => specifier.getText() === 'defineTool');
  const isTyped = ts.isVariableDeclaration(object.parent) ? object.parent.type : !ts.isExportAssignment(object.parent);
  if (isTyped || (!isImported && /\bdefineTool\b/.test(file.text))) return undefined;
  const wrapping = [insertAt(file, object.getStart(), 'defineTool('), insertAt(file, object.end, ')')];
  return { edits: isImported ? wrapping : [addImport(file, 'defineTool'), ...wrapping], isUnsafe: true };
}

/** Makes a class state `enabled: true`. `method` is the `defaultConfiguration` that it has, or has from a base. */
export function classEnabling(declaration: ts.ClassLikeDeclaration, method: ts.Node | undefined): Fix | undefined {
  if (method?.parent === declaration) return enablingIn(method);
  const misspelt = declaration.members.find(({ name }) => name && onlyNearest(name.getText(), [METHOD]))?.name;
  if (misspelt) return { edits: [{ span: spanOf(misspelt), text: METHOD }] };
  const [first] = declaration.members;
  if (!first || (method && !ts.isMethodDeclaration(method))) return undefined;
  const { text, fileName } = declaration.getSourceFile();
  const head = `${/\.[cm]?jsx?$/.test(fileName) ? '' : 'protected override '}${METHOD}() {`;
  const body = `return { ${method ? `...super.${METHOD}(), ` : ''}enabled: true };`;
  const opening = declaration.members.pos;
  if (lineBefore(text, first.getStart()).trim()) return { edits: [insertAt(first, opening, ` ${head} ${body} }`)] };
  const indent = indentAt(text, first.getStart());
  const step = indent.slice(indentAt(text, declaration.end - 1).length) || '  ';
  const lines = ['', indent + head, indent + step + body, `${indent}}`, ''];
  const comment = /^\s*(?:\/\/.*)?$/.exec(lineAfter(text, opening))?.[0] ?? '';
  return { edits: [insertAt(first, opening + comment.length, lines.join(newlineOf(text)))] };
}

function enablingIn(method: ts.Node): Fix | undefined {
  const [only, other] = (ts.isMethodDeclaration(method) && method.body?.statements) || [];
  const object = only && !other && ts.isReturnStatement(only) ? only.expression : undefined;
  if (!object || !ts.isObjectLiteralExpression(object)) return undefined;
  const [first] = object.properties;
  const { text } = object.getSourceFile();
  if (!first) return { edits: [insertAt(object, object.getStart() + 1, ' enabled: true ')] };
  const start = first.getStart();
  const separator = lineBefore(text, start).trim() ? ' ' : newlineOf(text) + indentAt(text, start);
  return { edits: [insertAt(object, start, `enabled: true,${separator}`)] };
}

/** Turns a manifest's `defaultConfiguration: { enabled: true }` into the `enabled: true` that `defineTool` takes. */
export function unnestingFix(member: ts.Node | undefined): Fix | undefined {
  const [, value] = /^\w+:\s*\{\s*enabled:\s*(true|false),?\s*\}$/.exec(member?.getText() ?? '') ?? [];
  if (!member || !value) return undefined;
  return { edits: [{ span: spanOf(member), text: `enabled: ${value}` }], isUnsafe: value === 'true' };
}
