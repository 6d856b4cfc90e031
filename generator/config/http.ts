// What manifests and OpenAPI documents both need to know of HTTP, to plan a request.
import type { HttpBody, HttpParameter, HttpSerialisation, HttpStyle } from '../../runtime/shared/registry-http.js';

type Location = HttpParameter['in'];

const DELIMITED = ['spaceDelimited', 'pipeDelimited', 'tabDelimited'] as const;

/** The styles that each place allows, with its default first. A form's fields have those of the query. */
export const STYLES: Readonly<Record<Location, readonly HttpStyle[]>> = {
  path: ['simple', 'label', 'matrix', ...DELIMITED, 'json'],
  query: ['form', ...DELIMITED, 'deepObject', 'json'],
  header: ['simple', ...DELIMITED, 'json'],
  cookie: ['form', 'json'],
  body: [],
};

/** Fills in OpenAPI's defaults. */
export function serialisationOf(location: Location, { style, explode }: HttpSerialisation): HttpSerialisation {
  const chosen = style ?? STYLES[location][0];
  return { style: chosen, explode: (explode ?? chosen === 'form') || undefined };
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

/** Headers that carry credentials, frame the message or steer the connection, which no argument may therefore set. */
export function isReservedHeader(name: string): boolean {
  return /^(authorization|proxy-.*|cookie|host|content-(type|length)|transfer-encoding|connection|keep-alive|upgrade|te|trailer|expect)$/i.test(
    name,
  );
}

/** Whether a response's header may be shown to a caller. */
export function isShowableHeader(name: string): boolean {
  return isHeaderName(name) && !/^(set-cookie2?|(proxy-)?authorization)$/i.test(name);
}

/** One media type with its parameters. It has no wildcard, and nothing that could be read as a placeholder. */
export function isMediaType(text: string): boolean {
  return /^[\w.+-]+\/[\w.+-]+( *;[\w .+:/="';-]*)?$/.test(text);
}

export function bodyFormatOf(contentType: string): HttpBody['format'] {
  const mediaType = contentType.replace(/;.*/s, '').trim().toLowerCase();
  if (/[/+]json$|^application\/x-amz-json/.test(mediaType)) return 'json';
  if (mediaType === 'application/x-www-form-urlencoded') return 'form';
  if (mediaType === 'multipart/form-data') return 'multipart';
  return /^text\/|[/+](x-)?(xml|yaml|csv|ndjson|jsonl|javascript|graphql|sql|jwt)$/.test(mediaType) ? 'text' : 'base64';
}
