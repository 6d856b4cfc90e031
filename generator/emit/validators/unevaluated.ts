// Ajv loses track of what was evaluated under `contains`, a lone `if` and failed branches, so it is worked out here.
import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { literal } from '../quoting.js';
import { declaredKeys, type Facts, unionsOf } from './facts.js';
import { record, regularExpression } from './source.js';

interface CheckNames {
  readonly facts: Facts;
  of(schema: Json): string;
}

/** The code of a `Coverage`: which items or properties the rest of `owner` evaluates, and when. */
export function coverageOf(owner: JsonObject, kind: 'array' | 'object', checks: CheckNames): string {
  const describe = (schema: Json | undefined, applies?: () => string): string[] => {
    if (!isObject(schema)) return [];
    const condition = schema.if;
    const holds = (): string => checks.of(condition as Json);
    const inner = [
      ...[checks.facts.targetOf(schema), ...listAt(schema, 'allOf')].flatMap((part) => describe(part)),
      ...unionsOf(schema)
        .flat()
        .flatMap((branch) => describe(branch, () => checks.of(branch))),
      ...(condition === undefined ? [] : [condition, schema.then].flatMap((part) => describe(part, holds))),
      ...(condition === undefined ? [] : describe(schema.else, () => `(value) => !${holds()}(value)`)),
      ...Object.entries(kind === 'object' ? mapAt(schema, 'dependentSchemas') : {}).flatMap(([key, part]) =>
        describe(part, () => `(value) => Object.hasOwn(value, ${literal(key)})`),
      ),
    ];
    const [rest, unevaluated] =
      kind === 'array'
        ? [schema.items, schema.unevaluatedItems]
        : [schema.additionalProperties, schema.unevaluatedProperties];
    const all = rest !== undefined || (schema !== owner && unevaluated !== undefined) || undefined;
    const own =
      kind === 'array'
        ? {
            count: schema.prefixItems ? String(listAt(schema, 'prefixItems').length) : undefined,
            contains: schema.contains === undefined ? undefined : checks.of(schema.contains),
          }
        : {
            keys: schema.properties ? literal(declaredKeys([schema])) : undefined,
            patterns: listOf(Object.keys(mapAt(schema, 'patternProperties')).map(regularExpression)),
          };
    const members = { ...own, inner: listOf(inner) };
    if (!all && Object.values(members).every((code) => code === undefined)) return [];
    return [record({ all }, { applies: applies?.(), ...members })];
  };
  return describe(owner)[0] ?? '{}';
}

function listOf(codes: readonly string[]): string | undefined {
  return codes.length > 0 ? `[${codes.join(', ')}]` : undefined;
}
