// Compiling a validator costs milliseconds, and a build has a `default` or an enum to check in most schemas. This
// reads the schema directly instead, and says "unknown" for the rare keywords that it does not know.

import type { Format } from 'ajv';
import { canonicalJson, getOwn, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { isMultiple } from '../../runtime/shared/multiples.js';
import { requireDependency } from '../package-files.js';
import { admitsType, itemSchema, listAt, mapAt, typeOfValue } from './accessors.js';
import { matchesPattern } from './match-pattern.js';
import { referenceTarget } from './references.js';

export interface Rejection {
  /** The subschema and keyword that refuse the value, or a part of it. Absent for the schema `false`. */
  readonly schema?: JsonObject;
  readonly keyword: string;
}

type Judgement = 'valid' | 'unknown' | Rejection;

/** Keywords that constrain a value in ways that are not worked out here. */
export const OPAQUE_KEYWORDS: ReadonlySet<string> = new Set([
  'if',
  'contains',
  'dependencies',
  'dependentRequired',
  'dependentSchemas',
  'unevaluatedItems',
  'unevaluatedProperties',
  '$dynamicRef',
]);

const MAX_REFERENCES = 500;

export function judgeValue(value: Json, schema: Json, root: JsonObject): Judgement {
  return new Judge(root).judge(value, schema);
}

export function isRejection(judgement: Judgement): judgement is Rejection {
  return typeof judgement === 'object';
}

/** The schemas that apply to one property of an object; undefined if a pattern could not be run. */
export function propertySchemas(schema: JsonObject, name: string): Json[] | undefined {
  const declared = getOwn(mapAt(schema, 'properties'), name);
  const found = declared === undefined ? [] : [declared];
  for (const [pattern, subschema] of Object.entries(mapAt(schema, 'patternProperties'))) {
    const matches = matchesPattern(pattern, name);
    if (matches === undefined) return undefined;
    if (matches) found.push(subschema);
  }
  return found.length > 0 ? found : [schema.additionalProperties ?? true];
}

function all(judgements: Judgement[]): Judgement {
  return judgements.find(isRejection) ?? (judgements.includes('unknown') ? 'unknown' : 'valid');
}

class Judge {
  #references = 0;

  constructor(private readonly root: JsonObject) {}

  judge(value: Json, schema: Json): Judgement {
    if (!isObject(schema)) return schema === false ? { keyword: 'false' } : 'valid';
    let judgement: Judgement = 'valid';
    for (const keyword of Object.keys(schema)) {
      const outcome = this.#apply(keyword, value, schema) ?? 'unknown';
      if (outcome === 'unknown') judgement = outcome;
      else if (outcome === false) return { schema, keyword };
      else if (typeof outcome === 'object') return outcome.schema ? outcome : { schema, keyword };
    }
    return all([judgement, this.#judgeMembers(value, schema)]);
  }

  #judgeMembers(value: Json, schema: JsonObject): Judgement {
    if (Array.isArray(value)) return all(value.map((item, index) => this.judge(item, itemSchema(schema, index))));
    if (!isObject(value)) return 'valid';
    return all(
      Object.entries(value).flatMap<Judgement>(([name, member]) => [
        ...(propertySchemas(schema, name)?.map((each) => this.judge(member, each)) ?? ['unknown' as const]),
        this.judge(name, schema.propertyNames ?? true),
      ]),
    );
  }

  #apply(keyword: string, value: Json, schema: JsonObject): Judgement | boolean | undefined {
    const argument = schema[keyword] as Json;
    switch (keyword) {
      case 'type':
        return admitsType(schema, typeOfValue(value));
      case 'const':
        return canonicalJson(argument) === canonicalJson(value);
      case 'enum':
        return typeof value === 'object'
          ? listAt(schema, keyword).map(canonicalJson).includes(canonicalJson(value))
          : listAt(schema, keyword).includes(value);
      case '$ref': {
        const target = referenceTarget(this.root, argument as string);
        return target === undefined || ++this.#references > MAX_REFERENCES ? 'unknown' : this.judge(value, target);
      }
      case 'allOf':
        return all(listAt(schema, keyword).map((branch) => this.judge(value, branch)));
      case 'anyOf':
      case 'oneOf': {
        const open = listAt(schema, keyword)
          .map((branch) => this.judge(value, branch))
          .filter((judgement) => !isRejection(judgement));
        const passes = open.filter((judgement) => judgement === 'valid').length;
        if (passes > (keyword === 'anyOf' ? 0 : 1)) return keyword === 'anyOf';
        return open.length > passes ? 'unknown' : passes === 1;
      }
      case 'not': {
        const judgement = this.judge(value, argument);
        return judgement === 'unknown' ? judgement : judgement !== 'valid';
      }
      default:
        return OPAQUE_KEYWORDS.has(keyword) ? 'unknown' : meetsLimit(value, keyword, argument);
    }
  }
}

function meetsLimit(value: Json, keyword: string, argument: Json): boolean | undefined {
  const limit = argument as number;
  switch (`${Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value} ${keyword}`) {
    case 'number minimum':
      return (value as number) >= limit;
    case 'number maximum':
      return (value as number) <= limit;
    case 'number exclusiveMinimum':
      return (value as number) > limit;
    case 'number exclusiveMaximum':
      return (value as number) < limit;
    case 'number multipleOf':
      return isMultiple(value as number, limit);
    case 'string minLength':
    case 'array minItems':
    case 'object minProperties':
      return sizeOf(value) >= limit;
    case 'string maxLength':
    case 'array maxItems':
    case 'object maxProperties':
      return sizeOf(value) <= limit;
    case 'string pattern':
      return matchesPattern(argument as string, value as string);
    case 'string format':
    case 'number format':
      return meetsFormat(value as string | number, argument as string);
    case 'array uniqueItems':
      return !argument || new Set((value as Json[]).map(canonicalJson)).size === sizeOf(value);
    case 'object required':
      return (argument as string[]).every((name) => Object.hasOwn(value as JsonObject, name));
    default:
      return true;
  }
}

function sizeOf(value: Json): number {
  return (typeof value === 'string' ? [...value] : Object.keys(value as object)).length;
}

type FormatTest = RegExp | ((value: never) => boolean);

let formats: Readonly<Record<string, Format>> | undefined;

/** The type of value that a format constrains, and its test; undefined for a format that validators ignore. */
export function formatOf(name: string): { type: string; test: FormatTest } | undefined {
  formats ??= requireDependency('ajv-formats/dist/formats.js').fullFormats as Record<string, Format>;
  const format = getOwn(formats, name);
  if (format instanceof RegExp || typeof format === 'function') return { type: 'string', test: format };
  return typeof format === 'object'
    ? { type: format.type ?? 'string', test: format.validate as FormatTest }
    : undefined;
}

function meetsFormat(value: string | number, name: string): boolean {
  const format = formatOf(name);
  if (format?.type !== typeof value) return true;
  return format.test instanceof RegExp ? format.test.test(value as string) : format.test(value as never);
}
