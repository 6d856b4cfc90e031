import { shorten } from '../../../runtime/shared/errors.js';
import type { JsonObject } from '../../../runtime/shared/json.js';
import type { HttpProvider } from '../../../runtime/shared/registry.js';
import type { HttpMethod, HttpParameter } from '../../../runtime/shared/registry-http.js';
import type { Config, Source } from '../../config/config.js';
import { createDefinition, type Definition } from '../../model/definition.js';
import { placeOf, type Span, setMember } from '../../model/places.js';
import { type Argument, inputSchemaOf, nameArguments } from './arguments.js';
import { readBody } from './body.js';
import { Unsupported } from './document.js';
import { type Operation, wireNameOf } from './operations.js';
import { readParameters, requiredTypeHeaders, writtenParameters } from './parameters.js';
import { readAnswer } from './response.js';
import type { Schemas } from './schemas/schemas.js';
import { proseOf } from './text.js';

export interface ToolContext {
  readonly config: Config;
  readonly source: Source;
  /** Where the configuration names the source, or its credentials. */
  readonly sourceSpan?: Span;
  readonly schemas: Schemas;
  readonly reserved: ReadonlySet<string>;
  /** For each input schema. */
  readonly maxBytes: number;
}

/** With an ellipsis, this is OpenAI's limit, which is the least of the default clients'. */
const MAX_DESCRIPTION_LENGTH = 1023;
const MAX_LABEL_LENGTH = 100;
const MAX_ARGUMENTS = 2000;
/** How many bytes of input schema a tool is allowed for each property in the outline of its result. */
const BYTES_FOR_EACH_OUTLINED = 2000;
const SCHEMA_FIELDS = ['inputSchema', 'outputSchema'];

/** The tool for one operation, whose requests go to `address`. It throws `Unsupported` if there can be none. */
export function toolOf(
  operation: Operation,
  address: string,
  context: ToolContext,
): { definition: Definition; isCut: boolean } {
  const { schemas, source, maxBytes } = context;
  const { document } = schemas;
  if (operation.method === 'TRACE') throw new Unsupported('a TRACE request would echo its credentials to the caller');
  const written = writtenParameters(document, operation);
  const { target, inputs } = readParameters(document, operation, written, context.reserved);
  const body = readBody(schemas, operation, written);
  if (inputs.length + (body?.inputs.length ?? 0) > MAX_ARGUMENTS) throw new Unsupported('it has over 2,000 arguments');
  const all = nameArguments([...inputs, ...(body?.inputs ?? [])]);
  const whole = body?.isWhole ? all.at(-1) : undefined;
  const input = inputSchemaOf(schemas, all, body?.plan.format === 'multipart', maxBytes);

  const keyInPath = (name: string): string | undefined => all.find((it) => it.in === 'path' && it.name === name)?.key;
  const path = target.parts.map((part, index) => (index % 2 === 0 ? part : `{${keyInPath(part)}}`)).join('');
  const typeHeaders = requiredTypeHeaders(document, written);
  const parameters = all.flatMap((it) => (it === whole ? [] : parameterOf(it, schemas, !!body && !whole)));
  // It comes last, because it may use up the operation's share of the work, and a tool can do without it.
  const answer = readAnswer(schemas, operation, maxBytes / BYTES_FOR_EACH_OUTLINED);
  const ownHeaders = { ...(answer.accept && { Accept: answer.accept }), ...typeHeaders };
  const provider: HttpProvider = {
    kind: 'http',
    method: operation.method as HttpMethod,
    url: address + path + (target.query && `?${target.query}`),
    headers: withConfigured(ownHeaders, source.headers),
    query: source.query,
    auth: source.auth,
    parameters: parameters.length > 0 ? Object.fromEntries(parameters) : undefined,
    body: body ? { ...body.plan, argument: whole?.key } : false,
    responseHeaders: answer.headers,
  };
  const definition = createDefinition({
    kind: 'tool',
    form: 'openapi',
    span: operation.span,
    fields: fieldsOf(operation, { inputSchema: input.schema, outputSchema: answer.outputSchema }, context),
    // A source without a permission is reported once, and not for each tool.
    reported: ['permission'],
    derivedSchemas: SCHEMA_FIELDS,
    typedSchemas: SCHEMA_FIELDS,
    provider,
    providerSpan: context.sourceSpan,
    mount: source.mount,
  });
  return { definition, isCut: input.isCut };
}

function withConfigured(own: Record<string, string>, configured: Source['headers']): HttpProvider['headers'] {
  const taken = Object.keys(configured ?? {}).map((name) => name.toLowerCase());
  const free = Object.entries(own).filter(([name]) => !taken.includes(name.toLowerCase()));
  return free.length > 0 ? { ...Object.fromEntries(free), ...configured } : configured;
}

/** Nothing for an argument that the gateway sends in the right way by default. */
function parameterOf(argument: Argument, schemas: Schemas, hasMembers: boolean): [string, HttpParameter][] {
  const { key, name, in: location, style, explode, multiSegment } = argument;
  const { types } = schemas.nodeOf(argument.schemas);
  const isScalar = types?.every((type) => type !== 'array' && type !== 'object');
  const needsStyle = style !== undefined && (!isScalar || style === 'label' || style === 'matrix' || style === 'json');
  const isByDefault = location === 'path' || (name === key && location === (hasMembers ? 'body' : 'query'));
  if (isByDefault && !needsStyle && !multiSegment) return [];
  const serialisation = needsStyle && { style, explode };
  return [[key, { in: location, name: name === key ? undefined : name, ...serialisation, multiSegment }]];
}

function fieldsOf(
  operation: Operation,
  schemas: Record<string, JsonObject | undefined>,
  context: ToolContext,
): JsonObject {
  const { id, method, path, written, pathItem, span } = operation;
  const { source, config } = context;
  const summary = proseOf(written.summary, MAX_DESCRIPTION_LENGTH);
  const details = proseOf(written.description, MAX_DESCRIPTION_LENGTH);
  const description =
    (details.startsWith(summary) ? details : `${summary}\n\n${details}`.trim()) ||
    proseOf(pathItem.description ?? pathItem.summary, MAX_DESCRIPTION_LENGTH) ||
    proseOf(`${method} ${path}`, MAX_DESCRIPTION_LENGTH);
  const readOnly = ['GET', 'HEAD', 'OPTIONS'].includes(method);
  const values = {
    id,
    wireName: wireNameOf(operation, source, config),
    label: summary && summary.length <= MAX_LABEL_LENGTH && !summary.includes('\n') ? summary : undefined,
    description: shorten(description, MAX_DESCRIPTION_LENGTH),
    enabled: true,
    permission: source.permission,
    timeoutMs: source.timeoutMs,
    readOnly,
    destructive: !readOnly,
    idempotent: readOnly || method === 'PUT' || method === 'DELETE',
    ...schemas,
  };
  const origins: Record<string, string> = { id: 'operationId', wireName: 'operationId', label: 'summary' };
  const fields: JsonObject = {};
  for (const [field, value] of Object.entries(values)) {
    if (value !== undefined)
      setMember(fields, field, value, placeOf(written, origins[field] ?? field) ?? { value: span });
  }
  return fields;
}
