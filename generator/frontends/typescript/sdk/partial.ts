// One member that depends on the deployment makes a whole schema unknown. Where the schema is written out as an object,
// its other members can still be read one by one.
import ts from '../compiler.js';
import { createObject, force, LibrarySchema, nodeOf, put, Unknown, type Value } from '../evaluate/values.js';
import { isMembers } from '../fields.js';
import { keyOf } from '../slice/scopes.js';
import { initialValue, resolveName } from '../symbols.js';
import { unwrap } from '../syntax.js';

const MAKES_AN_OBJECT = /^(object|strictObject|looseObject)$/;
const KEEPS_THE_MEMBERS = /^(refine|superRefine|strict|strip|passthrough|describe|meta)$/;
const MAX_STEPS = 100;

export interface PartialShape {
  readonly shape: Record<string, Value>;
  /** What was passed over, such as a spread that may add members. */
  readonly gaps: readonly Unknown[];
}

/** The expression of the constant that a name stands for. */
export function constantBehind(node: ts.Expression, checker: ts.TypeChecker): ts.Expression | undefined {
  const symbol = ts.isShorthandPropertyAssignment(node.parent)
    ? checker.getShorthandAssignmentValueSymbol(node.parent)
    : resolveName(checker, node);
  return symbol && initialValue(symbol);
}

/** Undefined unless some of the members are known. `cause` is why the whole is not. */
export function partialShape(
  schema: ts.Expression,
  cause: Unknown,
  evaluate: (node: ts.Expression) => Value,
  checker: ts.TypeChecker,
): PartialShape | undefined {
  const shape = createObject();
  const gaps: Unknown[] = [];
  let steps = 0;
  const memberOf = (node: ts.Expression): Value => {
    const value = evaluate(node);
    const described = value instanceof Unknown && methodCall(unwrap(node));
    const plain = described && described.name === 'describe' ? evaluate(described.receiver) : undefined;
    if (!(plain instanceof LibrarySchema)) return value;
    gaps.push(value as Unknown);
    return plain;
  };
  const addLiteral = ({ properties }: ts.ObjectLiteralExpression): void => {
    for (const property of properties) {
      const key = keyOf(property.name);
      if (ts.isSpreadAssignment(property)) add(property.expression);
      else if (key !== undefined && ts.isPropertyAssignment(property))
        put(shape, key, memberOf(property.initializer), property);
      else if (ts.isShorthandPropertyAssignment(property))
        put(shape, property.name.text, memberOf(property.name), property);
      else gaps.push(new Unknown(property, 'it is computed'));
    }
  };
  const addValue = (node: ts.Expression): void => {
    const value = evaluate(node);
    if (value instanceof Unknown) gaps.push(value);
    else if (value instanceof LibrarySchema) gaps.push(new Unknown(node, 'it is a part of a schema that is not known'));
    else if (isMembers(value)) for (const key of Object.keys(value)) put(shape, key, value[key], nodeOf(value, key));
  };
  const add = (expression: ts.Expression): void => {
    const node = unwrap(expression);
    const parts = steps++ > MAX_STEPS ? [] : partsOf(node, checker);
    if (ts.isObjectLiteralExpression(node)) addLiteral(node);
    else if (parts.length === 0) addValue(node);
    else parts.forEach(add);
  };
  add(schema);
  const members = Object.values(shape).map(force);
  // What is written out is all known, so other code changes it.
  if (gaps.length === 0 && !members.some((member) => member instanceof Unknown)) gaps.push(cause);
  return members.some((member) => member instanceof LibrarySchema) ? { shape, gaps } : undefined;
}

/** The expressions that a schema takes its members from. */
function partsOf(node: ts.Expression, checker: ts.TypeChecker): ts.Expression[] {
  const call = methodCall(node);
  if (call && KEEPS_THE_MEMBERS.test(call.name)) return [call.receiver];
  if (call?.argument && call.name === 'extend') return [call.receiver, call.argument];
  if (call?.argument && MAKES_AN_OBJECT.test(call.name)) return [call.argument];
  if (ts.isPropertyAccessExpression(node) && node.name.text === 'shape') return [node.expression];
  return [constantBehind(node, checker) ?? []].flat();
}

function methodCall(node: ts.Node): { name: string; receiver: ts.Expression; argument?: ts.Expression } | undefined {
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return undefined;
  return { name: node.expression.name.text, receiver: node.expression.expression, argument: node.arguments[0] };
}
