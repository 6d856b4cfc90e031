import { isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Source } from '../../../config/config.js';
import { createDefinition, type Definition } from '../../../model/definition.js';
import { pathOf } from '../../../model/names.js';
import { placeOf, setMember } from '../../../model/places.js';
import { force, nodeOf, Unknown } from '../evaluate/values.js';
import { isMembers, type Reader } from '../fields.js';
import type { Advertiser } from '../sandbox/protocol.js';
import { spanOf } from '../syntax.js';
import type { Given, Registration } from './registration.js';
import { inputSchemaOf, knownJson, schemaOf, valueUnknown } from './schema.js';

export const LEFT_OUT = 'What is registered with it is left out.';

const HINT = /^(readOnly|destructive|idempotent|openWorld)Hint$/;

/** Undefined once it is reported that the name cannot be known. */
export function define(
  tool: Registration,
  advertiser: Advertiser,
  source: Source,
  reader: Reader,
): Definition | undefined {
  const { value: name, node } = tool.name;
  if (typeof name !== 'string') {
    reader.report(valueUnknown(name instanceof Unknown ? name : new Unknown(node, 'it is not text'), node, LEFT_OUT));
    return undefined;
  }
  const { mount, upstream } = source;
  const reported = new Set(['description']);
  const readerOf = (field: string): Reader => ({
    ...reader,
    report(finding) {
      if (finding.code === 'value-unknown') reported.add(field);
      reader.report({ ...finding, entry: pathOf(mount, name) });
    },
  });
  const fields: JsonObject = { enabled: true, permission: [] };
  const set = (field: string, value: Json | undefined, given: Given | undefined): void => {
    if (value !== undefined) setMember(fields, field, value, { value: spanOf(given?.node ?? node) });
  };
  const copy = (field: keyof Registration, keep: (json: Json) => Json | undefined): void => {
    const given = tool[field];
    const json =
      given?.value === undefined ? undefined : knownJson(given, `The \`${field}\` is left out.`, readerOf(field));
    set(field, json === undefined ? undefined : keep(json), given);
  };
  set('id', name, tool.name);
  for (const field of ['title', 'description'] as const)
    copy(field, (json) => (typeof json === 'string' ? json : undefined));
  set('annotations', annotationsOf(tool.annotations, 'title' in fields, readerOf('annotations')), tool.annotations);
  copy('_meta', (json) => (isObject(json) ? json : undefined));
  if (advertiser.dialect === 'v2' || advertiser.dialect === 'json')
    copy('icons', (json) => (Array.isArray(json) ? json.filter(isLoadableIcon) : undefined));
  set('inputSchema', inputSchemaOf(tool.inputSchema, advertiser, readerOf('inputSchema')), tool.inputSchema);
  if (tool.outputSchema?.value) {
    const schema = schemaOf(tool.outputSchema, 'output', advertiser, readerOf('outputSchema'));
    // The newest protocol allows any JSON value as a structured result, which a catalog cannot describe.
    set('outputSchema', (schema?.type ?? 'object') === 'object' ? schema : undefined, tool.outputSchema);
  }
  return createDefinition({
    kind: 'tool',
    form: 'sdk',
    span: spanOf(node),
    fields,
    reported,
    // Only the gateway can put a schema in a client's terms. A server that is reached directly is judged as it is.
    derivedSchemas: upstream === undefined || advertiser.dialect === 'json' ? [] : ['inputSchema', 'outputSchema'],
    provider: { kind: 'upstream', upstream, remoteName: name },
    mount,
  });
}

/** An icon that a catalog cannot hold does the server no harm. */
export function isLoadableIcon(icon: Json): boolean {
  const isWellFormed = isObject(icon) && Object.keys(icon).every((key) => /^(src|mimeType|sizes|theme)$/.test(key));
  return isWellFormed && /^(https?|data):/i.test(String(icon.src));
}

/** The SDKs pass on any annotation, and allow a `title` in both places. Only those that a catalog has are kept. */
function annotationsOf(given: Given | undefined, hasTitle: boolean, { report }: Reader): JsonObject | undefined {
  const { value: annotations, node } = given ?? {};
  if (node && annotations instanceof Unknown) report(valueUnknown(annotations, node, 'The annotations are left out.'));
  if (!node || !isMembers(annotations)) return undefined;
  const kept: JsonObject = {};
  for (const [key, written] of Object.entries(annotations)) {
    const type = key === 'title' && !hasTitle ? 'string' : HINT.test(key) && 'boolean';
    const value = force(written);
    if (type && value instanceof Unknown)
      report(valueUnknown(value, nodeOf(annotations, key) ?? node, `\`${key}\` is left out.`));
    else if (typeof value === type) setMember(kept, key, value as Json, placeOf(annotations, key));
  }
  return kept;
}
