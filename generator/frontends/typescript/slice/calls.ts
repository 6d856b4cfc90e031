// The parts of calls, functions and classes.
import ts from '../compiler.js';
import { unwrap } from '../syntax.js';
import { keyOf } from './scopes.js';

export function calleeOf(call: ts.CallExpression): { name: string; receiver?: ts.Expression } {
  const callee = unwrap(call.expression);
  if (ts.isPropertyAccessExpression(callee)) return { name: callee.name.text, receiver: callee.expression };
  if (ts.isElementAccessExpression(callee))
    return { name: keyOf(callee.argumentExpression) ?? '', receiver: callee.expression };
  return { name: ts.isIdentifier(callee) ? callee.text : '' };
}

export function baseOf({ heritageClauses }: ts.ClassLikeDeclaration): ts.Expression | undefined {
  return heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types[0]?.expression;
}

export function constructorOf({ members }: ts.ClassLikeDeclaration): ts.ConstructorDeclaration | undefined {
  return members.findLast(ts.isConstructorDeclaration);
}

export function parameterFields(owner: ts.ClassLikeDeclaration): ts.ParameterDeclaration[] {
  return constructorOf(owner)?.parameters.filter(({ modifiers }) => modifiers) ?? [];
}

export function isOwnFunction(node: ts.Node): boolean {
  return ts.isFunctionLike(node) && !ts.isArrowFunction(node);
}

export function rootOf(callee: ts.Expression): ts.Expression {
  let root = unwrap(callee);
  while (ts.isPropertyAccessExpression(root) || ts.isCallExpression(root)) root = unwrap(root.expression);
  return root;
}
