// The part of RFC 6570 in which a URI gives back the values that made it: `{name}`, one `{+path}`, and `{?a,b}`.
import type { UriMatcher } from '../../runtime/shared/registry-kinds.js';
import { quoted } from '../diagnostics/wording.js';

export interface UriVariable {
  readonly name: string;
  /** The characters that its value cannot hold unless they are percent-encoded. */
  readonly stops: string;
  readonly isPath: boolean;
}

export interface UriTemplate {
  /** Text and variables by turns, beginning and ending with text, which may be empty. */
  readonly parts: readonly (string | UriVariable)[];
  readonly query: readonly string[];
}

export interface UriProblem {
  readonly message: string;
  readonly hint: string;
  /** The whole template, where it can have only one meaning. */
  readonly corrected?: string;
}

// Comparing two templates can take as many steps as the product of their lengths.
const MAX_TEMPLATE_LENGTH = 1000;
const EXPRESSION = /(\{[^{}]*\})/;
const NAME = /^(?!__proto__$)\w+(\.\w+)*$/;
const FORBIDDEN = /[^\w\-.~:/?#[\]@!$&'()*+,;=%]|%(?![\da-f]{2})/iu;
/** Clients percent-encode these inside a `{name}`, so they can mark where one ends. */
const SEPARATOR = /[/?#:@$&+,;=[\]]/;
const SYNTAX = 'Write `{name}` for one segment, `{+name}` for several, and `{?a,b}` at the end for a query.';

export function parseUriTemplate(uri: string): UriTemplate | UriProblem {
  const pieces = uri.split(EXPRESSION);
  const problem = textProblem(uri, pieces);
  if (problem) return problem;
  const query = takeQuery(pieces);
  const texts = pieces.filter((_, index) => index % 2 === 0);
  const expressions = pieces.filter((_, index) => index % 2 === 1);
  const unknown = expressions.find((expression) => !NAME.test(nameIn(expression)));
  if (unknown) return expressionProblem(unknown);
  const names = [...expressions.map(nameIn), ...query];
  const misnamed = query.find((name) => !NAME.test(name));
  if (misnamed !== undefined) return expressionProblem(`{${misnamed}}`);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) return { message: `The variable ${quoted(repeated)} occurs twice.`, hint: 'Give each its own name.' };
  if (query.length > 0 && texts.some((text) => /[?#]/.test(text))) {
    return { message: 'A URI with `{?…}` cannot have another `?` or a `#`.', hint: 'Put every parameter in `{?a,b}`.' };
  }
  const [first, second] = expressions.filter(isPath);
  if (first && second) {
    const message = `Both ${quoted(first)} and ${quoted(second)} may hold any character, so the server could not tell where one ends.`;
    return { message, hint: 'Keep the `+` on only one of them.' };
  }
  const separators = texts.slice(1, -1).map((text) => (/[/?#]/.exec(text) ?? SEPARATOR.exec(text))?.[0]);
  const joined = separators.indexOf(undefined);
  if (joined >= 0) {
    const [before = '', after = ''] = expressions.slice(joined);
    const message = `The server could not tell where ${quoted(before)} ends and ${quoted(after)} begins.`;
    const hint =
      'A value may itself hold `.`, `-` or `_`. Use one variable, such as `{file}` or `{date}`, and split it in the ' +
      'handler, or put `/`, `:`, `,` or `@` between them.';
    return { message, hint };
  }
  const stops = [...new Set(['/', '?', '#', ...separators])].join('');
  const variable = (expression: string): UriVariable => ({
    name: nameIn(expression),
    stops: !isPath(expression) ? stops : query.length > 0 ? '?' : '',
    isPath: isPath(expression),
  });
  return { parts: pieces.map((piece, index) => (index % 2 === 0 ? piece : variable(piece))), query };
}

export function variablesOf({ parts }: UriTemplate): UriVariable[] {
  return parts.filter((part) => typeof part !== 'string');
}

/**
 * Undefined for a fixed URI. The text between two variables holds a character that no `{name}` matches, and there is at
 * most one `{+path}`. So a URI splits in only one way, and the pattern takes time in proportion to its length.
 */
export function matcherOf(template: UriTemplate): UriMatcher | undefined {
  const { parts, query } = template;
  if (parts.length === 1 && query.length === 0) return undefined;
  const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const source = parts.map((part) =>
    typeof part === 'string' ? escaped(part) : `([^${part.stops.replace(/[[\]]/g, '\\$&')}]+)`,
  );
  return {
    prefix: parts[0] as string,
    pattern: `^${source.join('')}$`,
    groups: variablesOf(template).map(({ name }) => name),
    query: query.length > 0 ? query : undefined,
  };
}

const isPath = (expression: string): boolean => expression.startsWith('{+');
const nameIn = (expression: string): string => expression.slice(isPath(expression) ? 2 : 1, -1);

/** Removes a closing `{?a,b}{&c}` from the pieces, and returns its names. */
function takeQuery(pieces: string[]): string[] {
  const start = pieces.findIndex((piece) => piece.startsWith('{?'));
  if (start < 0 || !pieces.slice(start + 1).every((piece) => piece === '' || piece.startsWith('{&'))) return [];
  return pieces.splice(start).flatMap((piece) => (piece ? piece.slice(2, -1).split(',') : []));
}

function textProblem(uri: string, pieces: readonly string[]): UriProblem | undefined {
  if (pieces.length > 1 && uri.length > MAX_TEMPLATE_LENGTH) {
    return { message: 'This template is past the limit of 1,000 characters.', hint: 'Shorten it.' };
  }
  if (!/^[a-z][a-z\d+.-]*:./is.test(uri)) {
    return {
      message: `${quoted(uri)} does not start with a scheme and a name.`,
      hint: 'Write it like `docs://pages/intro`.',
    };
  }
  const texts = pieces.filter((_, index) => index % 2 === 0);
  if (texts.some((text) => /[{}]/.test(text))) {
    return { message: `The braces in ${quoted(uri)} do not pair up.`, hint: SYNTAX };
  }
  const character = texts.map((text) => FORBIDDEN.exec(text)?.[0]).find((found) => found);
  if (!character) return undefined;
  const encode = (text: string): string =>
    text.replace(new RegExp(FORBIDDEN, 'giu'), (found) =>
      Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&'),
    );
  const encoded = pieces.map((piece, index) => (index % 2 === 0 ? encode(piece) : piece)).join('');
  // A backslash or a space at an end is more likely a slip than a part of the name.
  const isMeant = !/\\|\s$|\p{C}/u.test(uri);
  return {
    message: `A URI cannot hold ${character === ' ' ? 'a space' : quoted(character)}.`,
    hint: `Remove it, or percent-encode it: ${quoted(encoded)}.`,
    corrected: isMeant ? encoded : undefined,
  };
}

function expressionProblem(expression: string): UriProblem {
  const [, operator = '', list = '', modifier] = /^\{([+#./;?&]?)(.*?)(\*|:\d+)?\}$/s.exec(expression) ?? [];
  if (/[?&]/.test(operator)) {
    return { message: `${quoted(expression)} is not part of a query at the end of the URI.`, hint: SYNTAX };
  }
  const names = list.split(',');
  if (!names.every((name) => NAME.test(name))) {
    return {
      message: `${quoted(expression)} does not name a variable.`,
      hint: 'A name has only letters, digits and `_`.',
    };
  }
  const plain = names.map((name) => `${operator === ';' ? `${name}=` : ''}{${modifier === '*' ? '+' : ''}${name}}`);
  const lead = operator === '+' ? '' : operator;
  const meant = lead + plain.join(/[./;]/.test(operator) ? operator : ',');
  return {
    message: `${quoted(expression)} is a form of variable that is not supported.`,
    hint: `Write ${quoted(meant)}.`,
  };
}
