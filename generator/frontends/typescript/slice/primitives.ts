// Text and numbers cannot be changed, whatever becomes of the client or the list that they were handed to.
import ts from '../compiler.js';
import { isConstant, unwrap } from '../syntax.js';
import type { Path } from './aliases.js';
import type { Modules } from './modules.js';
import { keyOf } from './scopes.js';

const GIVES_AN_OPERAND = /^((\|\||&&|\?\?)=?|,|=)$/;
const GIVES_TEXT = /^(join|stringify)$/;
const MAX_NODES = 1000;

/** False only if the source shows that there is no object at `path` of a declaration or a literal. */
export function mayHoldObject(
  root: ts.Node,
  start: Path,
  modules: Modules,
  isAssignedTo: (node: ts.Node) => boolean,
): boolean {
  const pending: [ts.Node, Path][] = [[root, start]];
  for (const [from, path] of pending) {
    const node = ts.isExpression(from) ? unwrap(from) : from;
    const parts = isAssignedTo(node) ? undefined : partsOf(node, path, modules);
    if (!parts || pending.length > MAX_NODES) return true;
    for (const part of parts) pending.push(part);
  }
  return false;
}

/** Where the value at `path` comes from; undefined if it is an object, or cannot be told. */
function partsOf(node: ts.Node, path: Path, modules: Modules): [ts.Node, Path][] | undefined {
  const all = (...nodes: ts.Node[]): [ts.Node, Path][] => nodes.map((each) => [each, path]);
  if (isPrimitive(node)) return [];
  if (isConstant(node)) return node.initializer && ts.isIdentifier(node.name) ? all(node.initializer) : undefined;
  if (ts.isConditionalExpression(node)) return all(node.whenTrue, node.whenFalse);
  if (ts.isBinaryExpression(node))
    return GIVES_AN_OPERAND.test(ts.tokenToString(node.operatorToken.kind) ?? '') ? all(node.left, node.right) : [];
  if (ts.isCallExpression(node))
    return node.expression.getText() === 'Object.freeze' ? all(...node.arguments) : undefined;
  if (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) {
    const target = modules.targetOfChain(node);
    return target?.kind === 'declaration' ? [[target.node, [...target.keys, ...path]]] : undefined;
  }
  if (path.length === 0) return undefined;
  const [key, ...rest] = path;
  if (ts.isArrayLiteralExpression(node))
    return node.elements.map((each) =>
      ts.isSpreadElement(each) ? [each.expression, [undefined, ...rest]] : [each, rest],
    );
  if (!ts.isObjectLiteralExpression(node)) return undefined;
  return node.properties.flatMap((member): [ts.Node, Path][] => {
    if (ts.isSpreadAssignment(member)) return all(member.expression);
    if (key !== undefined && (keyOf(member.name) ?? key) !== key) return [];
    if (ts.isShorthandPropertyAssignment(member)) return [[member.name, rest]];
    return [[ts.isPropertyAssignment(member) ? member.initializer : member, rest]];
  });
}

function isPrimitive(node: ts.Node): boolean {
  const { TrueKeyword, FalseKeyword, NullKeyword } = ts.SyntaxKind;
  if (ts.isCallExpression(node))
    return ts.isPropertyAccessExpression(node.expression) && GIVES_TEXT.test(node.expression.name.text);
  return (
    ts.isStringLiteralLike(node) ||
    ts.isNumericLiteral(node) ||
    ts.isTemplateExpression(node) ||
    ts.isPrefixUnaryExpression(node) ||
    [TrueKeyword, FalseKeyword, NullKeyword].includes(node.kind)
  );
}
