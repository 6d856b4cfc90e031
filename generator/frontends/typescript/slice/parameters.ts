// Finds the arguments that may fail without stopping their call, because the function checks each use of them.
import ts from '../compiler.js';
import { forEachDescendant, hasModifier, isConstant, isForeign, unwrap } from '../syntax.js';
import { declarationOf, isReference, keyOf } from './scopes.js';
import type { Project } from './slicer.js';

const MAX_NAMES = 8;

/** By position, whether an argument's failure can wait until it is used. */
export function canWaitIn(callee: ts.Expression, project: Project): (index: number) => boolean {
  const called = functionOf(callee, [], project, MAX_NAMES);
  if (!called || /\barguments\b/.test(called.getText())) return () => false;
  return (index) => {
    const parameter = called.parameters[index] ?? called.parameters.find((each) => each.dotDotDotToken);
    if (!parameter) return true;
    if (parameter.dotDotDotToken) return ts.isIdentifier(parameter.name) && !isUsed(parameter);
    return ts.isIdentifier(parameter.name) || isTakenApartLater(parameter);
  };
}

/** A pattern among the parameters moves into the body, where a member that failed need not stop the call. */
export function isTakenApartLater(node: ts.Node): boolean {
  if (!ts.isParameter(node) || !ts.isObjectBindingPattern(node.name) || isForeign(node)) return false;
  const { parameters, body } = node.parent as ts.FunctionLikeDeclaration;
  const isSeenEarly = parameters.some(({ initializer, pos }) => initializer && pos > node.pos);
  return body !== undefined && !isSeenEarly && !ts.isConstructorDeclaration(node.parent);
}

/** The project's own function that is certain to be found under `keys` of a node. */
function functionOf(
  from: ts.Node,
  keys: readonly string[],
  project: Project,
  namesLeft: number,
): ts.SignatureDeclaration | undefined {
  const node = ts.isExpression(from) ? unwrap(from) : from;
  const [key, ...rest] = keys;
  if (ts.isFunctionLike(node)) return key === undefined && !ts.isAccessor(node) ? node : undefined;
  if (ts.isObjectLiteralExpression(node) || ts.isClassLike(node)) {
    const members: readonly ts.NamedDeclaration[] = ts.isClassLike(node)
      ? node.members.filter((each) => hasModifier(each, ts.ModifierFlags.Static))
      : node.properties;
    // A spread or a computed key may replace what stands before it.
    const member = members.findLast(({ name }) => [key, undefined].includes(keyOf(name)));
    if (!member || key === undefined || keyOf(member.name) !== key) return undefined;
    const value = ts.isShorthandPropertyAssignment(member)
      ? member.name
      : (member as ts.PropertyAssignment).initializer;
    return functionOf(value ?? member, rest, project, namesLeft);
  }
  const target = namesLeft > 0 && ts.isExpression(node) ? project.modules.targetOfChain(node) : undefined;
  if (target?.kind !== 'declaration' || isForeign(target.node)) return undefined;
  const path = [...target.keys, ...keys];
  if (path.length > 0 && project.changes.of(target.node).length > 0) return undefined;
  const declaration = target.node;
  const value = ts.isExportAssignment(declaration)
    ? declaration.expression
    : (isConstant(declaration) && declaration.initializer) || declaration;
  return functionOf(value, path, project, namesLeft - 1);
}

function isUsed(parameter: ts.ParameterDeclaration): boolean {
  let isFound = false;
  forEachDescendant(parameter.parent, (node) => {
    isFound ||= ts.isIdentifier(node) && isReference(node) && declarationOf(node) === parameter;
  });
  return isFound;
}

/** Whether a variable's first value may be a stand-in for a failure, so that each read must check it. */
export function mayHoldFailure(node: ts.Node): boolean {
  if (!ts.isVariableDeclaration(node)) return ts.isParameter(node) || ts.isBindingElement(node);
  if (isConstant(node)) return true;
  const { name, initializer } = node;
  return !!initializer && !ts.isLiteralExpression(initializer) && ts.isIdentifier(name) && declarationOf(name) === node;
}
