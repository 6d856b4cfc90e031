// An operation's parameters, in one form for every version, and the path that they fill.

import { getOwn, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { HttpParameter, HttpSerialisation, HttpStyle } from '../../../runtime/shared/registry-http.js';
import type { Source } from '../../config/config.js';
import {
  bodyFormatOf,
  isHeaderName,
  isMediaType,
  isReservedHeader,
  STYLES,
  serialisationOf,
} from '../../config/http.js';
import { quoted } from '../../diagnostics/wording.js';
import { type Place, placeOf } from '../../model/places.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { type Document, Unsupported, unlessUnsupported } from './document.js';
import type { Operation } from './operations.js';
import { hasDotSegment } from './servers.js';

type Location = HttpParameter['in'];

/** One value of a request, which becomes an argument. */
export interface Input extends HttpSerialisation {
  readonly in: Location;
  readonly name: string;
  readonly isRequired: boolean;
  readonly multiSegment?: true;
  /** The schemas that all apply to it. */
  readonly schemas: readonly Json[];
  readonly place?: Place;
}

/** The text of a path, with a parameter's name at each odd index, and what the document wrote after a `?`. */
export interface Target {
  readonly parts: readonly string[];
  readonly query: string;
}

/** The ways in which documents say that a path parameter holds slashes. */
const MULTI_SEGMENT_KEYS = ['allowReserved', 'x-multi-segment', 'x-ms-skip-url-encoding'];

const COLLECTION_STYLES: Readonly<Record<string, HttpStyle>> = {
  ssv: 'spaceDelimited',
  tsv: 'tabDelimited',
  pipes: 'pipeDelimited',
};

/** Those of the path item and of the operation, which overrides them. */
export function writtenParameters(document: Document, { pathItem, written }: Operation): JsonObject[] {
  const all = [...listAt(pathItem, 'parameters'), ...listAt(written, 'parameters')].map((it) => document.resolve(it));
  document.spend(all.length);
  const named = all.map((it): [string, JsonObject] => [it.in === 'body' ? 'body' : writtenIdentity(document, it), it]);
  return [...new Map(named).values()];
}

function writtenIdentity(document: Document, written: JsonObject): string {
  return identityOf(document.textAt(written, 'in') ?? '', document.textAt(written, 'name') ?? '');
}

function identityOf(location: string, name: string): string {
  return `${location} ${location === 'header' ? name.toLowerCase() : name}`;
}

/** PHP, Rack and WSGI read the header `X_Tenant` as `X-Tenant`. */
function asServersRead(identity: string): string {
  return identity.startsWith('header ') ? identity.replace(/[_.]/g, '-') : identity;
}

/** What no argument may set: the document's API keys, and whatever the source sends. */
export function reservedParameters(document: Document, { headers = {}, query = {} }: Source): Set<string> {
  const { root } = document;
  const schemes = Object.values({
    ...mapAt(root, 'securityDefinitions'),
    ...mapAt(mapAt(root, 'components'), 'securitySchemes'),
  });
  const keys = schemes.flatMap((written) => {
    const scheme = unlessUnsupported(() => document.resolve(written));
    return scheme?.type === 'apiKey' ? writtenIdentity(document, scheme) : [];
  });
  const cookies = Object.entries(headers).flatMap(([name, value]) => (/^cookie$/i.test(name) ? value.split(';') : []));
  const identities = [
    ...keys,
    ...['accept', ...Object.keys(headers)].map((name) => identityOf('header', name)),
    ...Object.keys(query).map((name) => identityOf('query', name)),
    ...cookies.map((cookie) => identityOf('cookie', cookie.replace(/=.*/, '').trim())),
  ];
  return new Set(identities.map(asServersRead));
}

export function readParameters(
  document: Document,
  operation: Operation,
  written: readonly JsonObject[],
  reserved: ReadonlySet<string>,
): { target: Target; inputs: Input[] } {
  const declared = written.flatMap((parameter) => readParameter(document, parameter));
  const placeholder = (name: string): Input =>
    declared.find((it) => it.in === 'path' && it.name === name) ?? { in: 'path', name, isRequired: true, schemas: [] };
  const { parts, query, inQuery } = readTarget(operation.path);
  const fixed = new URLSearchParams(query);
  const moved = inQuery.flatMap(([key, name]): Input[] =>
    declared.some((it) => it.in === 'query' && it.name === key)
      ? []
      : [{ ...placeholder(name), in: 'query', name: key, style: 'form', explode: false, multiSegment: undefined }],
  );
  const others = [...moved, ...declared].filter(({ in: location, name }) => {
    if (location === 'path' || reserved.has(asServersRead(identityOf(location, name)))) return false;
    return location === 'header' ? !isReservedHeader(name) : location !== 'query' || !fixed.has(name);
  });
  const inPath = [...new Set(parts.filter((_, index) => index % 2 === 1))].map((name): Input => {
    const isMarked = operation.path.includes(`{+${name}}`) || operation.path.includes(`{${name}+}`);
    return { ...placeholder(name), ...(isMarked && { multiSegment: true }) };
  });
  return { target: { parts, query }, inputs: [...inPath, ...others] };
}

/** The specification says to ignore parameters of these names, but an API that requires them refuses a call without. */
export function requiredTypeHeaders(document: Document, written: readonly JsonObject[]): Record<string, string> {
  const headers = ['Accept', 'Content-Type'].flatMap((name) => {
    const parameter = written.find((it) => writtenIdentity(document, it) === identityOf('header', name));
    if (parameter?.required !== true) return [];
    const schema = isObject(parameter.schema) ? parameter.schema : parameter;
    const values = [schema.default, ...listAt(schema, 'enum'), parameter.example, schema.example];
    const value = values.find((it) => typeof it === 'string' && isMediaType(it));
    return value ? [[name, value]] : [];
  });
  return Object.fromEntries(headers);
}

function readParameter(document: Document, parameter: JsonObject): Input[] {
  const location = document.textAt(parameter, 'in') as Location;
  if (document.version === '2.0' && /^(body|formData)$/.test(location)) return [];
  const name = document.textAt(parameter, 'name') ?? '';
  const isRequired = parameter.required === true || location === 'path';
  const place = placeOf(parameter, 'name');
  const isKnown = ['path', 'query', 'header', 'cookie'].includes(location);
  if (!isKnown || (location === 'header' && !isHeaderName(name)) || name === '') {
    const fault = isKnown ? 'a name that cannot be sent' : 'no valid `in`';
    throw new Unsupported(`the parameter ${quoted(name || '""')} has ${fault}`, place?.value);
  }
  const [mediaType, media] = Object.entries(mapAt(parameter, 'content'))[0] ?? [];
  const schema = isObject(media) ? media.schema : (parameter.schema ?? parameter);
  const notes = { description: parameter.description ?? null, deprecated: parameter.deprecated ?? null };
  const isJson = mediaType !== undefined && bodyFormatOf(mediaType) === 'json';
  const style = isJson ? { style: 'json' as const } : readStyle(document, location, parameter);
  const multiSegment = (location === 'path' && MULTI_SEGMENT_KEYS.some((key) => parameter[key] === true)) || undefined;
  return [{ in: location, name, isRequired, schemas: [notes, schema ?? {}], place, multiSegment, ...style }];
}

export function readStyle(document: Document, location: Location, written: JsonObject): HttpSerialisation {
  if (document.version === '2.0') {
    const format = document.textAt(written, 'collectionFormat') ?? 'csv';
    return serialisationOf(location, { style: getOwn(COLLECTION_STYLES, format), explode: format === 'multi' });
  }
  const style = STYLES[location].find((each) => each === written.style);
  return serialisationOf(location, {
    style,
    explode: typeof written.explode === 'boolean' ? written.explode : undefined,
  });
}

/** Documents tell operations on one path apart by a query or a fragment, which the specification does not foresee. */
function readTarget(written: string): Target & { inQuery: [key: string, name: string][] } {
  const [, path = '', search = ''] = /^([^?#]*)(?:\?([^#]*))?/.exec(written.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  const parts = (path.startsWith('/') ? path : `/${path}`)
    .split(/\{([^{}]+)\}/)
    .map((part, index) => (index % 2 === 0 ? escaped(part) : part.replace(/^\+|[+*]$/g, '')));
  if (hasDotSegment(parts.map((part, index) => (index % 2 === 0 ? part : 'x')).join(''))) {
    throw new Unsupported("its path has a `.` or `..` segment, which could lead out of the server's address");
  }
  const members = search.split('&').map((text) => ({ text, match: /^([^=]+)=\{([^{}]+)\}$/.exec(text) }));
  return {
    parts,
    query: members.flatMap(({ text, match }) => (match || !text ? [] : escaped(text))).join('&'),
    inQuery: members.flatMap(({ match }) => (match ? [[match[1] as string, match[2] as string]] : [])),
  };
}

/** A `$` at the end would make the placeholder after it a variable of the gateway's environment. */
function escaped(text: string): string {
  return text.toWellFormed().replace(/[^\w\-.~!$&'()*+,;=:@/%[\]]|\$$/gu, encodeURIComponent);
}
