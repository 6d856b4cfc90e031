import { isObject, type Json } from '../../../../runtime/shared/json.js';
import { EVERY_CLIENT, nameClients, type Rule } from '../../../check/rule.js';
import { patternsOf } from '../../../check/schema/node.js';
import { addMember, changeValue } from '../../../diagnostics/fixes.js';
import { nearest } from '../../../diagnostics/suggest.js';
import { quoted } from '../../../diagnostics/wording.js';
import { admitsType, listAt, mapAt, typesOf } from '../../../schema/accessors.js';
import type { ToolNode } from '../tool.js';

export const PORTABLE_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;

const UNION_KEYWORDS = ['anyOf', 'oneOf', 'allOf'];

export const clientSchemaRules: Rule<ToolNode>[] = [
  {
    code: 'client-property-key',
    clients: ['anthropic', 'bedrock'],
    check({ schema, keys, side, keySpan }, { who, report }) {
      if (keys.length > 0 || side !== 'input') return;
      for (const name of Object.keys(mapAt(schema, 'properties'))) {
        if (PORTABLE_KEY.test(name)) continue;
        const stray = /[^a-zA-Z0-9_.-]/u.exec(name)?.[0];
        const fault = stray
          ? `holds ${stray === ' ' ? 'a space' : quoted(stray)}`
          : name
            ? 'is over 64 characters long'
            : 'is empty';
        report({
          message: `The key ${quoted(name)} ${fault}, which ${who} will refuse.`,
          span: keySpan('properties', name),
        });
      }
    },
  },
  {
    code: 'client-root-union',
    clients: ['anthropic', 'openai'],
    check({ schema, keys, side, keySpan }, { clients, report }) {
      if (keys.length > 0 || side !== 'input') return;
      for (const keyword of [...UNION_KEYWORDS, 'enum', 'not']) {
        if (schema[keyword] === undefined) continue;
        const who = nameClients(clients.filter((client) => client === 'openai' || UNION_KEYWORDS.includes(keyword)));
        if (!who) continue;
        const hint = keyword === 'allOf' ? 'Merge the parts into one object.' : undefined;
        report({
          message: `The input has \`${keyword}\` at its root, which ${who} will refuse.`,
          hint,
          span: keySpan(keyword),
        });
      }
    },
  },
  {
    code: 'client-array-items',
    clients: ['openai', 'vscode'],
    check({ schema, side, keySpan, valueSpan }, { who, report }) {
      if (side !== 'input' || schema.items !== undefined || !typesOf(schema)?.includes('array')) return;
      const hint = schema.prefixItems ? 'Add `items: {}` beside `prefixItems`, which changes no value.' : undefined;
      const span = valueSpan('type');
      // Beside `unevaluatedItems`, it would admit more values.
      const isNeutral = !Object.keys(schema).some((key) => nearest(key, ['items', 'unevaluatedItems']));
      const fix = isNeutral && addMember({ key: keySpan('type'), value: span }, 'type', 'items', {});
      report({ message: `This array has no \`items\`, which ${who} will refuse.`, hint, span, ...fix });
    },
  },
  {
    code: 'client-lookaround',
    clients: ['openai'],
    check(node, { who, report }) {
      if (node.side !== 'input') return;
      for (const [pattern, spanOf] of patternsOf(node)) {
        const lookaround = /\(\?<?[=!]/.exec(pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, '_'))?.[0];
        if (!lookaround) continue;
        report({
          message: `The pattern has the lookaround \`${lookaround}…)\`, which ${who} may refuse.`,
          span: spanOf(),
        });
      }
    },
  },
  {
    code: 'client-pattern-property',
    clients: ['openai'],
    check(node, { who, report }) {
      if (node.side !== 'input') return;
      for (const [pattern, spanOf] of patternsOf(node)) {
        const property = pattern.match(/\\[pP]\{[^}]*\}|\\./gs)?.find((it) => it.endsWith('}') && it.length > 2);
        if (!property) continue;
        const message = `The pattern has the Unicode property escape ${quoted(property)}, which ${who} will refuse.`;
        report({ message, span: spanOf() });
      }
    },
  },
  {
    code: 'client-output-multiple',
    clients: EVERY_CLIENT,
    check({ schema: { multipleOf }, side, valueSpan }, { report }) {
      // Halves, quarters and the like are exact in binary, so dividing by them leaves no remainder.
      if (side !== 'output' || typeof multipleOf !== 'number' || Number.isInteger(multipleOf * 2 ** 20)) return;
      const message = `Clients built on SDK v1 check \`multipleOf: ${multipleOf}\` with binary fractions, and will refuse some of its multiples.`;
      report({ message, span: valueSpan('multipleOf') });
    },
  },
  {
    code: 'client-boolean-schema',
    clients: EVERY_CLIENT,
    check({ schema, keys, side, tool, valueSpan }, { report }) {
      // The SDK looks only at the root's properties, and delivery moves a result's away from there.
      if (keys.length > 0 || (side === 'output' && tool.delivery !== 'realtime')) return;
      for (const [name, property] of Object.entries(mapAt(schema, 'properties'))) {
        if (property !== false) continue;
        const message = `The schema of ${quoted(name)} is \`false\`, which clients built on SDK v1, such as Claude Desktop, will refuse.`;
        const span = valueSpan('properties', name);
        report({ message, span, ...changeValue(span, false, { not: {} }) });
      }
    },
  },
  {
    code: 'client-output-tuple',
    clients: EVERY_CLIENT,
    check({ schema, side, keySpan }, { report }) {
      const { items, prefixItems } = schema;
      if (side !== 'output' || !prefixItems) return;
      const clashes = (member: Json): boolean =>
        isObject(items) && isObject(member) && (typesOf(member) ?? []).some((type) => !admitsType(items, type));
      if (items !== false && !listAt(schema, 'prefixItems').some(clashes)) return;
      const message =
        "Clients built on SDK v1, such as Cursor, will check this tuple's leading members against `items`.";
      report({ message, span: keySpan('prefixItems') });
    },
  },
  {
    code: 'client-untyped-property',
    clients: ['anthropic'],
    check({ schema, keys, side, keySpan }, { report }) {
      if (keys.length > 0 || side !== 'input') return;
      for (const [name, property] of Object.entries(mapAt(schema, 'properties'))) {
        if (!isObject(property) || keepsItsType(property)) continue;
        const fault = property.$ref ? 'has its type behind a `$ref`' : 'has no `type`';
        report({
          message: `${quoted(name)} ${fault}, so Anthropic's Claude Code may send its value as a string.`,
          hint: property.$ref
            ? 'Write `type` beside the `$ref`, or put the recursive value inside an object.'
            : undefined,
          span: keySpan('properties', name),
        });
      }
    },
  },
];

/** Inline unions of typed branches arrive as sent, and a value that can only be a string has nothing to lose. */
function keepsItsType(schema: Json): boolean {
  if (!isObject(schema)) return false;
  if (schema.type !== undefined || typeof schema.const === 'string') return true;
  if (schema.enum) return listAt(schema, 'enum').every((member) => typeof member === 'string');
  return UNION_KEYWORDS.some((keyword) => listAt(schema, keyword).some(keepsItsType));
}
