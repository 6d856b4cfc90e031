import type { Document, Node, Scalar, YAMLError } from 'yaml';
import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { type Finding, Refusal, type Report, unlessRefused } from '../diagnostics/finding.js';
import { reportInexact } from '../diagnostics/inexact.js';
import { MAX_NESTING } from '../model/limits.js';
import { type Place, placeOf, type Span, setMember } from '../model/places.js';
import { notUtf8, readSource } from './read-source.js';
import type { Workspace } from './workspace.js';
import { yaml } from './yaml.js';

// A schema level takes two levels of data, and a manifest wraps it in a few more.
const MAX_DEPTH = MAX_NESTING * 2 + 16;
// A source file is too small to hold this many values, unless aliases multiply them.
const MAX_VALUES = 1_000_000;
// A bound such as that of a 64-bit integer does its job when rounded, and an example is never used.
const MAY_BE_ROUNDED = /^(minimum|maximum|exclusiveM(in|ax)imum|examples?)$/;

interface DataDocument {
  readonly value: Json;
  readonly span: Span;
}

/** The documents of a YAML or JSON file, with places; undefined once the reason why there are none has been reported. */
export function readDataFile(workspace: Workspace, file: string, report: Report): DataDocument[] | undefined {
  const written = readSource(workspace, file, report);
  if (written === undefined) return undefined;
  const isJson = file.endsWith('.json');
  // The parser knows no line that ends in a lone carriage return.
  const lines = written.replace(/\r(?!\n)/g, '\n');
  const text = isJson ? blankJsonExtras(lines) : lines;
  const documents = yaml().parseAllDocuments(text, { prettyErrors: false, uniqueKeys: false, logLevel: 'silent' });
  // Later errors in a document are mostly echoes of its first.
  const errors = documents.flatMap((document) => document.errors.slice(0, 1));
  for (const error of errors) report(syntaxFinding(error, file, text));
  if (errors.length > 0) return undefined;
  return unlessRefused(() => documents.flatMap((each) => new Converter(file, each, report).convertRoot()), report);
}

/** JSON is YAML, but for comments and tab indents. Spaces in their stead keep every offset. */
export function blankJsonExtras(text: string): string {
  // A string ends at a quote that is not escaped, or with its line. A loop over its parts would overflow the stack.
  return text.replace(/"[^\n]*?(?:(?<!\\)(?:\\\\)*"|(?![^\n]))|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\t/g, (match) =>
    match.startsWith('"') ? match : match.replace(/[^\r\n]/g, ' '),
  );
}

function syntaxFinding(error: YAMLError, file: string, text: string): Finding {
  const isJson = file.endsWith('.json');
  const span = { file, start: error.pos[0], end: error.pos[1] };
  if (error.code === 'RESOURCE_EXHAUSTION') return tooDeep(span);
  const hints: Partial<Record<YAMLError['code'], string>> = {
    TAB_AS_INDENT: 'Indent with spaces.',
    BLOCK_AS_IMPLICIT_KEY: 'Put a value that holds `: ` in quotes.',
    BAD_SCALAR_START: 'Put the value in quotes.',
  };
  const message = `This is not valid ${isJson ? 'JSON' : 'YAML'}: ${error.message.replace(/\.$/, '')}.`;
  return {
    code: 'syntax-error',
    message,
    hint: pasteFix(text, span) ?? (isJson ? undefined : hints[error.code]),
    span,
  };
}

