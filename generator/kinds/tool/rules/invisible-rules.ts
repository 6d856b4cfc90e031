import { isObject, type Json } from '../../../../runtime/shared/json.js';
import { checkText } from '../../../check/invisible-text.js';
import type { Rule } from '../../../check/rule.js';
import type { SchemaNode } from '../../../check/schema/node.js';
import { fieldSpan } from '../../../model/entry.js';
import { locate } from '../../../model/places.js';
import { mapAt } from '../../../schema/accessors.js';
import type { SchemaKeys } from '../../../schema/walk.js';
import type { Tool } from '../tool.js';

const code = 'text-invisible';
const TEXT_KEYWORDS = ['title', 'description', '$comment', 'enum', 'const', 'default', 'examples'];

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
