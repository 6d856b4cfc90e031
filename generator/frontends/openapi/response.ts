// What an operation answers: the types to ask for, the headers to pass on, and the schema of the result.

import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { bodyFormatOf, isMediaType, isShowableHeader } from '../../config/http.js';
import { mapAt } from '../../schema/accessors.js';
import { isPlainJson } from './body.js';
import { unlessUnsupported } from './document.js';
import type { Operation } from './operations.js';
import { outlineOf } from './schemas/outline.js';
import type { Schemas } from './schemas/schemas.js';

export interface Answer {
  /** Absent where the gateway's own, which prefers JSON, will do. */
  readonly accept?: string;
  readonly headers: string[];
  /** Absent where the answer may be a file, or cannot be known. */
  readonly outputSchema?: JsonObject;
}

/** Documents seldom list these, though a caller needs them to page, to follow up or to write safely. */
const USUAL_HEADERS = ['link', 'location', 'etag', 'content-range', 'x-total-count'];
const MAX_HEADERS = 40;

export function readAnswer(schemas: Schemas, operation: Operation, maxProperties: number): Answer {
  const usual = [...USUAL_HEADERS, ...(operation.method === 'HEAD' ? ['content-type', 'content-length'] : [])];
  const answer = unlessUnsupported(() => {
    const responses = successesOf(schemas, operation);
    const declared = responses.flatMap((response) => Object.keys(mapAt(response, 'headers'))).filter(isShowableHeader);
    const headers = [...new Set([...usual, ...declared.map((name) => name.toLowerCase())])].slice(0, MAX_HEADERS);
    const contents = responses.map((response) => contentOf(schemas, operation, response)).filter((it) => it.length > 0);
    const chosen = contents.map((offered) => offered.find(([type]) => isJson(type)) ?? (offered[0] as [string, Json]));
    const types = [...new Set(contents.flat().map(([type]) => type))].filter(isMediaType);
    const asked = types.some(isJson) ? types.filter(isJson) : types;
    const isPlain = asked.length === 0 || asked.some(isPlainJson);
    const accept = isPlain ? undefined : `${asked.slice(0, 5).join(', ')}, */*;q=0.8`;
    return { accept, headers, outputSchema: resultSchema(schemas, chosen, maxProperties) };
  });
  // A request can be sent without knowing what comes back.
  return answer ?? { headers: usual };
}

function isJson(type: string): boolean {
  return bodyFormatOf(type) === 'json';
}

function successesOf({ document }: Schemas, { written }: Operation): JsonObject[] {
  const responses = mapAt(written, 'responses');
  const statuses = Object.keys(responses).filter((status) => /^2(\d\d|XX)$/i.test(status));
  const successes = (statuses.length > 0 ? statuses : ['default']).map((status) => document.resolve(responses[status]));
  for (const it of successes) document.spend(Object.keys({ ...mapAt(it, 'headers'), ...mapAt(it, 'content') }).length);
  return successes;
}

/** Each media type with its schema. */
function contentOf({ document }: Schemas, { written }: Operation, response: JsonObject): [string, Json][] {
  if (document.version !== '2.0') {
    return Object.entries(mapAt(response, 'content')).map(([type, it]) => [type, (isObject(it) && it.schema) || {}]);
  }
  const { schema } = response;
  const produces = document.inheritedList(written, 'produces').filter((it) => typeof it === 'string');
  return schema ? (produces.length > 0 ? produces : ['*/*']).map((type) => [type, schema]) : [];
}

function resultSchema(schemas: Schemas, bodies: [string, Json][], maxProperties: number): JsonObject | undefined {
  const outlines = new Map<string, JsonObject>();
  for (const [type, schema] of bodies) {
    const node = schemas.nodeOf([schema]);
    const format = type === '*/*' && (node.types || node.unions.length > 0) ? 'json' : bodyFormatOf(type);
    if (node.isBinary || format === 'base64' || format === 'multipart') return undefined;
    const outline = format === 'json' ? outlineOf(schemas, node, maxProperties / bodies.length) : { type: 'string' };
    outlines.set(JSON.stringify(outline), outline);
  }
  const [only = {}, ...more] = outlines.values();
  return {
    type: 'object',
    properties: {
      status: { type: 'integer' },
      headers: { type: 'object', additionalProperties: { type: 'string' } },
      body: more.length > 0 ? { anyOf: [only, ...more] } : only,
      unexpectedBody: { description: 'The body, if it is not as documented.' },
    },
    required: ['status', 'headers'],
  };
}
