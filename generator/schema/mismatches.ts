// Checks configuration and definitions against the JSON Schemas that editors use too, so the two cannot drift apart.
// It knows only the keywords of those two files, and in return names each mistake once, at its exact place.
import { getOwn, isObject, type Json, type JsonObject, pointerKeys, valueAt } from '../../runtime/shared/json.js';
import type { Finding } from '../diagnostics/finding.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { describeValue, oneOf, quoted } from '../diagnostics/wording.js';
import { locate, type Span } from '../model/places.js';
import { readPackageFile } from '../package-files.js';

export interface Shape {
  readonly type?: 'string' | 'boolean' | 'integer' | 'array' | 'object';
  readonly enum?: readonly string[];
  readonly anyOf?: readonly Shape[];
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: false | Shape;
  readonly required?: readonly string[];
  readonly items?: Shape;
  readonly minLength?: 1;
  readonly minItems?: 1;
  readonly minimum?: number;
  readonly maximum?: number;
}

type Keys = readonly (string | number)[];

export interface Mismatch extends Pick<Finding, 'message' | 'hint'> {
  readonly keys: Keys;
  readonly span: Span;
}

const TYPE_NAMES = {
  string: 'text',
  boolean: '`true` or `false`',
  integer: 'a whole number',
  array: 'a list',
  object: 'an object',
} as const;

export function loadShape(name: 'config' | 'manifest', reference = '#'): Shape {
  const root: Json = JSON.parse(readPackageFile(`schemas/${name}.schema.json`));
  const inline = (_key: string, value: Json): Json | undefined =>
    isObject(value) && typeof value.$ref === 'string' ? valueAt(root, pointerKeys(value.$ref) ?? []) : value;
  return JSON.parse(JSON.stringify({ $ref: reference }, inline));
}

export function mismatches(root: JsonObject, rootShape: Shape, fallback: Span): Mismatch[] {
  const found: Mismatch[] = [];
  const note = (keys: Keys, side: 'key' | 'value', message: string, hint: string): void => {
    const place = locate(root, keys);
    found.push({ keys, message, hint, span: place?.[side] ?? place?.value ?? fallback });
  };
  const check = (value: Json, written: Shape, keys: Keys): void => {
    const shape = written.anyOf?.find((option) => hasType(value, option)) ?? written;
    if (shape.anyOf || !hasType(value, shape) || !isInRange(value, shape)) {
      const found = mayBeSecret(keys) ? describeKind(value) : describeValue(value);
      note(
        keys,
        'value',
        `${nameOf(keys)} must be ${expectation(shape)}, but it is ${found}.`,
        fixFor(value, shape, keys),
      );
    } else if (Array.isArray(value) && shape.items) {
      for (const [index, item] of value.entries()) check(item, shape.items, [...keys, index]);
    } else if (isObject(value)) {
      checkMembers(value, shape, keys);
    }
  };
  const checkMembers = (object: JsonObject, shape: Shape, keys: Keys): void => {
    const known = Object.keys(shape.properties ?? {}).filter((key) => key !== '$schema');
    for (const [key, member] of Object.entries(object)) {
      const memberShape = getOwn(shape.properties ?? {}, key) ?? shape.additionalProperties;
      if (memberShape) check(member, memberShape, [...keys, key]);
      else if (memberShape === false) {
        const hint = didYouMean(key, known) ?? `Remove it, or use one of: ${known.join(', ')}.`;
        note([...keys, key], 'key', `${nameOf([...keys, key])} is not a known key.`, hint);
      }
    }
    for (const key of shape.required ?? []) {
      if (!Object.hasOwn(object, key)) note(keys, 'key', `${nameOf(keys)} has no \`${key}\`.`, `Add \`${key}\`.`);
    }
  };
  check(root, rootShape, []);
  return found;
}

function hasType(value: Json, { type }: Shape): boolean {
  if (type === 'array') return Array.isArray(value);
  if (type === 'object') return isObject(value);
  if (type === 'integer') return Number.isInteger(value);
  return type === undefined || typeof value === type;
}

function isInRange(value: Json, shape: Shape): boolean {
  if (shape.enum) return shape.enum.includes(value as string);
  if (typeof value === 'number') return value >= (shape.minimum ?? value) && value <= (shape.maximum ?? value);
  return !(shape.minLength || shape.minItems) || (value as string | Json[]).length > 0;
}

function expectation(shape: Shape): string {
  if (shape.anyOf) return oneOf(shape.anyOf.map(expectation));
  if (shape.enum) return oneOf(shape.enum.map((choice) => quoted(choice || '""')));
  const name = TYPE_NAMES[shape.type ?? 'object'];
  if (shape.minItems) return `${name} that is not empty`;
  return shape.maximum === undefined ? name : `${name} from ${shape.minimum} to ${shape.maximum}`;
}

/** Addresses, headers, commands and environments often hold a token. */
function mayBeSecret(keys: Keys): boolean {
  return keys[0] === 'upstreams' || (keys[0] === 'http' && keys[1] !== 'method');
}

function describeKind(value: Json): string {
  if (typeof value === 'number') return 'a number';
  return typeof value === 'string' && value !== '' ? 'text' : describeValue(value);
}

function fixFor(value: Json, shape: Shape, keys: Keys): string {
  const wantsText = (shape.anyOf?.[0] ?? shape).type === 'string' && !(shape.anyOf?.[0] ?? shape).enum;
  if (wantsText && (typeof value === 'number' || typeof value === 'boolean')) return 'Put it in quotes.';
  if (typeof value === 'string') {
    if (shape.type === 'boolean') return `Write \`${!/^(no?|off|false|0)$/i.test(value)}\`, without quotes.`;
    if (shape.type === 'integer' && /^\d+$/.test(value)) return 'Remove the quotes.';
    if (keys.at(-1) === 'command') return 'Write each word as an item: `[node, server.js]`.';
    if (shape.type === 'array' && !mayBeSecret(keys)) return `Put it in brackets: ${quoted(`[${value}]`)}.`;
    const suggestion = didYouMean(value, shape.enum ?? []);
    if (suggestion) return suggestion;
  }
  return `Write ${expectation(shape)}.`;
}

function nameOf(keys: Keys): string {
  return quoted(keys.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key)).join(''));
}
