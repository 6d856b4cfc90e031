// What the rewriting of a node depends on.
import ts from '../compiler.js';
import { keyOf } from './scopes.js';

// The calls that a default may be computed with and still be advertised.
const PLAIN_CALL = /\.(join|trim|toLowerCase|toUpperCase|freeze|keys|values)$/;

export function hasCalls(node: ts.Node): boolean {
  const calls = ts.isNewExpression(node) || (ts.isCallExpression(node) && !PLAIN_CALL.test(node.expression.getText()));
  return calls || ts.forEachChild(node, hasCalls) === true;
}

export function suspends(node: ts.Node): boolean {
  if (ts.isFunctionLike(node)) return false;
  return ts.isAwaitExpression(node) || ts.isYieldExpression(node) || ts.forEachChild(node, suspends) === true;
}

export function isTypeScriptOnly(node: ts.Node): boolean {
  if (ts.isParameter(node)) return node.questionToken !== undefined || keyOf(node.name) === 'this';
  if (ts.isVariableDeclaration(node)) return node.exclamationToken !== undefined;
  if (ts.isFunctionDeclaration(node)) return !node.body;
  return (
    ts.isClassLike(node) ||
    ts.isEnumDeclaration(node) ||
    (ts.isModifier(node) && node.kind !== ts.SyntaxKind.AsyncKeyword)
  );
}
