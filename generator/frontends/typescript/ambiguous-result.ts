// A handler that was written for an SDK returns `{ content: […] }`, which here is data like any other object.

import { valueAt } from '../../../runtime/shared/json.js';
import type { Edit } from '../../diagnostics/finding.js';
import type { Span } from '../../model/places.js';
import ts from './compiler.js';
import { addImport, importedFromToolwright } from './edits.js';
import type { Reader } from './fields.js';
import { isOurs } from './symbols.js';
import { forEachDescendant, isForeign, returnedBy, spanOf, unwrap } from './syntax.js';
import { checkSendable } from './unsendable-result.js';

const MEMBERS = ['content', 'structuredContent', 'isError', '_meta'];
const BLOCK_TYPES = ['text', 'image', 'audio', 'resource', 'resource_link'];

/** `written` holds the fields before any schema was derived, and `fallback` stands in for a package's handler. */
export function checkResultShape(handler: ts.Node | undefined, written: object, fallback: Span, reader: Reader): void {
  const { checker, report } = reader;
  if (!handler || !ts.isFunctionLike(handler)) return;
  const returned = resultsOf(handler);
  if (!handler.type) checkSendable(returned, 'outputSchema' in written, fallback, reader);
  if (valueAt(written, ['outputSchema', 'properties', 'content'])) return;
  const isAmbiguous = (node: ts.Node): boolean => hasResultShape(checker, checker.getTypeAtLocation(node));
  const culprits = returned.filter((value) => mayBeResult(value) && isAmbiguous(value));
  const declared = handler.type && isAmbiguous(handler.type) ? handler.type : undefined;
  const first = culprits[0] ?? declared;
  if (!first) return;
  const isFixable =
    !isForeign(handler) &&
    ts.isExternalModule(handler.getSourceFile()) &&
    culprits.length > 0 &&
    culprits.every((value) => !isPromise(checker, checker.getTypeAtLocation(value))) &&
    (!handler.type || culprits.length === returned.length);
  report({
    code: 'result-ambiguous',
    message: 'This handler returns an object that looks like an MCP result, but it will be sent as data.',
    span: isForeign(first) ? fallback : spanOf(first),
    edits: isFixable ? wrapping(handler, culprits) : undefined,
  });
}

/** The same for a resource's `read`, which may return bytes, and which for an SDK returns `{ contents: […] }`. */
export function checkContentsShape(handler: ts.Node | undefined, fallback: Span, reader: Reader): void {
  if (!handler || !ts.isFunctionLike(handler) || isForeign(handler)) return;
  const { checker, report } = reader;
  const returned = resultsOf(handler);
  const isBytes = (value: ts.Expression): boolean =>
    checker.getAwaitedType(checker.getTypeAtLocation(value).getNonNullableType())?.symbol?.name === 'ArrayBuffer';
  checkSendable(
    returned.filter((value) => ts.isObjectLiteralExpression(unwrap(value)) || !isBytes(value)),
    false,
    fallback,
    reader,
  );
  for (const value of returned.map(unwrap).filter(ts.isObjectLiteralExpression)) {
    const contents = value.properties.find(({ name }) => name?.getText() === 'contents');
    if (!contents || !checker.getTypeAtLocation(contents).getNumberIndexType()?.getProperty('uri')) continue;
    report({
      code: 'result-ambiguous',
      message: 'This handler returns an object that looks like an MCP result, but it will be sent as data.',
      hint: "Return the text or the bytes alone. For several parts, return `content([{ type: 'resource', resource }])`.",
      span: spanOf(value),
    });
  }
}

/** Whether `checkResultShape` asks for the type of anything in the handler's body. */
export function looksAtResults(handler: ts.SignatureDeclaration): boolean {
  return !handler.type || resultsOf(handler).some(mayBeResult);
}

function resultsOf(handler: ts.SignatureDeclaration): ts.Expression[] {
  const branches = (value: ts.Expression): ts.Expression[] => {
    const inner = unwrap(value);
    return ts.isConditionalExpression(inner) ? [inner.whenTrue, inner.whenFalse].flatMap(branches) : [value];
  };
  return returnedBy(handler as ts.FunctionLikeDeclaration).flatMap(branches);
}

/** Asking for a type can mean checking the whole definition, so the syntax answers where it can. */
function mayBeResult(value: ts.Expression): boolean {
  const node = unwrap(value);
  if (!ts.isObjectLiteralExpression(node)) {
    return ts.isCallExpression(node) || ts.isAwaitExpression(node) || ts.isIdentifier(node);
  }
  return node.properties.some(({ name }) => !name || (name as ts.Identifier).text === 'content');
}

function isPromise(checker: ts.TypeChecker, type: ts.Type): boolean {
  return checker.getAwaitedType(type) !== type;
}

function hasResultShape(checker: ts.TypeChecker, returned: ts.Type): boolean {
  const membersOf = (type: ts.Type | undefined): readonly ts.Type[] =>
    type?.isUnion() ? type.types : type ? [type] : [];
  const typeAt = (type: ts.Type, name: string): ts.Type | undefined => {
    const property = type.getProperty(name);
    return property && checker.getTypeOfSymbol(property);
  };
  const isBlock = (block: ts.Type): boolean =>
    ['text', 'data', 'resource', 'uri'].some((name) => block.getProperty(name)) &&
    membersOf(typeAt(block, 'type')).some((kind) => !kind.isStringLiteral() || BLOCK_TYPES.includes(kind.value));
  return membersOf(checker.getAwaitedType(returned)).some(
    (type) =>
      !isOurs(type.symbol, 'McpResult') &&
      type.getProperties().every(({ name }) => MEMBERS.includes(name)) &&
      membersOf(typeAt(type, 'content')?.getNumberIndexType()).some(isBlock),
  );
}

function wrapping(handler: ts.SignatureDeclaration, values: readonly ts.Expression[]): Edit[] {
  const file = handler.getSourceFile();
  const { name, edits } = importOfResult(file);
  for (const value of values) {
    const inner = ts.isParenthesizedExpression(value) ? value.expression : value;
    edits.push({ span: spanOf(value), text: `${name}(${inner.getText()})` });
  }
  // The declared type describes the bare object, and would become the output schema.
  if (handler.type) edits.push({ span: { ...spanOf(handler.type), start: handler.type.pos - 1 }, text: '' });
  return edits;
}

function importOfResult(file: ts.SourceFile): { name: string; edits: Edit[] } {
  const uses = new Map<string, number>();
  forEachDescendant(file, (node) => {
    if (ts.isIdentifier(node) && !ts.isCallExpression(node.parent)) uses.set(node.text, (uses.get(node.text) ?? 0) + 1);
  });
  const present = importedFromToolwright(file).find(
    ({ name, propertyName }) => (propertyName ?? name).text === 'result' && uses.get(name.text) === 1,
  );
  if (present) return { name: present.name.text, edits: [] };
  let name = uses.has('result') ? 'mcpResult' : 'result';
  while (uses.has(name)) name += '_';
  return { name, edits: [addImport(file, name === 'result' ? name : `result as ${name}`)] };
}
