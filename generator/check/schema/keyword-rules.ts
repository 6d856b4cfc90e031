// Parts of a schema that validators pass over in silence, though their author meant them to count.

import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { changeValue, freeKey, renameKey, unsafe } from '../../diagnostics/fixes.js';
import { nearest, onlyNearest } from '../../diagnostics/suggest.js';
import { oneOf, quoted } from '../../diagnostics/wording.js';
import { admitsType, typesOf } from '../../schema/accessors.js';
import { boundKeywords } from '../../schema/bounds.js';
import { keywordProblem } from '../../schema/keywords.js';
import { ANNOTATION_KEYWORDS, SUBSCHEMA_KEYWORDS } from '../../schema/walk.js';
import type { Rule } from '../rule.js';
import type { SchemaNode } from './node.js';

const KEYWORDS = new Set([
  ...`type enum const required format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength
    maxLength minItems maxItems uniqueItems minContains maxContains minProperties maxProperties dependentRequired
    contentEncoding contentMediaType $ref $schema $anchor x-mcp-header`.split(/\s+/),
  ...ANNOTATION_KEYWORDS,
  ...SUBSCHEMA_KEYWORDS.keys(),
]);
/** Too short to tell a misspelling from another word. */
const SHORT_KEYWORDS = ['if', 'then', 'else', 'not'];
const SUGGESTIONS = [...KEYWORDS].filter((keyword) => !SHORT_KEYWORDS.includes(keyword));
const OTHER_DIALECTS = new Set(['example', 'tsType']);
const ABBREVIATIONS = new Map([
  ['min', 'minimum'],
  ['max', 'maximum'],
  ['desc', 'description'],
  ['regex', 'pattern'],
]);
/** What each unknown key was probably meant to be. */
const meanings = new Map<string, string | undefined>(ABBREVIATIONS);

const FORMATS = 'date-time date time duration email hostname ipv4 ipv6 uri uri-reference uuid'.split(' ');

/** The keywords that constrain only one type of value. `integer` stands for all numbers. */
const TYPE_OF_KEYWORD = new Map(
  Object.entries({
    integer: ['multipleOf'],
    string: ['pattern'],
    array: ['items', 'uniqueItems'],
    object: ['properties'],
  }).flatMap(([type, others]) => [...boundKeywords(type).flat(), ...others].map((keyword) => [keyword, type])),
);

export const keywordRules: Rule<SchemaNode>[] = [
  {
    code: 'schema-keyword-unknown',
    check({ schema, keySpan }, { report }) {
      for (const key of Object.keys(schema)) {
        const hint = KEYWORDS.has(key) || OTHER_DIALECTS.has(key) ? undefined : adviceOn(key, schema);
        if (!hint) continue;
        const meant = hint.startsWith('Did you mean') ? freeKeyword(schema, key) : undefined;
        const span = keySpan(key);
        report({ message: `${quoted(key)} is not a schema keyword.`, hint, span, ...renameKey(span, key, meant) });
      }
    },
  },
  {
    code: 'schema-keyword-unknown',
    check({ schema: { format }, valueSpan }, { report }) {
      if (typeof format !== 'string' || FORMATS.includes(format)) return;
      // Formats are an open set, in which `ulid` is no misspelling of `uuid`.
      const letters = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
      const meant = FORMATS.find((name) => letters(name) === letters(format));
      if (!meant) return;
      const message = `${quoted(format)} is not a format.`;
      const span = valueSpan('format');
      report({ message, hint: `Did you mean \`${meant}\`?`, span, ...changeValue(span, format, meant) });
    },
  },
  {
    code: 'schema-keyword-ignored',
    check({ schema, keys, keySpan }, { report }) {
      // A root of another type has been reported, and made an object.
      if (keys.length === 0) return;
      for (const keyword of Object.keys(schema)) {
        const type = TYPE_OF_KEYWORD.get(keyword);
        if (!type || admitsType(schema, type)) continue;
        const fitting = forTypeOf(schema, keyword);
        report({
          message: `\`${keyword}\` has no effect on a value of type ${oneOf(typesOf(schema) ?? [])}.`,
          hint: fitting === keyword ? undefined : `Did you mean \`${fitting}\`?`,
          span: keySpan(keyword),
          // It may as well be the type that is wrong.
          ...(fitting !== keyword && unsafe(renameKey(keySpan(keyword), keyword, freeKeyword(schema, keyword)))),
        });
      }
    },
  },
];

/** Undefined for a key that may be the author's own word. */
function adviceOn(key: string, schema: JsonObject): string | undefined {
  const value = schema[key];
  const isExtension = /^x-/i.test(key);
  if (!meanings.has(key)) {
    const candidate = nearest(key, SUGGESTIONS);
    // MCP defines one extension.
    meanings.set(key, isExtension === (candidate === 'x-mcp-header') ? candidate : undefined);
  }
  const meant = meanings.get(key);
  const isProperty = !isExtension && isObject(value) && typeof value.type === 'string' && admitsType(schema, 'object');
  if (isProperty && !SUBSCHEMA_KEYWORDS.has(meant ?? '')) return 'If it is a property, move it into `properties`.';
  if (value === null && !isExtension && (schema.description || schema.title)) {
    return "Inside YAML's `{ }`, a comma ends an unquoted value. Put the whole text in quotes.";
  }
  return meant && `Did you mean \`${forTypeOf(schema, meant)}\`?`;
}

/** The keyword that a key should be, if the schema has room for it and the key's value suits it. */
function freeKeyword(schema: JsonObject, key: string): string | undefined {
  const meant = freeKey(schema, key, (name) => {
    const keyword = ABBREVIATIONS.get(name) ?? onlyNearest(name, SUGGESTIONS);
    return keyword && forTypeOf(schema, keyword);
  });
  const value = schema[key] as Json;
  if (meant === undefined) return undefined;
  const suits = SUBSCHEMA_KEYWORDS.has(meant) ? /object|boolean/.test(typeof value) : !keywordProblem(meant, value);
  return suits ? meant : undefined;
}

/** For a bound, the one on the same side that suits the schema's type. Any other keyword stays as it is. */
function forTypeOf(schema: JsonObject, keyword: string): string {
  const own = TYPE_OF_KEYWORD.get(keyword);
  const side = ['min', 'max'].indexOf(keyword.slice(0, 3));
  if (!own || side < 0 || admitsType(schema, own)) return keyword;
  const type = typesOf(schema)?.find((each) => each !== 'null' && each !== 'boolean');
  return (type && boundKeywords(type)[side]?.[0]) ?? keyword;
}
