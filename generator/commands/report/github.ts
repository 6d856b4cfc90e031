import type { Diagnostic, Position, Verdict } from '../../diagnostics/diagnostic.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { repositoryPaths } from './repository.js';
import { notesOf, positionOf, summaryLine } from './words.js';

/** Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request. */
export function formatGithub(verdict: Verdict): string {
  const pathOf = repositoryPaths(verdict.root);
  const annotations = verdict.diagnostics.map((diagnostic) => annotation(diagnostic, pathOf));
  return [...annotations, makeVisible(summaryLine(verdict))].join('\n');
}

function annotation(diagnostic: Diagnostic, pathOf: (file: string) => string): string {
  const position = positionOf(diagnostic);
  const place = position && { file: pathOf(position.file), ...rangeOf(position) };
  const properties = Object.entries({ ...place, title: diagnostic.code })
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`)
    .join(',');
  const text = [
    diagnostic.message,
    ...diagnostic.related.map(({ file, line, column, message }) => `${pathOf(file)}:${line}:${column}: ${message}`),
    ...notesOf(diagnostic).map(([label, note]) => `${label}: ${note}`),
  ]
    .flatMap((part) => part.split(/\r?\n/).map(makeVisible))
    .join('\n');
  return `::${diagnostic.severity} ${properties}::${text.replace(/[%\n]/g, encodeURIComponent)}`;
}

function rangeOf({ line, column, endLine, endColumn }: Position): Record<string, number> {
  // GitHub takes columns only within one line.
  return line === endLine ? { line, endLine, col: column, endColumn } : { line, endLine };
}
