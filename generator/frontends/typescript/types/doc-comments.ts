// Comments are read from the text, because TypeScript attaches none that follows other code on the same line.

import type { Report } from '../../../diagnostics/finding.js';
import { nearest, onlyNearest } from '../../../diagnostics/suggest.js';
import type { Fix } from '../../../model/edits.js';
import type { Span } from '../../../model/places.js';
import ts from '../compiler.js';
import { isForeign } from '../syntax.js';
import { CONSTRAINT_TAGS, TAG_NAMES } from './tags.js';

export interface DocTag {
  readonly name: string;
  readonly text: string;
  readonly span: Span;
}

export interface DocComment {
  readonly text: string;
  readonly tags: readonly DocTag[];
  readonly span: Span;
}

/** The tags of JSDoc, TSDoc and TypeDoc that say nothing about which values are allowed. */
const PROSE_TAGS = new Set(
  `abstract access alias alpha async augments author beta borrows callback category class classdesc constant constructor
  copyright desc event eventProperty experimental exports extends external file fires function global group hidden ignore
  implements inheritDoc inheritdoc inline inner instance interface internal kind label license link linkcode linkplain
  member memberof module name namespace note optional override package packageDocumentation param private privateRemarks
  prop property protected public readonly remark remarks requires return returns satisfies sealed see since static summary
  template this throws todo TODO tutorial type typedef typeParam version virtual warning yields`.split(/\s+/),
);

export function docCommentOf(node: ts.Node, report?: Report): DocComment | undefined {
  const file = node.getSourceFile();
  const range = leadingComment(node, file.text) ?? trailingComment(node, file.text);
  if (report && !isForeign(node)) reportStrayTags(node, range, report);
  if (!range) return undefined;
  const start = range.pos + '/**'.length;
  // Margins become spaces, so that offsets still match the file.
  const body = file.text.slice(start, range.end - '*/'.length).replace(/(?<=[\r\n][ \t]*)\*/g, ' ');
  const spanAt = (from: number, to: number): Span => ({ file: file.fileName, start: start + from, end: start + to });
  const marks: { name: string; index: number }[] = [];
  for (const { 1: name, index } of body.matchAll(/`[^`\n]*`|(?<=^|\s)@([a-zA-Z]+(?:\.[a-zA-Z]+)*)(?=\s|$)/g)) {
    if (!name) continue;
    const startsLine = /(^|[\r\n])[ \t]*$/.test(body.slice(Math.max(0, index - 200), index));
    const isKnown = TAG_NAMES.includes(name) || PROSE_TAGS.has(name);
    const meant = isKnown ? undefined : meantTag(name);
    // Whatever stands where a tag would is taken for one, since other generators' tags cannot all be listed.
    if (!isKnown && (meant || startsLine) && !isForeign(node)) {
      const span = spanAt(index, index + name.length + 1);
      const certain = meantTag(name, onlyNearest);
      report?.({
        code: 'tag-unknown',
        message: `\`@${name}\` is not a known tag.`,
        hint: meant
          ? `Did you mean \`@${meant}\`?`
          : 'Remove it. For a constraint that has no tag, write the schema out.',
        span,
        // In the middle of a sentence, it may be a word of the description.
        ...(certain && (startsLine || CONSTRAINT_TAGS.includes(certain)) && { edits: [{ span, text: `@${certain}` }] }),
      });
    }
    // In the middle of a sentence, "@name" is only text.
    if (startsLine || meant || TAG_NAMES.includes(name)) marks.push({ name, index });
  }
  const tags = marks.map(({ name, index }, position): DocTag => {
    const written = body.slice(index, marks[position + 1]?.index).trimEnd();
    return { name, text: tidy(written.slice(name.length + 1)), span: spanAt(index, index + written.length) };
  });
  return {
    text: tidy(body.slice(0, marks[0]?.index)),
    tags,
    span: { file: file.fileName, start: range.pos, end: range.end },
  };
}

