// What a form makes of a schema, and of the text in its fields. Checking values against the schema is the gateway's job.
import { messageOf } from '../../shared/errors.js';
import { isObject, type Json, type JsonObject, pointerKeys, valueAt } from '../../shared/json.js';

export interface Field {
  readonly name: string;
  readonly kind: 'text' | 'number' | 'choice' | 'json';
  readonly isRequired: boolean;
  /** Such as `integer, at least 1`. */
  readonly summary: string;
  readonly description?: string;
  readonly default?: Json;
  readonly choices?: readonly Json[];
}

/** Ends a chain of references that leads back to itself. */
const MAX_HOPS = 16;

const RANGES = [
  ['minimum', 'maximum', ''],
  ['minLength', 'maxLength', 'length '],
  ['minItems', 'maxItems', 'length '],
] as const;

export function fieldsOf(root: JsonObject): Field[] {
  const required = Array.isArray(root.required) ? root.required : [];
  return Object.entries(isObject(root.properties) ? root.properties : {}).map(([name, declared]) => {
    const schema = simplified(declared, root);
    const choices = choicesOf(schema);
    return {
      name,
      kind: choices ? 'choice' : kindOf(schema),
      isRequired: required.includes(name),
      summary: summaryOf(schema, root),
      description: typeof schema.description === 'string' ? schema.description : undefined,
      default: schema.default,
      choices,
    };
  });
}

/** False where arguments are also declared outside `properties`, so that a form would leave some out. */
export function fitsForm(root: JsonObject): boolean {
  const isMap = isObject(root.additionalProperties) && Object.keys(root.additionalProperties).length > 0;
  return !isMap && !['$ref', 'allOf', 'anyOf', 'oneOf', 'patternProperties'].some((keyword) => keyword in root);
}

/** An empty field is left out of the call. Throws for text that is not of the field's kind. */
export function parseField({ kind }: Field, text: string): Json | undefined {
  if (kind === 'text') return text === '' ? undefined : text;
  if (text.trim() === '') return undefined;
  if (kind !== 'number') return parseJson(text);
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim())) throw new Error('Write a number, such as 12 or 0.5.');
  const value = Number(text);
  if (!Number.isFinite(value) || (/^[+-]?\d+$/.test(text.trim()) && !Number.isSafeInteger(value))) {
    throw new Error('This number is too large to send exactly.');
  }
  return value;
}

/** The text that `parseField` reads back as `value`, or undefined if the field cannot hold it. */
export function formatField({ kind, choices }: Field, value: Json): string | undefined {
  const json = JSON.stringify(value);
  switch (kind) {
    case 'text':
      // A text area turns a carriage return into a line feed.
      return typeof value === 'string' && value !== '' && !value.includes('\r') ? value : undefined;
    case 'number':
      return typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? json : undefined;
    case 'choice':
      return choices?.some((choice) => JSON.stringify(choice) === json) ? json : undefined;
    case 'json':
      return json.length > 60 ? JSON.stringify(value, null, 2) : json;
  }
}

export function parseJson(text: string): Json {
  try {
    return JSON.parse(text, (_key, value: Json) => {
      // It would be sent as null.
      if (typeof value === 'number' && !Number.isFinite(value)) throw new Error('a number is too large');
      return value;
    });
  } catch (error) {
    throw new Error(`This is not valid JSON: ${messageOf(error)}.`);
  }
}

/** Follows references, and drops `null` as an alternative. The outer schema's description and default win. */
function simplified(declared: Json | undefined, root: JsonObject): JsonObject {
  let schema = isObject(declared) ? declared : {};
  for (let hops = 0; hops < MAX_HOPS; hops++) {
    const keyword = ['$ref', 'allOf', 'anyOf', 'oneOf'].find((each) => each in schema);
    if (keyword === undefined) break;
    const { [keyword]: value, ...outer } = schema;
    const inner = onlyTarget(value, root);
    if (!isObject(inner)) break;
    schema = { ...inner, ...outer };
  }
  return schema;
}

function onlyTarget(referenceOrBranches: Json | undefined, root: JsonObject): Json | undefined {
  if (Array.isArray(referenceOrBranches)) {
    const branches = referenceOrBranches.filter((branch) => !isObject(branch) || branch.type !== 'null');
    return branches.length === 1 ? branches[0] : undefined;
  }
  const keys = pointerKeys(String(referenceOrBranches));
  return keys && valueAt(root, keys);
}

function typesOf({ type = [] }: JsonObject): Json[] {
  return [type].flat().filter((each) => each !== 'null');
}

function choicesOf(schema: JsonObject): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.type === 'null') return [null];
  if (typesOf(schema).join() === 'boolean') return schema.type === 'boolean' ? [true, false] : [true, false, null];
  const branches = schema.anyOf ?? schema.oneOf;
  if (!Array.isArray(branches)) return undefined;
  const lists = branches.map((branch) => (isObject(branch) ? choicesOf(branch) : undefined));
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

function kindOf(schema: JsonObject): Field['kind'] {
  const type = typesOf(schema).join();
  if (type === 'string') return 'text';
  return type === 'number' || type === 'integer' ? 'number' : 'json';
}

function summaryOf(schema: JsonObject, root: JsonObject): string {
  const type = typesOf(schema).join(' or ');
  const itemType = type === 'array' ? typesOf(simplified(schema.items, root)).join(' or ') : '';
  const bound = (keyword: string): string | undefined => {
    const limit = schema[keyword];
    // Zod gives every integer the bounds of a safe one.
    return typeof limit === 'number' && Math.abs(limit) !== Number.MAX_SAFE_INTEGER ? String(limit) : undefined;
  };
  const [above, below] = [bound('exclusiveMinimum'), bound('exclusiveMaximum')];
  const keys = isObject(schema.properties) ? Object.keys(schema.properties).join(', ') : '';
  return [
    itemType ? `array of ${itemType}` : type,
    keys && `with ${keys}`,
    schema.format ?? (schema.pattern && `matching ${schema.pattern}`),
    above && `above ${above}`,
    below && `below ${below}`,
    ...RANGES.map(([least, most, subject]) => rangeOf(subject, bound(least), bound(most))),
  ]
    .filter(Boolean)
    .join(', ');
}

function rangeOf(subject: string, least: string | undefined, most: string | undefined): string | undefined {
  if (least && most) return `${subject}${least} to ${most}`;
  return least ? `${subject}at least ${least}` : most && `${subject}at most ${most}`;
}
