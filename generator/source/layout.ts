// How a file is laid out, so that an edit can match it.

export function newlineOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

/** What stands on the line before `offset`. */
export function lineBefore(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && !'\r\n'.includes(text.charAt(start - 1))) start--;
  return text.slice(start, offset);
}

/** What stands on the line from `offset` on. */
export function lineAfter(text: string, offset: number): string {
  return /^[^\r\n]*/.exec(text.slice(offset))?.[0] ?? '';
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? '';
}
