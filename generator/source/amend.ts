// Puts an amendment into the syntax of its file. Each one first confirms that the text is what the phase took it for.

import { isObject, type Json } from '../../runtime/shared/json.js';
import { findInvisible } from '../diagnostics/invisible.js';
import { attempt } from '../helpers.js';
import type { Amendment, Edit } from '../model/edits.js';
import type { Span } from '../model/places.js';
import { lineAfter, lineBefore, newlineOf } from './layout.js';
import type { Workspace } from './workspace.js';
import { yaml } from './yaml.js';

type Syntax = 'yaml' | 'json' | 'php' | 'script';
type Of<Kind> = Extract<Amendment, { kind: Kind }>;

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const QUOTED = /^(['"`])(.*)\1$/s;

/** Undefined unless every one of them can be made. */
export function editsFor(amendments: readonly Amendment[], workspace: Workspace): Edit[] | undefined {
  const edits = amendments.map((amendment) => {
    const { file } = amendment.kind === 'add' ? amendment.place.value : amendment.span;
    const source = new Source(file, workspace.read(file) ?? '');
    if (amendment.kind === 'key') return source.rename(amendment);
    if (amendment.kind === 'value') return source.change(amendment);
    return amendment.kind === 'add' ? source.add(amendment) : source.reveal(amendment);
  });
  return edits.every((each) => each !== undefined) ? edits.flat() : undefined;
}

class Source {
  readonly #syntax: Syntax;

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {
    this.#syntax = (/\.(yaml|json|php)$/.exec(file.replace(/\.yml$/, '.yaml'))?.[1] as Syntax | undefined) ?? 'script';
  }

  rename({ span, from, to }: Of<'key'>): Edit[] | undefined {
    const written = this.#slice(span);
    const [, quote, name = written] = QUOTED.exec(written) ?? [];
    const next = /\S/.exec(this.text.slice(span.end))?.[0] ?? '';
    if (name !== from || this.#isShared(span)) return undefined;
    if (this.#syntax !== 'script') return [{ span, text: quote ? this.#quote(to, quote) : this.#key(to) }];
    const isShorthand = !quote && ',}'.includes(next);
    // A library's call, such as Zod's `.max(…)`, may stand for a key.
    if (/\.\s*$/.test(lineBefore(this.text, span.start)) || !(isShorthand || ':(<'.includes(next))) return undefined;
    return [{ span, text: quote ? this.#quote(to, quote) : this.#key(to) + (isShorthand ? `: ${from}` : '') }];
  }

  change({ span, from, to }: Of<'value'>): Edit[] | undefined {
    const written = this.#slice(span);
    const [, quote, inner] = QUOTED.exec(written) ?? [];
    if (this.#isShared(span) || /[\r\n]/.test(written)) return undefined;
    const isCode = this.#syntax === 'script' || this.#syntax === 'php';
    const isLiteral =
      isCode && typeof from === 'string'
        ? inner === from
        : JSON.stringify(attempt(() => yaml().parse(written, { logLevel: 'error' }))) === JSON.stringify(from);
    if (!isLiteral || (this.#syntax === 'php' && isObject(to))) return undefined;
    if (typeof to !== 'string') return [{ span, text: this.#render(to, quote) }];
    // Only quotes are added, so that the version `1.10` keeps its digits and no edit repeats a secret.
    if (from !== null && to === String(from)) {
      const text = this.#quote('').charAt(0);
      return [span.start, span.end].map((offset) => ({ span: { ...span, start: offset, end: offset }, text }));
    }
    return [{ span, text: quote ? this.#quote(to, quote) : this.#render(to) }];
  }

  add({ place: { key: keySpan, value }, after, key, to }: Of<'add'>): Edit[] | undefined {
    if (!keySpan || keySpan.file !== value.file || this.#syntax === 'php') return undefined;
    const [, quote, name = this.#slice(keySpan)] = QUOTED.exec(this.#slice(keySpan)) ?? [];
    const isSimple = /^\s*:\s*$/.test(this.text.slice(keySpan.end, value.start)) && !/[\r\n]/.test(this.#slice(value));
    if (name !== after || !isSimple) return undefined;
    const member = `${quote ? this.#quote(key, quote) : this.#key(key)}: ${this.#render(to)}`;
    const insert = (offset: number, text: string): Edit => ({ span: { ...value, start: offset, end: offset }, text });
    const [before, rest] = [lineBefore(this.text, keySpan.start), lineAfter(this.text, value.end)];
    const ownLine = newlineOf(this.text) + before.replace(/\S/g, ' ') + member;
    const next = /^(?:\s|\/\/.*|#.*|\/\*[\s\S]*?\*\/)*(.?)/.exec(this.text.slice(value.end))?.[1];
    if (next !== ',' && next !== '}') {
      return this.#syntax === 'yaml' && /^[\s-]*$/.test(before)
        ? [insert(value.end + rest.length, ownLine)]
        : undefined;
    }
    const ending = before.trim() ? null : /^\s*(,?)\s*(?:(?:\/\/|#).*)?$/.exec(rest);
    if (!ending) return [insert(value.end, `, ${member}`)];
    // A comment at the end of the line stays with its own member.
    if (ending[1]) return [insert(value.end + rest.length, `${ownLine},`)];
    return [{ span: { ...value, start: value.end, end: value.end + rest.length }, text: `,${rest}${ownLine}` }];
  }

  reveal({ span, count }: Of<'reveal'>): Edit[] | undefined {
    const found = [...findInvisible(this.#slice(span))];
    if (found.length !== count) return undefined;
    return found.map(([offset, character]) => ({
      span: { file: this.file, start: span.start + offset, end: span.start + offset + character.length },
      // A separator keeps two words apart.
      text: /[\p{Zl}\p{Zp}\v\f\x85]/u.test(character) ? ' ' : '',
    }));
  }

  #slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** An anchor lends the value to other places, and a tag overrules its type. */
  #isShared(span: Span): boolean {
    return this.#syntax === 'yaml' && /(^|[\s,[{])[&!]\S*\s+$/.test(lineBefore(this.text, span.start));
  }

  #key(name: string): string {
    return this.#syntax === 'script' && IDENTIFIER.test(name) ? name : this.#render(name);
  }

  #render(value: Json, quote?: string): string {
    if (Array.isArray(value)) return `[${value.map((item) => this.#render(item, quote)).join(', ')}]`;
    if (isObject(value)) {
      const members = Object.entries(value).map(([key, member]) => `${this.#key(key)}: ${this.#render(member, quote)}`);
      return members.length > 0 ? `{ ${members.join(', ')} }` : '{}';
    }
    if (typeof value !== 'string') return this.#syntax === 'php' ? String(value).toUpperCase() : String(value);
    const isPlain =
      this.#syntax === 'yaml' && !quote && /^[\w$./][\w$./#-]*$/.test(value) && yaml().parse(value) === value;
    return isPlain ? value : this.#quote(value, quote);
  }

  /** In the given quotes, or else the usual ones. Text that needs escapes gets those that can hold them. */
  #quote(value: string, quote = this.#syntax === 'script' ? "'" : '"'): string {
    if (this.#syntax === 'php' && (quote !== '"' || /["\\$]/.test(value)))
      return `'${value.replace(/['\\]/g, '\\$&')}'`;
    const needsEscapes = /['"`\\\p{Cc}]/u.test(value) || (quote === '`' && value.includes('${'));
    return needsEscapes ? JSON.stringify(value) : quote + value + quote;
  }
}
