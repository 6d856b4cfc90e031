import { getOwn, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { itemSchema, listAt, mapAt } from '../schema/accessors.js';
import { type Gap, propertyAt } from './gap.js';
import { greatestSize, isClosed } from './limit-gaps.js';
import { declaredNames, requiredNames, type Shape, schemasForProperty } from './shape.js';

/** Compares the schemas of one member of a value. */
type Compare = (inner: readonly Json[], outer: Json, at: string) => Gap[];

/** Callers send inputs and read outputs, so a property matters differently to each. */
export type Side = 'input' | 'output';

export function itemGaps(shape: Shape, outer: JsonObject, at: string, compare: Compare): Gap[] {
  const fixed = Math.max(...[outer, ...shape.parts].map((schema) => listAt(schema, 'prefixItems').length));
  // One position past the fixed ones stands for all the rest.
  return Array.from({ length: Math.min(fixed + 1, greatestSize(shape)) }, (_, index) =>
    compare(
      shape.parts.map((part) => itemSchema(part, index)),
      itemSchema(outer, index),
      `${at}[${index < fixed ? index : ''}]`,
    ),
  ).flat();
}

export function propertyGaps(shape: Shape, outer: JsonObject, at: string, side: Side, compare: Compare): Gap[] {
  const { parts } = shape;
  const [innerNames, outerNames] = [declaredNames(parts), declaredNames([outer])];
  const [innerRequired, outerRequired] = [requiredNames(parts), requiredNames([outer])];
  const written = [...parts, outer].flatMap((schema) => Object.keys(mapAt(schema, 'properties')));
  const gaps = [...new Set([...written, ...outerRequired])].flatMap((name): Gap[] => {
    const member = propertyAt(at, name);
    const [inner, demanded] = [schemasForProperty(parts, name), schemasForProperty([outer], name)];
    const [isInner, isOuter] = [innerNames.has(name), outerNames.has(name)];
    const onlyDeclaration = { at: member, keyword: 'properties' };
    if (side === 'output' && isOuter && !isInner) return [{ ...onlyDeclaration, outer: demanded[0] }];
    if (isInner && demanded.includes(false) && !inner.includes(false)) {
      // A reader passes over a result's new property.
      return side === 'output' ? [] : [{ ...onlyDeclaration, inner: declarationOf(parts, name) }];
    }
    if (outerRequired.has(name) && !innerRequired.has(name)) {
      const required = { at: member, keyword: 'required', inner: isInner ? false : undefined, outer: true };
      return isInner ? [required, ...demanded.flatMap((schema) => compare(inner, schema, member))] : [required];
    }
    const found = demanded.flatMap((schema) => compare(inner, schema, member));
    const wasFree = !isInner && found.length > 0 && inner.every((schema) => schema === true);
    return wasFree ? [{ at: member, keyword: 'undeclared', outer: demanded[0] }] : found;
  });
  return [...gaps, ...undeclaredGaps(parts, outer, at, compare), ...nameGaps(parts, outer, at, compare)];
}

export function declarationOf(parts: readonly JsonObject[], name: string): Json | undefined {
  return parts.map((part) => getOwn(mapAt(part, 'properties'), name)).find((schema) => schema !== undefined);
}

/** About the properties that neither side names. Any one part is enough to bound them. */
function undeclaredGaps(parts: readonly JsonObject[], outer: JsonObject, at: string, compare: Compare): Gap[] {
  if (parts.some(isClosed)) return [];
  const part = parts.find((each) => each.additionalProperties !== undefined || each.patternProperties) ?? {};
  const [patterns, outerPatterns] = [mapAt(part, 'patternProperties'), mapAt(outer, 'patternProperties')];
  const [rest, outerRest] = [part.additionalProperties ?? true, outer.additionalProperties ?? true];
  const member = `${at}.*`;
  // Whether two different patterns match the same name is not worked out.
  const comparePatterns = (inner: Json, schema: Json): Gap[] =>
    compare([inner], schema, member).map((gap) => ({ ...gap, undecided: true }));
  const isShut = outerRest === false && (rest === true || (isObject(rest) && Object.keys(rest).length === 0));
  return [
    ...(isShut
      ? [{ at, keyword: 'additionalProperties', inner: true, outer: false }]
      : compare([rest], outerRest, member)),
    ...Object.entries(patterns).flatMap(([pattern, schema]) =>
      Object.hasOwn(outerPatterns, pattern) ? [] : comparePatterns(schema, outerRest),
    ),
    ...Object.entries(outerPatterns).flatMap(([pattern, schema]) => {
      const same = getOwn(patterns, pattern);
      if (same !== undefined) return compare([same], schema, member);
      return [rest, ...Object.values(patterns)].flatMap((inner) => comparePatterns(inner, schema));
    }),
  ];
}

function nameGaps(parts: readonly JsonObject[], outer: JsonObject, at: string, compare: Compare): Gap[] {
  if (outer.propertyNames === undefined) return [];
  const closed = parts.find(isClosed);
  const names: Json = closed ? { enum: [...declaredNames([closed])] } : { type: 'string' };
  return compare([names, ...parts.map((part) => part.propertyNames ?? true)], outer.propertyNames, `${at} (keys)`);
}
