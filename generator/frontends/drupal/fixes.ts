// Edits to PHP files, in each file's own indentation and line endings.
import type { Edit, Fix } from '../../model/edits.js';
import type { Span } from '../../model/places.js';
import { indentAt, newlineOf } from '../../source/layout.js';
import type { Call, Expression } from './php/ast.js';
import { type Names, type PhpClass, shortName } from './php/declarations.js';
import { variableName } from './php/walk.js';

export type { Fix };

export const MARKUP = 'Drupal\\Core\\StringTranslation\\TranslatableMarkup';

export function safe(...edits: Edit[]): Fix {
  return { edits };
}

/** For edits after which the site serves a tool that it passed over in silence. */
export function turningOn(...edits: Edit[]): Fix {
  return { edits, isUnsafe: true };
}

export function replace(span: Span, text: string): Edit {
  return { span, text };
}

export function insert(file: string, offset: number, text: string): Edit {
  return replace({ file, start: offset, end: offset }, text);
}

/** Replaces a name where it is written out, with or without quotes. Undefined where a constant supplies it. */
export function respell(text: string, span: Span, written: string, meant: string): Edit | undefined {
  const source = text.slice(span.start, span.end);
  if (source.replace(/^(['"])(.*)\1$/, '$2') !== written) return undefined;
  const start = span.start + source.indexOf(written);
  return replace({ file: span.file, start, end: start + written.length }, meant);
}

/** `t('…')`, or a `TranslatableMarkup` without its `new`. */
export function translationFix({ what }: Call, names: Names): Fix | undefined {
  if (what.kind !== 'name' || !['t', 'TranslatableMarkup'].includes(shortName(what.name))) return undefined;
  return safe(replace(names.span(what), `new ${names.spell(MARKUP)}`));
}

/** A keyword such as `"$ref"`, where the whole string was taken for a variable. */
export function quotingFix([only, other]: readonly { expression: Expression }[], span: Span): Fix | undefined {
  const name = other ? undefined : variableName(only?.expression);
  return name && span.end - span.start === `"$${name}"`.length ? safe(replace(span, `'$${name}'`)) : undefined;
}

/** Keeps sorted imports sorted. Undefined for a file that has neither an import nor a plain `namespace` statement. */
export function addImport(text: string, { file, useGroups, start }: Names, name: string): Edit | undefined {
  const newline = newlineOf(text);
  const next = useGroups.find((group) => (group.name ?? group.items[0]?.name ?? '').toLowerCase() > name.toLowerCase());
  const neighbour = next ?? useGroups.at(-1);
  if (!neighbour) {
    const statement = start === undefined ? null : /^namespace\s+[^;{]+;/i.exec(text.slice(start));
    return statement ? insert(file, (start ?? 0) + statement[0].length, `${newline}${newline}use ${name};`) : undefined;
  }
  const { offset } = neighbour.loc.start;
  const separator = newline + indentAt(text, offset);
  if (next) return insert(file, offset, `use ${name};${separator}`);
  // A comment on the last import's line stays with it.
  const rest = /^[^;]*;(?:[ \t]*(?:\/\/|#(?!\[))[^\r\n]*)?/.exec(text.slice(offset))?.[0] ?? '';
  return insert(file, offset + rest.length, `${separator}use ${name};`);
}

/** Adds a method after a class's last member. `method` is indented by two spaces a level. */
export function addMethod(text: string, { node, names }: PhpClass, method: string): Edit {
  const newline = newlineOf(text);
  const outer = indentAt(text, node.name.loc.start.offset);
  const [first] = node.body;
  const inner = first ? indentAt(text, first.loc.start.offset) : '';
  const step = inner.slice(outer.length) || (/^(\t| {2,4})[^\s*]/m.exec(text)?.[1] ?? '  ');
  const lines = method
    .split('\n')
    .map((line) => outer + step + line.replace(/^( {2})+/, (pad) => step.repeat(pad.length / 2)));
  const brace = node.loc.end.offset - 1;
  const end = text.slice(0, brace).trimEnd().length;
  const closing = /[\r\n]/.test(text.slice(end, brace)) ? '' : newline + outer;
  return insert(names.file, end, newline + newline + lines.join(newline) + closing);
}
