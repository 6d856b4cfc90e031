import { isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Report } from '../../../diagnostics/finding.js';
import { reportInexact } from '../../../diagnostics/inexact.js';
import { oneOf, quoted } from '../../../diagnostics/wording.js';
import { mergeMembers, placeOf, setMember } from '../../../model/places.js';
import type { DocComment, DocTag } from './doc-comments.js';

const constraining = (type: string, names: string): [string, string][] => names.split(' ').map((name) => [name, type]);

/** The tags that constrain a value, with the JSON type that each applies to. */
const CONSTRAINTS = new Map([
  ...constraining('number', 'integer minimum maximum exclusiveMinimum exclusiveMaximum multipleOf'),
  ...constraining('string', 'minLength maxLength pattern format'),
  ...constraining('array', 'minItems maxItems uniqueItems'),
  ...constraining('object', 'minProperties maxProperties'),
]);

export const CONSTRAINT_TAGS: readonly string[] = [...CONSTRAINTS.keys()];

export const TAG_NAMES: readonly string[] = [
  ...CONSTRAINT_TAGS,
  ...'default defaultValue example title description deprecated'.split(' '),
];

/** A copy of `schema` with the comment's description and tags. */
export function withDocComment(schema: JsonObject, comment: DocComment | undefined, report: Report): JsonObject {
  if (!comment) return schema;
  let documented = mergeMembers(schema);
  if (comment.text) setMember(documented, 'description', comment.text, { value: comment.span });
  for (const tag of comment.tags) {
    const type = CONSTRAINTS.get(tag.name);
    if (/^default/.test(tag.name) && schema.type !== 'string') reportInexact(tag.text, tag.span, report);
    if (!type) annotate(documented, tag);
    else documented = constrain(documented, tag, type, report);
  }
  return documented;
}

function annotate(schema: JsonObject, { name, text, span }: DocTag): void {
  const set = (keyword: string, value: Json): void => setMember(schema, keyword, value, { value: span });
  if (name === 'default' || name === 'defaultValue') set('default', literal(text, schema));
  else if (name === 'example')
    set('examples', [...((schema.examples as Json[] | undefined) ?? []), literal(text, schema)]);
  else if (name === 'deprecated') set(name, true);
  else if (name === 'title' || name === 'description') set(name, text);
}

/** JSON if it reads as JSON, and else text, so that `@default 3` and `@default metric` both work. */
function literal(written: string, schema: JsonObject): Json {
  // Words after a quoted value are a remark on it.
  const [, code, quotation] = /^(?:`([^`]*)`|("(?:[^"\\]|\\.)*"|'[^']*'))(?=\.?(?:\s|$))/.exec(written) ?? [];
  const text = code ?? quotation ?? written;
  try {
    const value: Json = JSON.parse(text);
    return schema.type === 'string' && typeof value !== 'string' ? text : value;
  } catch {
    return /^'(.*)'$/s.exec(text)?.[1] ?? text;
  }
}

function constrain(schema: JsonObject, tag: DocTag, type: string, report: Report): JsonObject {
  const refuse = (message: string, hint: string): JsonObject => {
    report({ code: 'schema-invalid', message, hint, span: tag.span });
    return schema;
  };
  const value = constraintValue(tag);
  if (value === undefined) {
    const wanted =
      tag.name === 'integer' ? 'no value' : tag.name === 'uniqueItems' ? oneOf(['no value', '`false`']) : 'one value';
    const found = tag.text ? quoted(tag.text) : 'nothing';
    return refuse(
      `\`@${tag.name}\` takes ${wanted}, but is followed by ${found}.`,
      tag.name === 'pattern'
        ? 'Write the pattern on one line, with no flags.'
        : 'Put the description before the tags, and write numbers as digits.',
    );
  }
  return (
    applied(schema, tag, type, value) ??
    refuse(
      `\`@${tag.name}\` applies to ${type === 'array' || type === 'object' ? 'an' : 'a'} ${type}, and this is not one.`,
      'Remove the tag, or use the one for this type.',
    )
  );
}

function constraintValue({ name, text }: DocTag): Json | undefined {
  if (name === 'integer') return text === '' ? true : undefined;
  if (name === 'uniqueItems') return /^(|true|false)$/.test(text) ? text !== 'false' : undefined;
  if (name === 'pattern') return patternOf(text);
  if (name === 'format') return /^\S+$/.test(text) ? text : undefined;
  const number = Number(text.replaceAll('_', ''));
  return text !== '' && Number.isFinite(number) ? number : undefined;
}

/** With an anchor inside them, slashes can only be those of a JavaScript literal. Its flags have no JSON Schema. */
function patternOf(text: string): string | undefined {
  const [, source, flags] = /^\/(\^.*|.*\$)\/([a-z]*)$/.exec(text) ?? [];
  if (source !== undefined) return /^[gu]*$/.test(flags ?? '') ? source : undefined;
  return /^.+$/.test(text) ? text : undefined;
}

/** Reaches into unions and lists, so that `@format email` on `string[]` constrains each item. */
function applied(schema: JsonObject, tag: DocTag, type: string, value: Json): JsonObject | undefined {
  const copy = mergeMembers(schema);
  const types = [schema.type ?? []].flat();
  if (
    types.includes(type) ||
    (type === 'number' && types.includes('integer')) ||
    (schema.$ref && /^(array|object)$/.test(type))
  ) {
    if (tag.name !== 'integer') setMember(copy, tag.name, value, { value: tag.span });
    else if (types.length === 1) copy.type = 'integer';
    else copy.type = types.map((name) => (name === 'number' ? 'integer' : name));
    return copy;
  }
  if (Array.isArray(schema.anyOf)) {
    const branches = schema.anyOf.map((branch) => applied(branch as JsonObject, tag, type, value));
    copy.anyOf = schema.anyOf.map((branch, index) => branches[index] ?? branch);
    return branches.some(Boolean) ? copy : undefined;
  }
  const keyword = schema.prefixItems
    ? undefined
    : ['items', 'additionalProperties'].find((key) => isObject(schema[key]));
  const inner = keyword && applied(schema[keyword] as JsonObject, tag, type, value);
  if (!keyword || !inner) return undefined;
  setMember(copy, keyword, inner, placeOf(schema, keyword));
  return copy;
}
