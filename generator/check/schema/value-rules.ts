// Schemas that are valid, but cannot do what their author meant.

import { getOwn, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { changeValue, freeKey, unquoted } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { admitsType, listAt, mapAt } from '../../schema/accessors.js';
import { backtrackingPart, polynomialPart } from '../../schema/backtracking.js';
import { crossedBounds } from '../../schema/bounds.js';
import { isRejection, judgeValue, propertySchemas, type Rejection } from '../../schema/judge-value.js';
import { SUBSCHEMA_KEYWORDS } from '../../schema/walk.js';
import type { Rule } from '../rule.js';
import { patternsOf, type SchemaNode } from './node.js';

/** Shorter names, such as `x` and `y`, resemble each other by chance. */
const MIN_MISSPELT_LENGTH = 4;
/** About a tenth of a second of matching. */
const MAX_PATTERN_STEPS = 1e8;

/** Each type, and the keyword that any crossing of its bounds needs. */
const UPPER_BOUNDS = [
  ['number', 'maximum'],
  ['number', 'exclusiveMaximum'],
  ['string', 'maxLength'],
  ['array', 'maxItems'],
  ['object', 'maxProperties'],
] as const;

export const valueRules: Rule<SchemaNode>[] = [
  {
    code: 'schema-required-unknown',
    check({ schema, valueSpan }, { report }) {
      const required = listAt(schema, 'required') as string[];
      const properties = mapAt(schema, 'properties');
      const isClosed = schema.additionalProperties === false;
      for (const [index, name] of required.entries()) {
        if (isClosed ? !propertySchemas(schema, name)?.includes(false) : Object.hasOwn(properties, name)) continue;
        const optional = Object.keys(properties).filter((other) => !required.includes(other));
        const hint = didYouMean(name, optional);
        const meant = freeKey(Object.fromEntries(required.map((each) => [each, true])), name, (each) =>
          Object.hasOwn(properties, each) ? each : onlyNearest(each, optional),
        );
        // An open object may require what it does not describe, so only a near miss is taken for a mistake.
        if (!isClosed && (!hint || name.length < MIN_MISSPELT_LENGTH)) continue;
        report({
          message: `${quoted(name)} is required, but the object ${isClosed ? 'is closed and has' : 'describes'} no such property.`,
          hint,
          severity: isClosed ? undefined : 'warning',
          span: valueSpan('required', index),
          ...changeValue(valueSpan('required', index), name, meant),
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
      const meant = typeof schema.default === 'number' ? String(schema.default) : unquoted(schema.default);
      const fits = meant !== undefined && !isRejection(judgeValue(meant, schema, root));
      report({
        message: `The default ${shown(schema.default)} fails ${failed(judgement)}.`,
        // Schema libraries write `default: null` for "optional", and an output's default is never filled in.
        severity: schema.default === null || side === 'output' ? 'warning' : undefined,
        span: valueSpan('default'),
        ...(fits && changeValue(valueSpan('default'), schema.default, meant)),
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
    code: 'pattern-slow',
    check(node, { report }) {
      for (const [pattern, spanOf] of patternsOf(node)) {
        const part = backtrackingPart(pattern);
        const finding =
          part === undefined
            ? polynomialFinding(pattern, node)
            : { message: `In this pattern, ${quoted(part)} can match the same text in exponentially many ways.` };
        if (finding) report({ ...finding, span: spanOf() });
      }
    },
  },
];

/** Only a caller chooses its text, and a `maxLength` that is small enough makes it harmless. */
function polynomialFinding(pattern: string, node: SchemaNode): { message: string; hint: string } | undefined {
  const { schema, side, isLibrary } = node;
  // A library advertises its checks for a prefix, a suffix or a part as such patterns, and never runs them.
  if (side !== 'input' || (isLibrary && /^\.\*|\.\*$/.test(pattern))) return undefined;
  const slow = polynomialPart(pattern);
  if (!slow) return undefined;
  const harmless = Math.floor(MAX_PATTERN_STEPS ** (1 / slow.degree));
  // A library runs its pattern even on a text that is too long, and a property's name meets its patterns first.
  const canBound = !isLibrary && pattern === schema.pattern;
  if (canBound && Number(schema.maxLength) <= harmless) return undefined;
  const rewrite = 'Start the pattern with `^`, and let no two repetitions match the same character';
  return {
    message: `In this pattern, ${quoted(slow.part)} can take time that grows with the ${slow.degree === 2 ? 'square' : 'cube or more'} of the text's length.`,
    hint: canBound ? `${rewrite}, or give a \`maxLength\` of ${harmless} or less.` : `${rewrite}.`,
  };
}

function shown(value: Json): string {
  return quoted(JSON.stringify(value));
}

function failed({ schema, keyword }: Rejection): string {
  const argument = schema && getOwn(schema, keyword);
  if (argument === undefined) return 'its schema, which does not allow one of its members';
  return SUBSCHEMA_KEYWORDS.has(keyword) ? `its \`${keyword}\`` : quoted(`${keyword}: ${JSON.stringify(argument)}`);
}