/** What text copied from a page or a chat brings with it. */
export function pasteFix(text: string, { start, end }: Pick<Span, 'start' | 'end'>): string | undefined {
  if (/^\s*```/.test(text)) return 'Remove the Markdown fence: the lines of backticks.';
  return text.slice(start, end).includes('\u00a0')
    ? 'Replace the no-break space (U+00A0) with a plain one.'
    : undefined;
}

function tooDeep(span: Span): Finding {
  return { code: 'limit-exceeded', message: `This value is past the limit of ${MAX_NESTING} levels of nesting.`, span };
}

/** The library's own `resolve` walks the whole document for each alias. */
function aliasTargets(document: Document): Map<Node, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Node, Node | undefined>();
  yaml().visit(document, {
    Node(_key, node) {
      if (yaml().isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

class Converter {
  #values = 0;
  #targets: ReadonlyMap<Node, Node | undefined> | undefined;

  constructor(
    private readonly file: string,
    private readonly document: Document,
    private readonly report: Report,
  ) {}

  convertRoot(): DataDocument[] {
    const root = this.document.contents;
    if (!root || (yaml().isScalar(root) && root.value === null)) return [];
    return [{ value: this.#convert(root, 0), span: this.#span(root) }];
  }

  #convert(node: Node | null, depth: number, under = ''): Json {
    if (!node) return null;
    const span = this.#span(node);
    if (depth > MAX_DEPTH) throw new Refusal(tooDeep(span));
    if (++this.#values > MAX_VALUES) {
      const message = 'The aliases in this file expand past the limit of 1,000,000 values.';
      throw new Refusal({ code: 'limit-exceeded', message, span });
    }
    if (yaml().isAlias(node)) {
      this.#targets ??= aliasTargets(this.document);
      const target = this.#targets.get(node);
      if (target) return this.#convert(target, depth, under);
      const message = `No anchor \`&${node.source}\` comes before this alias.`;
      throw new Refusal({ code: 'syntax-error', message, hint: 'If it is text, put it in quotes.', span });
    }
    if (yaml().isSeq<Node>(node)) {
      const list: Json[] = [];
      for (const item of node.items) {
        setMember(list, list.length, this.#convert(item, depth + 1, under), { value: this.#span(item) });
      }
      return list;
    }
    if (yaml().isMap<Node | null, Node | null>(node)) {
      const object: JsonObject = {};
      const merged: Json[] = [];
      for (const { key, value } of node.items) {
        const converted = this.#convert(value, depth + 1, yaml().isScalar(key) ? String(key.value) : '');
        const keySpan = this.#span(key ?? node);
        const hasText = value?.range && value.range[1] > value.range[0];
        if (yaml().isScalar(key) && key.type === 'PLAIN' && key.source === '<<') merged.push(...[converted].flat());
        else this.#addMember(object, key, converted, { key: keySpan, value: hasText ? this.#span(value) : keySpan });
      }
      for (const defaults of merged.filter(isObject)) {
        for (const [name, value] of Object.entries(defaults)) {
          if (!Object.hasOwn(object, name)) setMember(object, name, value, placeOf(defaults, name));
        }
      }
      return object;
    }
    const value = (node as { value?: unknown }).value ?? null;
    if (typeof value === 'string' && value.includes('\ufffd')) this.report(notUtf8(span));
    if (typeof value === 'number' && !MAY_BE_ROUNDED.test(under))
      reportInexact((node as Scalar).source ?? '', span, this.report);
    if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) {
      return value as Json;
    }
    throw new Refusal({
      code: 'syntax-error',
      message: 'JSON cannot carry this value.',
      hint: 'Put it in quotes.',
      span,
    });
  }

  #addMember(object: JsonObject, key: Node | null, value: Json, place: Required<Place>): void {
    if (!yaml().isScalar(key)) {
      const hint = 'If it is text with braces or brackets, put it in quotes.';
      throw new Refusal({ code: 'syntax-error', message: 'A key must be plain text.', hint, span: place.key });
    }
    // The text as written, so that `1.0` and `007` stay what they look like.
    const name = key.source ?? String(key.value);
    const earlier = placeOf(object, name)?.key;
    if (!earlier) {
      setMember(object, name, value, place);
      return;
    }
    this.report({
      code: 'syntax-error',
      message: `The key \`${name}\` is given twice.`,
      hint: 'Remove one of them.',
      span: place.key,
      related: [{ message: 'first given here', span: earlier }],
    });
  }

  #span(node: Node): Span {
    const [start, end] = node.range ?? [0, 0];
    return { file: this.file, start, end };
  }
}
