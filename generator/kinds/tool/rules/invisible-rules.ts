import { isObject, type Json } from '../../../../runtime/shared/json.js';
import type { Rule, RuleContext } from '../../../check/rule.js';
import { codePointName, findInvisible } from '../../../diagnostics/invisible.js';
import { fieldSpan } from '../../../model/entry.js';
import { locate, type Span } from '../../../model/places.js';
import { mapAt } from '../../../schema/accessors.js';
import type { SchemaKeys } from '../../../schema/walk.js';
import type { Tool } from '../tool.js';
import type { SchemaNode } from './schema-node.js';

const code = 'text-invisible';
const TEXT_KEYWORDS = ['title', 'description', '$comment', 'enum', 'const', 'default', 'examples'];
const MAX_NAMED = 4;

export const invisibleRules: { tool: Rule<Tool>; node: Rule<SchemaNode>; list: Rule<readonly Tool[]> } = {
  tool: {
    code,
    check(tool, context) {
      checkText(tool.description, 'The description', () => fieldSpan(tool, 'description'), context);
      checkText(tool.title ?? '', 'The label', () => fieldSpan(tool, 'label'), context);
    },
  },
  node: {
    code,
    check({ schema, keySpan, valueSpan }, context) {
      const checkKey = (name: string, keys: SchemaKeys): void =>
        checkText(name, 'This key', () => keySpan(...keys, name), context);
      const checkData = (value: Json | undefined, keys: SchemaKeys): void => {
        if (typeof value === 'string') checkText(value, `This \`${keys[0]}\``, () => valueSpan(...keys), context);
        if (typeof value !== 'object' || value === null) return;
        for (const [key, member] of Object.entries(value)) {
          if (isObject(value)) checkKey(key, keys);
          checkData(member, [...keys, key]);
        }
      };
      for (const keyword of TEXT_KEYWORDS) if (schema[keyword]) checkData(schema[keyword], [keyword]);
      for (const name of Object.keys(mapAt(schema, 'properties'))) checkKey(name, ['properties']);
    },
  },
  list: {
    code,
    check(_tools, context) {
      const { nodes, instructions = '', written } = context.config;
      checkText(instructions, 'The text of `instructions`', () => locate(written, ['instructions'])?.value, context);
      for (const [path, description] of Object.entries(nodes)) {
        checkText(description, 'The description', () => locate(written, ['nodes', path])?.value, context);
      }
    },
  },
};

function checkText(text: string, subject: string, spanOf: () => Span | undefined, { report }: RuleContext): void {
  const found = findInvisible(text);
  if (found.size === 0) return;
  const names = [...new Set(found.values())].map(codePointName);
  const named = names.slice(0, MAX_NAMED).join(', ') + (names.length > MAX_NAMED ? ', …' : '');
  const what = found.size === 1 ? 'an invisible character' : `${found.size} invisible characters`;
  const [first = 0] = found.keys();
  const context =
    first === 0 ? 'at its start' : `after "${[...text.slice(0, first)].slice(-20).join('').replace(/\s+/g, ' ')}"`;
  const span = spanOf();
  // In a key or an allowed value, the characters are part of what callers send.
  const isProse = /description|label|title|comment|instructions/.test(subject);
  const amendments = span && isProse ? [{ kind: 'reveal', span, count: found.size } as const] : undefined;
  report({ message: `${subject} holds ${what} (${named}), ${context}.`, span, amendments });
}
