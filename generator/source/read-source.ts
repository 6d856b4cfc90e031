import { isUtf8 } from 'node:buffer';
import type { Finding, Report } from '../diagnostics/finding.js';
import { MAX_SOURCE_BYTES } from '../model/limits.js';
import type { Span } from '../model/places.js';
import type { Workspace } from './workspace.js';

/** The text of a file that the user wrote, or undefined once the reason why it cannot be used has been reported. */
export function readSource(
  workspace: Workspace,
  file: string,
  report: Report,
  maxBytes = MAX_SOURCE_BYTES,
): string | undefined {
  const span = { file, start: 0, end: 0 };
  const text = workspace.read(file);
  if (text === undefined) {
    report({ code: 'syntax-error', message: 'This file cannot be read.', hint: 'Check its permissions.', span });
  } else if (Buffer.byteLength(text) > maxBytes) {
    report({
      code: 'limit-exceeded',
      message: `This file is over the limit of ${maxBytes / 2 ** 20} MB for a source file.`,
      span,
    });
  } else if (/^\ufffd\ufffd|^.?\0/s.test(text)) {
    report(notUtf8(span));
  } else {
    return text;
  }
  return undefined;
}

/** Decoding turns each byte that is not UTF-8 into U+FFFD, which must not reach a model as if it were the text. */
export function notUtf8(span: Span): Finding {
  return { code: 'syntax-error', message: 'This is not UTF-8 text.', hint: 'Save it as UTF-8.', span };
}

/** For files that may hold U+FFFD on purpose, where only the bytes can tell of another encoding. */
export function encodingFault(file: string, text: string, readBytes: () => Buffer | undefined): Finding | undefined {
  const start = text.indexOf('\ufffd');
  const bytes = start >= 0 && readBytes();
  return bytes && !isUtf8(bytes) ? notUtf8({ file, start, end: start + 1 }) : undefined;
}
