// The fixes for mistakes in a definition's fields and in the configuration, and which of them may be made unasked.
import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { changeValue, freeKey, renameKey, unquoted, unsafe } from '../diagnostics/fixes.js';
import { onlyNearest } from '../diagnostics/suggest.js';
import type { Fix } from '../model/edits.js';
import { placeOf, type Span } from '../model/places.js';
import { listAt, mapAt } from './accessors.js';
import { isRejection, judgeValue } from './judge-value.js';
import type { SchemaKeys } from './walk.js';

// A key that is in neither list gets no fix, so a new one that bears on access starts out protected.
/** They say nothing about who may call what. */
const HARMLESS = new Set(
  `$schema id label title description annotations icons _meta inputSchema outputSchema readOnly destructive idempotent
  openWorld delivery wireName timeoutMs http name version instructions out importExtension nodes clients deliveryKey
  maxWireNameLength wireHyphens controlTools search listing build mimeType size arguments template messages ui`.split(
    /\s+/,
  ),
);
/** They decide which tools there are, or where calls go. */
const WEIGHTY = new Set(
  'handler uri file upstream upstreamName device derivatives sources upstreams drupal'.split(' '),
);

/** `keys` lead to the unknown key, and `owner` stands for the definition that has it. */
export function keyCorrection(object: JsonObject, schema: JsonObject, keys: SchemaKeys, owner: Span): Fix | undefined {
  const key = String(keys.at(-1));
  const known = Object.keys(mapAt(schema, 'properties'));
  const meant = freeKey(object, key, (name) => onlyNearest(name, known));
  const span = placeOf(object, key)?.key;
  if (meant === undefined || !span || (meant === 'permission' && mayBeSpread(span, owner))) return undefined;
  // A shorter list of clients silences checks.
  const fix = unsafe(renameKey(span, key, meant), meant === 'clients');
  return judged(fix, [...keys.slice(0, -1), meant], object[key] as Json);
}

/** A constant's key could replace the `permission` of another tool that spreads it, even one that is not being checked. */
function mayBeSpread(key: Span, owner: Span): boolean {
  return !/\.(ya?ml|json)$/.test(key.file) && (key.file !== owner.file || key.start < owner.start);
}

export function valueCorrection(value: Json, schema: JsonObject, keys: SchemaKeys, span: Span): Fix | undefined {
  const [first = schema] = listAt(schema, 'anyOf').filter(isObject);
  const meant = meantValue(value, first, keys);
  if (meant === undefined || isRejection(judgeValue(meant, first, first))) return undefined;
  return judged(changeValue(span, value, meant), keys, meant);
}

function meantValue(value: Json, schema: JsonObject, keys: SchemaKeys): Json | undefined {
  if (typeof value !== 'string') {
    const isText =
      typeof value === 'number' || (typeof value === 'boolean' && /^(env|headers)$/.test(String(keys.at(-2))));
    return isText && schema.type === 'string' && !keys.includes('permission') ? String(value) : undefined;
  }
  if (schema.enum) return onlyNearest(value, listAt(schema, 'enum') as string[]);
  // With a space or a comma, it may be several items.
  if (schema.type === 'array') return /^[^\s,]+$/.test(value) ? [value] : undefined;
  if (schema.type === 'boolean' && /^(yes|no|on|off)$/i.test(value)) return /^(yes|on)$/i.test(value);
  return unquoted(value);
}

/** The fix that gives `keys` this value, as unsafe if it may turn something on, or none if it may drop a guard. */
function judged(fix: Fix | undefined, keys: SchemaKeys, value: Json): Fix | undefined {
  const isInDerivative = keys[0] === 'derivatives' && keys.length > 2;
  const [field, inner] = isInDerivative ? keys.slice(2) : keys;
  if (field === 'permission') return !isInDerivative && [value].flat().length > 0 ? fix : undefined;
  // A derivative's `permission` replaces that of its base.
  if (field === 'derivatives' && JSON.stringify(value).includes('"permission":')) return undefined;
  if (field === 'enabled' || inner === 'enabled') return unsafe(fix, value !== false);
  if (field === 'defaultConfiguration' || field === 'configuration') {
    return unsafe(fix, !isObject(value) || value.enabled !== false);
  }
  if (field === 'rules') return unsafe(fix, value !== 'error');
  return HARMLESS.has(String(field)) ? fix : WEIGHTY.has(String(field)) ? unsafe(fix) : undefined;
}
