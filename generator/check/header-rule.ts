import { isObject, type JsonObject } from '../../runtime/shared/json.js';
import { describeValue, quoted } from '../diagnostics/wording.js';
import { locate, type Span } from '../model/places.js';
import { mapAt } from '../schema/accessors.js';
import type { SchemaKeys } from '../schema/walk.js';
import { EVERY_CLIENT, type Rule, type SchemaNode } from './rule.js';

const KEYWORD = 'x-mcp-header';
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const TYPES = ['string', 'integer', 'boolean'];

export const headerRule: Rule<SchemaNode> = {
  code: 'client-header-invalid',
  clients: EVERY_CLIENT,
  check({ schema, root, keys, side, valueSpan }, { report }) {
    const name = schema[KEYWORD];
    if (name === undefined || side !== 'input') return;
    const refuse = (fault: string, related?: { message: string; span: Span }[]): void =>
      report({
        message: `\`${KEYWORD}\` ${fault}, so HTTP clients of protocol 2026-07-28 will drop the tool.`,
        span: valueSpan(KEYWORD),
        related,
      });
    if (keys.length === 0 || keys.some((key, index) => index % 2 === 0 && key !== 'properties')) {
      refuse('is not on a property that `properties` alone leads to');
    } else if (typeof name !== 'string' || !HTTP_TOKEN.test(name)) {
      refuse(`is ${describeValue(name)}, which is not a header name`);
    } else if (!TYPES.includes(schema.type as string)) {
      refuse('is on a property that is not a string, an integer or a boolean');
    } else {
      const first = firstUse(root, name.toLowerCase(), []) ?? keys;
      if (first.length === keys.length && first.every((key, index) => key === keys[index])) return;
      const span = locate(root, [...first, KEYWORD])?.value;
      refuse(`names ${quoted(name)} a second time`, span && [{ message: 'first named here', span }]);
    }
  },
};

function firstUse(schema: JsonObject, header: string, keys: SchemaKeys): SchemaKeys | undefined {
  const own = schema[KEYWORD];
  if (typeof own === 'string' && own.toLowerCase() === header) return keys;
  for (const [name, property] of Object.entries(mapAt(schema, 'properties'))) {
    const found = isObject(property) && firstUse(property, header, [...keys, 'properties', name]);
    if (found) return found;
  }
  return undefined;
}
