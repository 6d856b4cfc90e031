// PHP 8's operators, on values that are already evaluated.
import type { Span } from '../../../model/places.js';
import {
  Condition,
  type Entry,
  integerOrFloat,
  invalid,
  isScalar,
  notStatic,
  PhpArray,
  PhpObject,
  type Scalar,
  toBoolean,
  toInteger,
  toKey,
  toText,
  typeName,
  Unknown,
  type Value,
} from './values.js';

type Numeric = bigint | number;

const NUMERIC_PREFIX = /^[ \t-\r]*([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)[ \t-\r]*/i;

const COMPARISONS: Readonly<Record<string, (order: number) => Value>> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
  '<=>': (order) => BigInt(Number.isNaN(order) ? 1 : order),
};

/** Each gives undefined where PHP throws an `ArithmeticError`. */
const ARITHMETIC: Readonly<Record<string, (left: Numeric, right: Numeric) => Numeric | undefined>> = {
  '+': mixed(
    (left, right) => left + right,
    (left, right) => left + right,
  ),
  '-': mixed(
    (left, right) => left - right,
    (left, right) => left - right,
  ),
  '*': mixed(
    (left, right) => left * right,
    (left, right) => left * right,
  ),
  '/': mixed(
    (left, right) => (right !== 0n && left % right === 0n ? left / right : undefined),
    (left, right) => (right === 0 ? undefined : left / right),
  ),
  '**': mixed(
    (left, right) => (right >= 0n && (right < 64n || left * left <= 1n) ? left ** right : undefined),
    (left, right) => (left === 1 ? 1 : left ** right),
  ),
  '%': integral((left, right) => (right === 0n ? undefined : left % right)),
  '&': integral((left, right) => left & right),
  '|': integral((left, right) => left | right),
  '^': integral((left, right) => left ^ right),
  '<<': integral((left, right) => (right < 0n ? undefined : right > 63n ? 0n : BigInt.asIntN(64, left << right))),
  '>>': integral((left, right) => (right < 0n ? undefined : left >> (right > 63n ? 63n : right))),
};

/** Integer arithmetic where it is exact and fits, and floating-point otherwise. */
function mixed(
  exact: (left: bigint, right: bigint) => bigint | undefined,
  floating: (left: number, right: number) => number | undefined,
): (left: Numeric, right: Numeric) => Numeric | undefined {
  return (left, right) => {
    const result = typeof left === 'bigint' && typeof right === 'bigint' ? exact(left, right) : undefined;
    return result !== undefined && integerOrFloat(result) === result ? result : floating(Number(left), Number(right));
  };
}

function integral(
  apply: (left: bigint, right: bigint) => bigint | undefined,
): (left: Numeric, right: Numeric) => Numeric | undefined {
  return (left, right) => apply(toInteger(left), toInteger(right));
}

/** Every binary operator but those that may skip their right side. */
export function applyBinary(operator: string, left: Value, right: Value, span: Span): Value {
  if (operator === '+' && left instanceof PhpArray && (right instanceof PhpArray || right instanceof Unknown)) {
    return union(left, right);
  }
  if (left instanceof Unknown) return left;
  if (right instanceof Unknown) return right;
  if (left instanceof Condition) return left.unknown;
  if (right instanceof Condition) return right.unknown;
  if (operator === 'xor') return applyBinary('!==', toBoolean(left), toBoolean(right), span);
  if ((operator === '===' || operator === '!==') && !(left instanceof PhpArray && right instanceof PhpArray)) {
    return (left === right) === (operator === '===');
  }
  const arithmetic = ARITHMETIC[operator];
  const comparison = COMPARISONS[operator];
  const operands = `${typeName(left)} and ${typeName(right)}`;
  const mismatch = (): Unknown =>
    invalid(
      span,
      `PHP cannot apply \`${operator}\` to ${operands}.`,
      'Join text with `.`, and arrays with `+` or `...`.',
    );
  if (isScalar(left) && isScalar(right)) {
    if (operator === '.') return toText(left) + toText(right);
    if (comparison) return comparison(compare(left, right));
    const worksOnBytes = '&|^'.includes(operator) && typeof left === 'string' && typeof right === 'string';
    if (arithmetic && !worksOnBytes) {
      const [first, second] = [toNumber(left), toNumber(right)];
      if (first === undefined || second === undefined) return mismatch();
      const message = `PHP refuses ${toText(second)} on the right of \`${operator}\`.`;
      return arithmetic(first, second) ?? invalid(span, message, 'Correct the expression.');
    }
  } else if (arithmetic || operator === '.') {
    return mismatch();
  }
  return notStatic(span, `\`${operator}\` on ${operands} is not evaluated.`);
}

