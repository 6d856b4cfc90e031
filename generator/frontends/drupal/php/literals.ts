// Literals are decoded from their source text, because php-parser gets byte escapes and heredocs wrong.
import { integerOrFloat } from './values.js';

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', v: '\v', e: '\x1b', f: '\f' };
const HEREDOC = /^b?<<<[ \t]*(["']?)([^\s"']+)\1\n(?:([\s\S]*?)\n)??([ \t]*)\2(?![\w\x80-\uffff])/i;

/** Undefined for a malformed number, such as `09`. */
export function decodeNumber(raw: string): bigint | number | undefined {
  const digits = raw.replaceAll('_', '').replace(/^0(?=\d+$)/, '0o');
  if (/^(\d+|0x[\da-f]+|0b[01]+|0o[0-7]+)$/i.test(digits)) return integerOrFloat(BigInt(digits));
  return Number.isNaN(Number(digits)) ? undefined : Number(digits);
}

/** A quoted string, heredoc or nowdoc without variables; undefined if it is malformed or its bytes are not UTF-8. */
export function decodeString(written: string): string | undefined {
  // A checkout's line endings must not change the output.
  const raw = written.replaceAll('\r\n', '\n');
  const quoted = /^b?(["'])([\s\S]*)\1$/i.exec(raw);
  if (quoted) {
    const [, quote, body = ''] = quoted;
    return quote === "'" ? body.replace(/\\([\\'])/g, '$1') : decodeEscapes(body, '\\$"');
  }
  const heredoc = HEREDOC.exec(raw);
  if (!heredoc) return undefined;
  const [, quote, , body = '', indent = ''] = heredoc;
  const lines = body.split('\n').map((line) => line.slice(indent.length));
  return quote === "'" ? lines.join('\n') : decodeEscapes(lines.join('\n'), '\\$');
}

function decodeEscapes(text: string, selfEscaping: string): string | undefined {
  const asBytes = (characters: string): string => Buffer.from(characters).toString('latin1');
  const replace = (whole: string, octal?: string, hex?: string, codePoint?: string, other = ''): string => {
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8) & 0xff);
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    if (codePoint) return asBytes(String.fromCodePoint(Number.parseInt(codePoint, 16)));
    return ESCAPES[other] ?? (selfEscaping.includes(other) ? other : whole);
  };
  try {
    const bytes = asBytes(text).replace(/\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|u\{([\da-fA-F]+)\}|(.))/g, replace);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(Buffer.from(bytes, 'latin1'));
  } catch {
    return undefined;
  }
}
