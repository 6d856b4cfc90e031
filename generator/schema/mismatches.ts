// Checks configuration and definitions against the JSON Schemas that editors use too, so the two cannot drift apart.
// `judgeValue` decides, and this names each mistake once, at its exact place.

import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import type { Finding } from '../diagnostics/finding.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { describeValue, oneOf, quoted } from '../diagnostics/wording.js';
import { remember } from '../helpers.js';
import type { Fix } from '../model/edits.js';
import { locate, type Span } from '../model/places.js';
import { readPackageFile } from '../package-files.js';
import { admitsType, listAt, mapAt, typeOfValue } from './accessors.js';
import { keyCorrection, valueCorrection } from './corrections.js';
import { isRejection, judgeValue, propertySchemas } from './judge-value.js';
import { referenceTarget } from './references.js';
import type { SchemaKeys } from './walk.js';

export interface Mismatch extends Pick<Finding, 'message' | 'hint'>, Fix {
  readonly keys: SchemaKeys;
  readonly span: Span;
}

const TYPE_NAMES = {
  string: 'text',
  boolean: '`true` or `false`',
  integer: 'a whole number',
  number: 'a number',
  array: 'a list',
  object: 'an object',
} as const;

const schemas = new Map<string, JsonObject>();

/** One of the package's own schemas, with its references written out. */
export function loadSchema(name: 'config' | 'manifest' | 'resource' | 'prompt', reference = '#'): JsonObject {
  const root = remember(schemas, name, () => JSON.parse(readPackageFile(`schemas/${name}.schema.json`)));
  const inline = (_key: string, value: Json): Json | undefined => {
    if (!isObject(value) || typeof value.$ref !== 'string') return value;
    const [, inManifest] = value.$ref.split('manifest.schema.json');
    return inManifest ? loadSchema('manifest', inManifest) : referenceTarget(root, value.$ref);
  };
  return JSON.parse(JSON.stringify({ $ref: reference }, inline));
}

export function mismatches(root: JsonObject, rootSchema: JsonObject, fallback: Span): Mismatch[] {
  const found: Mismatch[] = [];
  const note = (keys: SchemaKeys, side: 'key' | 'value', message: string, hint: string, fix?: Fix): void => {
    const place = locate(root, keys);
    found.push({
      keys,
      message: `${nameOf(keys)} ${message}.`,
      hint,
      span: place?.[side] ?? place?.value ?? fallback,
      ...fix,
    });
  };
  const check = (value: Json, written: JsonObject, keys: SchemaKeys): void => {
    const schema = optionsOf(written).find((option) => admitsType(option, typeOfValue(value))) ?? written;
    const { properties, additionalProperties, items, required, ...own } = schema;
    if (isRejection(judgeValue(value, own, own))) {
      const actual = mayBeSecret(keys) ? describeKind(value) : describeValue(value);
      const fix = valueCorrection(value, schema, keys, locate(root, keys)?.value ?? fallback);
      note(keys, 'value', `must be ${expectation(schema)}, but it is ${actual}`, fixFor(value, schema, keys), fix);
    } else if (Array.isArray(value) && isObject(items)) {
      for (const [index, item] of value.entries()) check(item, items, [...keys, index]);
    } else if (isObject(value)) {
      for (const [key, member] of Object.entries(value)) {
        const [memberSchema] = propertySchemas(schema, key) ?? [];
        if (isObject(memberSchema)) check(member, memberSchema, [...keys, key]);
        else if (memberSchema === false) {
          const fix = keyCorrection(value, schema, [...keys, key], fallback);
          note([...keys, key], 'key', 'is not a known key', fixForKey(key, schema), fix);
        }
      }
      for (const key of listAt(schema, 'required') as string[]) {
        if (!Object.hasOwn(value, key)) note(keys, 'key', `has no \`${key}\``, `Add \`${key}\`.`);
      }
    }
  };
  check(root, rootSchema, []);
  return found;
}

const optionsOf = (schema: JsonObject): JsonObject[] => listAt(schema, 'anyOf').filter(isObject);

function fixForKey(key: string, schema: JsonObject): string {
  const known = Object.keys(mapAt(schema, 'properties')).filter((name) => name !== '$schema');
  return didYouMean(key, known) ?? `Remove it, or use one of: ${known.join(', ')}.`;
}

function expectation(schema: JsonObject): string {
  if (schema.anyOf) return oneOf(optionsOf(schema).map(expectation));
  if (schema.enum) return oneOf(listAt(schema, 'enum').map((choice) => quoted(String(choice) || '""')));
  const name = TYPE_NAMES[(schema.type ?? 'object') as keyof typeof TYPE_NAMES];
  if (schema.minimum !== undefined && schema.maximum === undefined) return `${name} of at least ${schema.minimum}`;
  if (schema.minItems) return `${name} that is not empty`;
  return schema.maximum === undefined ? name : `${name} from ${schema.minimum} to ${schema.maximum}`;
}

/** Addresses, headers, commands and environments often hold a token. */
function mayBeSecret(keys: SchemaKeys): boolean {
  if (keys[0] === 'credentials' || keys[1] === 'introspection') return true;
  if (keys[0] === 'sources') return /^(baseUrl|servers|headers|query)$/.test(String(keys[2]));
  return (
    keys[0] === 'upstreams' ||
    (keys[0] === 'http' && !/^(method|parameters|body|responseHeaders)$/.test(String(keys[1])))
  );
}

function describeKind(value: Json): string {
  if (typeof value === 'number') return 'a number';
  return typeof value === 'string' && value !== '' ? 'text' : describeValue(value);
}

function fixFor(value: Json, schema: JsonObject, keys: SchemaKeys): string {
  const [first = schema] = optionsOf(schema);
  const wantsText = first.type === 'string' && !first.enum;
  if (wantsText && (typeof value === 'number' || typeof value === 'boolean')) return 'Put it in quotes.';
  if (typeof value === 'string') {
    if (schema.type === 'boolean') return `Write \`${!/^(no?|off|false|0)$/i.test(value)}\`, without quotes.`;
    if (schema.type === 'integer' && /^\d+$/.test(value)) return 'Remove the quotes.';
    if (keys.at(-1) === 'command') return 'Write each word as an item: `[node, server.js]`.';
    if (schema.type === 'array' && !mayBeSecret(keys)) return `Put it in brackets: ${quoted(`[${value}]`)}.`;
    const suggestion = didYouMean(value, listAt(schema, 'enum') as string[]);
    if (suggestion) return suggestion;
  }
  return `Write ${expectation(schema)}.`;
}

function nameOf(keys: SchemaKeys): string {
  return quoted(keys.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key)).join(''));
}
