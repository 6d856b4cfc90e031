import { repeats } from '../../../check/conflicts.js';
import type { Rule } from '../../../check/rule.js';
import { changeValue, unsafe } from '../../../diagnostics/fixes.js';
import { wireNameSpan } from '../../../model/entry.js';
import { isReserved } from '../../../model/names.js';
import type { Tool } from '../tool.js';

export const nameRules: Rule<Tool>[] = [
  {
    code: 'client-name-characters',
    clients: ['anthropic', 'openai', 'bedrock', 'vscode', 'cursor'],
    check(tool, { who, report }) {
      if (!tool.wireName.includes('.')) return;
      const message = `The wire name \`${tool.wireName}\` holds a dot, which ${who} will refuse.`;
      const span = wireNameSpan(tool);
      // Clients that accept the name lose the tool.
      report({ message, span, ...unsafe(changeValue(span, tool.wireName, tool.wireName.replaceAll('.', '_'))) });
    },
  },
  {
    code: 'client-name-characters',
    clients: ['gemini'],
    check(tool, { who, report }) {
      if (/^[a-zA-Z_]/.test(tool.wireName)) return;
      const message = `The wire name \`${tool.wireName}\` starts with neither a letter nor \`_\`, which ${who} will refuse.`;
      report({ message, span: wireNameSpan(tool) });
    },
  },
];

export const foldedNameRule: Rule<readonly Tool[]> = {
  code: 'client-name-folded',
  clients: ['openai'],
  check(tools, { config, report }) {
    const fold = ({ wireName }: Tool): string => wireName.replaceAll('-', '_');
    for (const [tool, first] of repeats(tools, fold)) {
      if (tool.wireName === first.wireName) continue;
      report({
        message: `OpenAI's Codex treats both \`${tool.wireName}\` and \`${first.wireName}\` as \`${fold(tool)}\`.`,
        span: wireNameSpan(tool),
        related: [{ message: 'the other tool', span: wireNameSpan(first) }],
      });
    }
    for (const tool of tools) {
      if (isReserved(tool.wireName, config) || !isReserved(fold(tool), config)) continue;
      report({
        message: `OpenAI's Codex treats \`${tool.wireName}\` as \`${fold(tool)}\`, which is reserved for the gateway's own tools.`,
        hint: 'Rename the tool, or set `controlTools: false`.',
        span: wireNameSpan(tool),
      });
    }
  },
};
