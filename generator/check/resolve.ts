import { matchesGlob } from '../../runtime/shared/glob.js';
import type { RuleSetting } from '../config/config.js';
import { catalogue } from '../diagnostics/catalogue/index.js';
import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import type { Finding } from '../diagnostics/finding.js';
import { remember } from '../helpers.js';
import type { Span } from '../model/places.js';
import { portablePath } from '../source/paths.js';
import { compareText, type Workspace } from '../source/workspace.js';
import { mendings } from './fixable.js';

interface ResolveContext {
  readonly root: string;
  readonly workspace: Workspace;
  readonly rules?: ReadonlyMap<string, RuleSetting>;
}

/** Applies `rules`, turns offsets into lines and columns, and gives each problem once, in reading order. */
export function resolveFindings(
  findings: readonly Finding[],
  { root, workspace, rules }: ResolveContext,
): Diagnostic[] {
  const lineStarts = new Map<string, number[]>();
  const positionOf = ({ file, start, end }: Span): Position => {
    const starts = remember(lineStarts, file, () => findLineStarts(workspace.read(file) ?? ''));
    const [line, column] = lineAndColumn(starts, start);
    const [endLine, endColumn] = lineAndColumn(starts, end);
    return { file: portablePath(root, file), line, column, endLine, endColumn };
  };
  const mendingOf = mendings(findings, root, workspace);
  const unique = new Map<string, Diagnostic>();
  for (const finding of findings) {
    const { code, message, span, entry } = finding;
    const rule = rules?.get(code);
    const severity = rule?.level ?? finding.severity ?? catalogue[code].severity;
    if (severity === 'off' || (entry !== undefined && rule?.except?.some((glob) => matchesGlob(glob, entry)))) continue;
    const identity = JSON.stringify([code, message, span?.file, span?.start, span?.end]);
    if (unique.has(identity)) continue;
    unique.set(identity, {
      code,
      severity,
      message,
      hint: finding.hint ?? catalogue[code].fix,
      ...(span && positionOf(span)),
      related: (finding.related ?? []).map((other) => ({ message: other.message, ...positionOf(other.span) })),
      ...mendingOf(finding),
    });
  }
  return [...unique.values()].sort(inReadingOrder);
}

function inReadingOrder(left: Diagnostic, right: Diagnostic): number {
  return (
    compareText(left.file ?? '', right.file ?? '') ||
    (left.line ?? 0) - (right.line ?? 0) ||
    (left.column ?? 0) - (right.column ?? 0) ||
    compareText(left.code, right.code) ||
    compareText(left.message, right.message)
  );
}

function findLineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
}

function lineAndColumn(starts: readonly number[], offset: number): [line: number, column: number] {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] as number) <= offset) low = middle;
    else high = middle - 1;
  }
  return [low + 1, offset - (starts[low] as number) + 1];
}
