import { catalogue, isCode } from '../../diagnostics/catalogue/index.js';
import { count } from '../../diagnostics/count.js';
import type { Diagnostic, Position, Verdict } from '../../diagnostics/diagnostic.js';

function size(bytes: number): string {
  if (bytes < 1000) return count(bytes, 'byte');
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** The last line of a report. */
export function summaryLine({ summary, diagnostics }: Verdict): string {
  const errors = diagnostics.filter((diagnostic) => diagnostic.severity === 'error').length;
  const tools = [count(summary.tools, 'tool')];
  if (summary.disabled > 0) tools.push(`${summary.disabled} disabled`);
  if (summary.unbridged > 0) tools.push(`${summary.unbridged} unbridged`);
  const sentences = [tools.join(', ')];
  if (summary.largest) {
    const { path, bytes } = summary.largest;
    sentences.push(`The tool list is ${size(summary.listBytes)}; the largest is ${path} (${size(bytes)})`);
  }
  sentences.push(`${count(errors, 'error')}, ${count(diagnostics.length - errors, 'warning')}`);
  return `${sentences.join('. ')}.`;
}

/** What follows a diagnostic's message, each part with its label. */
export function notesOf({ code, hint }: Diagnostic): [label: string, text: string][] {
  const notes: [string, string][] = isCode(code) ? [['effect', catalogue[code].consequence]] : [];
  return hint ? [...notes, ['fix', hint]] : notes;
}

export function positionOf(diagnostic: Diagnostic): Position | undefined {
  const { file, line = 1, column = 1, endLine = line, endColumn = column } = diagnostic;
  return file === undefined ? undefined : { file, line, column, endLine, endColumn };
}
