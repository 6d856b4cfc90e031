// Schemas that are valid, but cannot do what their author meant.
import { getOwn, type Json, type JsonObject } from '../../runtime/json.js';
import { didYouMean, nearest } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import { admitsType, listAt, mapAt } from '../schema/accessors.js';
import { crossedBounds } from '../schema/bounds.js';
import { isRejection, judgeValue, propertySchemas, type Rejection } from '../schema/judge-value.js';
import { ANNOTATION_KEYWORDS, SUBSCHEMA_KEYWORDS } from '../schema/walk.js';
import { backtrackingPart } from './backtracking.js';
import { patternsOf } from './patterns.js';
import type { Rule, SchemaNode } from './rule.js';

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
/** What each unknown key was probably meant to be. It starts with abbreviations, and with other dialects' own words. */
const meanings = new Map<string, string | undefined>([
  ['min', 'minimum'],
  ['max', 'maximum'],
  ['desc', 'description'],
  ['regex', 'pattern'],
  ['example', undefined],
  ['tsType', undefined],
]);

/** Each type, and the keyword that any crossing of its bounds needs. */
const UPPER_BOUNDS = [
  ['number', 'maximum'],
  ['number', 'exclusiveMaximum'],
  ['string', 'maxLength'],
  ['array', 'maxItems'],
  ['object', 'maxProperties'],
] as const;

export const schemaRules: Rule<SchemaNode>[] = [
  {
    code: 'schema-required-unknown',
    check({ schema, valueSpan }, { report }) {
      if (schema.additionalProperties !== false) return;
      for (const [index, name] of (listAt(schema, 'required') as string[]).entries()) {
        if (!propertySchemas(schema, name)?.includes(false)) continue;
        const others = Object.keys(mapAt(schema, 'properties')).filter((other) => other !== name);
        report({
          message: `${quoted(name)} is required, but the object is closed and has no such property.`,
          hint: didYouMean(name, others),
          span: valueSpan('required', index),
        });
      }
    },
  },
  {
    code: 'schema-bounds-crossed',
    check({ schema, valueSpan }, { report }) {
      for (const [measured, upper] of UPPER_BOUNDS) {
        if (schema[upper] === undefined) continue;
        const type = measured === 'number' && !admitsType(schema, 'number') ? 'integer' : measured;
        const [low, high] = crossedBounds([schema], type) ?? [];
        if (!low?.keyword || high?.keyword !== upper || !admitsType(schema, type)) continue;
        report({
          message: `No ${type} meets both \`${low.keyword}: ${low.value}\` and \`${upper}: ${high.value}\`.`,
          span: valueSpan(low.keyword),
          related: [{ message: 'the upper bound', span: valueSpan(upper) }],
        });
      }
    },
  },
  {
    code: 'schema-default-invalid',
    check({ schema, root, side, valueSpan }, { report }) {
      if (schema.default === undefined) return;
      const judgement = judgeValue(schema.default, schema, root);
      if (!isRejection(judgement)) return;
      report({
        message: `The default ${shown(schema.default)} fails ${failed(judgement)}.`,
        // Schema libraries write `default: null` for "optional", and an output's default is never filled in.
        severity: schema.default === null || side === 'output' ? 'warning' : undefined,
        span: valueSpan('default'),
      });
    },
  },
  {
    code: 'schema-enum-invalid',
    check({ schema, root, valueSpan }, { report }) {
      if (schema.enum === undefined && schema.const === undefined) return;
      const { enum: _members, ...rest } = schema;
      const check = (value: Json, against: JsonObject, ...keys: (string | number)[]): void => {
        const judgement = judgeValue(value, against, root);
        if (!isRejection(judgement)) return;
        report({ message: `${shown(value)} is listed, but fails ${failed(judgement)}.`, span: valueSpan(...keys) });
      };
      if (schema.const !== undefined) check(schema.const, schema, 'const');
      else for (const [index, member] of listAt(schema, 'enum').entries()) check(member, rest, 'enum', index);
    },
  },
  {
    code: 'schema-keyword-unknown',
    check({ schema, keySpan }, { report }) {
      for (const key of Object.keys(schema)) {
        if (KEYWORDS.has(key)) continue;
        if (!meanings.has(key)) meanings.set(key, meaningOf(key));
        const meant = meanings.get(key);
        if (!meant) continue;
        report({
          message: `${quoted(key)} is not a schema keyword.`,
          hint: `Did you mean \`${meant}\`?`,
          span: keySpan(key),
        });
      }
    },
  },
  {
    code: 'pattern-slow',
    check(node, { report }) {
      for (const [pattern, spanOf] of patternsOf(node)) {
        const part = backtrackingPart(pattern);
        if (part === undefined) continue;
        const message = `In this pattern, ${quoted(part)} can match the same text in exponentially many ways.`;
        report({ message, span: spanOf() });
      }
    },
  },
];

function meaningOf(key: string): string | undefined {
  const candidate = nearest(key, SUGGESTIONS);
  // An extension is the author's own word, unless it is nearly the one extension that MCP defines.
  return /^x-/i.test(key) === (candidate === 'x-mcp-header') ? candidate : undefined;
}

function shown(value: Json): string {
  return quoted(JSON.stringify(value));
}

function failed({ schema, keyword }: Rejection): string {
  const argument = schema && getOwn(schema, keyword);
  if (argument === undefined) return 'its schema, which does not allow one of its members';
  return SUBSCHEMA_KEYWORDS.has(keyword) ? `its \`${keyword}\`` : quoted(`${keyword}: ${JSON.stringify(argument)}`);
}