/** The left side wins, so its entries hold even when the right side is unknown. */
function union(left: PhpArray, right: PhpArray | Unknown): PhpArray {
  const result = PhpArray.of(left.entries);
  result.rest = left.rest ?? (right instanceof Unknown ? right : right.rest);
  if (right instanceof PhpArray && !left.rest) {
    for (const [key, entry] of right.entries) if (!left.entries.has(key)) result.set(key, entry);
  }
  return result;
}

export function applyUnary(operator: string, operand: Value, span: Span): Value {
  if (operator === '!') return applyBinary('===', toBoolean(operand), false, span);
  if (operator !== '~') return applyBinary('*', operand, operator === '-' ? -1n : 1n, span);
  if (typeof operand === 'bigint' || typeof operand === 'number') return ~toInteger(operand);
  return operand instanceof Unknown ? operand : notStatic(span, `\`~\` on ${typeName(operand)} is not evaluated.`);
}

export function applyCast(type: string, operand: Value, span: Span): Value {
  if (operand instanceof Unknown) return operand;
  if (type === 'bool') return toBoolean(operand);
  if (operand instanceof PhpArray) {
    if (type === 'array') return operand;
    if (type === 'object') return new PhpObject('stdClass', operand);
  } else if (isScalar(operand)) {
    if (type === 'string') return toText(operand);
    if (type === 'int') return toInteger(toNumber(operand) ?? 0n);
    if (type === 'float') return Number(toNumber(operand) ?? 0);
  }
  return notStatic(span, `\`(${type})\` on ${typeName(operand)} is not evaluated.`);
}

/** `container[offset]`; undefined if there is no such element. */
export function elementOf(container: Value, offset: Value, span: Span): Entry | undefined {
  if (container instanceof Unknown) return { value: container };
  if (!isScalar(offset)) return { value: notAKey(offset, span) };
  if (container instanceof PhpArray) {
    return container.entries.get(toKey(offset)) ?? (container.rest && { value: container.rest });
  }
  if (typeof container !== 'string' && isScalar(container)) return undefined;
  return { value: notStatic(span, `An offset into ${typeName(container)} is not evaluated.`) };
}

export function notAKey(value: Value, span: Span): Unknown {
  if (value instanceof Unknown) return value;
  const hint = 'Use a string or an integer; for an enum case, its `->value`.';
  return invalid(span, `PHP refuses ${typeName(value)} as an array key.`, hint);
}

/** A string counts if it starts with a number or, with `isWhole`, if it is nothing else. */
function toNumber(value: Scalar, isWhole = false): Numeric | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  if (typeof value !== 'string') return value ? 1n : 0n;
  const [matched, digits] = NUMERIC_PREFIX.exec(value) ?? [];
  if (digits === undefined || (isWhole && matched !== value)) return undefined;
  return /^[+-]?\d{1,32}$/.test(digits) ? integerOrFloat(BigInt(digits)) : Number(digits);
}

/** -1, 0 or 1 by PHP's loose comparison, or NaN. */
function compare(left: Scalar, right: Scalar): number {
  const compareTexts = (): number => Buffer.compare(Buffer.from(toText(left)), Buffer.from(toText(right)));
  const types = [left, right].map((value) => (value === null ? 'null' : typeof value));
  if (types.includes('null') && types.includes('string')) return compareTexts();
  if (types.includes('null') || types.includes('boolean')) return Number(toBoolean(left)) - Number(toBoolean(right));
  const [first, second] = [toNumber(left, true), toNumber(right, true)];
  if (first === undefined || second === undefined) return compareTexts();
  const [low, high] = typeof first === typeof second ? [first, second] : [Number(first), Number(second)];
  return low === high ? 0 : Math.sign(Number(typeof low === 'bigint' ? low - BigInt(high) : low - Number(high)));
}
