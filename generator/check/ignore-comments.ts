// Reads `toolwright-ignore CODE: reason` from a comment, and works out which lines it speaks of.
import { type Code, catalogue, isCode } from '../diagnostics/catalogue/index.js';
import type { Finding } from '../diagnostics/finding.js';
import { didYouMean, onlyNearest } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import type { Edit } from '../model/edits.js';
import type { Span } from '../model/places.js';
import { lineAfter, lineBefore } from '../source/layout.js';

export const MARK = 'toolwright-ignore';

const DIRECTIVE = new RegExp(String.raw`^([\s/*#]*?)(${MARK}\b.*?)\s*(?:\*/)?$`, 'gm');
const PARTS = new RegExp(String.raw`^${MARK}\s+([^\s:,]+(?:\s*,\s*[^\s:,]+)*)\s*(?::\s*(.*))?$`);
const SYNTAX = `Write \`${MARK} CODE: reason\`.`;

export interface Ignore {
  readonly code: Code;
  readonly span: Span;
  /** A finding that starts in here is left out. */
  readonly scope: Span;
  /** Takes the comment away, if it says nothing else. */
  readonly removal?: Edit;
}

export interface FileIgnores {
  readonly ignores: Ignore[];
  readonly mistakes: Finding[];
}

type Range = readonly [start: number, end: number];

export function readIgnores(file: string, text: string, comments: readonly Range[]): FileIgnores {
  const found: FileIgnores = { ignores: [], mistakes: [] };
  const lines = codeLines(text, comments);
  for (const [start, end] of comments) {
    const comment = text.slice(start, end);
    for (const { 1: margin = '', 2: directive = '', index } of comment.matchAll(DIRECTIVE)) {
      const offset = start + index + margin.length;
      const span = { file, start: offset, end: offset + directive.length };
      const isDescription = comment.startsWith('/**') && !/\.(php|json)$/.test(file);
      const codes = codesOf(directive, span, isDescription, (mistake) =>
        found.mistakes.push({ code: 'ignore-invalid', span, ...mistake }),
      );
      const scope = { file, ...scopeOf(lines, start) };
      const removal = codes.length === 1 ? removalOf(text, { file, start, end }) : undefined;
      for (const code of codes) found.ignores.push({ code, span, scope, removal });
    }
  }
  return found;
}

function codesOf(
  directive: string,
  span: Span,
  isDescription: boolean,
  refuse: (it: Omit<Finding, 'code'>) => void,
): Code[] {
  const [, list, reason] = PARTS.exec(directive) ?? [];
  if (isDescription) {
    refuse({ message: 'This is a doc comment, whose text a model may be shown.', hint: 'Use a `//` comment.' });
  } else if (!list) refuse({ message: 'This ignore comment is not in the expected form.', hint: SYNTAX });
  else if (!reason) refuse({ message: 'This comment gives no reason.', hint: SYNTAX });
  if (isDescription || !list || !reason) return [];
  return list.split(/\s*,\s*/).flatMap((name) => {
    if (!isCode(name)) {
      const meant = onlyNearest(name, Object.keys(catalogue));
      const start = span.start + directive.indexOf(name, MARK.length);
      refuse({
        message: `${quoted(name)} is not a diagnostic code.`,
        hint: didYouMean(name, Object.keys(catalogue)) ?? 'Run `toolwright explain` for the list.',
        ...(meant && { edits: [{ span: { ...span, start, end: start + name.length }, text: meant }], isUnsafe: true }),
      });
    } else if (catalogue[name].fixed) {
      refuse({ message: `\`${name}\` is a core error, which cannot be ignored.`, hint: 'Fix the error instead.' });
    } else if (name.startsWith('ignore-')) {
      refuse({ message: `\`${name}\` cannot be ignored by a comment.`, hint: 'Set its level under `rules`.' });
    } else return name;
    return [];
  });
}

interface Line {
  readonly start: number;
  readonly end: number;
  readonly indent: number;
  readonly code: string;
}

/** The lines that hold something other than comments. */
function codeLines(text: string, comments: readonly Range[]): Line[] {
  const characters = text.split('');
  for (const [start, end] of comments) {
    for (let offset = start; offset < end; offset++) if (!/[\r\n]/.test(text.charAt(offset))) characters[offset] = ' ';
  }
  return [...characters.join('').matchAll(/[^\r\n]+/g)]
    .map(({ 0: line, index }) => ({
      start: index,
      end: index + line.length,
      indent: text.slice(index, index + line.length).search(/\S/),
      code: line.trim(),
    }))
    .filter(({ code }) => code !== '' && code !== '---');
}

/** The line of code that the comment is on or above, with the lines that continue it. */
function scopeOf(lines: readonly Line[], comment: number): { start: number; end: number } {
  const index = lines.findIndex(({ end }) => end > comment);
  let [head, last] = [lines[index], lines[index]];
  if (!head || !last) return { start: comment, end: comment };
  const start = Math.min(comment, head.start);
  for (const line of lines.slice(index + 1)) {
    const isList = line.code.startsWith('- ') && head.code.endsWith(':') && !head.code.startsWith('-');
    const continues =
      line.indent > head.indent || (line.indent === head.indent && (isList || /^[)\]}]|^\{$/.test(line.code)));
    // A decorator or an attribute belongs to the declaration below it.
    const isDecorated = line.indent === head.indent && /^(@|#\[)/.test(head.code) && !/[;,}]$/.test(last.code);
    if (!continues && !isDecorated) break;
    if (!continues) head = line;
    last = line;
  }
  return { start, end: last.end };
}

function removalOf(text: string, comment: Span): Edit | undefined {
  const [before, after] = [lineBefore(text, comment.start), lineAfter(text, comment.end)];
  if (after.trim() || /[\r\n]/.test(text.slice(comment.start, comment.end))) return undefined;
  const start = comment.start - (before.length - before.trimEnd().length);
  const end = comment.end + after.length;
  const newline = before.trim() ? '' : (/^(\r\n?|\n)?/.exec(text.slice(end))?.[0] ?? '');
  return { span: { ...comment, start, end: end + newline.length }, text: '' };
}
