// Objects of simple properties, for the two kinds of schema that have no generated validator: the control tools'
// arguments and the forms that handlers ask users to fill in. Formats are not checked.
import { describeExpected, MAX_ISSUES } from '../shared/expectations.js';
import { getOwn, isObject, type Json, type JsonObject, numberIn, setOwn } from '../shared/json.js';
import type { JsonSchema, ValidationIssue } from '../shared/registry.js';
import { hasType } from './problems.js';
import { issue, stepTo } from './support/checks.js';

function fieldsOf(schema: JsonSchema): { properties: JsonObject; required: readonly string[] } {
  const { properties, required } = schema;
  return { properties: isObject(properties) ? properties : {}, required: Array.isArray(required) ? required : [] };
}

/** A copy with defaults filled in, and without the `null`s that models send for optional properties. */
export function prepareFlat(schema: JsonSchema, given: JsonObject): JsonObject {
  const { properties, required } = fieldsOf(schema);
  const copy = { ...given };
  for (const [key, property] of Object.entries(properties)) {
    if (!isObject(property)) continue;
    if (getOwn(copy, key) === null && !required.includes(key) && checkValue(property, null)) delete copy[key];
    const fallback = property.default ?? undefined;
    if (fallback !== undefined && !Object.hasOwn(copy, key)) setOwn(copy, key, structuredClone(fallback));
  }
  return copy;
}

export function checkFlat(schema: JsonSchema, value: JsonObject): ValidationIssue[] {
  const { properties, required } = fieldsOf(schema);
  const issues = required
    .filter((key) => !Object.hasOwn(value, key))
    .map((key) => issue('required', { missingProperty: key, expected: expectedBy(getOwn(properties, key)) }));
  for (const [key, child] of Object.entries(value)) {
    if (issues.length >= MAX_ISSUES) break;
    const property = getOwn(properties, key);
    const found = isObject(property) && checkValue(property, child);
    if (found) issues.push({ ...found, instancePath: stepTo(key) });
    if (property === undefined && schema.additionalProperties === false) {
      issues.push(issue('additionalProperties', { additionalProperty: key, known: Object.keys(properties) }));
    }
  }
  return issues;
}

function expectedBy(schema: Json | undefined): string {
  if (!isObject(schema)) return '';
  const choices = choicesOf(schema);
  return describeExpected(choices ?? [], choices || typeof schema.type !== 'string' ? [] : [schema.type]);
}

function choicesOf(schema: JsonObject): Json[] | undefined {
  const titled = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(titled)) return titled.filter(isObject).flatMap((each) => choicesOf(each) ?? []);
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

function checkValue(schema: JsonObject, value: Json): ValidationIssue | undefined {
  if (typeof schema.type === 'string' && !hasType(value, schema.type)) return issue('type', { type: schema.type });
  const allowedValues = choicesOf(schema);
  if (allowedValues && !allowedValues.includes(value)) return issue('enum', { allowedValues });
  if (typeof value === 'number') return checkRange(schema, 'minimum', 'maximum', value, '');
  if (typeof value === 'string') return checkRange(schema, 'minLength', 'maxLength', [...value].length, ' characters');
  if (!Array.isArray(value)) return undefined;
  const { items } = schema;
  const itemIssue = isObject(items) ? value.map((item) => checkValue(items, item)).find(Boolean) : undefined;
  return itemIssue ?? checkRange(schema, 'minItems', 'maxItems', value.length, ' items');
}

function checkRange(
  schema: JsonObject,
  low: string,
  high: string,
  size: number,
  unit: string,
): ValidationIssue | undefined {
  const verb = unit ? 'have' : 'be';
  if (size < numberIn(schema[low])) return issue(low, {}, `must ${verb} at least ${schema[low]}${unit}`);
  if (size > numberIn(schema[high])) return issue(high, {}, `must ${verb} at most ${schema[high]}${unit}`);
  return undefined;
}
