import { MAX_SCHEMA_BYTES } from '../../../model/limits.js';
import ts from '../compiler.cjs';
import { isPrimitive, Unknown, type Value } from './values.js';

const { SyntaxKind } = ts;

// Typed as numbers for the checker's sake: on any primitives, they do what they would do at run time.
const BINARY = new Map<ts.SyntaxKind, (left: number, right: number) => Value>([
  [SyntaxKind.PlusToken, (left, right) => left + right],
  [SyntaxKind.MinusToken, (left, right) => left - right],
  [SyntaxKind.AsteriskToken, (left, right) => left * right],
  [SyntaxKind.SlashToken, (left, right) => left / right],
  [SyntaxKind.PercentToken, (left, right) => left % right],
  [SyntaxKind.AsteriskAsteriskToken, (left, right) => left ** right],
  [SyntaxKind.LessThanLessThanToken, (left, right) => left << right],
  [SyntaxKind.BarToken, (left, right) => left | right],
  [SyntaxKind.EqualsEqualsEqualsToken, (left, right) => left === right],
  [SyntaxKind.ExclamationEqualsEqualsToken, (left, right) => left !== right],
  [SyntaxKind.LessThanToken, (left, right) => left < right],
  [SyntaxKind.LessThanEqualsToken, (left, right) => left <= right],
  [SyntaxKind.GreaterThanToken, (left, right) => left > right],
  [SyntaxKind.GreaterThanEqualsToken, (left, right) => left >= right],
]);

type Evaluate = (node: ts.Expression) => Value;

export function evaluateBinary(node: ts.BinaryExpression, evaluate: Evaluate): Value {
  const operator = node.operatorToken.kind;
  const left = evaluate(node.left);
  if (left instanceof Unknown) return left;
  if (operator === SyntaxKind.AmpersandAmpersandToken) return left && evaluate(node.right);
  if (operator === SyntaxKind.BarBarToken) return left || evaluate(node.right);
  if (operator === SyntaxKind.QuestionQuestionToken) return left ?? evaluate(node.right);
  const right = evaluate(node.right);
  if (right instanceof Unknown) return right;
  const apply = BINARY.get(operator);
  if (apply && isPrimitive(left) && isPrimitive(right))
    return withinLimit(apply(left as number, right as number), node);
  return new Unknown(node, `\`${node.operatorToken.getText()}\` is not evaluated on these values`);
}

export function evaluateUnary(node: ts.PrefixUnaryExpression, evaluate: Evaluate): Value {
  const operand = evaluate(node.operand);
  if (operand instanceof Unknown) return operand;
  if (node.operator === SyntaxKind.ExclamationToken) return !operand;
  if (node.operator === SyntaxKind.MinusToken && isPrimitive(operand)) return -Number(operand);
  if (node.operator === SyntaxKind.PlusToken && isPrimitive(operand)) return Number(operand);
  return new Unknown(node, 'this operator is not evaluated');
}

export function evaluateTemplate(node: ts.TemplateExpression, evaluate: Evaluate): Value {
  const parts: Value[] = [node.head.text];
  for (const { expression, literal } of node.templateSpans) parts.push(evaluate(expression), literal.text);
  return joinText(parts, node, (texts) => texts.map(String).join(''));
}

export function joinText(parts: readonly Value[], node: ts.Node, join: (parts: readonly Value[]) => string): Value {
  const unknown = parts.find((part) => part instanceof Unknown);
  if (unknown) return unknown;
  if (!parts.every(isPrimitive)) return new Unknown(node, 'an object is turned into text here');
  const length = parts.reduce<number>((sum, part) => sum + String(part).length, 0);
  return length > MAX_SCHEMA_BYTES ? tooLarge(node) : join(parts);
}

function withinLimit(value: Value, node: ts.Node): Value {
  return typeof value === 'string' && value.length > MAX_SCHEMA_BYTES ? tooLarge(node) : value;
}

export function tooLarge(node: ts.Node): Unknown {
  return new Unknown(node, 'This value is past the limit of 1 MB.', true);
}
