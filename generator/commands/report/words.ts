import { catalogue, isCode } from '../../diagnostics/catalogue/index.js';
import { count, grouped } from '../../diagnostics/count.js';
import type { Diagnostic, Position, Verdict } from '../../diagnostics/diagnostic.js';
import { makeVisible } from '../../diagnostics/invisible.js';

// Code hosts refuse a finding with no location, so the project's own problems point at its package.json.
export const WHOLE_PROJECT: Position = { file: 'package.json', line: 1, column: 1, endLine: 1, endColumn: 1 };

function size(bytes: number): string {
  if (bytes < 1000) return count(bytes, 'byte');
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** The last line of a report. */
export function summaryLine({ summary, diagnostics }: Verdict): string {
  const errors = diagnostics.filter((diagnostic) => diagnostic.severity === 'error').length;
  const tools = [count(summary.tools, 'tool')];
  if (summary.resources) tools.push(count(summary.resources, 'resource'));
  if (summary.prompts) tools.push(count(summary.prompts, 'prompt'));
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

/** The line before it, if some findings have a fix. */
export function fixesLine({ diagnostics }: Verdict): string[] {
  const [safe = 0, unsafe = 0] = ['safe', 'unsafe'].map(
    (kind) => diagnostics.filter((it) => it.fixable === kind).length,
  );
  if (safe === 0) return unsafe > 0 ? [`\`toolwright check --fix-unsafe\` can mend ${count(unsafe, 'finding')}.`] : [];
  const more = unsafe > 0 ? `, and \`--fix-unsafe\` ${grouped(unsafe)} more` : '';
  return [`\`toolwright check --fix\` can mend ${count(safe, 'finding')}${more}.`];
}

/** For readers that show only the first so many. */
export function errorsFirst(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return ['error', 'warning'].flatMap((level) => diagnostics.filter(({ severity }) => severity === level));
}

/** All that a diagnostic says, as lines that hide nothing. */
export function detailsOf(diagnostic: Diagnostic, pathOf: (file: string) => string): string[] {
  return [
    diagnostic.message,
    ...diagnostic.related.map(({ file, line, column, message }) => `${pathOf(file)}:${line}:${column}: ${message}`),
    ...notesOf(diagnostic).map(([label, note]) => `${label}: ${note}`),
  ].flatMap((part) => part.split(/\r?\n/).map(makeVisible));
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
