import type { Finding } from '../../../diagnostics/finding.js';
import { attempt } from '../../../helpers.js';
import { requireDependency } from '../../../package-files.js';
import { replace, safe } from '../fixes.js';
import type { Expression, Statement } from './ast.js';

/** The internals that are adjusted below, which is why php-parser's version is pinned. */
interface Engine {
  readonly tokens: { readonly names: Record<string, number> };
  readonly lexer: {
    readonly offset: number;
    readonly yylloc?: { readonly first_offset: number };
    readonly castKeywords: Record<string, number | undefined>;
    popState(): void;
    matchST_ATTRIBUTE(): unknown;
    input(): string;
  };
  readonly parser: { readonly token: number | string; next(): void; read_promoted(): unknown };
  readonly ast: { resolvePrecedence(node: Expression, parser: unknown): Expression };
  parseCode(text: string): { children: Statement[]; comments?: { offset: number; value: string }[] };
}

interface Library {
  new (options: object): Engine;
  readonly AST: { readonly precedence: Record<string, number> };
}

// More reads past the end than any unclosed construct needs to unwind.
const MAX_READS_PAST_END = 10_000;

let library: Library | undefined;

function loadLibrary(): Library {
  const loaded: Library = requireDependency('php-parser');
  // PHP 8 moved `.` below the shifts.
  loaded.AST.precedence['.'] = (loaded.AST.precedence['<<'] as number) - 0.5;
  return loaded;
}

function createEngine(options: { extractDoc?: boolean } = {}): Engine {
  library ??= loadLibrary();
  const engine = new library({ parser: { version: '8.5', ...options }, ast: { withPositions: true } });
  const { lexer, parser, ast, tokens } = engine;
  // Its lexer for attributes lacks `?`, `#` and `.5`. The one for ordinary code reads them correctly.
  lexer.matchST_ATTRIBUTE = (): boolean => {
    lexer.popState();
    return false;
  };
  // PHP 8.5's `(void)` and `final` promoted properties, neither of which changes a value.
  lexer.castKeywords.void = tokens.names.T_UNSET_CAST;
  const readModifiers = parser.read_promoted.bind(parser);
  parser.read_promoted = (): unknown => {
    if (parser.token === tokens.names.T_FINAL) parser.next();
    const modifiers = readModifiers();
    if (parser.token === tokens.names.T_FINAL) parser.next();
    return modifiers;
  };
  const resolvePrecedence = ast.resolvePrecedence.bind(ast);
  ast.resolvePrecedence = (node, owner): Expression => liftWordOperators(resolvePrecedence(node, owner));
  // Some of its loops wait for a closing character and never test for the end of the file.
  const readCharacter = lexer.input.bind(lexer);
  let readsPastEnd = 0;
  lexer.input = (): string => {
    const character = readCharacter();
    if (!character && ++readsPastEnd > MAX_READS_PAST_END) throw new SyntaxError('unexpected end of file');
    return character;
  };
  return engine;
}

/** `a ? b : c or d` is `(a ? b : c) or d`, which php-parser has the other way round. */
function liftWordOperators(node: Expression): Expression {
  if (node.kind !== 'retif' || node.falseExpr?.kind !== 'bin') return node;
  const last = node.falseExpr;
  if ('parenthesizedExpression' in last || !['and', 'or', 'xor'].includes(last.type)) return node;
  return { ...last, loc: node.loc, left: liftWordOperators({ ...node, falseExpr: last.left }) };
}

/** A file's statements, or the reason why it has none. */
export function parsePhp(file: string, text: string): Statement[] | Finding {
  const engine = createEngine();
  try {
    const statements = engine.parseCode(text).children;
    return textBeforeNamespace(file, text, statements) ?? codeBeforeNamespace(file, statements) ?? statements;
  } catch (error) {
    const end = Math.min(engine.lexer.offset, text.length);
    const span = { file, start: Math.min(engine.lexer.yylloc?.first_offset ?? 0, end), end };
    if (error instanceof RangeError) {
      return { code: 'limit-exceeded', message: 'This code is nested too deeply to be read.', span };
    }
    return { code: 'syntax-error', message: `This is not valid PHP${describeError(error)}.`, span };
  }
}

/** php-parser accepts this, and PHP does not. A blank line is enough. */
function textBeforeNamespace(file: string, text: string, statements: readonly Statement[]): Finding | undefined {
  if (statements[0]?.kind !== 'inline' || !statements.some(({ kind }) => kind === 'namespace')) return undefined;
  const span = { file, start: 0, end: text.indexOf('<?') };
  return {
    code: 'syntax-error',
    message: 'PHP refuses a file with a namespace that has anything before `<?php`, even white space.',
    hint: 'Start the file with `<?php`.',
    span,
    ...(!text.slice(0, span.end).trim() && safe(replace(span, ''))),
  };
}

function codeBeforeNamespace(file: string, statements: readonly Statement[]): Finding | undefined {
  const first = statements.find(({ kind }) => kind !== 'declare' && kind !== 'noop');
  if (!first || first.kind === 'namespace' || !statements.some(({ kind }) => kind === 'namespace')) return undefined;
  const span = { file, start: first.loc.start.offset, end: first.loc.end.offset };
  const message = 'PHP allows only `declare` before the namespace.';
  return { code: 'syntax-error', message, hint: 'Correct this statement, or move it below the namespace.', span };
}

function describeError(error: unknown): string {
  if (!(error instanceof SyntaxError)) return '';
  const cause = error.message.replace(/^Parse Error ?: (syntax error,? ?)?| \(T_\w+\)|\.? on line \d+$/g, '');
  return cause ? `: ${cause.replace(/\s+/g, ' ')}` : '';
}

/** None if the file does not parse. */
export function phpComments(text: string): [start: number, end: number][] {
  const comments = attempt(() => createEngine({ extractDoc: true }).parseCode(text).comments) ?? [];
  return comments.map(({ offset, value }) => [offset, offset + value.trimEnd().length]);
}
