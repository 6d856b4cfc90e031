import { EVERY_CLIENT, type Rule } from '../../../check/rule.js';
import { describeValue, quoted } from '../../../diagnostics/wording.js';
import { placeIn, type Span } from '../../../model/places.js';
import { type SchemaKeys, walkSchema } from '../../../schema/walk.js';
import type { ToolNode } from '../tool.js';

const KEYWORD = 'x-mcp-header';
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const TYPES = ['string', 'integer', 'boolean'];

const isThroughProperties = (keys: SchemaKeys): boolean => keys.every((key, at) => at % 2 > 0 || key === 'properties');

export const headerRule: Rule<ToolNode> = {
  code: 'client-header-invalid',
  clients: EVERY_CLIENT,
  check({ schema, root, keys, side, tool, valueSpan }, { report }) {
    const name = schema[KEYWORD];
    if (name === undefined || side !== 'input') return;
    const refuse = (fault: string, related?: { message: string; span: Span }[]): void =>
      report({
        message: `\`${KEYWORD}\` ${fault}, so HTTP clients of protocol 2026-07-28 will drop the tool.`,
        span: valueSpan(KEYWORD),
        related,
      });
    if (keys.length === 0 || !isThroughProperties(keys)) {
      refuse('is not on a property that is nested only through `properties`');
    } else if (typeof name !== 'string' || !HTTP_TOKEN.test(name)) {
      refuse(`is ${describeValue(name)}, which is not a header name`);
    } else if (!TYPES.includes(schema.type as string)) {
      refuse('is on a property that is not a string, an integer or a boolean');
    } else {
      const isSame = (other: unknown): boolean =>
        typeof other === 'string' && other.toLowerCase() === name.toLowerCase();
      const [, first = keys] =
        walkSchema(root).find(([it, at]) => isSame(it[KEYWORD]) && isThroughProperties(at)) ?? [];
      if (first.length === keys.length && first.every((key, index) => key === keys[index])) return;
      const span = placeIn(tool.schemaPlaces.input, [...first, KEYWORD])?.value;
      refuse(`names ${quoted(name)} a second time`, span && [{ message: 'first named here', span }]);
    }
  },
};
