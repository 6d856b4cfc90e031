import { getOwn, isObject, type Json, type JsonObject } from '../shared/json.js';
import type { JsonSchema, ValidationIssue } from '../shared/registry.js';
import { hasType, literalsOf, requiredKeys } from './schema-walk.js';

type Finding = [keyword: string, params: ValidationIssue['params'], message?: string];

/**
 * Checks an object of simple properties, for the two kinds of schema that have no generated validator: the control
 * tools' arguments and the forms that handlers ask users to fill in. Formats are not checked.
 */
export function checkFlat(schema: JsonSchema, value: JsonObject): ValidationIssue[] {
  const properties = isObject(schema.properties) ? schema.properties : {};
  const at = (instancePath: string, [keyword, params, message]: Finding): ValidationIssue => ({
    instancePath,
    schemaPath: '',
    keyword,
    params,
    message,
  });
  const missing = requiredKeys(schema).filter((key) => !Object.hasOwn(value, key));
  const issues = missing.map((missingProperty) => at('', ['required', { missingProperty }]));
  for (const [key, child] of Object.entries(value)) {
    const property = getOwn(properties, key);
    const finding = isObject(property) && checkValue(property, child);
    if (finding) issues.push(at(`/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`, finding));
    if (property === undefined && schema.additionalProperties === false) {
      issues.push(at('', ['additionalProperties', { additionalProperty: key }]));
    }
  }
  return issues;
}

function checkValue(schema: JsonSchema, value: Json): Finding | undefined {
  if (typeof schema.type === 'string' && !hasType(value, schema.type)) return ['type', { type: schema.type }];
  const titled = schema.oneOf ?? schema.anyOf;
  const allowedValues = Array.isArray(titled) ? titled.flatMap((each) => literalsOf(each) ?? []) : literalsOf(schema);
  if (allowedValues && !allowedValues.includes(value)) return ['enum', { allowedValues }];
  if (typeof value === 'number') return checkRange(schema, 'minimum', 'maximum', value, '');
  if (typeof value === 'string') return checkRange(schema, 'minLength', 'maxLength', [...value].length, ' characters');
  if (!Array.isArray(value)) return undefined;
  const { items } = schema;
  const itemFinding = isObject(items) ? value.map((item) => checkValue(items, item)).find(Boolean) : undefined;
  return itemFinding ?? checkRange(schema, 'minItems', 'maxItems', value.length, ' items');
}

function checkRange(schema: JsonSchema, low: string, high: string, size: number, unit: string): Finding | undefined {
  const verb = unit ? 'have' : 'be';
  if (size < Number(schema[low])) return [low, { limit: schema[low] }, `must ${verb} at least ${schema[low]}${unit}`];
  if (size > Number(schema[high]))
    return [high, { limit: schema[high] }, `must ${verb} at most ${schema[high]}${unit}`];
  return undefined;
}
