// A registered resource or prompt. An SDK accepts much that a catalog cannot hold, and none of that is an error.
import { getOwn, isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Source } from '../../../config/config.js';
import { wellFormedDetails } from '../../../config/resource-details.js';
import { parseUriTemplate } from '../../../config/uri-template.js';
import { createDefinition, type Definition } from '../../../model/definition.js';
import { setMember } from '../../../model/places.js';
import { listAt, mapAt } from '../../../schema/accessors.js';
import { force, nodeOf, Unknown } from '../evaluate/values.js';
import { isMembers, type Reader } from '../fields.js';
import { spanOf } from '../syntax.js';
import { isLoadableIcon, LEFT_OUT } from './definition.js';
import type { Given, Registration } from './registration.js';
import { inputSchemaOf, knownJson, valueUnknown } from './schema.js';
import type { Site } from './sites.js';

const NO_ARGUMENTS = 'The arguments are left out.';

/** Undefined once it is reported why it is left out. Its `id` is its name, until `settle` has made a free id of that. */
export function defineContent(given: Registration, site: Site, source: Source, reader: Reader): Definition | undefined {
  const { kind } = site;
  const name = textOf(given.name, reader);
  const uri = name !== undefined && kind === 'resource' ? uriOf(given, reader) : undefined;
  if (name === undefined || (kind === 'resource' && uri === undefined)) return undefined;
  const fields: JsonObject = { enabled: true, permission: [] };
  const set = (field: string, value: Json | undefined, { node } = given[field as keyof Registration] ?? given.name) => {
    if (value !== undefined) setMember(fields, field, value, { value: spanOf(node) });
  };
  const known = (field: keyof Registration): Json | undefined =>
    given[field]?.value === undefined ? undefined : knownJson(given[field], `The \`${field}\` is left out.`, reader);
  set('id', name);
  for (const field of ['title', 'description'] as const) {
    const text = known(field);
    set(field, typeof text === 'string' && text.trim() !== '' ? text : undefined);
  }
  const [meta, icons] = [known('_meta'), known('icons')];
  set('_meta', isObject(meta) ? meta : undefined);
  set('icons', Array.isArray(icons) ? icons.filter(isLoadableIcon) : undefined);
  if (kind === 'prompt') set('inputSchema', argumentsOf(given, site, reader));
  else {
    // For a resource, this stands for an object of details that is not known.
    const { inputSchema: details } = given;
    if (details?.value instanceof Unknown)
      reader.report(valueUnknown(details.value, details.node, 'Those details are left out.'));
    const written = { mimeType: known('mimeType'), size: known('size'), annotations: known('annotations') };
    for (const [field, value] of Object.entries({ uri, ...wellFormedDetails(written) })) set(field, value);
    if (given.uri?.lists && uri?.includes('{')) set('upstreamList', true);
  }
  return createDefinition({
    kind,
    form: 'sdk',
    span: spanOf(given.name.node),
    fields,
    reported: ['description'],
    provider: { kind: 'upstream', upstream: source.upstream, remoteName: name },
    mount: source.mount,
  });
}

function textOf({ value, node }: Given, { report }: Reader, outcome = LEFT_OUT): string | undefined {
  if (typeof value === 'string') return value;
  return void report(
    valueUnknown(value instanceof Unknown ? value : new Unknown(node, 'it is not text'), node, outcome),
  );
}

function uriOf(
  { name, uri = { node: name.node, value: undefined } }: Registration,
  reader: Reader,
): string | undefined {
  const text = textOf(uri, reader);
  const parsed = text === undefined ? undefined : parseUriTemplate(text);
  if (!parsed || 'parts' in parsed) return text;
  const message = `${parsed.message} The resource is left out.`;
  return void reader.report({ code: 'value-unknown', message, hint: parsed.hint, span: spanOf(uri.node) });
}

/** MCP lists only an argument's name, its description and whether it is required. The server checks the rest. */
function argumentsOf(
  { arguments: listed, inputSchema }: Registration,
  { advertiser }: Site,
  reader: Reader,
): JsonObject {
  const report: Reader['report'] = ({ code, message, span, related }) => {
    const text = message.replace('The catalog says that the tool accepts any arguments.', NO_ARGUMENTS);
    if (code === 'value-unknown') reader.report({ code, message: text, span, related });
    else if (code !== 'pattern-unportable')
      reader.report({
        code: 'value-unknown',
        message: `This schema gives no list of arguments. ${NO_ARGUMENTS}`,
        span,
      });
  };
  const schema = listed?.value
    ? fromList(listed, reader)
    : inputSchemaOf(inputSchema, advertiser, { ...reader, report });
  const properties = Object.entries(mapAt(schema, 'properties')).map(([name, property]) => {
    const { description, enum: choices } = isObject(property) ? property : ({} as JsonObject);
    const isChoice = Array.isArray(choices) && choices.length > 0 && choices.every((each) => typeof each === 'string');
    const plain = {
      type: 'string',
      ...(typeof description === 'string' && { description }),
      ...(isChoice && { enum: choices }),
    };
    return [name, plain];
  });
  const named = Object.fromEntries(properties);
  const required = listAt(schema, 'required').filter((name) => getOwn(named, String(name)));
  return { type: 'object', properties: named, required: [...new Set(required)] };
}

/** As fastmcp and a `prompts/list` handler give them. A member may hold a function, so they are read one by one. */
function fromList({ value, node }: Given, reader: Reader): JsonObject {
  const properties: [string, Json][] = [];
  const required: string[] = [];
  for (const argument of Array.isArray(value) ? value.map(force) : [value]) {
    if (!isMembers(argument)) {
      const unknown = argument instanceof Unknown ? argument : new Unknown(node, 'it is not a list of objects');
      reader.report(valueUnknown(unknown, node, NO_ARGUMENTS));
      continue;
    }
    const member = (key: string): Given => ({ value: force(argument[key]), node: nodeOf(argument, key) ?? node });
    const known = (key: string): Json =>
      (member(key).value === undefined ? null : knownJson(member(key), `The \`${key}\` is left out.`, reader)) ?? null;
    const name = textOf(member('name'), reader, 'The argument is left out.');
    if (name === undefined) continue;
    properties.push([name, { description: known('description'), enum: known('enum') }]);
    if (known('required') === true) required.push(name);
  }
  return { properties: Object.fromEntries(properties), required };
}
