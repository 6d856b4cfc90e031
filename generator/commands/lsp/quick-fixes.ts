import { type CodeAction, CodeActionKind, type Range, type TextEdit } from 'vscode-languageserver';
import type { Edit } from '../../diagnostics/finding.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { remember } from '../../helpers.js';
import { shownDiagnostics } from './diagnostics.js';
import type { Snapshot } from './snapshot.js';

const MAX_QUOTED_LENGTH = 60;

/** The fixes of the diagnostics on the lines of `range`. */
export function quickFixes(snapshot: Snapshot, documentUri: string, { start, end }: Range): CodeAction[] {
  return shownDiagnostics(snapshot).flatMap(({ uri, shown, diagnostic: { code, edits, fixable } }) => {
    const isInRange = uri === documentUri && shown.range.start.line <= end.line && start.line <= shown.range.end.line;
    if (!isInRange || !edits?.length) return [];
    const changes = new Map<string, TextEdit[]>();
    for (const { span, text } of edits) {
      const location = snapshot.locateSpan(span);
      remember(changes, location.uri, () => []).push({ range: location.range, newText: text });
    }
    return {
      title: `${describe(edits, snapshot) ?? `Fix ${code}`}${fixable === 'unsafe' ? ' (unsafe)' : ''}`,
      kind: CodeActionKind.QuickFix,
      diagnostics: [shown],
      isPreferred: fixable === 'safe',
      edit: { changes: Object.fromEntries(changes) },
    };
  });
}

/** Says what the fix does, if it is small enough for a menu. */
function describe([edit, ...others]: readonly Edit[], snapshot: Snapshot): string | undefined {
  if (!edit || others.length > 0) return undefined;
  const inOneLine = (text: string): string => makeVisible(text.trim().replace(/\s+/g, ' '));
  const [before, after] = [inOneLine(snapshot.textOf(edit.span)), inOneLine(edit.text)];
  if (before === after || Math.max(before.length, after.length) > MAX_QUOTED_LENGTH) return undefined;
  if (before && after) return `Replace \`${before}\` with \`${after}\``;
  return before ? `Remove \`${before}\`` : `Insert \`${after}\``;
}
