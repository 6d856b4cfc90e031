import { count } from '../../diagnostics/count.js';
import type { Diagnostic, Position, Verdict } from '../../diagnostics/diagnostic.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { repositoryPaths } from './repository.js';
import { detailsOf, errorsFirst, fixesLine, positionOf, summaryLine } from './words.js';

/** For each severity in one step. GitHub logs the rest, and says nothing of them on the pull request. */
const MAX_ANNOTATIONS = 10;

/** Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request. */
export function formatGithub(verdict: Verdict): string {
  const pathOf = repositoryPaths(verdict.root);
  const annotations = errorsFirst(verdict.diagnostics).map((diagnostic) => annotation(diagnostic, pathOf));
  return [...annotations, ...overflowNotice(verdict), ...fixesLine(verdict), makeVisible(summaryLine(verdict))].join(
    '\n',
  );
}

function overflowNotice({ diagnostics }: Verdict): string[] {
  const hidden = ['error', 'warning'].flatMap((level) => {
    const excess = diagnostics.filter(({ severity }) => severity === level).length - MAX_ANNOTATIONS;
    return excess > 0 ? count(excess, `more ${level}`) : [];
  });
  if (hidden.length === 0) return [];
  const limit = `GitHub shows ${MAX_ANNOTATIONS} errors and ${MAX_ANNOTATIONS} warnings for each step.`;
  return [`::notice title=Toolwright::${limit} The step's log has ${hidden.join(' and ')}.`];
}

function annotation(diagnostic: Diagnostic, pathOf: (file: string) => string): string {
  const position = positionOf(diagnostic);
  const place = position && { file: pathOf(position.file), ...rangeOf(position) };
  const properties = Object.entries({ ...place, title: diagnostic.code })
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`)
    .join(',');
  const text = detailsOf(diagnostic, pathOf).join('\n');
  return `::${diagnostic.severity} ${properties}::${text.replace(/[%\n]/g, encodeURIComponent)}`;
}

function rangeOf({ line, column, endLine, endColumn }: Position): Record<string, number> {
  // GitHub takes columns only within one line.
  return line === endLine ? { line, endLine, col: column, endColumn } : { line, endLine };
}
