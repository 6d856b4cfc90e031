// Two model APIs take only a subset of JSON Schema for a tool's input. These rules find what listed-schema.ts leaves.

import type { Rule, RuleContext } from '../../../check/rule.js';
import { quoted } from '../../../diagnostics/wording.js';
import type { Span } from '../../../model/places.js';
import { listAt, mapAt, typesOf } from '../../../schema/accessors.js';
import { hasUnsaidExtras, isUnionOfObjects } from '../../../schema/subsets.js';
import { type SchemaKeys, SUBSCHEMA_KEYWORDS } from '../../../schema/walk.js';
import { isTranslated } from '../listed-schema.js';
import type { ToolNode } from '../tool.js';

const MAX_STRICT_LEVELS = 10;
const MEMBER_KEYWORDS = ['properties', 'items', 'prefixItems'];
/** Under any other keyword a schema is a condition, which needs no type. */
const VALUE_KEYWORDS = [...MEMBER_KEYWORDS, 'anyOf', 'oneOf', '$defs'];

export const subsetRules: Rule<ToolNode>[] = [
  {
    code: 'client-gemini-schema',
    clients: ['gemini'],
    check({ schema, keys, side, tool, keySpan, valueSpan }, context) {
      if (side !== 'input') return;
      const refuse = refuser(context);
      const isAsWritten = !isTranslated(tool, 'gemini', context.config);
      if (isAsWritten && schema.const !== undefined) {
        const hint = 'For a string, write an `enum` of one member. For a number, use `minimum` and `maximum`.';
        refuse('This schema uses `const`', hint, keySpan('const'));
      }
      if (isAsWritten && Array.isArray(schema.type)) {
        refuse(
          '`type` is a list',
          'Name one type, and make the property optional instead of nullable.',
          valueSpan('type'),
        );
      }
      const odd = listAt(schema, 'enum').findIndex((member) => typeof member !== 'string' || member === '');
      if (isAsWritten && odd >= 0) {
        refuse(
          '`enum` has a member that is empty or not a string',
          'Use only strings that are not empty.',
          valueSpan('enum', odd),
        );
      }
      if (schema.$ref !== undefined) {
        refuse('This schema recurses through `$ref`', 'Write the type out to a fixed depth.', valueSpan('$ref'));
      }
      const isTyped = ['type', 'anyOf', 'oneOf', '$ref', 'const', ...(isAsWritten ? [] : ['enum'])].some(
        (keyword) => schema[keyword] !== undefined,
      );
      if (!isTyped && keywordsOf(keys).every((keyword) => VALUE_KEYWORDS.includes(keyword))) {
        // A branch of `oneOf` is often only a condition on a value that has its type from outside.
        refuse(
          'This schema has no `type`',
          'Give it one.',
          keySpan(),
          keywordsOf(keys).includes('oneOf') ? 'warning' : undefined,
        );
      }
    },
  },
  {
    code: 'client-strict-schema',
    clients: ['openai-strict'],
    check({ schema, keys, side, tool, keySpan, valueSpan }, context) {
      if (side !== 'input') return;
      const refuse = refuser(context);
      const types = typesOf(schema) ?? (schema.properties ? ['object'] : []);
      const isAsWritten = !isTranslated(tool, 'openai-strict', context.config);
      // Closed one by one, the parts of an `allOf` would refuse each other's properties.
      const isListedClosed = !isAsWritten && hasUnsaidExtras(schema) && !keywordsOf(keys).includes('allOf');
      const isListedUntyped = keys.length > 0 && isUnionOfObjects(schema);
      if (types.includes('object') && schema.additionalProperties !== false && !isListedClosed && !isListedUntyped) {
        const hint = 'Set `additionalProperties: false`. In place of a record, use a list of keys and values.';
        refuse('This object is open', hint, keySpan('additionalProperties'));
      }
      for (const name of Object.keys(mapAt(schema, 'properties'))) {
        if (listAt(schema, 'required').includes(name)) continue;
        refuse(`${quoted(name)} is optional`, 'Make it required, and let it be null.', keySpan('properties', name));
      }
      if (isAsWritten && schema.format === 'uri') {
        refuse('The format is `uri`', 'Use a `pattern`.', valueSpan('format'));
      }
      const level = 1 + keywordsOf(keys).filter((keyword) => MEMBER_KEYWORDS.includes(keyword)).length;
      if (level === MAX_STRICT_LEVELS + 1 && (types.includes('object') || types.includes('array'))) {
        refuse(`This value is nested over ${MAX_STRICT_LEVELS} levels deep`, 'Flatten the input.', keySpan());
      }
    },
  },
  {
    code: 'client-subset-keyword',
    clients: ['openai-strict'],
    check({ schema, keys, side, keySpan }, context) {
      // At the root, `allOf` is `client-root-union`.
      if (side !== 'input' || keys.length === 0 || schema.allOf === undefined) return;
      refuser(context)('This schema uses `allOf`', 'Merge the parts into one schema.', keySpan('allOf'));
    },
  },
];

function refuser({
  who,
  report,
}: RuleContext): (fault: string, hint: string, span: Span, severity?: 'warning') => void {
  return (fault, hint, span, severity) =>
    report({ message: `${fault}, which ${who} will refuse.`, hint, span, severity });
}

/** The keywords on the way to a subschema, without the names and positions between them. */
function keywordsOf(keys: SchemaKeys): string[] {
  const keywords: string[] = [];
  for (let index = 0; index < keys.length; index += SUBSCHEMA_KEYWORDS.get(keys[index] as string) === 'one' ? 1 : 2) {
    keywords.push(keys[index] as string);
  }
  return keywords;
}
