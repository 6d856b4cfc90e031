// Chooses how an operation's body is sent, and which arguments make it up.

import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { HttpBody, HttpField } from '../../../runtime/shared/registry-http.js';
import { bodyFormatOf, isMediaType } from '../../config/http.js';
import { quoted } from '../../diagnostics/wording.js';
import { placeOf, setMember } from '../../model/places.js';
import { mapAt } from '../../schema/accessors.js';
import { type Document, Unsupported } from './document.js';
import type { Operation } from './operations.js';
import { type Input, readStyle } from './parameters.js';
import type { SchemaNode, Schemas } from './schemas/schemas.js';

export interface Body {
  readonly plan: HttpBody;
  /** The members of an object, or else the one input that is the whole body. */
  readonly inputs: Input[];
  readonly isWhole: boolean;
}

interface Choice extends Pick<HttpBody, 'format' | 'contentType'> {
  readonly media: JsonObject;
  readonly node: SchemaNode;
}

const PREFERENCE = ['plain json', 'json', 'files', 'form', 'multipart', 'text', 'base64'] as const;

export function readBody(schemas: Schemas, operation: Operation, parameters: readonly JsonObject[]): Body | undefined {
  const { document } = schemas;
  const { written, method } = operation;
  const body =
    document.version === '2.0' ? swaggerBody(document, written, parameters) : document.resolve(written.requestBody);
  const offered = Object.entries(mapAt(body, 'content'));
  const isRequired = body.required === true;
  const place = placeOf(written, 'requestBody');
  if (offered.length === 0) return undefined;
  if (method === 'GET' || method === 'HEAD') {
    if (isRequired) throw new Unsupported(`it needs a body, which a ${method} request cannot carry`, place?.key);
    return undefined;
  }
  const choice = choose(schemas, offered);
  if (!choice) throw new Unsupported(`a body of type ${quoted(offered[0]?.[0] ?? '')} cannot be sent`, place?.key);
  const { format, contentType, media, node } = choice;
  const plan = { format, contentType, fields: fieldsOf(schemas, choice) };
  if (format !== 'text' && format !== 'base64' && canBeSpread(schemas, node, isRequired)) {
    const inputs = schemas.writable(node).map((property): Input => ({ in: 'body', ...property }));
    // Many documents forget `required`, and their servers expect at least `{}`.
    const optional = (!isRequired && (format === 'multipart' || method === 'DELETE')) || undefined;
    return { plan: { ...plan, optional }, inputs, isWhole: false };
  }
  const notes = { description: body.description ?? null };
  const own = format === 'json' ? [media.schema ?? {}] : wholeSchemas(choice);
  return { plan, inputs: [{ in: 'body', name: 'body', isRequired, schemas: [notes, ...own], place }], isWhole: true };
}

