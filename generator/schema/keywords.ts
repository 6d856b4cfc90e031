import { isObject, type Json } from '../../runtime/shared/json.js';
import { unquoted } from '../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../diagnostics/suggest.js';
import { describeValue, quoted } from '../diagnostics/wording.js';

interface Expectation {
  readonly holds: (value: Json) => boolean;
  readonly wanted: string;
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const TYPE_SYNONYMS = new Map([
  ['int', 'integer'],
  ['float', 'number'],
  ['double', 'number'],
  ['bool', 'boolean'],
  ['str', 'string'],
  ['text', 'string'],
  ['list', 'array'],
  ['map', 'object'],
  ['dict', 'object'],
]);

const isText = (value: Json): boolean => typeof value === 'string';
const isSet = (value: Json, isMember: (item: Json) => boolean): boolean =>
  Array.isArray(value) && value.every(isMember) && new Set(value).size === value.length;
const isTypeName = (value: Json): boolean => TYPES.includes(value as string);
const each = (keywords: string, wanted: string, holds: Expectation['holds']): [string, Expectation][] =>
  keywords.split(' ').map((keyword) => [keyword, { wanted, holds }]);

/** What 2020-12 demands of each keyword that holds data. Those that hold schemas are in walk.ts. */
const EXPECTATIONS: ReadonlyMap<string, Expectation> = new Map([
  ...each('title description format pattern contentEncoding contentMediaType', 'text', isText),
  ...each('$schema $id $ref $anchor $comment', 'text', isText),
  ...each('minimum maximum exclusiveMinimum exclusiveMaximum', 'a number', (value) => typeof value === 'number'),
  ...each('multipleOf', 'a number above 0', (value) => typeof value === 'number' && value > 0),
  ...each(
    'minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties',
    'a whole number from 0 up',
    (value) => Number.isInteger(value) && (value as number) >= 0,
  ),
  ...each('uniqueItems deprecated readOnly writeOnly', '`true` or `false`', (value) => typeof value === 'boolean'),
  ...each('examples', 'a list', Array.isArray),
  ...each('enum', 'a list that is not empty', (value) => Array.isArray(value) && value.length > 0),
  ...each('required', 'a list of distinct property names', (value) => isSet(value, isText)),
  ...each(
    'dependentRequired',
    'an object of lists of property names',
    (value) => isObject(value) && Object.values(value).every((names) => isSet(names, isText)),
  ),
  ...each(
    'type',
    `one of ${TYPES.join(', ')}, or a list of them`,
    (value) => isTypeName(value) || (isSet(value, isTypeName) && (value as Json[]).length > 0),
  ),
]);

const UNSUPPORTED = new Set(['$dynamicRef', '$dynamicAnchor', '$recursiveRef', '$recursiveAnchor', '$vocabulary']);

export interface KeywordProblem {
  readonly message: string;
  readonly hint: string;
}

export function keywordProblem(keyword: string, value: Json): KeywordProblem | undefined {
  if (UNSUPPORTED.has(keyword)) {
    return { message: `\`${keyword}\` is not supported by MCP clients.`, hint: 'Use `$ref` with `$defs`.' };
  }
  const expectation = EXPECTATIONS.get(keyword);
  if (expectation && !expectation.holds(value)) {
    return {
      message: `\`${keyword}\` must be ${expectation.wanted}, but it is ${describeValue(value)}.`,
      hint: knownFix(keyword, value) ?? `Write ${expectation.wanted}.`,
    };
  }
  return keyword === 'pattern' ? patternProblem(value as string) : undefined;
}

/** The value that was meant, where a keyword's own is refused and there is only one candidate. */
export function meantKeywordValue(keyword: string, value: Json): Json | undefined {
  const typeName = (name: Json): Json =>
    typeof name === 'string' ? (TYPE_SYNONYMS.get(name) ?? onlyNearest(name, TYPES) ?? name) : (name ?? 'null');
  const asList = keyword === 'required' && /^[^\s,]+$/.test(value as string) ? [value] : undefined;
  const meant =
    keyword !== 'type' ? (unquoted(value) ?? asList) : Array.isArray(value) ? value.map(typeName) : typeName(value);
  return meant !== undefined && EXPECTATIONS.get(keyword)?.holds(meant) ? meant : undefined;
}

/** The same for a schema, such as `string` for `{ type: string }`. */
export function meantSchema(value: Json): Json | undefined {
  const flag = unquoted(value);
  return typeof flag === 'boolean' ? flag : isTypeName(value) ? { type: value } : undefined;
}

/** For a key under `properties`, `patternProperties` and the like. */
export function keyProblem(keyword: string, key: string): KeywordProblem | undefined {
  if (/\p{Cs}/u.test(key))
    return { message: 'This name holds half of a surrogate pair.', hint: 'Write the whole character.' };
  return keyword === 'patternProperties' ? patternProblem(key) : undefined;
}

export function patternProblem(pattern: string): KeywordProblem | undefined {
  try {
    new RegExp(pattern, 'u');
    return undefined;
  } catch (error) {
    const reason = (error as Error).message.replace(/^.*: /s, '').toLowerCase();
    return {
      message: `The pattern ${quoted(pattern)} is not a valid regular expression: ${reason}.`,
      hint: 'Validators compile it with the `u` flag, under which only special characters may be escaped.',
    };
  }
}

function knownFix(keyword: string, value: Json): string | undefined {
  if (keyword === 'required' && typeof value === 'boolean') return "List the property in its parent's `required`.";
  if (keyword.startsWith('exclusive') && typeof value === 'boolean') {
    return 'Give the bound itself here, or declare draft-04 in `$schema`.';
  }
  if (keyword !== 'type') return undefined;
  const wrong = [value].flat().find((name) => !isTypeName(name));
  if (wrong === null) return 'Put `"null"` in quotes.';
  if (typeof wrong !== 'string') return undefined;
  return TYPE_SYNONYMS.has(wrong) ? `Did you mean \`${TYPE_SYNONYMS.get(wrong)}\`?` : didYouMean(wrong, TYPES);
}
