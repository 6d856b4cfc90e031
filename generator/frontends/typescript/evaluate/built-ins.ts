import ts from '../compiler.cjs';
import { isForeign } from '../syntax.js';
import { joinText, tooLarge } from './operators.js';
import { adopt, type Container, force, isPrimitive, Unknown, type Value } from './values.js';

interface BuiltInCall {
  readonly checker: ts.TypeChecker;
  readonly node: ts.CallExpression;
  readonly callee: ts.PropertyAccessExpression;
  readonly receiver: Value;
  readonly evaluateArguments: () => Value[] | Unknown;
  readonly spreadable: (value: Value) => Container | Unknown;
}

const MAX_SEPARATOR = 100;

const NUMBER_CONSTANTS = new Map([
  ['MAX_SAFE_INTEGER', Number.MAX_SAFE_INTEGER],
  ['MIN_SAFE_INTEGER', Number.MIN_SAFE_INTEGER],
]);

const TEXT_METHODS = new Map<string, (text: string) => string>([
  ['trim', (text) => text.trim()],
  ['toLowerCase', (text) => text.toLowerCase()],
  ['toUpperCase', (text) => text.toUpperCase()],
]);

export function globalConstant(checker: ts.TypeChecker, node: ts.PropertyAccessExpression): number | undefined {
  return isGlobal(checker, node.expression, 'Number') ? NUMBER_CONSTANTS.get(node.name.text) : undefined;
}

/** The few pure library calls that descriptions and enums are commonly built with; undefined for any other. */
export function callBuiltIn({ checker, node, callee, receiver, evaluateArguments, spreadable }: BuiltInCall): Value {
  const name = callee.name.text;
  if (typeof receiver === 'string') return TEXT_METHODS.get(name)?.(receiver);
  const joins = Array.isArray(receiver) && name === 'join';
  if (!joins && !(isGlobal(checker, callee.expression, 'Object') && /^(freeze|keys|values)$/.test(name)))
    return undefined;
  const values = evaluateArguments();
  const first = values instanceof Unknown ? values : values[0];
  if (first instanceof Unknown || name === 'freeze') return first;
  if (joins) {
    if (!isPrimitive(first)) return undefined;
    const separator = first === undefined ? ',' : String(first);
    return separator.length > MAX_SEPARATOR
      ? tooLarge(node)
      : joinText(receiver, node, (parts) => parts.join(separator));
  }
  const object = spreadable(first);
  return object instanceof Unknown
    ? object
    : adopt(name === 'keys' ? Object.keys(object) : Object.values(object).map(force));
}

export function regularExpression([source, flags = '']: readonly Value[], node: ts.Node): Value {
  if (typeof source !== 'string' || typeof flags !== 'string') {
    return [source, flags].find((part) => part instanceof Unknown) ?? new Unknown(node, 'it is not made from text');
  }
  try {
    return new RegExp(source, flags);
  } catch {
    return new Unknown(node, 'it is not a valid regular expression');
  }
}

export function isGlobal(checker: ts.TypeChecker, node: ts.Expression, name: string): boolean {
  if (!ts.isIdentifier(node) || node.text !== name) return false;
  const declaration = checker.getSymbolAtLocation(node)?.valueDeclaration;
  return declaration !== undefined && isForeign(declaration);
}