function choose(schemas: Schemas, offered: [string, Json][]): Choice | undefined {
  const choices = offered.flatMap(([type, written]): Choice[] => {
    const media = isObject(written) ? written : {};
    const node = schemas.nodeOf([media.schema ?? {}]);
    const contentType = concreteType(type.trim(), node);
    // The gateway would have to choose the boundary of a body that it does not write.
    if (!isMediaType(contentType) || /^multipart\/(?!form-data)/i.test(contentType)) return [];
    // JSON is YAML too, so such a body can keep its schema.
    const implied =
      /[/+-]yaml\b/.test(contentType) && node.types?.includes('object') ? 'json' : bodyFormatOf(contentType);
    const isOneText = node.types?.includes('string') && (implied !== 'json' || node.isBinary);
    const format = isOneText && implied !== 'base64' ? 'text' : implied;
    if (implied === 'multipart') return [{ format: implied, contentType: 'multipart/form-data', media, node }];
    // The gateway writes text in UTF-8, and a server would decode it by the label.
    const sentType = format === 'base64' ? contentType : contentType.replace(/(?<=charset=)(?!"?utf-8)[^;]*/i, 'utf-8');
    return [{ format, contentType: sentType, media, node }];
  });
  const rank = ({ format, contentType, node }: Choice): number => {
    if (format === 'json' && isPlainJson(contentType)) return PREFERENCE.indexOf('plain json');
    return PREFERENCE.indexOf(format === 'multipart' && filesOf(schemas, node).size > 0 ? 'files' : format);
  };
  return choices.sort((left, right) => rank(left) - rank(right))[0];
}

/** As opposed to a kind of JSON, such as `application/json-patch+json`. */
export function isPlainJson(type: string): boolean {
  return /^application\/json\b(?!-)/.test(type);
}

function concreteType(type: string, node: SchemaNode): string {
  if (!type.includes('*')) return type;
  if (type.startsWith('text/') && !type.endsWith('json')) return 'text/plain';
  const mayBeJson = /^(\*|application)\/\*$|\+json$/.test(type);
  return mayBeJson && !node.isBinary ? 'application/json' : 'application/octet-stream';
}

/** Whether its properties can be arguments of their own, and still mean the same. */
function canBeSpread(schemas: Schemas, node: SchemaNode, isRequired: boolean): boolean {
  const { types, keywords, properties, others, patterns, unions } = node;
  if (String(types?.filter((type) => type !== 'null')) !== 'object' || unions.length > 0) return false;
  if (others || patterns.size > 0 || (properties.size === 0 && others !== false)) return false;
  if ('minProperties' in keywords || 'maxProperties' in keywords) return false;
  return isRequired || !schemas.writable(node).some((property) => property.isRequired);
}

function wholeSchemas({ format, contentType, media, node }: Choice): Json[] {
  if (format === 'form' || format === 'multipart') return [{ type: 'object' }, media.schema ?? {}];
  if (format === 'text' && node.types?.includes('string')) return [media.schema ?? {}];
  const form = format === 'text' ? 'as text' : 'in base64';
  return [{ type: 'string', description: `The body, of type ${contentType}, ${form}.` }];
}

function fieldsOf(schemas: Schemas, { format, media, node }: Choice): HttpBody['fields'] {
  if (format !== 'form' && format !== 'multipart') return undefined;
  const encoding = mapAt(media, 'encoding');
  schemas.document.spend(Object.keys(encoding).length);
  const files = format === 'multipart' ? filesOf(schemas, node) : new Set<string>();
  const fields = [...new Set([...Object.keys(encoding), ...files])].flatMap((name): [string, HttpField][] => {
    const written = mapAt(encoding, name);
    const types = typeof written.contentType === 'string' ? written.contentType.split(',') : [];
    const contentType = types.map((type) => type.trim()).find(isMediaType);
    if (files.has(name)) return [[name, { file: true, contentType }]];
    const isStyled = 'style' in written || 'explode' in written || 'collectionFormat' in written;
    // OpenAPI 3.0 says that a style has no effect on a part.
    if (isStyled && (format === 'form' || schemas.document.version !== '3.0')) {
      return [[name, readStyle(schemas.document, 'query', written)]];
    }
    if (!contentType) return [];
    if (format === 'multipart') return [[name, { contentType }]];
    return bodyFormatOf(contentType) === 'json' ? [[name, { style: 'json' }]] : [];
  });
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** The names of the properties that hold a file or a list of files, in any alternative. */
function filesOf(schemas: Schemas, root: SchemaNode): Set<string> {
  const files = new Set<string>();
  for (const { properties } of schemas.alternativesOf(root)) {
    for (const [name, property] of properties) {
      const holdsFile = (node: SchemaNode): boolean =>
        node.isBinary || (!!node.items && schemas.nodeOf(node.items).isBinary);
      if (schemas.alternativesOf(schemas.nodeOf(property.schemas)).some(holdsFile)) files.add(name);
    }
  }
  return files;
}

/** Swagger's `body` or `formData` parameters, as OpenAPI 3's `requestBody`. */
function swaggerBody(document: Document, operation: JsonObject, parameters: readonly JsonObject[]): JsonObject {
  const consumes = document.inheritedList(operation, 'consumes').filter((it) => typeof it === 'string');
  const whole = parameters.find((parameter) => parameter.in === 'body');
  if (whole) {
    const types = consumes.length > 0 ? consumes : ['application/json'];
    return { ...whole, content: Object.fromEntries(types.map((type) => [type, { schema: whole.schema ?? {} }])) };
  }
  const fields = parameters.filter((parameter) => parameter.in === 'formData');
  if (fields.length === 0) return {};
  const [properties, encoding]: [JsonObject, JsonObject] = [{}, {}];
  for (const field of fields) {
    const name = document.textAt(field, 'name') ?? '';
    setMember(properties, name, field, placeOf(field, 'name'));
    if (field.type === 'array')
      setMember(encoding, name, { collectionFormat: field.collectionFormat ?? 'csv' }, undefined);
  }
  const formats = consumes.map(bodyFormatOf);
  const isMultipart =
    fields.some(({ type }) => type === 'file') || (formats.includes('multipart') && !formats.includes('form'));
  const type = isMultipart ? 'multipart/form-data' : 'application/x-www-form-urlencoded';
  const required = fields.some((field) => field.required === true);
  return { required, content: { [type]: { schema: { type: 'object', properties }, encoding } } };
}
