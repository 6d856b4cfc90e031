import type { JsonObject } from '../../../../runtime/shared/json.js';
import ts from '../compiler.js';

const { TypeFlags } = ts;

export const NUMBER_PATTERN = '-?\\d+(?:\\.\\d+)?(?:[eE][+-]?\\d+)?';

/** Undefined for a type that is not a JSON primitive, `unknown` or `object`. */
export function primitiveSchema(checker: ts.TypeChecker, type: ts.Type): JsonObject | undefined {
  const { flags } = type;
  if (flags & (TypeFlags.Any | TypeFlags.Unknown)) return {};
  if (flags & TypeFlags.Null) return { type: 'null' };
  // `enum` and not `const`, which Gemini refuses.
  if (type.isStringLiteral()) return { type: 'string', enum: [type.value] };
  if (type.isNumberLiteral()) return { type: Number.isInteger(type.value) ? 'integer' : 'number', enum: [type.value] };
  if (flags & TypeFlags.BooleanLiteral) return { type: 'boolean', enum: [checker.typeToString(type) === 'true'] };
  if (flags & TypeFlags.Boolean) return { type: 'boolean' };
  if (flags & TypeFlags.TemplateLiteral)
    return { type: 'string', pattern: templatePattern(type as ts.TemplateLiteralType) };
  if (flags & TypeFlags.StringLike) return { type: 'string' };
  if (flags & TypeFlags.NumberLike && !type.isUnion()) return { type: 'number' };
  if (flags & TypeFlags.NonPrimitive) return { type: 'object' };
  // A brand, as in `string & { __brand: 'UserId' }`, exists only for the checker.
  const branded =
    type.isIntersection() &&
    type.types.find((part) => part.flags & (TypeFlags.StringLike | TypeFlags.NumberLike | TypeFlags.BooleanLike));
  return branded ? primitiveSchema(checker, branded) : undefined;
}

export function templatePattern({ texts, types }: ts.TemplateLiteralType): string {
  const holes = types.map((hole) =>
    hole.flags & TypeFlags.NumberLike ? NUMBER_PATTERN : hole.flags & TypeFlags.BigIntLike ? '-?\\d+' : '[\\s\\S]*',
  );
  const parts = texts.map((text, index) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + (holes[index] ?? ''));
  return `^${parts.join('')}$`.replace(/^\^\[\\s\\S\]\*|\[\\s\\S\]\*\$$/g, '');
}
