// Merges the keywords that hold data. The API checks every request itself, so where a document contradicts itself or
// says what validators cannot follow, the keyword is dropped: a tool that accepts too much still works.

import { canonicalJson, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import { bodyFormatOf } from '../../../config/http.js';
import { placeOf, setMember } from '../../../model/places.js';
import { typeOfValue } from '../../../schema/accessors.js';
import { boundKeywords, boundOf, crossedBounds } from '../../../schema/bounds.js';
import { lift } from '../../../schema/dialect.js';
import { isRejection, judgeValue } from '../../../schema/judge-value.js';
import { keywordProblem, meantKeywordValue } from '../../../schema/keywords.js';
import type { Document } from '../document.js';
import { isUsablePattern } from './patterns.js';

export interface Values {
  readonly types?: string[];
  readonly isNullable: boolean;
  /** Whether it stands for the bytes of a file. */
  readonly isBinary: boolean;
  /** Valid 2020-12 keywords, `type` among them. */
  readonly keywords: JsonObject;
  /** Sentences for a description, about what the keywords leave out. */
  readonly remarks: string[];
}

/** An `enum` that gives way to any other. Documents name a schema `Dog`, list `dog` as its tag, and give no mapping. */
export const TAG_VALUES = 'discriminator values';

const FORMATS = new Set('date-time date time duration email hostname ipv4 ipv6 uri uri-reference uuid'.split(' '));
const MAX_REMARK_LENGTH = 300;
const CHARACTERS_OF_A_STEP = 64;

export function mergeValues(parts: readonly JsonObject[], document: Document): Values {
  const first = (keyword: string): Json | undefined => parts.find((part) => part[keyword] !== undefined)?.[keyword];
  const isNullable = parts.some((part) => part.nullable === true || part['x-nullable'] === true);
  const stated = statedTypes(parts);
  const members = enumOf(parts, stated, document);
  const known = stated ?? impliedTypes(parts, members);
  const types = known && isNullable ? [...new Set([...known, 'null'])] : known;
  const keywords: JsonObject = types ? { type: types.length === 1 ? (types[0] as string) : types } : {};
  const remarks: string[] = [];
  const remark = (label: string, text: string): unknown =>
    text.length <= MAX_REMARK_LENGTH && remarks.push(`${label}: ${text}.`);
  const copy = (keyword: string, value: Json): void => {
    const origin = parts.find((part) => part[keyword] !== undefined);
    setMember(keywords, keyword, value, origin && placeOf(origin, keyword));
  };
  const [format, pattern, mediaType] = [first('format'), first('pattern'), first('contentMediaType')];
  const admits = (type: string): boolean => !types || types.includes(type);

  for (const type of ['string', 'array', 'object', admits('number') ? 'number' : 'integer'].filter(admits)) {
    for (const [keyword, value] of boundsOf(parts, type)) copy(keyword, value);
  }
  const step = first('multipleOf');
  if (typeof step === 'number' && step > 0 && (admits('number') || admits('integer'))) copy('multipleOf', step);
  if (first('uniqueItems') === true && admits('array')) copy('uniqueItems', true);
  const isBinary =
    format === 'binary' ||
    parts.some(({ type }) => type === 'file') ||
    (typeof mediaType === 'string' && !first('contentEncoding') && (!stated || bodyFormatOf(mediaType) === 'base64'));
  if (admits('string') && !members) {
    if (format === 'byte' || first('contentEncoding') === 'base64') keywords.contentEncoding = 'base64';
    else if (FORMATS.has(format as string)) copy('format', format as string);
    else if (typeof format === 'string' && types && !/^(binary|password|string|)$/.test(format))
      remark('Format', format);
    if (typeof pattern === 'string' && isUsablePattern(pattern)) copy('pattern', pattern);
    else if (typeof pattern === 'string') remark('Pattern', pattern);
  }
  const fitting = members?.filter((member) => !isRejection(judgeValue(member, keywords, keywords))) ?? [];
  if (fitting.length > 0) copy('enum', isNullable && !fitting.includes(null) ? [...fitting, null] : fitting);
  // It says what the API assumes. As a keyword, the gateway would send it, and overwrite a value in an update.
  const fallback = defaultOf(parts, stated, document);
  document.spend((fallback?.length ?? 0) / CHARACTERS_OF_A_STEP);
  if (fallback) remark('Default', fallback);
  return { types, isNullable, isBinary, keywords, remarks };
}

/** As JSON. A number keeps the digits that the document wrote, which parsing may have changed. */
function defaultOf(parts: readonly JsonObject[], types: string[] | undefined, document: Document): string | undefined {
  const part = parts.find((it) => it.default !== undefined);
  if (!part || (part.default ?? '') === '') return undefined;
  const text = document.textAt(part, 'default');
  const value = asType(part.default as Json, text, types);
  return typeof value === 'number' ? text : JSON.stringify(value);
}

/** Where the parts disagree, the outermost wins. */
function statedTypes(parts: readonly JsonObject[]): string[] | undefined {
  let types: string[] | undefined;
  for (const { type } of parts) {
    const meant =
      type === undefined || type === null ? undefined : meantKeywordValue('type', type === 'file' ? 'string' : type);
    if (meant === undefined) continue;
    const own = [meant].flat() as string[];
    const shared = types?.flatMap((each) => {
      const isNumeric = (name: string): boolean => name === 'number' || name === 'integer';
      return own.includes(each) ? each : isNumeric(each) && own.some(isNumeric) ? 'integer' : [];
    });
    types = shared?.length === 0 ? types : [...new Set(shared ?? own)];
  }
  return types;
}

function impliedTypes(parts: readonly JsonObject[], members: Json[] | undefined): string[] | undefined {
  if (members) return [...new Set(members.map(typeOfValue))];
  if (parts.some((part) => part.properties ?? part.additionalProperties)) return ['object'];
  return parts.some((part) => part.items) ? ['array'] : undefined;
}

function enumOf(parts: readonly JsonObject[], types: string[] | undefined, document: Document): Json[] | undefined {
  let members: Map<string, Json> | undefined;
  const stated = parts.map((part) => ('const' in part ? [part.const as Json] : part.enum));
  for (const list of [...stated, ...parts.map((part) => part[TAG_VALUES])]) {
    if (!Array.isArray(list) || list.length === 0) continue;
    const values = list.map((value, index) => asType(value, document.textAt(list, index), types));
    // Parsing has rounded such a member, and the caller could not send it either.
    if (values.some((value) => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)) continue;
    const own = new Map(values.map((value) => [canonicalJson(value), value]));
    for (const key of own.keys()) document.spend(1 + key.length / CHARACTERS_OF_A_STEP);
    const shared = [...(members ?? own)].filter(([key]) => own.has(key));
    if (shared.length > 0) members = new Map(shared);
  }
  return members && [...members.values()];
}

/** Documents list `1` for a string and `"true"` for a boolean. */
function asType(value: Json, text: string | undefined, types: string[] | undefined): Json {
  if (!types || text === undefined || types.includes(typeof value) || types.includes(typeOfValue(value))) return value;
  if (types.includes('string')) return text;
  if (/^(true|false)$/.test(text)) return text === 'true';
  return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : value;
}

function boundsOf(parts: readonly JsonObject[], type: string): [string, number][] {
  const [lower, upper] = boundKeywords(type);
  const bounded = parts.filter((part) => [...lower, ...upper].some((keyword) => keyword in part));
  const valid = bounded.map((part) => {
    const lifted = Object.entries(lift(part, 'draft-04'));
    return Object.fromEntries(
      lifted.filter(([key, value]) => typeof value === 'number' && !keywordProblem(key, value)),
    );
  });
  if (valid.length === 0 || crossedBounds(valid, type)) return [];
  const bounds = [boundOf(valid, lower, 1, false), boundOf(valid, upper, -1, false)];
  return bounds.flatMap(({ keyword, value }) => (keyword && value !== undefined ? [[keyword, value]] : []));
}

/** Whether it is an integer that JavaScript may be unable to hold. */
export function mayBeLong({ types, parts }: Pick<Values, 'types'> & { parts: readonly JsonObject[] }): boolean {
  return !!types?.includes('integer') && parts.some(({ format }) => format === 'int64' || format === 'uint64');
}
