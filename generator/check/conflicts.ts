import type { Report } from '../diagnostics/finding.js';
import { fieldSpan, type Tool } from '../model/tool.js';

/** Two tools with one path or one wire name, and two devices whose files would be one. Nobody wins. */
export function checkConflicts(tools: readonly Tool[], report: Report): void {
  const byPath = new Map<string, Tool>();
  const byWireName = new Map<string, Tool>();
  const byDevice = new Map<string | undefined, Tool>();
  const wireSpan = (tool: Tool) => fieldSpan(tool, 'wireName' in tool.fields ? 'wireName' : 'id');
  for (const tool of tools) {
    const samePath = firstWith(byPath, tool.path, tool);
    const sameWireName = firstWith(byWireName, tool.wireName, tool);
    const sameDevice = firstWith(byDevice, tool.device?.toLowerCase(), tool);
    if (samePath !== tool) {
      report({
        code: 'name-duplicate',
        message: `Another tool already has the path \`${tool.path}\`.`,
        span: fieldSpan(tool, 'id'),
        related: [{ message: 'the other tool', span: fieldSpan(samePath, 'id') }],
      });
    } else if (sameWireName !== tool) {
      report({
        code: 'wire-name-collision',
        message: `\`${tool.path}\` and \`${sameWireName.path}\` both have the wire name \`${tool.wireName}\`.`,
        span: wireSpan(tool),
        related: [{ message: 'the other tool', span: wireSpan(sameWireName) }],
      });
    }
    if (sameDevice.device !== tool.device) {
      report({
        code: 'name-invalid',
        message: `The devices \`${tool.device}\` and \`${sameDevice.device}\` differ only in case.`,
        hint: 'Spell them the same, or rename one.',
        span: fieldSpan(tool, 'device'),
        related: [{ message: 'the other spelling', span: fieldSpan(sameDevice, 'device') }],
      });
    }
  }
}

function firstWith<Key>(seen: Map<Key, Tool>, key: Key, tool: Tool): Tool {
  if (!seen.has(key)) seen.set(key, tool);
  return seen.get(key) as Tool;
}
