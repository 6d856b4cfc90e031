import type { Position } from '../../diagnostics/diagnostic.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { requireDependency } from '../../package-files.js';

const MAX_LINES = 4;
const MAX_CHARACTERS = 120;
/** What a long line keeps on each side of a long mark. */
const CONTEXT = 30;
const TAB = '    ';

/** A line of source as a terminal shows it, with the cells to mark. */
interface ExcerptLine {
  readonly number: number;
  readonly text: string;
  readonly markStart: number;
  readonly markWidth: number;
}

/** The lines that a span covers; of a long span, the first two and the last. */
export function excerptOf(lines: readonly string[], position: Position, isSettings: boolean): ExcerptLine[] {
  const { line: first, column, endLine, endColumn } = position;
  if (first > lines.length) return [];
  const markedText = (number: number): string =>
    (lines[number - 1] ?? '').slice(0, number === endLine ? endColumn - 1 : undefined);
  // A YAML block's span runs on over the line break after it.
  let last = Math.min(endLine, lines.length);
  while (last > first && markedText(last).trim() === '') last--;
  const length = last - first + 1;
  const numbers = length > MAX_LINES ? [first, first + 1, last] : Array.from({ length }, (_, index) => first + index);
  return numbers.map((number) => {
    const written = lines[number - 1] ?? '';
    const text = isSettings ? withoutSecrets(written) : written;
    const start = Math.min(number === first ? column - 1 : text.length - text.trimStart().length, text.length);
    const end = number === endLine ? endColumn - 1 : text.trimEnd().length;
    const [before, marked, after] = fit(text, start, Math.max(start, end));
    const markWidth = Math.max(cells(marked), number === first ? 1 : 0);
    return { number, text: before + marked + after, markStart: cells(before), markWidth };
  });
}

// What stands before a credential that was written out where `${NAME}` belongs.
const BEFORE_SECRET = [
  /\b(?:Bearer|Basic) (?=\S{8})/,
  /:\/\/[^\s/:@]{0,99}:(?=[^\s/]{0,999}@)/,
  /(?:token|secret|password|(?<!delivery)key|authorization)(?:["']?: {0,9}["']?|=)(?!Bearer|Basic)/,
  /--[\w-]{0,40}(?:token|secret|password|key)["', ]{1,9}/,
];
const SECRET = new RegExp(`(${BEFORE_SECRET.map(({ source }) => source).join('|')})(?![$[{])([^\\s"',&@\\]}]+)`, 'gi');

/** Excerpts end up in CI logs. The mask keeps the length, so the mark still fits. */
function withoutSecrets(line: string): string {
  return line.replace(SECRET, (_match, before: string, secret: string) => before + '*'.repeat(secret.length));
}

/** The text before, under and after the mark, cut to about the width of a terminal. */
function fit(text: string, start: number, end: number): [before: string, marked: string, after: string] {
  const room = Math.max(MAX_CHARACTERS - (end - start), 2 * CONTEXT);
  const from = Math.max(0, start - Math.max(Math.floor(room / 2), room - (text.length - end)));
  const to = Math.min(text.length, end + room - (start - from));
  const marked =
    end - start > MAX_CHARACTERS
      ? `${show(text, start, start + 2 * CONTEXT)}…${show(text, end - CONTEXT, end)}`
      : show(text, start, end);
  return [(from > 0 ? '…' : '') + show(text, from, start), marked, show(text, end, to) + (to < text.length ? '…' : '')];
}

function show(text: string, start: number, end: number): string {
  const outsidePair = (offset: number): number => ((text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + 1 : offset);
  return makeVisible(text.slice(outsidePair(start), outsidePair(end))).replaceAll('\t', TAB);
}

function cells(text: string): number {
  if (/^[ -~…]*$/.test(text)) return text.length;
  // Loaded late because its segmenter is slow to start, and most source is ASCII.
  const { default: stringWidth } = requireDependency('string-width') as typeof import('string-width');
  return stringWidth(text);
}