// A constraint in a plain comment, with punctuation after its name, or as other schema generators spell it.
const CONSTRAINT = `(?:${CONSTRAINT_TAGS.join('|')})`;
const IN_PLAIN_COMMENT = new RegExp(`(?<=[\\s/*])@(${CONSTRAINT})\\b`, 'g');
const IN_DOC_COMMENT = new RegExp(
  `(?<=[\\s*])@(?:(${CONSTRAINT}|default)[:=(]|(?:TJS-type|asType|type) (integer)\\b|TJS-(${CONSTRAINT})\\b)`,
  'g',
);

function reportStrayTags(node: ts.Node, doc: ts.CommentRange | undefined, report: Report): void {
  const { text, fileName: file } = node.getSourceFile();
  const plain = [
    ...(ts.getLeadingCommentRanges(text, node.pos) ?? []),
    ...(ts.getTrailingCommentRanges(text, node.end) ?? []),
  ].filter((range) => !isDoc(text, range));
  for (const range of doc ? [doc, ...plain] : plain) {
    const comment = text.slice(range.pos, range.end);
    // A line of code that is commented out keeps its own doc comment.
    if (range !== doc && comment.includes('/**')) continue;
    for (const match of comment.matchAll(range === doc ? IN_DOC_COMMENT : IN_PLAIN_COMMENT)) {
      const [written, ...names] = match;
      const start = range.pos + match.index;
      const span = { file, start, end: start + written.length };
      report({
        code: 'tag-unknown',
        message: `\`${written}\` ${range === doc ? 'is not a known tag' : 'is not in a doc comment'}.`,
        hint:
          range === doc
            ? `Write \`@${names.find(Boolean)}\`, with a space before any value.`
            : 'Put it in a comment that starts with `/**`.',
        span,
        ...(range === doc && respelling(span, written, names.find(Boolean) ?? '', text)),
      });
    }
  }
}

function respelling(span: Span, written: string, name: string, text: string): Fix | undefined {
  // After `(`, the closing bracket would be left over.
  if (written.endsWith('(')) return undefined;
  const space = /[:=]$/.test(written) && text[span.end] !== ' ' ? ' ' : '';
  return { edits: [{ span, text: `@${name}${space}` }] };
}

/** How other schema generators and validators spell our tags. */
const OTHER_SPELLINGS = new Map([
  ['min', 'minimum'],
  ['max', 'maximum'],
  ['int', 'integer'],
  ['isInt', 'integer'],
  ['isLong', 'integer'],
  ['regex', 'pattern'],
  ['isDate', 'format date'],
  ['isDateTime', 'format date-time'],
]);

function meantTag(name: string, find = nearest): string | undefined {
  // `@items.minimum` is `@minimum` here, since a tag on a list reaches its items.
  const last = name.slice(name.lastIndexOf('.') + 1);
  return OTHER_SPELLINGS.get(last) ?? find(last, TAG_NAMES);
}

function tidy(text: string): string {
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .join('\n')
    .trim();
}

const isDoc = (text: string, { pos, end }: ts.CommentRange): boolean => text.startsWith('/**', pos) && end - pos > 4;

function leadingComment(node: ts.Node, text: string): ts.CommentRange | undefined {
  const ownLines = ts.getLeadingCommentRanges(text, node.pos) ?? [];
  // What ends the previous member's line is that member's, unless this one starts on the same line.
  const opensBlock = text[node.pos - 1] === '{' || text[node.pos - 1] === '(';
  const sameLine = (ts.getTrailingCommentRanges(text, node.pos) ?? []).filter(
    (range) => opensBlock || !/[\r\n]/.test(text.slice(range.end, node.getStart())),
  );
  return [...sameLine, ...ownLines].findLast((range) => isDoc(text, range));
}

function trailingComment(node: ts.Node, text: string): ts.CommentRange | undefined {
  if (!ts.isPropertySignature(node) && !ts.isPropertyDeclaration(node)) return undefined;
  const beforeSemicolon = node.type && node.type.end < node.end ? ts.getTrailingCommentRanges(text, node.type.end) : [];
  const after = (ts.getTrailingCommentRanges(text, node.end) ?? []).filter((range) =>
    /^[ \t]*(?:[\r\n}]|\/\/|$)/.test(text.slice(range.end, range.end + 200)),
  );
  return [...(beforeSemicolon ?? []), ...after].find((range) => isDoc(text, range));
}
